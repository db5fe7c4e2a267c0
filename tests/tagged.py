"""Texts with their inline codes written into them, and model-written memories that have every kind of code."""

from lxml import etree

TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu tuid="A 7" creationdate="20240101T101010Z" creationid="maria" changeid="o'neil &amp; &quot;co&quot;" usagecount="3">
<note>approved</note><note>&lt;twice&gt;</note><prop type="x-client">Acme</prop><prop type="Att::Sub field">a</prop>
<prop type="Att::Sub field">b</prop>
<tuv xml:lang="en"><seg>😀 <bpt i="1" x="1" type="bold">&lt;b&gt;</bpt>Shut it. Then<ept i="1">&lt;/b&gt;</ept> <bpt
 i="2" x="2" type="italic">{\\i </bpt>wait<ept i="2">}</ept><ph x="3">{0}</ph>.<ph x="4" type="lb"/>Go.</seg></tuv>
<tuv xml:lang="de" changedate="20250202T020202Z"><note>formal</note><prop type="x-tone">Sie</prop><seg><bpt i="7" x="2"
 type="italic">{\\i </bpt>Warten<ept i="7">}</ept><ph x="3">{0}</ph>, <bpt i="8" x="1" type="bold">&lt;b&gt;</bpt
 >zu<ept i="8">&lt;/b&gt;</ept>.<ph x="4" type="lb"/>Los.</seg></tuv></tu>
<tu tuid="B"><prop type="x-score">0.75</prop>
<tuv xml:lang="en"><seg><bpt i="1">[</bpt>a <bpt i="2">(</bpt>b<ept i="1">]</ept> c<ept i="2">)</ept><it pos="begin"
 x="5">]]&gt;</it> d</seg></tuv>
<tuv xml:lang="de"><seg><it pos="end" x="6"/>e <bpt i="3" type="x-mine"/>f<ept i="3"/></seg></tuv></tu>
<tu tuid="B"><tuv xml:lang="en"><seg>Alone <hi x="1" type="link">here</hi><ph x="2" type="image"/></seg></tuv></tu>
</body></tmx>"""


def inline(formatted):
    text, codes = formatted
    for code in reversed(codes):
        text = text[: code.offset] + code.markup + text[code.offset :]
    return text


def inline_pairs(bitext):
    return list(zip(*(map(inline, bitext.formatted(side)) for side in (0, 1)), strict=True))


def canonical_body(path):
    return etree.tostring(etree.parse(path).find("body"), method="c14n").decode()
