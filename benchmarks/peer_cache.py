"""What a peer wrote, kept for the suites that only score it. Timings are never kept.

The files lie in the peers' environment, so they go when that is removed to get newer versions.
"""

import shutil
from hashlib import sha256

from measure import HERE

_FOLDER = HERE / ".peers" / "outputs"


class PeerOutputs:
    """The `outputs` of the peer with this `name` and these settings, for the files of `inputs`."""

    def __init__(self, name, inputs, outputs):
        digests = b"".join(sha256(path.read_bytes()).digest() for path in inputs)
        self._folder = _FOLDER / f"{name}-{sha256(digests).hexdigest()[:16]}"
        self._outputs = outputs

    def keep(self):
        """Copy the files that the peer has just written. The folder appears whole or not at all."""
        draft = self._folder.with_suffix(".draft")
        draft.mkdir(parents=True, exist_ok=True)
        for path in self._outputs:
            shutil.copy(path, draft)
        shutil.rmtree(self._folder, ignore_errors=True)
        draft.rename(self._folder)

    def restore(self):
        """Put the kept files in place. Return whether there are any."""
        if not self._folder.exists():
            return False
        for path in self._outputs:
            shutil.copy(self._folder / path.name, path)
        return True
