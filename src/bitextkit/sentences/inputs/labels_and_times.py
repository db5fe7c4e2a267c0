"""Evidence that lies beside the words: verse numbers, speakers and subtitle times."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from bitextkit.core.arrays import Floats, Ints
from bitextkit.text.normalize import matching_key, romanized, skeletons, sound_key

START, END, ERROR = range(3)
"""The columns of times. Only those on the other side's clock have the last, which is how far off they usually are."""

_NUMBER = re.compile(r"[(\[]?(\d{1,3}(?:[:.]\d{1,3}){0,2})[.)\]:။۔]?\s|[^\s\d]{1,12}+ ?(\d{1,3}) ?[^\s\d]{0,2}$")
_SPEAKER = re.compile(r"[-–— ]*+([^\W\d_]{2,20}+(?:\.? [^\W\d_]{2,20}+)?) ?[:：]\s*\S")
_LABEL = re.compile(f"{_NUMBER.pattern}|{_SPEAKER.pattern}")
_NEIGHBOURS = 7
_FEWEST_BEADS = 3
_OVERLAP = 0.05  # Seconds. Sentences that overlap by more share a cue.
_CAPTION_PAUSE = 2.0  # Seconds.
_SECTION_SECONDS = 1e6  # Sets the sections apart on one time line.
_LARGEST_ERROR = 1.5  # Seconds. If sure beads are typically further apart, the times are no evidence.


def _label(match: re.Match[str]) -> str:
    leading_number, number_after_word, speaker = match.groups()
    if not speaker:
        return matching_key(leading_number or number_after_word)
    return _speaker_key(speaker.rpartition(" ")[2])


@lru_cache(1000)
def _speaker_key(name: str) -> str:
    roman = romanized(matching_key(name))
    return sound_key(roman, *skeletons([roman]))


def labels_in(sentences: Sequence[str]) -> list[str]:
    """Return the verse or article number or the speaker that each sentence opens with, or ""."""
    return [_label(match) if match else "" for match in map(_LABEL.match, sentences)]


def shared_labels(sides: Sequence[Sequence[str]], section_offsets: Sequence[Ints]) -> list[Ints]:
    """Number the labels that both sides of a section use. All other sentences get 0."""
    source, target = (
        {sentence: (bisect_right(offsets, sentence), label) for sentence, label in enumerate(labels) if label}
        for labels, offsets in zip(sides, map(np.ndarray.tolist, section_offsets), strict=True)
    )
    shared = sorted(set(source.values()) & set(target.values()))
    ids = {key: number for number, key in enumerate(shared, 1)}
    numbered = [np.zeros(len(labels), np.int32) for labels in sides]
    for numbers, keys in zip(numbered, (source, target), strict=True):
        numbers[list(keys)] = [ids.get(key, 0) for key in keys.values()]
    return numbered


def after_captions(sentences: Sequence[str], times: Floats) -> list[int]:
    """Return the places after credits and signs: lines that end in a letter, unlike most, and then a long pause."""
    paused = np.flatnonzero(times[1:, START] - times[:-1, END] >= _CAPTION_PAUSE).tolist()
    if not paused or 2 * sum(sentence[-1].isalnum() for sentence in sentences) > len(sentences):
        return []
    return [number + 1 for number in paused if sentences[number][-1].isalnum()]


def spoken_times(cues: Floats, lengths: Floats) -> Floats:
    """Return each sentence's start and end. Sentences that share a cue divide its time by their lengths."""
    starts, ends = cues.T
    shares_cue = (starts[1:] < ends[:-1] - _OVERLAP) & (starts[1:] >= starts[:-1])
    opens_group = np.append(True, ~shares_cue)
    groups = np.cumsum(opens_group) - 1
    firsts = np.flatnonzero(opens_group)
    group_starts = starts[firsts][groups]
    group_durations = np.maximum.reduceat(ends, firsts)[groups] - group_starts
    group_lengths = np.bincount(groups, lengths)[groups]
    running_lengths = np.cumsum(lengths)
    spoken_by_end = running_lengths - (running_lengths - lengths)[firsts][groups]
    times = np.empty_like(cues)
    for column, spoken in ((START, spoken_by_end - lengths), (END, spoken_by_end)):
        times[:, column] = np.clip(group_starts + group_durations * spoken / group_lengths, starts, ends)
    return times


def unanswered(times: Floats, sections: Ints, other_times: Floats, other_sections: Ints) -> Floats:
    """Return the share of each sentence's time in which the other side is silent, or 0 if it has no times."""
    timed = np.isfinite(other_times[:, START])
    if not timed.any():
        return np.zeros(len(times))
    times = times + _SECTION_SECONDS * sections[:, None]
    other_times = (other_times + _SECTION_SECONDS * other_sections[:, None])[timed]
    # The other side speaks from each even moment to the next.
    moments = np.maximum.accumulate(other_times[other_times[:, START].argsort()].ravel())
    speaks = np.arange(len(moments) - 1) % 2 == 0
    spoken = np.interp(times, moments, np.append(0, np.cumsum(np.diff(moments) * speaks)))
    answered = spoken[:, END] - spoken[:, START]
    durations = np.abs(times[:, END] - times[:, START])
    return np.nan_to_num(1 - (answered + 0.01) / (durations + 0.01))


def _running_median(values: Floats) -> Floats:
    padded = np.pad(values, _NEIGHBOURS, mode="symmetric")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * _NEIGHBOURS + 1), axis=1)


def _drift(clock: Floats, offsets: Floats) -> float:
    """Return the median slope of the offsets, between each of the first half and its like in the second."""
    half = len(clock) // 2
    elapsed = clock[half : 2 * half] - clock[:half]
    return float(np.median((offsets[half : 2 * half] - offsets[:half]) / np.maximum(elapsed, 1)))


def no_times(sentence_count: int) -> Floats:
    """Return what `on_target_clock` does where the times do not compare."""
    return np.full((sentence_count, 3), np.nan)


def on_target_clock(source: Floats, target: Floats, section_offsets: Ints, firsts: Ints, lasts: Ints) -> Floats:
    """Return each source sentence's `START` and `END` on the target's clock, and their usual `ERROR`.

    All are NaN where the two sides' times do not compare. `firsts` and `lasts` are the first and last sentence pairs
    of sure beads. Their running offset follows any drift or cut.
    """
    source_firsts, target_firsts = firsts.T
    timed = np.isfinite(target[target_firsts, START] - source[source_firsts, START])
    source_firsts, target_firsts = firsts[timed].T
    source_lasts, target_lasts = lasts[timed].T
    bead_offsets = source_firsts.searchsorted(section_offsets)
    moved = no_times(len(source))
    for section in np.flatnonzero(np.diff(bead_offsets) >= _FEWEST_BEADS):
        beads = slice(*bead_offsets[section : section + 2])
        sentences = np.arange(*section_offsets[section : section + 2])
        clock = source[source_firsts[beads], START]
        offsets = target[target_firsts[beads], START] - clock
        # The drift is taken out first, so that the median sees only noise and cuts.
        drift = _drift(clock, offsets)
        offsets = offsets - drift * clock
        smooth_offsets = _running_median(offsets)
        start_errors = offsets - smooth_offsets
        if np.median(np.abs(start_errors)) <= _LARGEST_ERROR:
            shifts = np.interp(sentences, source_firsts[beads], smooth_offsets)
            moved[sentences, :ERROR] = source[sentences] * (1 + drift) + shifts[:, None]
            # Some subtitlers leave their lines up for longer than others.
            lingering = target[target_lasts[beads], END] - moved[source_lasts[beads], END]
            usual_lingering = np.median(lingering)
            moved[sentences, END] = np.maximum(moved[sentences, END] + usual_lingering, moved[sentences, START])
            moved[sentences, ERROR] = np.median(np.abs(np.append(start_errors, lingering - usual_lingering)))
    return moved
