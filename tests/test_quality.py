"""Floors on dev splits, which skip where that data is absent, and on a small set of our own.

Test splits are for benchmarks/ alone: a floor on one would make it a target.
"""

from pathlib import Path

import numpy as np
import pytest

import bitextkit as bk
from bitextkit.formats.io.reading import read_lines

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")

GOLD = Path(__file__).parent / "gold"


@pytest.fixture(scope="module")
def aligned_examples(examples):
    return bk.align_sentences(bk.read_pairs(*examples))


def test_the_beads_of_the_examples(aligned_examples):
    assert bk.evaluate_sentences(aligned_examples, GOLD / "beads")["strict"]["f1"] >= 0.95


def test_the_links_of_the_examples(aligned_examples, write):
    sources, targets, gold = zip(*(line.split("\t") for line in read_lines(GOLD / "links.tsv")), strict=True)
    links = bk.train_words(aligned_examples).align_all(bk.Bitext.from_lines(sources, targets, tokenized=True))
    assert bk.evaluate_words(links, write("gold", gold))["aer"] <= 0.12


def test_the_examples_are_mined_out_of_order(aligned_examples):
    pairs = {bead[:2] for bead in aligned_examples.above(0.5)}
    mined = {bead[:2] for bead in bk.mine(sorted(source for source, _ in pairs), sorted(target for _, target in pairs))}
    assert len(mined & pairs) >= 38 and len(mined - pairs) <= 2


def word_corpus(folder, most=20_000):
    names = ["dev.{}", "train.{}.gz"]
    files = [[path for name in names if (path := folder / name.format(side)).exists()] for side in ("src", "tgt")]
    return bk.Bitext.from_lines(
        *([line for path in paths for line in read_lines(path)][:most] for paths in files), tokenized=True
    )


def error_rate(folder, method="auto"):
    corpus = word_corpus(folder)
    links = bk.train_words(corpus, method=method).align_all(
        corpus.select(np.arange(len(read_lines(folder / "dev.gold"))))
    )
    return 100 * bk.evaluate_words(links, folder / "dev.gold")["aer"]


def test_default_word_engine(data):
    rates = [error_rate(gold.parent) for gold in data.glob("words/*/dev.gold")]
    assert len(rates) == 9 and np.mean(rates) <= 21


@pytest.mark.parametrize(
    ("method", "most"), [("ibm1", 55), ("ibm2", 51), ("ibm3", 50), ("hmm", 45), ("fast-align", 52)]
)
def test_classic_word_models(data, method, most):
    assert error_rate(data / "words/xlwa-en-et", method) <= most


@pytest.mark.parametrize("method", ["auto", "ibm3", "hmm"])
def test_a_reloaded_model_repeats_itself_on_real_text(data, tmp_path, method):
    corpus = word_corpus(data / "words/wpt-ro-en")
    model = bk.train_words(corpus, method=method)
    model.save(tmp_path / "model")
    reloaded, links = bk.load_model(tmp_path / "model"), model.align_all(corpus)
    assert list(reloaded.align_all(corpus)) == list(links)
    for bead, in_batch in zip(corpus[::4], links[::4], strict=True):
        alone = reloaded.align(bead.source, bead.target, tokenized=True)
        assert [link[:2] for link in alone] == [link[:2] for link in in_batch]
        assert [link.score for link in alone] == pytest.approx([link.score for link in in_batch], abs=1.1e-4)


@pytest.mark.parametrize(
    ("name", "method", "files", "least"),
    [
        ("textberg-de-fr", "auto", {}, 0.91),
        ("mac-zh-en", "auto", {}, 0.90),
        ("transread-en-fr", "auto", {}, 0.95),
        ("subtitles-en-de", "auto", {}, 0.86),
        ("subtitles-en-de", "auto", {"times": ("*.src-time", "*.tgt-time")}, 0.89),
        ("subtitles-en-es", "auto", {}, 0.855),
        ("hunglish-hu-en", "auto", {}, 0.97),
        ("textberg-de-fr", "gale-church", {}, 0.59),
        ("textberg-de-fr", "moore", {}, 0.48),
        ("textberg-de-fr", "hunalign", {}, 0.79),
        ("textberg-de-fr", "gargantua", {}, 0.67),
        ("textberg-de-fr", "bleualign", {}, 0.79),
        ("textberg-de-fr", "bleualign", {"translation": "*.src-mt"}, 0.81),
    ],
)
def test_sentence_aligners(data, name, method, files, least):
    folder = data / "sentences" / name / "dev"
    pairing = bk.read_pairs(folder, folder, presplit=True, source_glob="*.src", target_glob="*.tgt", **files)
    assert bk.evaluate_sentences(bk.align_sentences(pairing, method=method), folder)["strict"]["f1"] >= least


@pytest.mark.parametrize("language", ["urd", "mya", "tgl", "zho"])
def test_the_declaration_of_human_rights_stays_within_its_articles(data, language):
    paths = [data / "documents/udhr" / f"{name}.txt" for name in ("eng", language)]
    documents = list(map(bk.read_document, paths))
    articles = []
    for path, document in zip(paths, documents, strict=True):
        text, units = path.read_text("utf-8"), read_lines(path.with_suffix(".ids"))
        articles.append([units[text.count("\n", 0, start)] for start, _ in document.spans])
    kept = bk.align_sentences(*documents).above(0.5)
    right = sum(articles[0][bead.source_indices[0]] == articles[1][bead.target_indices[0]] for bead in kept)
    assert right >= 85 and right >= len(kept) - 2


@pytest.mark.parametrize("name", ["bible-eng-mya", "umc005-urd-eng"])
def test_a_translation_of_the_last_tenth_in_another_script(data, name):
    source, target = (read_lines(data / "corpora" / name / f"train.{side}.gz")[:2000] for side in ("src", "tgt"))
    kept = bk.align_sentences(source, target[1800:]).above(0.5)
    assert sum(bead.source_indices[0] == 1800 + bead.target_indices[0] for bead in kept) >= 160


@pytest.mark.parametrize(("name", "least"), [("belopsem-oci-es", 0.93), ("made-bible-eng-mya", 0.68)])
def test_mining(data, name, least):
    folder = data / "mining" / name
    piles = [side[0] for side in bk.read_piles(folder / "dev.src", folder / "dev.tgt", format="bucc")]
    seed = bk.read_bitext(folder / "seed.src.gz", folder / "seed.tgt.gz") if (folder / "seed.src.gz").exists() else None
    assert bk.evaluate_mining(bk.mine(*piles, parallel=seed), folder / "dev.gold")["f1"] >= least


def test_zawgyi_aligns_like_unicode(data):
    def right(name):
        source, target = (read_lines(data / "retrieval" / f"ntrex-{name}-eng.{side}")[:600] for side in ("src", "tgt"))
        kept = bk.align_sentences(source, target).above(0.5)
        return sum(bead.source_indices == bead.target_indices for bead in kept), len(bk.tokenize_all(source).forms)

    with pytest.warns(bk.BitextkitWarning, match="Zawgyi"):
        assert right("myazawgyi") == pytest.approx(right("mya"), rel=0.02)
