"""Catch with a paddle: a ball falls between two walls, and a paddle slides along the floor.

A state is five numbers: the ball's place across the court, its height, its sideways speed, the
paddle's place, and the paddle's last move. Places are in metres from the middle of the court. A
move is one number from -1 (full speed to the left) to 1 (full speed to the right).
"""

import torch
from torch import Tensor

from site_code.course.draws import seeded, uniform

FRAME = 0.05  # Seconds from one move to the next.
FRAMES = 20  # Moves in one episode. The ball lands after the last.
WALL = 1.0  # The walls stand this far to each side of the middle.
FALL_SPEED = 2.0  # Metres per second, and steady.
SIDE_SPEED = 2.0  # The most that a ball is given.
TOP_SPEED = 1.0  # The paddle's.
REACH = 0.1  # Half the paddle's width.


def starts(count: int, seed: int) -> Tensor:
    """Random balls at the top of the court, with the paddle at rest in the middle."""
    top = FALL_SPEED * FRAME * FRAMES
    ranges = [(-WALL, WALL), (top, top), (-SIDE_SPEED, SIDE_SPEED), (0.0, 0.0), (0.0, 0.0)]
    return uniform(ranges, count, seeded(seed))


def reflect(place: Tensor) -> Tensor:
    """Where a ball really is, given where it would be without walls. Allows for one bounce."""
    return 2 * place.clamp(-WALL, WALL) - place


def step(states: Tensor, moves: Tensor) -> Tensor:
    """The states one frame later."""
    across, height, speed, paddle, _ = states.unbind(-1)
    move = moves[..., 0].clamp(-1, 1)
    across = across + speed * FRAME
    speed = torch.where(across.abs() > WALL, -speed, speed)
    paddle = (paddle + move * TOP_SPEED * FRAME).clamp(-WALL, WALL)
    return torch.stack([reflect(across), height - FALL_SPEED * FRAME, speed, paddle, move], dim=-1)


def gap(states: Tensor) -> Tensor:
    """How far the ball is to one side of the paddle's middle, in metres."""
    return (states[..., 0] - states[..., 3]).abs()


def script(states: Tensor) -> Tensor:
    """Work out where the ball will land, and glide there just in time."""
    across, height, speed, paddle, _ = states.unbind(-1)
    time_left = height / FALL_SPEED
    landing = reflect(across + speed * time_left)
    return ((landing - paddle) / time_left / TOP_SPEED).clamp(-1, 1).unsqueeze(-1)
