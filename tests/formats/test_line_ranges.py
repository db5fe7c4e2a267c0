"""Reading by byte ranges gives what reading from start to end does, messages included."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.core.errors import collecting_warnings
from bitextkit.formats.io import line_ranges, reading
from bitextkit.sharding.paged import Paged, byte_sizes

MYANMAR = "ကလေးများသည် ကျောင်းသို့ နေ့တိုင်း သွားကြသည်။"
ZAWGYI = "ေက်းဇူးအမ်ားႀကီး တင္ပါတယ္။"
PLAIN = [text.encode() for text in ("ang bata", "", " ", "café\tا", "a\rb", "\ufeffx", "x\u2028y", MYANMAR)]
ODD = [ZAWGYI.encode(), b"caf\xe9", b"\0", b"\0\0", b"a\rb\rc\rd\re\rf\rg", b"long" * 200]
BLOCK = 300


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(reading, "_BLOCK", BLOCK)


def outcome(read, path, encoding=None):
    with collecting_warnings() as warnings:
        try:
            return list(read(path, encoding)), warnings
        except bk.BitextkitError as error:
            return str(error), warnings


@given(
    st.lists(st.sampled_from(PLAIN), min_size=20, max_size=80),
    st.lists(st.tuples(st.integers(0, 80), st.sampled_from(ODD)), max_size=2),
    st.sampled_from([b"\n", b"\r\n", b"\r\r\n", b"\r"]),
    st.booleans(),
    st.sampled_from([None, None, "utf-8", "cp1252"]),
)
def test_any_file_reads_the_same(write, lines, odd_lines, line_end, is_closed, encoding):
    for place, line in odd_lines:
        lines.insert(place, line)
    path = write("lines.txt", line_end.join(lines) + line_end * is_closed)
    with bk.use_resources(memory="1MB"):
        assert outcome(reading.read_paged_lines, path, encoding) == outcome(reading.read_lines, path, encoding)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_driver_reads_none_of_a_plain_file(write, monkeypatch, line_end):
    lines = [f"{number} {MYANMAR * (number % 2)} é" for number in range(200)]
    path = write("lines.txt", "\ufeff" + line_end.join(lines))
    monkeypatch.setattr(reading, "read_blocks", None)
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool):
        read = reading.read_paged_lines(path)
    path.write_text("The lines outlive their file.")
    assert isinstance(read, Paged) and list(read) == lines and read[150] == lines[150]
    assert byte_sizes(read).tolist() == [len(line.encode()) for line in lines]


@pytest.mark.parametrize("content", [None, "another file\n" * 500])
def test_the_driver_reads_what_workers_lack(write, monkeypatch, tmp_path, content):
    path = write("lines.txt", ["this one file"] * 500)
    elsewhere = write("other.txt", content) if content else tmp_path / "absent.txt"
    os.utime(path, (0, 0))
    page = line_ranges._bytes_of
    monkeypatch.setattr(line_ranges, "_bytes_of", lambda file, *span: page(file._replace(path=elsewhere), *span))
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool):
        assert list(reading.read_paged_lines(path)) == ["this one file"] * 500


def test_an_error_names_its_line_on_a_cluster_too(write):
    path = write("lines.txt", "café\n".encode() * 700 + b"caf\xe9\n" + b"more\n" * 100)
    with ThreadPoolExecutor(2) as pool, bk.use_resources(cluster=pool):
        message, _ = outcome(reading.read_paged_lines, path)
    assert "line 701: this is not utf-8" in message
