"""How far a measured average might be from the truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
STANDARD_ERRORS = 1.96  # A bell curve has 95% of its area this close to its centre.


@dataclass(frozen=True)
class Interval:
    """A measured mean, and the range of true means that would fit the measurements."""

    mean: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance from the mean to either end."""
        return (self.high - self.low) / 2

    def __contains__(self, value: float) -> bool:
        return self.low <= value <= self.high

    def __str__(self) -> str:
        return format(self, "+.4f")

    def __format__(self, spec: str) -> str:
        spec = spec or "+.4f"
        return f"{self.mean:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def interval(values: ArrayLike) -> Interval:
    """The 95% interval for the mean of independent values. Trust it from a few dozen values up."""
    sample = np.asarray(values, dtype=float)
    if sample.ndim != 1 or len(sample) < 2:
        raise ValueError("an interval needs a list of at least two values")
    mean = float(sample.mean())
    margin = STANDARD_ERRORS * float(sample.std(ddof=1) / np.sqrt(len(sample)))
    return Interval(mean, mean - margin, mean + margin)


def paired_interval(first: ArrayLike, second: ArrayLike) -> Interval:
    """The interval for `first` minus `second`, where both score the same cases in one order."""
    first_scores, second_scores = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if first_scores.shape != second_scores.shape:
        raise ValueError("a paired interval needs two scores for every case")
    return interval(first_scores - second_scores)
