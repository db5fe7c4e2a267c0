import os
import subprocess
import sys

import pytest

import bitextkit as bk
from bitextkit.formats.io.writing import open_output_folder, write_lines
from bitextkit.sharding.spill import save

KILLED = """
import os, sys
from bitextkit.formats.io.writing import open_output, open_output_folder
with {}(sys.argv[1]) as draft:
    {}
    os._exit(9)
"""


def killed(opening, writing, path):
    assert subprocess.run([sys.executable, "-c", KILLED.format(opening, writing), path]).returncode == 9


@pytest.mark.skipif(not hasattr(os, "O_TMPFILE"), reason="only Linux has files without names")
def test_a_kill_leaves_no_draft(tmp_path):
    killed("open_output", "draft.write(bytes(100_000))", tmp_path / "out.tmx")
    assert list(tmp_path.iterdir()) == []


def test_the_draft_of_a_killed_folder_goes_with_the_next(tmp_path):
    killed("open_output_folder", "(draft / 'a').write_text('half')", tmp_path / "out")
    assert len(list(tmp_path.iterdir())) == 1
    with open_output_folder(tmp_path / "out") as draft:
        (draft / "b").write_text("whole")
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "out", tmp_path / "out/b"]


def test_a_replaced_file_keeps_its_permissions(write):
    (path := write("private.txt", "old")).chmod(0o600)
    write_lines(path, ["new"])
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new\n", 0o600)


@pytest.mark.parametrize("command", ["sentences", "pair", "mine"])
def test_no_file_of_an_input_folder_is_replaced(cli, write, command):
    write("en/a.txt", "One. Two.")
    write("fil/a.txt", "Isa. Dalawa.")
    unreadable = write("en/broken.txt", b"x\0\0\0y")
    assert "also an input" in cli(command, "en", "fil", "-o", unreadable).error
    assert unreadable.read_bytes() == b"x\0\0\0y"


def test_a_full_output_folder_is_not_blamed_on_the_scratch_folder(tmp_path):
    with pytest.raises(bk.BitextkitError, match="another output folder"):
        save([1], tmp_path / "gone/1.shard")


def test_no_file_beside_the_documents_is_replaced(cli, write):
    for name in ("a.en", "a.fil", "a.mt"):
        write(f"docs/{name}", "One.")
    command = "sentences", "docs", "docs", "--source-glob", "*.en", "--target-glob", "*.fil", "--translation", "*.mt"
    assert "also an input" in cli(*command, "-o", "docs/a.mt").error
    assert [cli(*command, "-o", "docs/pairs.tsv").code for _ in range(2)] == [0, 0]
