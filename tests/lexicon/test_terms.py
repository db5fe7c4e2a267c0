import csv
import io
import random
import string
import zipfile
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, strategies as st
from lxml import etree
from python_calamine import CalamineWorkbook
from translate.storage.tbx import tbxfile

import bitextkit as bk
from bitextkit.lexicon.glossary import sampled_glossary
from bitextkit.lexicon.grouping import NONE, best_in_groups, number_spans
from bitextkit.lexicon.terms.spans import recurring_spans

# A model-written manual. Each thing is (source, target), with its article apart.
THINGS = [
    ("safety valve", "soupape de sûreté"),
    ("pressure gauge", "manomètre"),
    ("drive belt", "courroie motrice"),
    ("relief valve", "soupape de décharge"),
    ("fan belt", "courroie du ventilateur"),
    ("gasket", "garniture"),
    ("turbine", "turbine"),
    ("Kestrel Unit", "Unité Kestrel"),
    ("pump", "pompe"),
    ("nozzle", "buse"),
]
VERBS = [("check", "vérifiez"), ("clean", "nettoyez"), ("replace", "remplacez"), ("remove", "retirez")]
JOINTS = [("and", "et"), ("or", "ou"), ("with", "avec"), ("on", "sur"), ("in", "dans")]


def manual(count=400):
    """The nozzle is a "tuyère" one time in four, and the gasket is sometimes plural."""
    rng = random.Random(3)

    def phrase(thing):
        source, target = thing
        if source == "gasket" and rng.random() < 0.4:
            return "the gaskets", "les garnitures"
        return f"the {source}", "la tuyère" if source == "nozzle" and rng.random() < 0.25 else f"la {target}"

    pairs = []
    for _ in range(count):
        first, second = map(phrase, rng.sample(THINGS, 2))
        parts = [rng.choice(VERBS), first, rng.choice(JOINTS), second]
        source, target = (" ".join(side) for side in zip(*parts, strict=True))
        pairs.append((f"{source[0].upper()}{source[1:]}.", f"{target[0].upper()}{target[1:]}."))
    # Were the gaskets the only plural, "les" would be part of their translation.
    pairs += [(f"Check the b{letter}s.", f"Vérifiez les y{letter}s.") for letter in string.ascii_lowercase]
    return [*pairs, *[("Safety Valve", "Soupape De Sûreté"), ("PUMP", "POMPE")] * 30]


MANUAL = manual()


@pytest.fixture(scope="module")
def glossary():
    return bk.extract_terms(MANUAL)


@pytest.fixture
def corpus(write):
    return write("manual.tsv", map("\t".join, MANUAL))


def entry(glossary, source):
    (term,) = glossary.select(lambda term: term.source == source)
    return term


def occurrences(text, side=0):
    return sum(pair[side].lower().count(text) for pair in MANUAL)


def test_the_terms_come_first_in_their_usual_case(glossary):
    assert {(term.source, term.target) for term in glossary[: len(THINGS)]} == set(THINGS)
    assert [term.score for term in glossary] == sorted((term.score for term in glossary), reverse=True)
    edges = {word for term in glossary for word in (term.source.split()[0], term.source.split()[-1])}
    assert not edges & {"the", "and", "or", "on", "in"}


def test_inflected_forms_are_one_entry(glossary):
    gasket = entry(glossary, "gasket")
    assert (gasket.variants, gasket.occurrences) == (("gaskets",), occurrences("gasket"))
    assert [(found.target, found.occurrences) for found in gasket.translations] == [("garniture", gasket.occurrences)]
    assert not glossary.select(lambda term: term.source == "gaskets")


def test_a_second_translation_is_flagged_with_counts_and_examples(glossary):
    (nozzle,) = glossary[: len(THINGS)].inconsistent
    assert nozzle.inconsistency == f"buse ({occurrences('buse', 1)}); tuyère ({occurrences('tuyère', 1)})"
    for translation in nozzle.translations:
        assert (translation.source_example, translation.target_example) in MANUAL
        assert "nozzle" in translation.source_example and translation.target in translation.target_example


def test_a_compound_may_be_the_source():
    reverse = bk.extract_terms([pair[::-1] for pair in MANUAL])
    assert entry(reverse, "manomètre").target == "pressure gauge"
    assert entry(reverse, "soupape de sûreté").target == "safety valve"


def test_chinese_gets_no_blanks():
    things = [("safety valve", "安全阀门"), ("water pump", "抽水机器"), ("turbine", "涡轮"), ("cable", "电缆")]
    verbs = [("Check", "检查"), ("Clean", "清洁"), ("Replace", "更换")]
    pairs = [
        (f"{verb[0]} the {first[0]} and the {second[0]}.", f"{verb[1]}{first[1]}和{second[1]}。")
        for verb in verbs
        for first in things
        for second in things
        if first != second
    ]
    assert len(bk.tokenize("安全阀门")) > 1
    assert entry(bk.extract_terms(pairs), "safety valve").target == "安全阀门"


def test_untranslated_pairs_give_no_terms_and_no_flags():
    copies = [(source.replace("pump", "spare crank"),) * 2 for source, _ in MANUAL[:150]]
    glossary = bk.extract_terms(MANUAL + copies)
    assert [term.source for term in glossary[: len(THINGS)].inconsistent] == ["nozzle"]
    assert not glossary.select(lambda term: "crank" in term.source)


def test_words_that_general_text_has_rank_lower(glossary, cli, write, corpus):
    general = [(f"The pump is number {number}.", f"La pompe est le numéro {number}.") for number in range(300)]
    cli("words", corpus, "-o", "links")
    files = map(write, "ab", zip(*general, strict=True))
    rows = [line.split("\t") for line in cli("terms", corpus, "--links", "links", "--parallel", *files).lines]
    scores = {source: float(score) for source, _, score, *_ in rows}
    assert scores["pump"] < entry(glossary, "pump").score - 0.05
    assert scores["nozzle"] > entry(glossary, "nozzle").score


def test_the_command(cli, corpus, glossary):
    rows = [line.split("\t") for line in cli("terms", corpus, "--limit", 10).lines]
    assert [row[:4] for row in rows] == [
        [term.source, term.target, f"{term.score:.4f}", str(term.occurrences)] for term in glossary[:10]
    ]
    assert {len(row) for row in rows} == {8}
    assert cli("terms", corpus, "--limit", 10, "--inconsistent").lines == ["\t".join(row) for row in rows if row[4]]
    assert "1 or more" in cli("terms", corpus, "--limit", 0).error
    assert "tsv, xlsx, csv, tbx" in cli("terms", corpus, "-o", "glossary.tmx").error


@pytest.mark.filterwarnings("ignore:.*taken for a heading")
@pytest.mark.parametrize("name", ["glossary.tsv", "glossary.csv", "glossary.xlsx"])
def test_a_glossary_serves_as_a_dictionary(glossary, tmp_path, name):
    glossary.write(tmp_path / name)
    assert bk.read_dictionary(tmp_path / name) == [(term.source, term.target) for term in glossary]


@pytest.mark.parametrize("pairs", [[("One pump.", "Une pompe.")], [("1 2", "1 2")] * 3, [("a", "b"), ("", "b")]])
def test_too_little_text(cli, write, pairs, tmp_path):
    corpus = write("little.tsv", map("\t".join, pairs))
    outcome = cli("terms", corpus)
    assert outcome.lines == [] and "No terms were found" in outcome.err
    assert "must hold one" in cli("terms", corpus, "-o", "empty.tbx").err and not (tmp_path / "empty.tbx").exists()


AWKWARD = bk.Glossary(
    [
        bk.Term(
            "R&D <unit>",
            0.5,
            7,
            (bk.Translation("=ယူနစ်", 4, 4, '=1+1, "so"', "-2\tx"), bk.Translation("unité", 3, 9, "a", "b\x01")),
            ("R&D <units>",),
        )
    ],
    "en",
    "my",
)
CELLS = ["R&D <unit>", "=ယူနစ်", 0.5, 7, "=ယူနစ် (4); unité (3)", "R&D <units>", '=1+1, "so"', "-2\tx"]


def test_text_stays_text_in_spreadsheets(tmp_path):
    AWKWARD.write(tmp_path / "a.xlsx")
    header, row = (
        CalamineWorkbook.from_path(tmp_path / "a.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert row == CELLS and b"<f>" not in zipfile.ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    AWKWARD.write(tmp_path / "a.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "a.csv").read_text("utf-8-sig"))))
    guarded = ["R&D <unit>", "'=ယူနစ်", "0.5000", "7", "'=ယူနစ် (4); unité (3)", "R&D <units>", '\'=1+1, "so"', "'-2\tx"]
    assert rows == [header, guarded]


def test_translate_toolkit_reads_the_termbase(tmp_path, glossary):
    glossary.write(tmp_path / "a.tbx")
    units = tbxfile.parsefile(str(tmp_path / "a.tbx")).units
    assert [(unit.source, unit.target) for unit in units] == [(term.source, term.target) for term in glossary]
    with pytest.warns(bk.BitextkitWarning, match="control characters"):
        AWKWARD.write(tmp_path / "b.tbx")
    source, target = etree.parse(tmp_path / "b.tbx").iter("langSet")
    assert [list(side.attrib.values()) for side in (source, target)] == [["en"], ["my"]]
    assert source.findtext("tig/term") == "R&D <unit>"
    assert [(tig.findtext("term"), tig.findtext("termNote")) for tig in target] == [
        ("=ယူနစ်", "preferredTerm-admn-sts"),
        ("unité", "admittedTerm-admn-sts"),
    ]


def test_a_lexicon_lists_numbers_and_copies_last():
    pairs = [(f"{number % 3} {source}", f"{number % 3} {target}") for number, (source, target) in enumerate(MANUAL)]
    pairs += [("Oil the crank today.", "Huilez la manivelle demain.")] * 3 + [("Oil the crank today.",) * 2] * 6
    for options in ({}, {"terms": True}):
        lexicon = bk.build_lexicon(pairs, **options)
        sources = list(dict.fromkeys(entry.source for entry in lexicon))
        assert sources[0] == "and" and sources[sources.index("with") + 1 :][:3] == ["0", "1", "2"]
        assert sources[-1] == "turbine"
        assert lexicon.translations("crank")[0].target == "manivelle"
    assert bk.build_lexicon(pairs, method="dice")[0].source == "and"


def test_a_frequent_term_with_a_frequent_word_is_found(cli, data):
    corpus = data.parent / "cases/corpus/terms-missed/a.tsv"
    phrases = [line.split("\t") for line in cli("lexicon", corpus, "--terms").lines if " " in line]
    assert ["main pump", "pompe principale", "1", "1", "40"] in phrases and len(phrases) < 5
    assert ["rubber washer", "rondelle caoutchouc", "1", "1", "3"] in phrases
    assert any(line.startswith("main pump\tpompe principale\t") for line in cli("terms", corpus).lines[:100])


@given(st.lists(st.tuples(st.integers(0, 2), st.booleans(), st.booleans(), st.booleans()), min_size=1, max_size=40))
def test_recurring_spans_against_brute_force(tokens):
    lemmas = np.array([token[0] for token in tokens])
    goes_on = np.array([token[1] or token[2] for token in tokens[:-1]] + [False])
    is_edge = lemmas > 0
    spans = [
        (start, stop)
        for start in range(len(lemmas))
        for stop in range(start + 1, min(start + 3, len(lemmas)) + 1)
        if is_edge[start] and is_edge[stop - 1] and goes_on[start : stop - 1].all()
    ]
    counts = Counter(tuple(lemmas[start:stop]) for start, stop in spans)
    starts, stops, numbers = recurring_spans(lemmas, is_edge, goes_on, is_edge, 3)
    assert sorted(zip(starts, stops, strict=True)) == [
        span for span in spans if counts[tuple(lemmas[slice(*span)])] > 1
    ]
    contents = [tuple(lemmas[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    for numbering in (numbers, number_spans(lemmas, starts, stops)):
        assert len(set(zip(contents, numbering, strict=True))) == len(set(contents)) == len(set(numbering))


def test_the_first_of_equals_is_best():
    assert best_in_groups(np.array([2, 0, 2, 2]), np.array([1, -5, 3, 3]), 3).tolist() == [1, NONE, 2]


def test_a_run_samples_a_large_corpus(monkeypatch):
    monkeypatch.setattr("bitextkit.lexicon.glossary._SAMPLE_PAIRS", 200)
    bitext = bk.Bitext.from_lines(*zip(*MANUAL, strict=True))
    glossary = sampled_glossary(bitext, bk.train_words(bitext).align_all(bitext))
    assert 0.3 < entry(glossary, "pump").occurrences / occurrences("pump") < 0.6


SENTENCES = st.lists(st.sampled_from("pump Pumps valve of the 7 , 软件 包 ရေ စက် UE x\u200by".split()), max_size=8)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=6), st.integers(1, 3), st.randoms())
def test_any_links_give_terms_that_stand_in_their_examples(pairs, copies, rng):
    source, target = (
        bk.tokenize_all([" ".join(pair[side]) for pair in pairs] * copies, tokenized=True) for side in (0, 1)
    )
    rows = [[(i, rng.randrange(len(two)), 0.9) for i in range(len(one)) if two] for one, two in pairs] * copies
    links = bk.Links.from_rows(source, target, rows)
    for term in bk.extract_terms(list(zip(source.sentences, target.sentences, strict=True)), links):
        usual = term.translations[0]
        assert 0 < term.score <= 1 and sum(way.occurrences for way in term.translations) <= term.occurrences
        assert usual.target.lower() in usual.target_example.lower()
