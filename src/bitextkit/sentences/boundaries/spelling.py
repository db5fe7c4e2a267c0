"""The letters at both ends of each piece. Its terms are stems, which hide the affixes that open or close sentences."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bitextkit.core.arrays import Ints, code_points
from bitextkit.sentences.inputs.side import QUOTES

SHAPES = 5
_CAPITAL, _SMALL, _CASELESS, _FIGURE, _OTHER = range(SHAPES)
_SHAPE_OF_CATEGORY = {"Lu": _CAPITAL, "Ll": _SMALL, "Nd": _FIGURE} | dict.fromkeys(["Lo", "Lm", "Mn", "Mc"], _CASELESS)
_LONGEST_AFFIX = 3
_CODE_POINT_BITS = 21


def _affixes(ends: Sequence[str]) -> Ints:
    letters = code_points([end.ljust(_LONGEST_AFFIX) for end in ends]).values.reshape(-1, _LONGEST_AFFIX)
    return np.cumsum(letters.T.astype(np.int64) << _CODE_POINT_BITS * np.arange(_LONGEST_AFFIX)[:, None], axis=0)


def _shapes(letters: Ints) -> Ints:
    distinct, places = np.unique(letters, return_inverse=True)
    categories = map(unicodedata.category, map(chr, distinct.tolist()))
    return np.array([_SHAPE_OF_CATEGORY.get(category, _OTHER) for category in categories], np.int64)[places]


class Spelling(NamedTuple):
    """The last axis of each array runs over the pieces."""

    prefixes: Ints
    """A number for the first letter, one for the first two, and one for three. `suffixes` likewise."""
    suffixes: Ints
    first_shapes: Ints
    """What kind of character comes first, as a number below `SHAPES`."""
    last_shapes: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> Spelling:
        bare = [text.strip(QUOTES + "\u200b") for text in texts]
        prefixes = _affixes([text[:_LONGEST_AFFIX] for text in bare])
        suffixes = _affixes([text[: -_LONGEST_AFFIX - 1 : -1] for text in bare])
        return cls(prefixes, suffixes, _shapes(prefixes[0]), _shapes(suffixes[0]))
