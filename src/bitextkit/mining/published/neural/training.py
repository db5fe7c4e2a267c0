"""The training loop that the neural recipes share. It runs on the CPU, and repeats exactly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.progress import track
from bitextkit.core.threads import thread_count

_BATCH = 64
_SCORING_BATCH = 256
_MOST_EXAMPLES = 60_000
_LEARNING_RATE = 3e-3


class PaddedBatch(NamedTuple):
    tokens: torch.Tensor
    mask: torch.Tensor
    """Which places hold a token."""


@contextmanager
def seeded() -> Iterator[None]:
    """Leave the caller's random state and thread count as they were."""
    threads = torch.get_num_threads()
    torch.set_num_threads(thread_count())
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(threads)


def padded(text: Ragged, rows: Ints, longest: int) -> PaddedBatch:
    """Return the start of some sentences as a matrix."""
    lengths = text.lengths[rows].clip(1, longest)
    places = np.arange(lengths.max())
    mask = places < lengths[:, None]
    tokens = text.values.take(text.offsets[rows, None] + places, mode="clip") * mask
    return PaddedBatch(torch.from_numpy(tokens).long(), torch.from_numpy(mask))


def fit(network: torch.nn.Module, loss: Callable[[Ints], torch.Tensor], sizes: Ints, epochs: int) -> None:
    """`loss` takes a batch of examples' numbers. Examples of like `sizes` go together."""
    rng = np.random.default_rng(0)
    batches: list[Ints] = []
    for _ in range(min(epochs, _MOST_EXAMPLES // len(sizes) + 1)):
        roughly_by_size = np.argsort(sizes * rng.uniform(0.8, 1.2, len(sizes)))
        epoch = np.array_split(roughly_by_size, len(sizes) // _BATCH + 1)
        batches += [epoch[number] for number in rng.permutation(len(epoch))]
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, len(batches))
    network.train()
    for rows in track(batches, "Training"):
        optimizer.zero_grad()
        loss(rows).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimizer.step()
        schedule.step()
    network.eval()


def predict(function: Callable[[Ints], torch.Tensor], sizes: Ints) -> Floats:
    """Return the function's rows for all items, computed in batches of like `sizes`."""
    order = np.argsort(sizes, kind="stable")
    with torch.no_grad():
        parts = [function(rows).numpy() for rows in np.array_split(order, len(order) // _SCORING_BATCH + 1)]
    return np.concatenate(parts)[order.argsort()]
