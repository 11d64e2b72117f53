"""A simulated ball that flies, slows in the air and bounces.

A state is four numbers: distance and height in metres, then forward and upward speed in metres
per second. Every function takes many balls at once, one to a row.
"""

import torch
from torch import Tensor

from site_code.course.draws import seeded, uniform

GRAVITY = 9.81  # Metres per second, gained each second.
DRAG = 0.04  # The air slows the ball by this times its speed squared.
REBOUND = 0.85  # The share of its vertical speed that the ball keeps in a bounce.
GRIP = 0.9  # The share of its forward speed that it keeps.

FRAME = 0.05  # Seconds from one state to the next.
FRAMES = 40  # Steps in one throw.

HEIGHTS = (1.0, 2.0)
FORWARD_SPEEDS = (1.0, 4.0)
UPWARD_SPEEDS = (-2.0, 3.0)


def advance(
    states: Tensor,
    drag: float | Tensor = DRAG,
    rebound: float | Tensor = REBOUND,
    grip: float | Tensor = GRIP,
) -> Tensor:
    """The states one frame later. A frame has room for one bounce."""
    distance, height, forward, upward = states.unbind(-1)
    slowing = 1 / (1 + drag * torch.hypot(forward, upward) * FRAME)
    forward, upward = forward * slowing, upward * slowing

    # Split the frame where the ball meets the floor, if it does.
    impact = (upward**2 + 2 * GRAVITY * height.clamp(min=0)).sqrt()
    before = ((upward + impact) / GRAVITY).clamp(max=FRAME)
    after = FRAME - before
    bounces = after > 0

    distance = distance + forward * (before + grip * after)
    height = height + upward * before - GRAVITY * before**2 / 2
    forward = torch.where(bounces, grip * forward, forward)
    upward = torch.where(bounces, rebound * impact, upward - GRAVITY * before)
    height = height + upward * after - GRAVITY * after**2 / 2
    upward = upward - GRAVITY * after
    return torch.stack([distance, height.clamp(min=0), forward, upward], dim=-1)


def throw(count: int, seed: int, heights: tuple[float, float] = HEIGHTS) -> Tensor:
    """Random throws, as a tensor of shape (count, FRAMES + 1, 4)."""
    ranges = [(0.0, 0.0), heights, FORWARD_SPEEDS, UPWARD_SPEEDS]
    states = [uniform(ranges, count, seeded(seed))]
    for _ in range(FRAMES):
        states.append(advance(states[-1]))
    return torch.stack(states, dim=1)
