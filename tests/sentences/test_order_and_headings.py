"""Moved blocks in short texts, and stray lines that only one side has. The texts are model-written."""

import pytest

import bitextkit as bk
from bitextkit.sentences.auto.stray_lines import ends_in_brackets, find_stray_lines
from bitextkit.sentences.inputs.layout import Layout

ENGLISH = [
    "The clinic in Tacloban opens at 8 on Monday.",
    "Doctor Reyes will see children under 12 first, before any of the adults who are waiting outside.",
    "Bring your PhilHealth card.",
    "The road to Ormoc stays closed until 15 March because the typhoon damaged two of its bridges.",
    "Buses leave from Palo every 30 minutes.",
    "Call Maria Santos on 0917 if you need help with the forms.",
]
FILIPINO = [
    "Magbubukas ang klinika sa Tacloban nang alas-8 sa Lunes.",
    "Uunahin ni Doktor Reyes ang mga batang wala pang 12, bago ang sinuman sa mga matatandang naghihintay sa labas.",
    "Dalhin ang inyong PhilHealth card.",
    "Sarado ang daan patungong Ormoc hanggang 15 Marso dahil nasira ng bagyo ang dalawa sa mga tulay nito.",
    "Umaalis ang mga bus mula Palo tuwing 30 minuto.",
    "Tawagan si Maria Santos sa 0917 kung kailangan ninyo ng tulong sa mga papeles.",
]
PAIRS = list(zip(ENGLISH, FILIPINO, strict=True))


def kept(bitext):
    return [bead[:2] for bead in bitext.above(0.5)]


@pytest.mark.parametrize("cut", [2, 3, 4])
def test_six_sentences_with_their_parts_swapped(cut):
    assert kept(bk.align_sentences(ENGLISH, FILIPINO[cut:] + FILIPINO[:cut])) == PAIRS


@pytest.mark.parametrize("options", [("--no-reordered", "--to", "beads"), ("--to", "ladder")])
def test_beads_keep_their_order_on_request_and_in_a_ladder(options, cli, write, tmp_path):
    files = write("en.txt", " ".join(ENGLISH)), write("fil.txt", " ".join(FILIPINO[3:] + FILIPINO[:3]))
    cli("sentences", *files, *options, "-o", "out")
    assert [number for bead in bk.read_beads(tmp_path / "out") for number in bead.target] == list(range(6))


@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize("heading", ["Notice", "Travel after the typhoon"])
@pytest.mark.parametrize("join", [list, "\n\n".join], ids=["lines", "running text"])
def test_a_heading_on_one_side_stands_alone(place, heading, join):
    bitext = bk.align_sentences(join([*ENGLISH[:place], heading, *ENGLISH[place:]]), join(FILIPINO))
    assert kept(bitext) == PAIRS


def test_headings_on_both_sides_are_a_pair():
    assert kept(bk.align_sentences(["Notice", *ENGLISH], ["Paunawa", *FILIPINO])) == [("Notice", "Paunawa"), *PAIRS]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("Travel after the typhoon", "heading"),
        ("第三章", "heading"),
        ("(Translated by L. S.)", "aside"),
        ("[Photo: Reyes]", "aside"),
        ("h * ^", "debris"),
        (".:-- , .", "debris"),
        ("(See below.) Then go on.", None),
        ("»", None),
        ("a)", None),
        ("(b)", None),
        ("3.", None),
        ("I...", None),
        ("好。", None),
    ],
)
def test_kinds_of_line(line, kind):
    source, _ = Layout([bk.DocumentPair(bk.Document([*ENGLISH, line]), bk.Document(FILIPINO))]).sides()
    kinds = find_stray_lines(source)._asdict()
    assert [name for name, lines in kinds.items() if lines[-1]] == ([kind] if kind else [])
    assert not any(lines[:-1].any() for lines in kinds.values())


@pytest.mark.parametrize("place", [3, 6])
@pytest.mark.parametrize("line", ["(Translated by the district office.)", "* ^ - ;"])
def test_a_stray_line_stands_alone(place, line):
    assert kept(bk.align_sentences([*ENGLISH[:place], line, *ENGLISH[place:]], FILIPINO)) == PAIRS


def test_an_aside_that_is_translated_stays_in_its_pair():
    english = [*ENGLISH[:5], "(Fares rise to 45 pesos in Tanauan.)", ENGLISH[5]]
    filipino = [*FILIPINO[:4], f"{FILIPINO[4]} (Tataas sa 45 piso ang pamasahe sa Tanauan.)", FILIPINO[5]]
    assert bk.align_sentences(english, filipino)[4].source_indices == range(4, 6)


def test_lines_that_end_inside_brackets():
    lines = ["See the report (No.", "12, Nov.", "1956).", "a) Wait.", "Go (now).", "It opens (at 8.", "Or 9.", "Or 10."]
    source, _ = Layout([bk.DocumentPair(bk.Document(lines), bk.Document(FILIPINO))]).sides()
    assert ends_in_brackets(source).tolist() == [True, True, False, False, False, False, False, False]
