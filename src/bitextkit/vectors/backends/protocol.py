"""What a backend must provide."""

from typing import Protocol

from bitextkit.core.arrays import Floats, Ints, Ragged


class Backend(Protocol):
    """Threads may share one. Each row of `inputs` is a window of subword ids, with its two marks."""

    def pooled_states(self, inputs: Ragged, layer: int, pooling: str) -> Floats:
        """Return a vector for each input, in float32, by the pooling "cls", "mean" or "max"."""

    def states(self, inputs: Ragged, layers: tuple[int, ...], positions: Ints, word_sizes: Ints | None) -> Floats:
        """Return the `layers` side by side, in float16, at these positions of `inputs.values`.

        With `word_sizes`, return the mean of each run of so many positions.
        """
