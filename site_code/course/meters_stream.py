"""Random numbers from integer arithmetic, so that every machine invents the same town."""

from collections.abc import Sequence

MODULUS = 2**32


class Stream:
    """An endless sequence of random numbers, fixed by an integer key."""

    def __init__(self, key: int) -> None:
        # Scramble the key, or neighbouring keys would start with nearly the same draw.
        state = key % MODULUS
        state = (state ^ (state >> 16)) * 2246822507 % MODULUS
        state = (state ^ (state >> 13)) * 3266489909 % MODULUS
        self.state = state ^ (state >> 16)

    def draw(self) -> float:
        """The next number, spread evenly from 0 up to 1."""
        self.state = (self.state * 1664525 + 1013904223) % MODULUS
        return self.state / MODULUS

    def bell(self) -> float:
        """Three draws, summed and centred: between -1.5 and 1.5, and usually near 0."""
        return self.draw() + self.draw() + self.draw() - 1.5

    def pick(self, weights: Sequence[float]) -> int:
        """An index into `weights`, each as likely as its weight."""
        draw = self.draw()
        running_sum = 0.0
        for index, weight in enumerate(weights):
            running_sum += weight
            if running_sum > draw:
                return index
        return len(weights) - 1
