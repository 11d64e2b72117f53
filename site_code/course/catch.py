"""Playing games of catch, many episodes at once, and keeping a record of the play."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

Player = Callable[[Tensor], Tensor]
"""Takes states, one to a row, and returns a move for each."""


class Game(Protocol):
    """What `play` needs of a game. The modules `catch_paddle` and `arm` both fit."""

    FRAMES: int
    REACH: float

    def step(self, states: Tensor, moves: Tensor) -> Tensor:
        """The states one frame later."""

    def gap(self, states: Tensor) -> Tensor:
        """How far the ball is from the catcher, in metres."""


@dataclass(frozen=True)
class Episodes:
    """A record of play. The first axis of each tensor is the episode."""

    states: Tensor  # What the player saw: (episodes, frames, numbers in a state).
    moves: Tensor  # What it answered: (episodes, frames, numbers in a move).
    final: Tensor  # The state after the last move.
    caught: Tensor  # One for a catch and zero for a miss.

    @property
    def paths(self) -> Tensor:
        """Every state of each episode, the final one included."""
        return torch.cat([self.states, self.final[:, None]], dim=1)

    @property
    def catch_rate(self) -> float:
        """The share of the balls that were caught."""
        return self.caught.mean().item()


def play(game: Game, player: Player, starts: Tensor, jolts: Tensor | None = None) -> Episodes:
    """Play one episode from each start.

    `jolts`, of shape (episodes, frames, numbers in a state), is added to the state after each
    move. It stands for whatever happens that the player did not ask for.
    """
    state, states, moves = starts, [], []
    with torch.no_grad():
        for frame in range(game.FRAMES):
            states.append(state)
            moves.append(player(state))
            state = game.step(state, moves[-1])
            if jolts is not None:
                state = state + jolts[:, frame]
    caught = (game.gap(state) <= game.REACH).double()
    return Episodes(torch.stack(states, dim=1), torch.stack(moves, dim=1), state, caught)
