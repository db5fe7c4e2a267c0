import pytest

from bitextkit.text.splitting.line_ends import LineJoiner

HYPHENATED = ["The irrigation canal and the irri-", "gation pump."]


@pytest.mark.parametrize(
    ("lines", "elsewhere", "joined"),
    [
        (["ang ak-", "latan"], ["Bukas ang aklatan."], "ang aklatan"),
        (["Mahirap mag-", "aral"], [*HYPHENATED, "Gusto kong mag-aral."], "Mahirap mag-aral"),
        (["Mahirap mag-", "alaga"], [*HYPHENATED, "Gusto kong mag-aral."], "Mahirap mag-alaga"),
        (["a well-", "known teacher"], [], "a well-known teacher"),
        (["it was re-", "paired"], HYPHENATED, "it was repaired"),
        (["das Debian-", "Paket"], HYPHENATED, "das Debian-Paket"),
        (["der Ein-", "und Ausgang"], HYPHENATED, "der Ein- und Ausgang"),
        (["in 1950-", "53"], HYPHENATED, "in 1950-53"),
        (["infor\xad", "mation"], [], "information"),
        (["कैफीन-", "ईंधन"], [], "कैफीन-ईंधन"),
        (["see https://example.", "org/pumps"], [], "see https://example.org/pumps"),
        (["see https://example.org.", "Then go."], [], "see https://example.org. Then go."),
        (["open debian/foo.", "symbols now"], ["the file foo.symbols"], "open debian/foo.symbols now"),
        (["水の", "ない状態"], [], "水のない状態"),
        (["ကျောင်း", "သား"], ["ကျောင်းသား လာသည်"], "ကျောင်းသား"),
        (["ကျောင်းသို့", "သွားသည်"], ["အိမ်သို့ သွားပါ"], "ကျောင်းသို့ သွားသည်"),
    ],
)
def test_the_document_decides_a_line_end(lines, elsewhere, joined):
    assert LineJoiner([lines, elsewhere]).join(lines) == joined
