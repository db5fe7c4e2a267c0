import os

import pytest
from made_up import sentence_pairs, sides

SOURCE, TARGET = sides(sentence_pairs(20))


@pytest.mark.parametrize("command", ["pair", "mine --paired --translation *.mt", "mine"])
def test_the_rest_is_finished_and_the_folder_is_named(cli, write, tmp_path, monkeypatch, command):
    for name, lines in {"a/1.txt": SOURCE, "a/1.mt": TARGET, "a/locked/2.txt": SOURCE, "b/1.txt": TARGET}.items():
        write(name, lines)

    def refusing(list_folder):
        def listing(path="."):
            if str(path).endswith("locked"):
                raise PermissionError(13, "Permission denied", str(path))
            return list_folder(path)

        return listing

    for name in ("scandir", "listdir"):  # Permissions do not hold for root, who may run the tests.
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    result = cli(*command.split(), "a", "b", "--presplit", "--source-glob", "*.txt", "-o", "out.tsv")
    assert result.code != 0 and "locked" in result.err and "the rest is finished" in result.err
    assert (tmp_path / "out.tsv").exists()
