"""The translation decides where the sentences of running text end."""

import random
import re
import textwrap
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from made_up import Oracle, sentence_pairs, sides

import bitextkit as bk
from bitextkit.sentences.boundaries import search
from bitextkit.sentences.boundaries.candidates import Spacing, spacing_of
from bitextkit.sentences.lattice.band import Band

pytestmark = pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")


def unmarked(pairs):
    """Write the targets as Thai is: without stops or capitals, and with blanks only between phrases."""
    rng = random.Random(0)
    return [
        (source, re.sub(" ", lambda _: rng.choice(" \u200b\u200b\u200b"), target.lower().rstrip(".")))
        for source, target in pairs
    ]


PAIRS = sentence_pairs(600)
UNMARKED = unmarked(PAIRS)


def running(sentences, size=5):
    return "\n\n".join(" ".join(sentences[start : start + size]) for start in range(0, len(sentences), size))


SOURCE, TARGET = map(running, sides(UNMARKED))


def texts(bitext):
    return [(bead.source, bead.target) for bead in bitext.above(0.5)]


def share_found(bitext, pairs):
    return len(set(texts(bitext)) & set(pairs)) / len(pairs)


def bare(text):
    return re.sub(r"[\s-]", "", text)


@pytest.fixture(scope="module")
def aligned():
    return bk.align_sentences(SOURCE, TARGET)


def test_text_without_stops_is_cut_by_its_translation(aligned):
    assert share_found(aligned, UNMARKED) >= 0.95


def test_it_may_be_the_source():
    assert share_found(bk.align_sentences(TARGET, SOURCE), [pair[::-1] for pair in UNMARKED]) >= 0.95


def test_it_needs_no_paragraphs():
    documents = [tuple(map(" ".join, sides(UNMARKED[start : start + 15]))) for start in range(0, 600, 15)]
    assert share_found(bk.align_sentences(documents), UNMARKED) >= 0.85


def test_an_encoder_reads_the_new_sentences():
    encoder = Oracle()
    assert share_found(bk.align_sentences(SOURCE, TARGET, encoder=encoder), UNMARKED) >= 0.95
    assert max(map(len, encoder.seen)) < 1.5 * max(len(text) for pair in PAIRS for text in pair)


def test_cuts_do_not_make_unrelated_text_look_related():
    strangers = sides(unmarked(sentence_pairs(300, seed=1)))[1]
    assert len(texts(bk.align_sentences(running(sides(PAIRS)[0][:300]), running(strangers)))) <= 15


def test_an_excerpt_is_not_taken_for_unmarked_text():
    english = ["The committee postponed its decision until the following spring."] * 10
    assert spacing_of(english, ["委员会把决定推迟到明年春天。"] * 50) is Spacing.MARKS


def test_given_sentences_are_never_cut():
    paragraphs = TARGET.split("\n\n")
    assert list(bk.align_sentences(SOURCE, paragraphs).documents[0].target) == paragraphs


def test_sentences_with_a_translation_stay_and_the_other_side_is_cut():
    source = bk.split_sentences(SOURCE)
    bitext = bk.align_sentences(source, TARGET, translation=sides(UNMARKED)[1])
    assert list(bitext.documents[0].source) == list(source)
    assert share_found(bitext, UNMARKED) >= 0.95


def test_a_stop_that_the_rules_pass_over_ends_a_sentence():
    pairs = [(source, target.lower() if number % 10 == 1 else target) for number, (source, target) in enumerate(PAIRS)]
    source, target = map(running, sides(pairs))
    assert len(bk.split_sentences(target)) < 590
    assert share_found(bk.align_sentences(source, target), pairs) >= 0.99


def test_an_abbreviation_of_this_text_is_learnt():
    def with_title(text):
        first, *rest = text.split()
        return " ".join([first, "Щщщф.", " ".join(rest).capitalize()])

    pairs = [(source, target if n % 6 else with_title(target)) for n, (source, target) in enumerate(PAIRS)]
    source, target = map(bk.split_sentences, map(running, sides(pairs)))
    # Whatever the rules make of it, here they break after it.
    pieces = [piece for sentence in target for piece in re.split(r"(?<=Щщщф\.) ", sentence)]
    bitext = bk.align_sentences(source, replace(target, sentences=pieces, spans=(), paragraph_starts=()))
    assert share_found(bitext, pairs) >= 0.98
    assert sum(sentence.endswith("Щщщф.") for sentence in bitext.documents[0].target) <= 5


def test_offsets_hold_in_wrapped_text():
    wrapped = "\r\n\r\n".join("\r\n  ".join(textwrap.wrap(paragraph, 70)) for paragraph in TARGET.split("\n\n"))
    document = bk.align_sentences(SOURCE, wrapped).documents[0].target
    assert len(document) > 550
    assert [" ".join(wrapped[start:end].split()) for start, end in document.spans] == list(document)
    assert [document.spans[number][0] for number in document.paragraph_starts] == [
        span[0] for span in bk.split_sentences(wrapped).spans
    ]


def test_a_piece_keeps_its_label_and_times():
    target = bk.split_sentences(TARGET)
    numbers = range(len(target))
    target = replace(target, labels=list(map(str, numbers)), times=[(10.0 * n, 10.0 * n + 9) for n in numbers])
    cut = bk.align_sentences(SOURCE, target).documents[0].target
    assert len(cut) > 550
    for sentence, label, times in zip(cut, cut.labels, cut.times, strict=True):
        assert sentence in target[int(label)]
        assert times == target.times[int(label)]


@pytest.mark.parametrize("format", ["beads", "ladder"])
def test_beads_count_the_sentences_that_split_gives(format, cli, write, tmp_path):
    cli("sentences", write("a.txt", SOURCE), write("b.txt", TARGET), "-o", f"out.{format}")
    beads = [bead[:2] for bead in bk.read_beads(tmp_path / f"out.{format}")]
    assert [number for _, target in beads for number in target] == list(range(120))
    assert len(set(beads) & {(tuple(range(5 * n, 5 * n + 5)), (n,)) for n in range(120)}) >= 118


def test_pairs_turn_into_the_same_beads(aligned):
    assert bk.text_to_beads(aligned, SOURCE, TARGET) == aligned.beads()


def test_fixed_pairs_may_be_parts_of_paragraphs():
    # The person ends a sentence one phrase later than the aligner would.
    word, rest = UNMARKED[12][1].split(" ", 1)
    mine = [(UNMARKED[11][0], f"{UNMARKED[11][1]} {word}"), (UNMARKED[12][0], rest), UNMARKED[303]]
    bitext = bk.align_sentences(SOURCE, TARGET, fixed=bk.Bitext.from_lines(*sides(mine)))
    assert set(mine) <= set(texts(bitext.above(1)))
    assert share_found(bitext, UNMARKED) >= 0.94
    assert bare("".join(bitext.targets)) == bare(TARGET)


def test_a_saved_review_fixes_its_confirmed_rows(aligned, tmp_path):
    aligned.write(tmp_path / "review.json")
    review = bk.read_review(tmp_path / "review.json")
    rows = [row._replace(state="confirmed") if number % 7 == 0 else row for number, row in enumerate(review)]
    bitext = bk.align_sentences(SOURCE, TARGET, fixed=replace(review, rows=rows))
    assert {bead[:2] for bead in list(aligned)[::7]} <= {bead[:2] for bead in bitext.above(1)}
    assert share_found(bitext, UNMARKED) >= 0.94


def test_a_run_keeps_corrections_to_parts_of_paragraphs(write, tmp_path):
    files = write("a.txt", SOURCE), write("b.txt", TARGET)
    phrase, rest = UNMARKED[12][1].split(" ", 1)
    mine = [(UNMARKED[11][0], f"{UNMARKED[11][1]} {phrase}"), (UNMARKED[12][0], rest)]
    bk.run(*files, tmp_path / "out", fixed=bk.Bitext.from_lines(*sides(mine)))
    for add in (False, True):
        again = bk.run(*files, tmp_path / "out", add=add)
        assert set(mine) <= set(texts(again.corpus))
        assert share_found(again.aligned, UNMARKED) >= 0.94


def test_fixed_beads_count_the_sentences_that_split_gives():
    bitext = bk.align_sentences(SOURCE, TARGET, fixed=bk.Beads([bk.NumberedBead(tuple(range(50, 55)), (10,))]))
    assert tuple(map(" ".join, sides(UNMARKED[50:55]))) in texts(bitext)
    assert share_found(bitext, UNMARKED) >= 0.93


def test_shards_cut_their_own_documents(monkeypatch):
    monkeypatch.setattr("bitextkit.sentences.shards.SHARD_BYTES", 150_000)
    monkeypatch.setattr("bitextkit.sentences.shards.PROBE", 150)
    pairs = unmarked(sentence_pairs(1400))
    documents = [tuple(running(side, 3) for side in sides(part)) for part in (pairs[:1100], pairs[1100:])]
    bitext = bk.align_sentences(documents)
    assert share_found(bitext, pairs) >= 0.93
    for (_, text), part in zip(documents, bitext.by_document(), strict=True):
        document = part.documents[0].target
        assert [text[start:end] for start, end in document.spans] == list(document)
        assert sorted(number for bead in part for number in bead.target_indices) == list(range(len(document)))


PARTS = [
    "Aba",
    "aba",
    "Dr.",
    ".",
    ". ",
    "? ",
    ": ",
    " ",
    " ",
    "\n",
    "\n\n",
    '"',
    "“",
    "» ",
    "中文",
    "。",
    "ไทย",
    "\u200b",
    "1",
]
TEXT = st.lists(st.sampled_from([*PARTS, "\n\n<p>\n\n", "One more. And Two. "]), max_size=40).map("".join)


@settings(max_examples=60)
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=2))
def test_no_text_is_lost_and_offsets_stay_true(documents):
    for given_texts, part in zip(documents, bk.align_sentences(documents, reordered=False).by_document(), strict=True):
        for side, (text, document) in enumerate(zip(given_texts, part.documents[0], strict=True)):
            assert bare("".join(bead[side] for bead in part)) == bare(text)
            assert [bare(text[start:end]) for start, end in document.spans] == list(map(bare, document))
            numbers = [number for bead in part.beads() for number in bead.numbers(side)]
            assert sorted(numbers) == list(range(len(bk.split_sentences(text))))


@pytest.mark.parametrize("seed", range(5))
def test_the_search_agrees_with_brute_force(seed):
    rng = np.random.default_rng(seed)

    def units(count):
        classes = np.zeros(count, np.int32)
        lengths = np.append(0, np.cumsum(rng.uniform(0.1, 0.2, count)))
        return search.Units(lengths, rng.normal(size=count + 1), np.zeros(count + 1, int), classes, classes, classes)

    guide, pieces = units(3), units(5)
    band = Band.of(0, np.zeros(4, np.int64), np.full(4, 6))
    pairs = Band.of(0, np.zeros(3, np.int64), np.full(3, 5))
    words = rng.normal(size=(pairs.size + 1, search.LONGEST_GUIDE))
    model = search.BeadModel(np.zeros((1, 1)), np.zeros((1, 1)), 0.05, pairs, words)

    def paths(i, j):
        """Yield each path's score and cells."""
        if i == j == 0:
            yield 0.0, []
        for size, start in np.ndindex(i + 1, j + 1):
            if size or start < j:
                score = search._score.py_func(guide, pieces, model, size, i, start, j, -np.inf)
                yield from ((total + score, [*cells, 6 * i + j]) for total, cells in paths(i - size, start))

    every_path = list(paths(3, 5))
    likely = search.likely_beads(band, guide, pieces, model)
    best, posteriors = search.best_path(band, likely)
    assert likely.stops[best].tolist() == max(every_path)[1]
    expected = np.zeros(band.size)
    for score, cells in every_path:
        expected[[0, *cells]] += np.exp(score)
    assert posteriors == pytest.approx(expected / expected[0], abs=0.01)


def test_split_and_mine_say_that_thai_stays_whole(cli, write):
    thai = "ทุกคนมีสิทธิในการมีชีวิต " * 40
    assert "stay whole" in cli("split", write("th.txt", thai)).err
    with pytest.warns(bk.BitextkitWarning, match="stay whole"):
        bk.mine(thai, "Everyone has the right to life.")


def test_thai_news(data):
    english, thai = (
        bk.read_document(data / f"retrieval/ntrex-tha-eng.{side}", presplit=True) for side in ("tgt", "src")
    )
    pairs = [(" ".join(a.split()), " ".join(b.split())) for a, b in zip(english, thai, strict=True)]
    pairs = [pair for pair in pairs if pair[0].endswith(".") and len(bk.split_sentences(pair[0])) == 1]
    assert share_found(bk.align_sentences(*map(running, sides(pairs))), pairs) >= 0.93
