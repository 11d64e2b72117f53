"""Evenly spread random numbers, for the shop's customers and the workshops' balls."""

from collections.abc import Sequence

import torch
from torch import Tensor


def seeded(seed: int) -> torch.Generator:
    """A source of random numbers that no other code draws from."""
    return torch.Generator().manual_seed(seed)


def uniform(
    ranges: Sequence[tuple[float, float]], count: int, generator: torch.Generator
) -> Tensor:
    """`count` rows of random numbers, with one column for each range."""
    low, high = torch.tensor(ranges, dtype=torch.float64).T
    draws = torch.rand(count, len(ranges), generator=generator, dtype=torch.float64)
    rows: Tensor = low + (high - low) * draws
    return rows
