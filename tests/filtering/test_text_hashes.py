import re
import unicodedata

from hypothesis import given, strategies as st

from bitextkit.filtering.repeats import text_hashes


def key(text):
    return re.sub(r"[-.။\u200b](?!\d)", "", "".join(unicodedata.normalize("NFKC", text).casefold().split()))


@given(st.lists(st.text("aAßs1၁-.။?\u200b \u3000😀", max_size=4), max_size=30))
def test_texts_share_a_hash_exactly_if_they_share_a_key(texts):
    hashes = text_hashes(texts).tolist()
    keys = list(map(key, texts))
    assert [hashes.index(value) for value in hashes] == [keys.index(value) for value in keys]
