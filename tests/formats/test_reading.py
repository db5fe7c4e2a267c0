"""Bytes into lines. The sample texts are model-written."""

import os
import select
import subprocess
import sys
import threading

import chardet
import pytest
from hypothesis import given, strategies as st

import bitextkit as bk
from bitextkit.formats.io.decoding import _ENCODINGS, _named_by_chardet, split_lines
from bitextkit.formats.io.reading import read_line_blocks, read_lines

MYANMAR = "ကလေးများသည် ကျောင်းသို့ နေ့တိုင်း သွားကြသည်။"


@pytest.mark.parametrize("line", [MYANMAR, "بچے اسکول جاتے ہیں۔", "Un café, s'il vous plaît.", "孩子们去上学。"])
@pytest.mark.parametrize("count", [1, 40, 20_000])
def test_a_stray_byte_in_utf8_is_named(write, line, count):
    path = write("a.txt", f"{line}\n".encode() * count + b"It\x92s here.\n")
    with pytest.raises(bk.BitextkitError, match=f"a.txt, line {count + 1}: this is not utf-8"):
        read_lines(path)


@pytest.mark.filterwarnings("ignore::bitextkit.BitextkitWarning")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Дети каждый день ходят в школу, а вечером читают книги.", "cp1251"),
        ("孩子们每天都去学校，晚上在家里读书。他们很喜欢历史。", "gb18030"),
        ("子供たちは毎日学校へ行き、夜は家で本を読みます。", "cp932"),
        (MYANMAR, "utf-16"),
    ],
)
def test_other_encodings_are_not_taken_for_utf8(write, text, encoding):
    assert read_lines(write("a.txt", text.encode(encoding))) == [text]


@pytest.mark.parametrize("encoding", _ENCODINGS)
def test_the_inner_parts_of_chardet_answer_as_its_public_call(encoding):
    texts = [
        "",
        "Ang bata.",
        "Un café, s'il vous plaît.",
        "Дети ходят в школу.",
        "孩子们每天都去学校。",
        "子供たちは学校へ。",
    ]
    for text in [*texts, '<meta charset="windows-1252">Plain.', "a\0b\1\2\3"]:
        for data in (text.encode(encoding, "ignore"), f"{text}\n".encode(encoding, "ignore") * 30):
            public = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding=None)
            assert _named_by_chardet(data) == public["encoding"]


@pytest.mark.parametrize(
    ("saved", "lines"),
    [
        ("Isa.\rDalawa.\rTatlo.\n", ["Isa.", "Dalawa.", "Tatlo."]),
        ("Isa.\r\rDalawa.\rTatlo.\r\n", ["Isa.", "", "Dalawa.", "Tatlo."]),
        ("Isa.\r\r\nDalawa.\r\r\n", ["Isa.", "Dalawa."]),
        ("Isa\rdalawa.\nTatlo.\n", ["Isa\rdalawa.", "Tatlo."]),
        ("Isa.\r", ["Isa."]),
    ],
)
def test_line_ends(write, saved, lines):
    assert read_lines(write("a.txt", saved)) == lines


@given(st.lists(st.sampled_from(["", "a", "bc"])), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_lines_do_not_depend_on_where_blocks_end(lines, end, size):
    text = "".join(line + end for line in ["first", *lines, "last"])
    blocks = [text[start : start + size] for start in range(0, len(text), size)]
    assert [line for block in split_lines(blocks) for line in block] == ["first", *lines, "last"]


def test_a_few_lines_of_zawgyi_are_converted(write):
    zawgyi = "ေက်းဇူးအမ်ားႀကီး တင္ပါတယ္။"
    with pytest.warns(bk.BitextkitWarning, match="1 line in Zawgyi"):
        lines = read_lines(write("a.txt", [MYANMAR, zawgyi, *[MYANMAR] * 500]))
    assert lines == [MYANMAR, "ကျေးဇူးအများကြီး တင်ပါတယ်။", *[MYANMAR] * 500]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_answered_line_by_line_without_select(tmp_path, monkeypatch):
    monkeypatch.delattr(select, "select")
    os.mkfifo(pipe := tmp_path / "pipe")
    answered, waits = threading.Semaphore(0), []

    def speak():
        with pipe.open("wb", buffering=0) as stream:
            for line in (b"the first line\n", b"the second\n"):
                stream.write(line)
                waits.append(answered.acquire(timeout=20))

    (speaker := threading.Thread(target=speak)).start()
    heard = []
    for lines in read_line_blocks(pipe, live=True):
        heard.append(lines)
        answered.release()
    speaker.join()
    assert heard == [["the first line"], ["the second"]] and waits == [True, True]


def test_a_program_can_stop_reading_an_open_pipe():
    code = "import bitextkit as bk; print(len(next(bk.read_stream())))"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], bufsize=0, **pipes) as program:
        program.stdin.write(b"a cat ||| un chat\n")
        assert (program.wait(60), program.stdout.read().strip(), program.stderr.read()) == (0, b"1", b"")
