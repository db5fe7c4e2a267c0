"""Evidence that lies beside the words: verse numbers, speakers and subtitle times."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.text.normalize import matching_key, romanized, skeletons, sound_key

_NUMBER = re.compile(r"[(\[]?(\d{1,3}(?:[:.]\d{1,3}){0,2})[.)\]:။۔]?\s|[^\s\d]{1,12} ?(\d{1,3}) ?[^\s\d]{0,2}$")
_SPEAKER = re.compile(r"[-–— ]*([^\W\d_]{2,20}(?:\.? [^\W\d_]{2,20})?) ?[:：]\s*\S")
_NEIGHBOURS = 7
_CAPTION_PAUSE = 2.0  # Seconds.
_SECTION_SECONDS = 1e6  # Sets the sections apart on one time line.
_LARGEST_ERROR = 1.5  # Seconds. If sure beads are typically further apart, the times are no evidence.


def label_in(sentence: str) -> str:
    """Return the verse or article number or the speaker that a sentence opens with, or ""."""
    if match := _NUMBER.match(sentence):
        return matching_key(match[1] or match[2])
    if match := _SPEAKER.match(sentence):
        roman = romanized(matching_key(match[1].rpartition(" ")[2]))
        return sound_key(roman, *skeletons([roman]))
    return ""


def shared_labels(sides: Sequence[Sequence[str]], section_offsets: Sequence[Ints]) -> list[Ints]:
    """Number the labels that both sides of a section use. All other sentences get 0."""
    found = [
        [(n, (bisect_right(offsets, n), label)) for n, label in enumerate(side) if label]
        for side, offsets in zip(sides, section_offsets, strict=True)
    ]
    shared = sorted({key for _, key in found[0]} & {key for _, key in found[1]})
    ids = {key: number for number, key in enumerate(shared, 1)}
    numbered = [np.zeros(len(side), np.int32) for side in sides]
    for labels, places in zip(numbered, found, strict=True):
        labels[[n for n, _ in places]] = [ids.get(key, 0) for _, key in places]
    return numbered


def after_captions(sentences: Sequence[str], times: Floats) -> list[int]:
    """Return the places after credits and signs: lines that end in a letter, unlike most, and then a long pause."""
    paused = np.flatnonzero(times[1:, 0] - times[:-1, 1] >= _CAPTION_PAUSE).tolist()
    if not paused or 2 * sum(sentence[-1].isalnum() for sentence in sentences) > len(sentences):
        return []
    return [n + 1 for n in paused if sentences[n][-1].isalnum()]


def spoken_times(cues: Floats, lengths: Floats) -> Floats:
    """Return each sentence's start and end. Sentences that share a cue divide its time by their lengths."""
    times = cues.copy()
    opens = np.append(True, ~((cues[1:, 0] < cues[:-1, 1] - 0.05) & (cues[1:, 0] >= cues[:-1, 0])))
    group, firsts = np.cumsum(opens) - 1, np.flatnonzero(opens)
    start, end = cues[firsts, 0][group], np.maximum.reduceat(cues[:, 1], firsts)[group]
    after = np.cumsum(lengths) - (np.cumsum(lengths) - lengths)[firsts][group]
    for column, done in enumerate((after - lengths, after)):
        times[:, column] = np.clip(
            start + (end - start) * done / np.bincount(group, lengths)[group], cues[:, 0], cues[:, 1]
        )
    return times


def unanswered(times: Floats, sections: Ints, other_times: Floats, other_sections: Ints) -> Floats:
    """Return the share of each sentence's time in which the other side is silent, or 0 if it has no times."""
    timed = np.isfinite(other_times[:, 0])
    if not timed.any():
        return np.zeros(len(times))
    own, other = (
        times + _SECTION_SECONDS * sections[:, None],
        (other_times + _SECTION_SECONDS * other_sections[:, None])[timed],
    )
    edges = np.maximum.accumulate(other[other[:, 0].argsort()].ravel())
    spoken = np.append(0, np.cumsum(np.diff(edges) * (np.arange(len(edges) - 1) % 2 == 0)))
    heard = np.diff(np.interp(own, edges, spoken))[:, 0]
    return np.nan_to_num(1 - (heard + 0.01) / (np.abs(np.diff(own)[:, 0]) + 0.01))


def _running_median(values: Floats) -> Floats:
    padded = np.pad(values, _NEIGHBOURS, mode="symmetric")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1), axis=1)


def on_target_clock(source: Floats, target: Floats, section_offsets: Ints, starts: Ints, lasts: Ints) -> Floats:
    """Return each source sentence's start and end on the target's clock, and how far off these usually are.

    All are NaN where the two sides' times do not compare. `starts` and `lasts` are the first and last sentences
    of sure beads. Their running offset follows any drift or cut.
    """
    moved = np.full((len(source), 3), np.nan)
    timed = np.isfinite(target[starts[:, 1], 0] - source[starts[:, 0], 0])
    starts, lasts = starts[timed], lasts[timed]
    bounds = starts[:, 0].searchsorted(section_offsets)
    for section in np.flatnonzero(np.diff(bounds) >= 3):
        known, own = slice(*bounds[section : section + 2]), np.arange(*section_offsets[section : section + 2])
        clock = source[starts[known, 0], 0]
        offsets, steps = target[starts[known, 1], 0] - clock, len(clock) // 2
        # The drift is taken out first, so that the median sees only noise and cuts.
        spans = clock[steps : 2 * steps] - clock[:steps]
        drift = np.median((offsets[steps : 2 * steps] - offsets[:steps]) / np.maximum(spans, 1))
        rest = offsets - drift * clock
        smooth = _running_median(rest)
        if np.median(np.abs(rest - smooth)) <= _LARGEST_ERROR:
            moved[own, :2] = source[own] * (1 + drift) + np.interp(own, starts[known, 0], smooth)[:, None]
            # Some subtitlers leave their lines up for longer than others.
            lingering = target[lasts[known, 1], 1] - moved[lasts[known, 0], 1]
            moved[own, 1] = np.maximum(moved[own, 1] + np.median(lingering), moved[own, 0])
            moved[own, 2] = np.median(np.abs(np.append(rest - smooth, lingering - np.median(lingering))))
    return moved
