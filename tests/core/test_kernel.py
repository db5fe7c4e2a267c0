import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from bitextkit.core.pair_index import group_by
print(group_by(np.array([1, 0]), 2).values)
"""


def run(cache, before=""):
    done = subprocess.run(
        [sys.executable, "-B", "-c", before + PROGRAM],
        env=os.environ | {"NUMBA_CACHE_DIR": str(cache)},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "[1 0]\n", done.stderr
    return "Compiling" in done.stderr


def test_a_cut_compile_cache_is_redone(tmp_path):
    assert run(tmp_path)
    for pattern in ("*.nbc", "*.nbi"):
        [file] = tmp_path.rglob(pattern)
        os.truncate(file, 100)
        assert run(tmp_path)
    assert not run(tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_costs_only_the_cache(tmp_path):
    assert run(tmp_path, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))")


def test_code_for_another_signature_is_not_run(tmp_path):
    expand = """
import numpy as np
from bitextkit.core.arrays import Ragged
for kind in np.int32, np.uint8:
    rows = Ragged(np.array([1, 0], kind), np.arange(3))
    assert rows.expanded(rows).values.tolist() == [0, 1]
"""
    assert run(tmp_path, expand)
    first, second = sorted(tmp_path.rglob("*_copy_rows*.nbc"))
    first.write_bytes(second.read_bytes())
    assert run(tmp_path, expand)
    assert not run(tmp_path, expand)
