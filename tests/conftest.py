import io
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest
from browsers import chromium, new_page
from hypothesis import HealthCheck, settings, strategies as st
from made_up import TINY_SHARDS
from made_up_files import zipped
from tiny_model import write_model

from bitextkit.cli.main import execute

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        assert self.code == 0, self.err
        return self.out.split("\n")[:-1]

    @property
    def error(self):
        """The one message of a command that failed and wrote nothing."""
        assert (self.code, self.out, self.err.count("error: ")) == (1, "", 1), self.err
        return self.err


@pytest.fixture(autouse=True)
def no_named_cache(monkeypatch):
    monkeypatch.delenv("BITEXTKIT_CACHE_DIR", raising=False)
    monkeypatch.delenv("BITEXTKIT_CACHE_MB", raising=False)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("model"))


@pytest.fixture
def cli(capsysbinary, monkeypatch, tmp_path):
    """Run a command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = execute(list(map(str, arguments)))
        return Outcome(code, *(stream.decode() for stream in capsysbinary.readouterr()))

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else "".join(f"{line}\n" for line in content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write_file


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    with new_page(browser) as tab:
        yield tab


@pytest.fixture(scope="session")
def cases():
    return ROOT / "tests/cases"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples/english", ROOT / "examples/filipino"


@pytest.fixture(scope="session")
def data():
    if not (folder := ROOT.parent / "shared/data").is_dir():
        pytest.skip("the gold data is not there")
    return folder


@pytest.fixture(scope="session")
def mangled():
    """Cut, repeat or change a piece of a file, or of one member of a zip file."""

    def mangle(content, data):
        if content.startswith(b"PK") and data.draw(st.integers(0, 3)):
            archive = zipfile.ZipFile(io.BytesIO(content))
            members = {name: archive.read(name) for name in archive.namelist()}
            name = data.draw(st.sampled_from(archive.namelist()))
            return zipped(members | {name: mangle(members[name], data)})
        start, other = (data.draw(st.integers(0, len(content))) for _ in "so")
        piece = data.draw(
            st.sampled_from([b"", content[other : other + 25], *(bytes([byte]) for byte in b'\0\xff\n\t"<\\;9')])
        )
        return content[:start] + piece + content[start + data.draw(st.sampled_from([0, 1, 6, 40, 10**6])) :]

    return mangle


@pytest.fixture
def tiny_shards(monkeypatch):
    for name, value in TINY_SHARDS.items():
        monkeypatch.setattr(f"bitextkit.{name}", value)
