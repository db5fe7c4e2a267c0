"""Small documents in each packaged format."""

import io
import zipfile


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def docx(body, **parts):
    spaces = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:w="urn:w"'
    return zipped(
        {f"word/{name}.xml": f"<{name} {spaces}>{xml}</{name}>" for name, xml in {"document": body, **parts}.items()}
    )


def odt(body):
    return zipped(
        {"content.xml": f'<document-content xmlns="urn:text"><body><text>{body}</text></body></document-content>'}
    )


def epub(*chapters):
    names = [f"part {n}.xhtml" for n in range(len(chapters))][::-1]
    items = "".join(
        f'<item id="c{n}" href="{name.replace(" ", "%20")}"/><itemref idref="c{n}"/>' for n, name in enumerate(names)
    )
    pages = {
        f"book/{name}": f"<html><head><title/></head><body>{body}</body></html>"
        for name, body in zip(names, chapters, strict=True)
    }
    index = {"META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>'}
    return zipped(index | {"book/a.opf": f"<package>{items}</package>"} | dict(sorted(pages.items())))


def pdf(*pages):
    """Each page is a list of lines. Readers rebuild the table of offsets that is left out."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        text = "BT /F 10 Tf 14 TL 40 800 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(text)}>>stream\n{text}\nendstream")
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
