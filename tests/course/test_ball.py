"""The bouncing ball obeys the physics that the workshop describes."""

import math

import pytest
import torch

from site_code.course import ball


def state(*numbers):
    return torch.tensor(numbers, dtype=torch.float64)


def energy(states):
    return ball.GRAVITY * states[..., 1] + states[..., 2:].square().sum(dim=-1) / 2


def test_without_air_a_ball_follows_a_parabola():
    after = ball.advance(state(0, 2, 3, 1), drag=0)

    fall = ball.GRAVITY * ball.FRAME
    expected = [3 * ball.FRAME, 2 + ball.FRAME - fall * ball.FRAME / 2, 3, 1 - fall]
    assert after.tolist() == pytest.approx(expected)


def test_a_bounce_keeps_the_stated_shares_of_speed():
    after = ball.advance(state(0, 0.1, 2, -4), drag=0)

    impact = math.sqrt(4**2 + 2 * ball.GRAVITY * 0.1)
    take_off = math.sqrt(after[3] ** 2 + 2 * ball.GRAVITY * after[1])
    assert take_off == pytest.approx(ball.REBOUND * impact)
    assert after[2] == pytest.approx(ball.GRIP * 2)


def test_school_physics_conserves_energy_through_bounces():
    states = ball.throw(50, seed=0).flatten(0, 1)

    after = ball.advance(states, drag=0, rebound=1, grip=1)

    assert (after[:, 3] > states[:, 3]).any()
    torch.testing.assert_close(energy(after), energy(states))


def test_every_throw_bounces_tires_and_stays_above_the_floor():
    throws = ball.throw(200, seed=0)

    assert (throws[..., 3].diff() > 0).any(dim=1).all()
    assert (energy(throws).diff() < 0).all()
    assert (throws[..., 1] > 0).all()


def test_a_guess_below_the_floor_still_has_a_next_state():
    assert ball.advance(state(0, -0.5, 1, -0.1)).isfinite().all()


def test_throws_depend_only_on_the_seed():
    throws = ball.throw(5, seed=1)

    assert throws.shape == (5, ball.FRAMES + 1, 4)
    assert throws.dtype == torch.float64
    assert torch.equal(throws, ball.throw(5, seed=1))
    assert not torch.equal(throws, ball.throw(5, seed=2))


def test_throws_start_at_the_heights_asked_for():
    heights = ball.throw(100, seed=0, heights=(5, 6))[:, 0, 1]

    assert 5 <= heights.min() < heights.max() <= 6
