"""The two games of catch, their scripted players, and the record of play."""

import pytest
import torch

from site_code.course import arm, catch_paddle
from site_code.course.catch import play

each_game = pytest.mark.parametrize("game", [catch_paddle, arm], ids=["paddle", "arm"])


def rows(*numbers):
    return torch.tensor([numbers], dtype=torch.float64)


@each_game
def test_the_script_meets_every_ball_exactly(game):
    record = play(game, game.script, game.starts(500, seed=0))

    assert record.catch_rate == 1
    assert game.gap(record.final).max() < 1e-9


@each_game
def test_a_player_that_never_moves_drops_most_balls(game):
    record = play(game, lambda states: 0 * game.script(states), game.starts(500, seed=0))

    assert record.catch_rate < 0.2


@each_game
def test_each_recorded_move_leads_to_the_next_recorded_state(game):
    starts = game.starts(4, seed=0)

    record = play(game, game.script, starts)

    after = game.step(record.states, record.moves)
    assert record.states.shape[:2] == (4, game.FRAMES)
    assert torch.equal(record.states[:, 0], starts)
    torch.testing.assert_close(after[:, :-1], record.states[:, 1:])
    torch.testing.assert_close(after[:, -1], record.final)


@each_game
def test_no_move_is_faster_than_the_top_speed(game):
    starts = game.starts(4, seed=0)
    full_speed = torch.ones_like(game.script(starts))

    assert torch.equal(game.step(starts, 50 * full_speed), game.step(starts, full_speed))


@each_game
def test_starts_depend_only_on_the_seed(game):
    assert game.starts(3, seed=1).dtype == torch.float64
    assert torch.equal(game.starts(3, seed=1), game.starts(3, seed=1))
    assert not torch.equal(game.starts(3, seed=1), game.starts(3, seed=2))


@pytest.mark.parametrize(("offset", "caught"), [(0.99, 1), (1.01, 0)])
def test_the_paddle_catches_up_to_its_edge(offset, caught):
    start = rows(offset * catch_paddle.REACH, 2, 0, 0, 0)

    assert play(catch_paddle, lambda _: rows(0), start).catch_rate == caught


@pytest.mark.parametrize("side", [-1, 1])
def test_the_ball_bounces_off_a_wall(side):
    after = catch_paddle.step(rows(side * 0.98, 1, side * 2, 0, 0), rows(0.5))

    assert after[0].tolist() == pytest.approx([side * 0.92, 0.9, side * -2, 0.025, 0.5])


def test_a_right_angle_at_the_elbow_puts_the_hand_above_it():
    elbow, hand = arm.joints(rows(0, 0, 0, 0, 0, torch.pi / 2))

    assert elbow[0].tolist() == pytest.approx([arm.BONE, 0])
    assert hand[0].tolist() == pytest.approx([arm.BONE, arm.BONE])


def test_lobs_come_down_in_the_zone():
    final = play(arm, arm.script, arm.starts(200, seed=0)).final

    assert arm.ZONE[0] <= final[:, 0].min() < final[:, 0].max() <= arm.ZONE[1]
    assert final[:, 1].tolist() == pytest.approx([arm.CATCH_HEIGHT] * 200)
    assert (final[:, 3] < 0).all()


def test_a_bump_moves_only_the_joints_and_the_script_recovers():
    starts, bumps = arm.starts(200, seed=0), arm.bumps(200, 0.4, seed=1)

    calm, bumped = play(arm, arm.script, starts), play(arm, arm.script, starts, bumps)

    change = (bumped.states - calm.states).abs()
    assert change[:, : arm.BUMP_FRAME + 1].max() == 0
    assert change[..., :4].max() == 0
    assert 0.35 < change[:, arm.BUMP_FRAME + 1].max() <= 0.4
    assert bumped.catch_rate == 1
