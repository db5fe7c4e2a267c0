"""PDFs whose every glyph is placed by the test. All glyphs are half an em wide."""

import zlib

FONTS = {"F": "Plain", "B": "Plain-Bold", "M": "PlainMono", "X": "Unnamed"}


def show(text, x, y, size=10, font="F"):
    """`y` is measured from the top of the page. Letters are drawn from left to right as they are given."""
    return f"BT /{font} {size} Tf {x} {842 - y} Td <{text.encode('utf-16-be').hex()}> Tj ET\n"


def column(lines, x=50, y=100, size=10, font="F"):
    return "".join(show(line, x, y + 1.2 * size * row, size, font) for row, line in enumerate(lines) if line)


def actual(text, commands):
    return f"/Span<</ActualText <feff{text.encode('utf-16-be').hex()}>>> BDC {commands} EMC\n"


def tagged(content_id, commands):
    return f"/P <</MCID {content_id}>> BDC {commands} EMC\n"


def _stream(content, entries=""):
    packed = zlib.compress(content.encode("latin-1")).decode("latin-1")
    return f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>stream\n{packed}\nendstream"


def _font(name, letters):
    descendant = f"<</Subtype/CIDFontType2/BaseFont/{name}/DW 500/FontDescriptor<</FontName/{name}>>>>"
    return f"<</Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/Identity-H/DescendantFonts[{descendant}]{letters}>>"


def drawn(*pages, paragraphs=(), form="", trailer=""):
    """Each page is a string of commands. `paragraphs` has the content ids of each tag on the first page."""
    ranges = "".join(f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>\n" for high in (*range(0x32), 0x4E, 0xFB, 0xFE))
    letters = f"1 begincodespacerange <0000> <ffff> endcodespacerange 53 beginbfrange\n{ranges}endbfrange"
    tags = "".join(f"<</S/P/Pg 9 0 R/K[{' '.join(map(str, ids))}]>>" for ids in paragraphs)
    kids = " ".join(f"{9 + 2 * number} 0 R" for number in range(len(pages)))
    fonts = "".join(f"/{key} {number} 0 R" for number, key in enumerate(FONTS, 5))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/StructTreeRoot<</K[{tags}]>>>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]"
        f"/Resources<</Font<<{fonts}>>/XObject<</Form 4 0 R>>>>>>",
        _stream(letters),
        _stream(form, "/Subtype/Form"),
        *(_font(name, "" if key == "X" else "/ToUnicode 3 0 R") for key, name in FONTS.items()),
    ]
    for commands in pages:
        objects += [f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>", _stream(commands)]
    parts = ["%PDF-1.7\n", *(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))]
    table = f"xref\n0 {len(parts)}\n0000000000 65535 f \n"
    offset = len(parts[0])
    for part in parts[1:]:
        table += f"{offset:010} 00000 n \n"
        offset += len(part)
    end = f"trailer\n<</Root 1 0 R/Size {len(parts)}{trailer}>>\nstartxref\n{offset}\n%%EOF\n"
    return "".join([*parts, table, end]).encode("latin-1")
