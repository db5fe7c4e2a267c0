"""Zip files, which DOCX, ODT, EPUB and XLSX are."""

import zipfile
from io import BytesIO

from bitextkit.core.errors import BitextkitError
from bitextkit.core.paths import PathLike
from bitextkit.formats.io.reading import label, read_bytes

MOST_UNPACKED = 1 << 30
"""Bytes, of the members that are read."""


class Package:
    def __init__(self, path: PathLike, kind: str) -> None:
        self.name = label(path)
        self.data = read_bytes(path)
        self._unpacked = 0
        self.broken = BitextkitError(
            f"{self.name} is not a whole {kind} file: it is damaged, protected by a password, or of another kind. "
            f"Save it again as {kind}."
        )
        try:
            self._archive = zipfile.ZipFile(BytesIO(self.data))
        except Exception:  # A damaged directory raises many kinds.
            raise self.broken from None
        self.members = {member.filename: member for member in self._archive.infolist()}

    def reserve(self, name: str) -> None:
        """Refuse a member that would pass the limit, before unpacking it. Its declared size is all that is read."""
        if name not in self.members:
            raise self.broken
        self._unpacked += self.members[name].file_size
        if self._unpacked > MOST_UNPACKED:
            raise BitextkitError(f"{self.name} unpacks to over {MOST_UNPACKED >> 30} GB of text. Cut it into parts.")

    def read(self, name: str, alone: bool = False) -> bytes:
        """A member that is read `alone` does not count towards the limit with the earlier ones."""
        if alone:
            self._unpacked = 0
        self.reserve(name)
        try:
            with self._archive.open(name) as member:
                return member.read(self.members[name].file_size + 1)
        except MemoryError:
            raise
        except Exception:  # Each decompressor raises classes of its own.
            raise self.broken from None
