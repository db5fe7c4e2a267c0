"""The training loop that the neural recipes share. It runs on the CPU, and repeats exactly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import torch

from bitextkit.core.arrays import Floats, Ints, Ragged
from bitextkit.core.progress import track
from bitextkit.core.threads import thread_count

_BATCH, _SCORING_BATCH = 64, 256
_MOST_EXAMPLES = 60_000
_RATE = 3e-3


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


def padded(text: Ragged, rows: Ints, longest: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the start of some sentences as a matrix, and which of its places hold a token."""
    lengths = text.lengths[rows].clip(1, longest)
    places = np.arange(lengths.max())
    tokens = text.values.take(text.offsets[rows, None] + places, mode="clip") * (places < lengths[:, None])
    return torch.from_numpy(tokens).long(), torch.from_numpy(places < lengths[:, None])


def fit(network: torch.nn.Module, loss: Callable[[Ints], torch.Tensor], sizes: Ints, epochs: int) -> None:
    """`loss` takes a batch of examples' numbers. Examples of like `sizes` go together."""
    rng, batches = np.random.default_rng(0), list[Ints]()
    for _ in range(min(epochs, _MOST_EXAMPLES // len(sizes) + 1)):
        order = np.array_split(np.argsort(sizes * rng.uniform(0.8, 1.2, len(sizes))), len(sizes) // _BATCH + 1)
        batches += [order[n] for n in rng.permutation(len(order))]
    optimizer = torch.optim.Adam(network.parameters(), _RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, len(batches))
    network.train()
    for rows in track(batches, "Training"):
        optimizer.zero_grad()
        loss(rows).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimizer.step()
        schedule.step()
    network.eval()


def apply(function: Callable[[Ints], torch.Tensor], sizes: Ints) -> Floats:
    """Return the function's rows for all items, computed in batches of like `sizes`."""
    order = np.argsort(sizes, kind="stable")
    with torch.no_grad():
        parts = [function(rows).numpy() for rows in np.array_split(order, len(order) // _SCORING_BATCH + 1)]
    return np.concatenate(parts)[order.argsort()]
