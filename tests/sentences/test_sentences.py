import random
import warnings
from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies as st
from made_up import WORDS, sentence_pairs, sides

import bitextkit as bk

METHODS = ["auto", "gale-church", "moore", "hunalign", "gargantua", "bleualign"]
PAIRS = sentence_pairs(1500)
SOURCE, TARGET = sides(PAIRS)
STRANGERS = sides(sentence_pairs(600, seed=1))


def kept(bitext):
    return [(bead.source, bead.target) for bead in bitext.above(0.5)]


def assert_finds(bitext, pairs, share=0.97):
    right = len(set(kept(bitext)) & set(pairs))
    assert right >= share * len(pairs) and right >= share * len(kept(bitext))


def numbers(bitext):
    return [(list(bead.source_indices), list(bead.target_indices)) for bead in bitext]


LINES = st.lists(
    st.one_of(
        st.sampled_from(["", " ", "<p>", ".EOA", "\u200b", "1 Go.", "ANA: Hi", "中文。", *PAIRS[0], *PAIRS[1]]),
        st.text("ab .", max_size=80),
    ),
    max_size=25,
)


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@settings(max_examples=80)
@given(st.lists(st.tuples(LINES, LINES), max_size=3))
@pytest.mark.parametrize(
    "options", [*({"method": method, "reordered": False} for method in METHODS), {}], ids=[*METHODS, "reordered"]
)
def test_every_sentence_is_in_exactly_one_bead(options, documents):
    bitext = bk.align_sentences(documents, **options)
    assert all(0 <= bead.score <= 1 for bead in bitext)
    for pair, part in zip(documents, bitext.by_document(), strict=True):
        for side, lines in enumerate(pair):
            found = [number for bead in numbers(part) for number in bead[side]]
            assert (found if options else sorted(found)) == list(range(len(lines)))
            if options:
                assert "".join("".join(bead[side] for bead in part).split()) == "".join("".join(lines).split())


@pytest.mark.parametrize("method", METHODS)
def test_merges_on_any_number_of_threads(method):
    rng, source, target, gold = random.Random(0), [], [], []
    for first, second in zip(PAIRS[::2], PAIRS[1::2], strict=True):
        side = rng.randrange(16)
        joined = tuple(map(" ".join, zip(first, second, strict=True)))
        source += [joined[0]] if side == 0 else [first[0], second[0]]
        target += [joined[1]] if side == 1 else [first[1], second[1]]
        gold += [first, second] if side > 1 else [] if method == "moore" else [joined]
    one, three = (bk.align_sentences(source, target, method=method, threads=threads) for threads in (1, 3))
    assert one[:] == three[:]
    assert_finds(one, gold, 0.99 if method == "auto" else 0.93)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("source", "target", "shared"),
    [
        (STRANGERS[0][:300] + SOURCE, TARGET, PAIRS),
        (SOURCE, TARGET[:500] + TARGET[900:], PAIRS[:500] + PAIRS[900:]),
        (SOURCE, TARGET[-150:], PAIRS[-150:]),
        (SOURCE[:150], TARGET, PAIRS[:150]),
        (SOURCE[:1], TARGET[:1], PAIRS[:1]),
        (
            SOURCE,
            TARGET[:500] + SOURCE[500:540] + TARGET[540:],
            [*PAIRS[:500], *zip(SOURCE[500:540], SOURCE[500:540], strict=True), *PAIRS[540:]],
        ),
    ],
    ids=["preface", "chapter", "last tenth", "first tenth", "one sentence", "untranslated passage"],
)
def test_uneven_documents(source, target, shared):
    assert_finds(bk.align_sentences(source, target), shared)


def test_many_tiny_documents_learn_from_each_other():
    documents = [(SOURCE[n : n + 3], TARGET[n : n + 3] if n % 2 else TARGET[n + 1 : n + 3]) for n in range(0, 1500, 3)]
    assert_finds(bk.align_sentences(documents), [pair for n, pair in enumerate(PAIRS) if n % 6])


@pytest.mark.parametrize("size", [40, 600])
def test_unrelated_documents_get_low_scores_and_a_warning(size):
    with pytest.warns(bk.BitextkitWarning, match="look unrelated"):
        bitext = bk.align_sentences(SOURCE[:size], STRANGERS[1][:size])
    assert len(kept(bitext)) <= size / 20


def test_moved_blocks():
    target = [
        *TARGET[:300],
        *TARGET[900:1200],
        "",
        *TARGET[300:900],
        *TARGET[1200:1400],
        *TARGET[1410:],
        *TARGET[1400:1410],
    ]
    with pytest.warns(bk.BitextkitWarning, match="another order"):
        bk.align_sentences(SOURCE, target, reordered=False)
    bitext = bk.align_sentences(SOURCE, target)
    assert_finds(bitext, PAIRS, 0.995)
    assert sorted(number for _, bead in numbers(bitext) for number in bead) == list(range(len(target)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("marker", ["<p>", ".EOA"])
def test_no_bead_crosses_a_marker(method, marker):
    with warnings.catch_warnings(action="ignore"):
        bitext = bk.align_sentences(
            [*SOURCE[:3], marker, *SOURCE[3:6]], [*TARGET[:2], marker, *TARGET[2:6]], method=method
        )
    assert ([3], [2]) in numbers(bitext)


def alike(count, word):
    """Sentences that neither their lengths nor their words can tell apart."""
    return [f"{word} {word} {word}."] * count


@pytest.mark.parametrize("missing", [8, 20])
def test_verse_numbers_and_labels_place_a_gap(missing):
    source, target, kept_numbers = alike(30, "Lorem"), alike(29, "Текст"), [n for n in range(30) if n != missing]
    expected = [([n], [] if n == missing else [n - (n > missing)]) for n in range(30)]
    burmese = str.maketrans("0123456789", "၀၁၂၃၄၅၆၇၈၉")
    numbered = (
        [f"{n} {text}" for n, text in enumerate(source)],
        [f"{n}။ {target[0]}".translate(burmese) for n in kept_numbers],
    )
    labelled = (
        bk.Document(source, labels=[f"v{n}" for n in range(30)]),
        bk.Document(target, labels=[f"v{n}" for n in kept_numbers]),
    )
    for documents in (numbered, labelled):
        found = numbers(bk.align_sentences(*documents))
        assert found[: missing - 1] + found[missing - 28 :] == expected[: missing - 1] + expected[missing - 28 :]


@pytest.mark.parametrize("starts", [[0, 3, 5, 8], [0, 4, 6, 8]])
def test_paragraphs_place_the_odd_sentence(starts):
    source = bk.Document(alike(12, "Lorem"), paragraph_starts=[0, 4, 6, 9])
    found = numbers(bk.align_sentences(source, bk.Document(alike(11, "Текст"), paragraph_starts=starts)))
    assert {(i[0], j[0]) for i, j in found if i and j} >= set(zip([6, 9], starts[2:], strict=True))


def test_times_with_offset_and_drift_place_a_gap(cli, write):
    source, target = SOURCE[:60] + alike(9, "Lorem") + SOURCE[60:120], TARGET[:60] + alike(8, "Текст") + TARGET[60:120]
    write("a/x.txt", source), write("b/x.txt", target)
    for missing in (62, 66):
        write("a/x.times", [f"{5 * n} {5 * n + 3}" for n in range(129)])
        write("b/x.times", [f"{40 + 5.2 * n} {43.1 + 5.2 * n}" for n in range(129) if n != missing])
        options = "--source-glob", "*.txt", "--target-glob", "*.txt", "--times", "*.times", "*.times"
        assert (
            cli("sentences", "a", "b", "--presplit", *options, "--to", "jsonl")
            .lines[missing]
            .startswith('{"source":"Lorem Lorem Lorem.","target":""')
        )


@pytest.mark.parametrize("evidence", ["dictionary", "parallel", "model", "translation"])
def test_evidence_places_a_gap(cli, write, evidence):
    source, target = (
        ["{} {} {}.".format(*(word.ljust(9, "-") for word in words[n : n + 3])) for n in range(3, 27, 3)]
        for words in WORDS
    )
    parallel = write("more.src", SOURCE), write("more.tgt", TARGET)
    cli("words", *parallel, "--save-model", "model")
    value = {
        "dictionary": [write("dictionary", map("\t".join, zip(WORDS[0][:30], WORDS[1], strict=False)))],
        "parallel": parallel,
        "model": ["model"],
        "translation": [write("translation", target)],
    }[evidence]
    for missing in (2, 5):
        files = write("a", source), write("b", target[:missing] + target[missing + 1 :])
        beads = cli("sentences", *files, "--presplit", "--to", "beads", f"--{evidence}", *value).lines
        assert [bead.rpartition(":")[0] for bead in beads[missing - 1 : missing + 2]] == [
            f"[{missing - 1}]:[{missing - 1}]",
            f"[{missing}]:[]",
            f"[{missing + 1}]:[{missing}]",
        ]


def test_romanised_names_place_a_gap():
    names = [
        "Pakistan Lahore",
        "Karachi Sindh",
        "Kashmir Multan",
        "London Bristol",
        "Berlin Hamburg",
        "Madrid Barcelona",
    ]
    written = ["پاکستان لاہور", "کراچی سندھ", "کشمیر ملتان", "لندن برسٹل", "برلن ہیمبرگ", "میڈرڈ بارسلونا"]
    for missing in (1, 3):
        found = numbers(
            bk.align_sentences(
                [f"{name}." for name in names], [f"{name}۔" for n, name in enumerate(written) if n != missing]
            )
        )
        assert ([missing + 1], [missing]) in found or ([missing, missing + 1], [missing]) in found
        assert found[-1] == ([5], [4])


def test_moore_keeps_only_sure_one_to_one_beads():
    source, target = SOURCE[:300], [*TARGET[:100], " ".join(TARGET[100:102]), *TARGET[102:300]]
    bitext = bk.align_sentences(source, target, method=bk.Moore(threshold=0.9))
    assert numbers(bitext)[99:103] == [([99], [99]), ([100, 101], []), ([], [100]), ([102], [101])]
    assert min(bead.score for bead in bitext.above(0)) >= 0.9


def test_evidence_that_does_not_fit_is_refused():
    with pytest.raises(bk.BitextkitError, match='gale-church has no use for "dictionary"'):
        bk.align_sentences(SOURCE, TARGET, method="gale-church", dictionary={"a": "b"})
    with pytest.raises(bk.BitextkitError, match="3 sentences but there are 2 lines of translation"):
        replace(bk.Document(SOURCE[:3]), translation=TARGET[:2])
