"""The preprocessing of Fernandez and Adlaon (2022): lower case, letters only, and byte-pair encoding."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from bitextkit.core.errors import BitextkitError, neural
from bitextkit.results.document import Document
from bitextkit.results.tokens import TokenizedText
from bitextkit.text.tokens import tokenize_all

_WORD_END = " "  # No token holds one.


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM" or character in "\u200c\u200d"


def _learn_merges(words: Iterable[str], merges: int) -> Any:
    """Return a model with at most so many merges, each of a pair that occurs twice (Sennrich et al. 2016)."""
    library = neural("tokenizers")
    words = [word + _WORD_END for word in words]
    alphabet = set("".join(set(words)))
    learner = library.Tokenizer(library.models.BPE())
    trainer = library.trainers.BpeTrainer(vocab_size=len(alphabet) + merges, min_frequency=2, show_progress=False)
    learner.train_from_iterator(words, trainer)
    learnt = json.loads(learner.to_str())["model"]
    symbols = {**learnt["vocab"], "": len(learnt["vocab"])}  # So that an unseen letter keeps its place.
    return library.models.BPE(symbols, list(map(tuple, learnt["merges"][:merges])), unk_token="")


@dataclass(frozen=True)
class Preprocessor:
    """Turns each token into any number of parts."""

    lowercase: bool = False
    letters_only: bool = False
    merges: Any = None

    @classmethod
    def learn(cls, texts: Sequence[TokenizedText], lowercase: bool, letters_only: bool, bpe: int) -> Preprocessor:
        if bpe < 0:
            raise BitextkitError(f"The number of merges must not be negative, but is {bpe}.")
        plain = cls(lowercase, letters_only)
        words = (word for text in texts for sentence in plain.sentences(text) for word in sentence)
        return cls(lowercase, letters_only, _learn_merges(words, bpe)) if bpe else plain

    def parts(self, token: str) -> list[str]:
        words = [token.lower() if self.lowercase else token]
        if self.letters_only:
            words = ["".join(run) for letters, run in groupby(words[0], _is_letter) if letters]
        return [piece for word in words for piece in self._pieces(word)] if self.merges else words

    def _pieces(self, word: str) -> list[str]:
        spelt = word.encode()
        spans = (piece.offsets for piece in self.merges.tokenize(word + _WORD_END))
        *others, last = filter(None, (spelt[start:stop].decode() for start, stop in spans))
        return [*(f"{piece}@@" for piece in others), last]

    def sentences(self, text: TokenizedText) -> Iterable[list[str]]:
        parts = list(map(self.parts, text.forms))
        return ([part for form in text.ids[n].tolist() for part in parts[form]] for n in range(len(text)))


def preprocess(
    sentences: Sequence[str], *, lowercase: bool = False, letters_only: bool = False, bpe: int = 0
) -> Document:
    """Return the sentences with blanks between their tokens, as the similarity methods would see them.

    `letters_only` drops punctuation, digits and special characters. `bpe` is a number of merges to learn
    from the sentences; a part that a word goes on after ends in "@@".
    """
    text = tokenize_all(sentences)
    return Document(list(map(" ".join, Preprocessor.learn([text], lowercase, letters_only, bpe).sentences(text))))
