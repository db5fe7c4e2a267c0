import json

from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.formats.bitexts import jsonl

# A joiner is inside some tokens and between others, so counting characters does not find every span.
SENTENCES = st.text('ab é"\\.,\t\u00a0\u200b\u200d\u2028\x85\x00😀中က်', max_size=25)


@given(st.lists(st.tuples(SENTENCES, SENTENCES), max_size=8), st.booleans(), st.data())
def test_each_line_has_its_pairs_tokens_spans_and_links(pairs, tokenized, data):
    source, target = (bk.tokenize_all([pair[side] for pair in pairs], tokenized=tokenized) for side in (0, 1))
    score = st.floats(0, 1)
    rows = [
        [(i, j, data.draw(score)) for i in range(len(first)) for j in range(len(second)) if (i + j) % 4 == 0]
        for first, second in zip(source, target, strict=True)
    ]
    names = [(f'"{number}"', "") for number in range(len(pairs))]
    written = b"".join(jsonl.link_lines(bk.Links.from_rows(source, target, rows), iter(names))).decode()
    assert list(map(json.loads, written.splitlines())) == [
        {
            "source": pairs[number][0],
            "target": pairs[number][1],
            "source_tokens": [token.text for token in source[number]],
            "target_tokens": [token.text for token in target[number]],
            "source_spans": [list(token.span) for token in source[number]],
            "target_spans": [list(token.span) for token in target[number]],
            "links": list(map(list, rows[number])),
            "source_document": names[number][0],
            "target_document": "",
        }
        for number in range(len(pairs))
    ]


def test_blocks_do_not_show_in_the_lines(monkeypatch):
    text = bk.tokenize_all(["one two", "", "three", "a\u200db \u200d four", "five six ."])
    links = bk.Links.from_rows(text, text, [[(0, 1, 0.5)], [], [(0, 0, 1.0)], [], [(2, 2, 0.25)]])
    whole = b"".join(jsonl.link_lines(links))
    monkeypatch.setattr(jsonl, "_PAIRS_AT_ONCE", 2)
    assert b"".join(jsonl.link_lines(links)) == whole
