"""The texts here are model-written."""

import random
import textwrap
from collections import Counter
from contextlib import suppress

import pytest
from made_up_pdfs import actual, column, drawn, show, tagged

import bitextkit as bk
from bitextkit.formats.documents.pdf.read import pdf_text
from bitextkit.results.document import SetAside, paged_documents
from bitextkit.runs.resume import fingerprint
from bitextkit.runs.set_aside import set_aside_leftovers

WELLS = (
    "The district repaired eleven wells during the dry season and tested the water in each of them twice, while "
    "three villages in the Upper Valley still depend on a truck that comes only when the river road is open."
)
TANKS = (
    "The board asks every household to cover its tanks and to report any leak to the nearest office, since a new "
    "pump for the upper town has been ordered but will not arrive before the rains begin in June."
)


@pytest.fixture
def read(write):
    return lambda *pages, **options: pdf_text(write("a.pdf", drawn(*pages, **options)))


def wrapped(text, width=40):
    return textwrap.wrap(text, width)


def report(pages=3):
    lines = wrapped(" ".join([WELLS, TANKS] * pages), 60)
    length = -(-len(lines) // pages)
    return [
        show("Annual Report", 50, 40) + column(lines[page * length :][:length]) + show(str(page + 7), 300, 800)
        for page in range(pages)
    ]


def test_running_heads_and_page_numbers_are_set_aside(read):
    paragraphs, set_aside = read(*report())
    assert " ".join(paragraphs) == " ".join([WELLS, TANKS] * 3)
    assert all(paragraph.endswith(".") for paragraph in paragraphs)
    assert set_aside == [
        entry for page in "789" for entry in [("Annual Report", "running head"), (page, "page number")]
    ]


def test_a_heading_at_the_top_of_each_page_is_text(read):
    pages = [show(f"Article {page}", 50, 60, 14) + column(wrapped(WELLS)) for page in (1, 2, 3)]
    assert read(*pages) == ([text for page in (1, 2, 3) for text in (f"Article {page}", WELLS)], [])


def test_a_year_alone_on_the_last_line_is_no_page_number(read):
    assert read(column(["The wells were all dug in the spring of", "1984"])).paragraphs[0].endswith("of 1984")


@pytest.mark.parametrize("order", ["by column", "by row", "shuffled"])
def test_three_columns(read, order):
    text = " ".join([WELLS[:-1], "and", TANKS.lower()] * 2)
    lines = wrapped(text, 30)
    height = -(-len(lines) // 3)
    places = [(number // height, number % height, line) for number, line in enumerate(lines)]
    if order == "by row":
        places.sort(key=lambda place: place[1])
    elif order == "shuffled":
        random.Random(1).shuffle(places)
    page = "".join(show(line, 40 + 180 * across, 100 + 12 * down) for across, down, line in places)
    assert read(page).paragraphs == [text]


def test_a_footnote_follows_its_paragraph(read):
    lines = wrapped(WELLS)
    first = column(lines[:3]) + show("1", 50 + 5 * len(lines[0]), 96, 6) + show("1 Two were dry.", 50, 780, 8)
    paragraphs, set_aside = read(first, column([*lines[3:], "", *wrapped(TANKS)]))
    assert paragraphs == [WELLS, "Two were dry.", TANKS]
    assert set_aside == [("1", "mark of a note")]


def test_the_number_of_a_section_is_no_mark(read):
    page = show("Chapter 4", 50, 50, 20) + show("4 Wells", 50, 80, 14) + column(wrapped(WELLS))
    assert read(page) == (["Chapter 4", "4 Wells", WELLS], [])


def test_a_dash_is_a_bullet_unless_it_opens_a_speech(read):
    items = show("Bring these:", 50, 100) + column(["– a bucket", "– a rope"], x=60, y=120)
    assert read(items).paragraphs == ["Bring these:", "a bucket", "a rope"]
    assert read(column(wrapped(f"— {WELLS}"))).paragraphs == [f"— {WELLS}"]


def test_an_exponent_stays(read):
    assert read(show("It covers 40 m", 50, 100) + show("2", 120, 96, 6)).paragraphs == ["It covers 40 m2"]


def test_cells_and_items_are_apart(read):
    table = column(["Pumps that were", "bought this year"]) + column(["Wells in need of", "Urgent Repair"], x=160)
    table += show("Four", 50, 132) + show("Nine", 160, 132)
    items = column(["• Cover the tanks", "• Report all leaks", "", "1. Close the valve", "2. Drain the pump"], y=200)
    paragraphs, set_aside = read(table + items + show("3. Mai ist ein Feiertag.", 50, 400, font="B"))
    assert paragraphs == [
        *("Pumps that were bought this year", "Wells in need of Urgent Repair", "Four", "Nine"),
        *("Cover the tanks", "Report all leaks", "Close the valve", "Drain the pump", "3. Mai ist ein Feiertag."),
    ]
    assert [text for text, _ in set_aside] == ["1.", "2."]


def test_a_blank_at_the_end_of_a_cell_does_not_join_it_to_the_next(read):
    assert read(show("New pumps ", 50, 100) + show("Old wells ", 125, 100)).paragraphs == ["New pumps", "Old wells"]


def test_rules_part_cells_that_would_read_on(read):
    cells = ["pumps that were bought", "wells in need of repair"]
    frames = "45 740 130 12 re 45 728 130 12 re S "
    assert read(frames + column(cells)).paragraphs == cells
    assert read(column(cells)).paragraphs == [" ".join(cells)]


def test_contents_are_set_aside_but_prices_are_not(read):
    contents = column(["Wells ........ 2", "Tanks ........ 2", "Pumps ........ 3"])
    prices = ["Tea ........ 30", "Rice ........ 12", "Fish ........ 8"]
    paragraphs, set_aside = read(
        contents, column(wrapped(WELLS)), column([line for price in prices for line in (price, "")])
    )
    assert paragraphs == [WELLS, *prices]
    assert set_aside == [(entry, "table of contents") for entry in ("Wells … 2", "Tanks … 2", "Pumps … 3")]


def test_code_is_set_aside_but_typewritten_prose_is_not(read):
    page = column(wrapped(WELLS)) + column(["pumpctl --drain /dev/pump0"], y=200, font="M")
    page += column(wrapped(WELLS), y=250) + column(wrapped(TANKS), y=400, font="M") + column(wrapped(WELLS), y=600)
    assert read(page) == ([WELLS, WELLS, TANKS, WELLS], [("pumpctl --drain /dev/pump0", "code")])
    assert read(column(wrapped(WELLS), font="M")) == ([WELLS], [])


def test_tags_give_the_order_and_the_paragraphs(read):
    lines = ["A line that fills the whole column", "Another that fills it just as well", "And ends."]
    page = "".join(tagged(number, show(line, 50, 100 + 12 * number)) for number, line in enumerate(lines))
    assert read(page, paragraphs=[[1, 2], [0]]).paragraphs == [" ".join(lines[1:]), lines[0]]


@pytest.mark.parametrize(
    ("visual", "logical"),
    [
        ("۔ےہ باتک ہی", "یہ کتاب ہے۔"),
        ("اھت ںیم Ryder Cup 2018 ہی", "یہ Ryder Cup 2018 میں تھا"),
        (".ةنس 12.5 )ابيرقت( هرمع", "عمره (تقريبا) 12.5 سنة."),
        (".ةنس 12.5 (ابيرقت) هرمع", "عمره (تقريبا) 12.5 سنة."),
        ("םינש 10-12 ינב", "בני 10-12 שנים"),
        ("The word םולש means peace.", "The word שלום means peace."),
        ("\ufe8f\ufe8e\ufe98\ufedb", "كتاب"),
    ],
)
def test_logical_order(read, visual, logical):
    assert read(show(visual, 50, 100)).paragraphs == [logical]


def test_actual_text_replaces_its_glyphs(read):
    page = actual("कि", show("ि", 50, 100) + show("क", 55, 100)) + show("ताब पढ़ो", 62, 100)
    assert read(page).paragraphs == ["किताब पढ़ो"]


def test_turned_pages_forms_and_double_printing(read):
    assert read(f"0 1 -1 0 842 0 cm {column(wrapped(WELLS))}").paragraphs == [WELLS]
    assert read("/Form Do", form=column(wrapped(WELLS)) + "/Form Do").paragraphs == [WELLS]
    assert read(show("Bold words", 50, 100) + show("Bold words", 50.3, 100)).paragraphs == ["Bold words"]


def test_text_that_is_clipped_away_or_off_the_page_is_not_read(read):
    page = f"q 0 442 595 400 re W n {show('Seen.', 50, 100)} {show('Hidden.', 50, 500)} Q "
    assert read(page + show("Off.", 50, 900) + show("Also seen.", 50, 600)).paragraphs == ["Seen.", "Also seen."]


def test_a_large_first_letter_stays_in_its_word(read):
    lines = wrapped(WELLS[1:])
    page = show("T", 50, 112, 30) + column(lines[:2], x=66) + column(lines[2:], y=124)
    assert read(page).paragraphs == [WELLS]


def test_a_line_that_sticks_out_does_not_end_the_next(read):
    lines = [
        "みずをいれてから、べんをしめてください。みずのないままうごかすと、すぐにこわれます。よびの",
        "ぶひんは spare-parts-catalogue.example.org/pumps/seals/list-of-parts.html",
        "のいちらんからちゅうもんできますので、ひつようであればはやめに、おみせまで",
        "てはいしてください。",
    ]
    assert len(read(column(lines)).paragraphs) == 1


def test_vertical_writing(read):
    text = "これはたてにかかれたながいぶんしょうでつぎのぎょうへとつづいていきます。"
    page = "".join(show(letter, 500 - 17 * (place // 14), 100 + 10 * (place % 14)) for place, letter in enumerate(text))
    assert read(page).paragraphs == [text]


def test_presplit_ends_a_sentence_where_its_line_ends(write):
    path = write(
        "a.pdf", drawn(column(["The first line is as long as any.", "The second one goes on to the", "third."]))
    )
    assert len(bk.read_document(path, presplit=True)) == 2


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (drawn(show(WELLS, 50, 100), trailer=LOCK), "without its password"),
        (drawn("", ""), r"no text layer \(2 pages\)"),
        (drawn(show(WELLS, 50, 100, font="X")), "do not name their letters"),
        (drawn(show("िकताब िदन िफर िसर", 50, 100)), "order of drawing"),
        (drawn(show("သူ ေကျာင်း ေရ ေမာင် ေတာင်", 50, 100)), "order of drawing"),
        (drawn(show(WELLS, 50, 100))[:300], "damaged or cut short"),
        (b"<html>Not found</html>", "other kind of file"),
    ],
    ids=range(7),
)
def test_refusal_names_the_cause(write, content, cause):
    with pytest.raises(bk.BitextkitError, match=cause):
        bk.read_document(write("a.pdf", content))


def test_partial_loss_is_reported(read, write):
    with pytest.warns(bk.BitextkitWarning, match="letters on page 1"):
        assert read(column(wrapped(WELLS)) + show("ab", 50, 300, font="X")).paragraphs == [WELLS, "\ufffd\ufffd"]
    with pytest.warns(bk.BitextkitWarning, match=r"no text on page 3\."):
        read(column(wrapped(WELLS)), "", "BI /W 1 /H 1 ID x EI ")
    content = bytearray(drawn(*report()))
    content[content.rindex(b"\nendstream") - 30] ^= 0xFF
    with pytest.warns(bk.BitextkitWarning) as caught:
        pdf_text(write("b.pdf", bytes(content)))
    assert "damaged on page 3" in str(caught[0].message)


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
def test_jumbled_commands_give_text_or_a_message(read):
    generator = random.Random(0)
    words = (report()[0] + "q Q 0 -1 cm Tm TJ [ ] ( ) ' BDC EMC /F /Z Tf Tc Tz Do 1 2 (a) T* c f").split()
    texts = []
    for _ in range(60):
        with suppress(bk.BitextkitError):
            texts.append(read(show("Start.", 50, 50) + " ".join(generator.choices(words, k=200))))
    assert len(texts) > 50


def test_every_letter_is_in_a_paragraph_or_set_aside(read):
    generator = random.Random(0)
    words = [*WELLS.split(), "1", "2.", "•", "–", "mag-", "....3", "םולש", "ကျောင်း", "の。", "x²", "(a)", "iv", " "]
    for _ in range(40):
        shown = []
        pages = []
        for _ in range(3):
            pages.append("")
            for place in generator.sample(range(60), 25):
                shown.append(" ".join(generator.choices(words, k=generator.randint(1, 6))))
                height = 100 + 12 * (place // 3) - generator.choice([0, 0, 3])
                size = generator.choice([6, 8, 10, 10, 10, 20])
                pages[-1] += show(shown[-1], 40 + 170 * (place % 3), height, size, generator.choice("FFFBM"))
        paragraphs, set_aside = read(*pages)
        text = "".join([*paragraphs, *(entry.text for entry in set_aside)])
        assert Counter(filter(str.isalpha, text)) == Counter(filter(str.isalpha, "".join(shown)))
        assert not set(text) & set("\ufdd0\ufdd1\ufdd2")


def test_what_is_set_aside_is_never_lost(cli, write, tmp_path):
    document = bk.read_document(write("a.pdf", drawn(*report())))
    assert len(document.set_aside) == 6
    [paged] = paged_documents([document])
    assert list(paged.set_aside) == [*paged.part(0, 2).set_aside, *paged.part(2, 6).set_aside] == document.set_aside
    noted = [bk.Document(["a"], set_aside=[SetAside(text, "code")]) for text in "xy"]
    assert fingerprint(noted[:1]) != fingerprint(noted[1:])
    leftovers = set_aside_leftovers(bk.Pairing([bk.DocumentPair(*noted)], unpaired_target=noted[:1]))
    assert [row[:2] for row in leftovers] == [("x", ""), ("", "y"), ("", "x")]
    assert "running head (3), page number (3)" in cli("split", "a.pdf").err
    cli("run", "a.pdf", write("b.txt", " ".join([WELLS, TANKS] * 3)), "-o", "out")
    assert (tmp_path / "out/leftover.tsv").read_text("utf-8").count("Annual Report\t\t") == 3
    assert "running head (6)" in cli("sentences", "a.pdf", "a.pdf").err
