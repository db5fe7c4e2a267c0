"""What the user knows beside the text, for the sentence aligner, the miner and document pairing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bitextkit.results.bitext import Bitext, BitextLike, as_bitext
from bitextkit.text.dictionary import Dictionary, entries_of
from bitextkit.vectors.protocol import EncoderLike, as_encoder
from bitextkit.words.model import WordModel


class Evidence(NamedTuple):
    """The fields are named as the public functions' arguments are."""

    dictionary: Sequence[tuple[str, str]] = ()
    parallel: Bitext | None = None
    model: WordModel | None = None
    encoder: EncoderLike | None = None

    @classmethod
    def of(
        cls, dictionary: Dictionary, parallel: BitextLike | None, model: WordModel | None, encoder: EncoderLike | None
    ) -> Evidence:
        """Check the arguments of a public function, and load the encoder."""
        return cls(
            entries_of(dictionary),
            None if parallel is None else as_bitext(parallel) or None,
            model,
            None if encoder is None else as_encoder(encoder),
        )
