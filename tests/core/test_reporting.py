import pytest

import bitextkit as bk
from bitextkit.core.errors import collecting_warnings, recording_warnings, warn
from bitextkit.core.progress import reporting_progress, track


def test_recorded_warnings_still_reach_the_user():
    with pytest.warns(bk.BitextkitWarning, match="heard") as heard, recording_warnings() as recorded:
        warn("heard")
        with collecting_warnings() as collected:
            warn("kept back")
    assert (recorded, collected, len(heard)) == (["heard"], ["kept back"], 1)


def test_a_listener_hears_each_share():
    heard = []
    with reporting_progress(lambda *news: heard.append(news)):
        assert list(track("ab", "Reading")) == ["a", "b"]
        with bk.show_progress(False):
            list(track("ab", "Hidden"))
    assert heard == [("Reading", 0), ("Reading", 0.5), ("Reading", 1)]
