"""Link the words of NTREX with LaBSE's help, for second_pass.py to learn from. Each language is kept in a file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ragged
from bitextkit.formats.io.reading import read_lines
from bitextkit.text.tokens import tokenize_all
from bitextkit.text.vocabulary import encode
from bitextkit.vectors.encoder import Encoder
from bitextkit.words.auto.engine import AutoEngine
from bitextkit.words.counts import WordPairs
from bitextkit.words.embedding import Embedder
from bitextkit.words.training_corpus import TrainingCorpus

ENGLISH = "retrieval/ntrex-fil-eng.tgt"
# Hindi is left out, so that one benchmark set with NTREX as its training text is wholly unseen.
TRANSLATIONS = {
    "deu": "running-text/deu.gz",
    "fil": "retrieval/ntrex-fil-eng.src",
    "kaz": "corpora/ntrex-more/kaz.gz",
    "fra": "retrieval/ntrex-fra-eng.src",
    "rus": "running-text/rus.gz",
    "zho": "retrieval/ntrex-zho-eng.src",
    "urd": "retrieval/ntrex-urd-eng.src",
    "pol": "corpora/ntrex-more/pol.gz",
    "arb": "running-text/arb.gz",
    "mar": "corpora/ntrex-more/mar.gz",
    "ell": "running-text/ell.gz",
    "ind": "corpora/ntrex-more/ind.gz",
    "swa": "corpora/ntrex-more/swa.gz",
    "hye": "running-text/hye.gz",
    "nld": "corpora/ntrex-more/nld.gz",
    "mya": "retrieval/ntrex-mya-eng.src",
}
TAUGHT_PAIRS = 600
LANGUAGES_PER_EXCERPT = 6  # They share their English, which is then encoded once.
LEAST_SCORE = 0.01


class Taught(NamedTuple):
    lines: tuple[list[str], list[str]]
    """Both sides, tokenised. The first `TAUGHT_PAIRS` pairs have links."""
    links: Ragged
    scores: np.ndarray


def tokenized_lines(path):
    text = tokenize_all(list(read_lines(path)))
    return [" ".join(text.pieces(row)) for row in range(len(text))]


def teach(data, language, embedder):
    pairs = list(zip(tokenized_lines(data / ENGLISH), tokenized_lines(data / TRANSLATIONS[language]), strict=True))
    start = list(TRANSLATIONS).index(language) // LANGUAGES_PER_EXCERPT * TAUGHT_PAIRS
    lines = list(zip(*filter(all, pairs[start:] + pairs[:start]), strict=True))
    corpus = TrainingCorpus.of(*(encode(tokenize_all(side, tokenized=True)) for side in lines))
    excerpt = tuple(tokenize_all(side[:TAUGHT_PAIRS], tokenized=True) for side in lines)
    links, scores = AutoEngine.train(corpus, WordPairs.none()).link(excerpt, (), LEAST_SCORE, embedder)
    return {"lines": np.array(lines), "links": links.values, "offsets": links.offsets, "scores": scores}


def taught_languages(data: Path, folder: Path):
    """Yield each language's name and links, making those that `folder` lacks."""
    embedder = None
    for language in TRANSLATIONS:
        path = folder / f"{language}.npz"
        if not path.exists():
            embedder = embedder or Embedder((Encoder("labse"),) * 2)
            np.savez_compressed(path, **teach(data, language, embedder))
        with np.load(path) as arrays:
            links = Ragged(arrays["links"], arrays["offsets"])
            yield language, Taught(tuple(arrays["lines"].tolist()), links, arrays["scores"])
