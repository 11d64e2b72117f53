"""Catch with a two-joint arm, whose shoulder is at the origin.

A state is six numbers: the ball's place across and its height in metres, its sideways and upward
speeds, and the angles of the shoulder and the elbow in radians. A move is two numbers from -1 to
1: how fast to turn each joint, as a share of its top speed.
"""

import torch
from torch import Tensor

from site_code.course.draws import seeded, uniform

FRAME = 0.04  # Seconds from one move to the next.
FRAMES = 20  # Moves in one episode. The hand closes after the last.
GRAVITY = 9.81
BONE = 0.5  # The length of the upper arm, and of the forearm.
TOP_SPEED = 4.0  # Radians per second.
REACH = 0.06  # The hand catches a ball this close to it.
REST = (0.3, 1.7)  # The angles at which each episode starts.
CATCH_HEIGHT = 0.45  # The height of every ball when the hand closes.
ZONE = (-0.3, 0.8)  # The places across at which balls come down to that height.
BUMP_FRAME = 8  # A bump comes between this frame and the next.


def starts(count: int, seed: int) -> Tensor:
    """Random lobs from the right that come down within reach, with the arm at rest."""
    ranges = [(1.5, 2.0), (0.0, 0.5), ZONE]
    across, height, target = uniform(ranges, count, seeded(seed)).unbind(-1)
    flight = FRAME * FRAMES
    sideways = (target - across) / flight
    upward = (CATCH_HEIGHT - height) / flight + GRAVITY * flight / 2
    angles = torch.tensor(REST, dtype=torch.float64).expand(count, 2)
    return torch.cat([torch.stack([across, height, sideways, upward], dim=-1), angles], dim=-1)


def step(states: Tensor, moves: Tensor) -> Tensor:
    """The states one frame later."""
    across, height, sideways, upward = states[..., :4].unbind(-1)
    height = height + upward * FRAME - GRAVITY * FRAME**2 / 2
    ball = torch.stack([across + sideways * FRAME, height, sideways, upward - GRAVITY * FRAME], -1)
    angles = states[..., 4:] + moves.clamp(-1, 1) * TOP_SPEED * FRAME
    return torch.cat([ball, angles], dim=-1)


def joints(states: Tensor) -> tuple[Tensor, Tensor]:
    """The places of the elbow and of the hand."""
    directions = states[..., 4:].cumsum(dim=-1)
    bones = BONE * torch.stack([directions.cos(), directions.sin()], dim=-1)
    return bones[..., 0, :], bones.sum(dim=-2)


def gap(states: Tensor) -> Tensor:
    """How far the ball is from the hand, in metres."""
    _, hand = joints(states)
    return torch.hypot(*(states[..., :2] - hand).unbind(-1))


def angles_for(across: Tensor) -> Tensor:
    """The angles that put the hand at this place across, at the catching height."""
    height = torch.full_like(across, CATCH_HEIGHT)
    elbow = 2 * torch.acos((torch.hypot(across, height) / (2 * BONE)).clamp(max=1))
    return torch.stack([torch.atan2(height, across) - elbow / 2, elbow], dim=-1)


def script(states: Tensor) -> Tensor:
    """Work out where the ball will come down, and turn the joints to be there just in time."""
    across, height, sideways, upward = states[..., :4].unbind(-1)
    falling = (upward**2 + 2 * GRAVITY * (height - CATCH_HEIGHT)).sqrt()
    time_left = (upward + falling) / GRAVITY
    turn = angles_for(across + sideways * time_left) - states[..., 4:]
    return (turn / time_left.unsqueeze(-1) / TOP_SPEED).clamp(-1, 1)


def bumps(count: int, size: float, seed: int) -> Tensor:
    """Jolts for `play`: once in each episode, each joint is knocked by up to `size` radians."""
    jolts = torch.zeros(count, FRAMES, 6, dtype=torch.float64)
    jolts[:, BUMP_FRAME, 4:] = uniform([(-size, size)] * 2, count, seeded(seed))
    return jolts
