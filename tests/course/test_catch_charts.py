"""The figures of both games of catch are valid charts of the play that they are given."""

import matplotlib.pyplot as plt
import pytest

from site_code.course import arm, arm_charts, catch_charts, catch_paddle
from site_code.course.catch import play


def data(chart):
    return [row for rows in chart.to_dict()["datasets"].values() for row in rows]


@pytest.fixture
def record():
    return play(arm, arm.script, arm.starts(3, seed=0))


def test_the_court_says_who_caught_the_ball():
    starts = catch_paddle.starts(1, seed=0)
    good = play(catch_paddle, catch_paddle.script, starts)
    bad = play(catch_paddle, lambda states: -catch_paddle.script(states), starts)
    plt.switch_backend("agg")

    catch_charts.court({"good": good, "bad": bad}, episode=0)

    titles = [axes.get_title() for axes in plt.gcf().axes]
    plt.close()
    assert titles == ["good: caught", "bad: missed"]


def test_small_losses_keep_three_significant_digits():
    chart = catch_charts.losses_by_width([{"width": 4, "training": 0.000012345}], ["training"])

    assert data(chart) == [{"width": 4, "training": 0.0000123}]


def test_networks_and_other_players_share_a_chart():
    network = {"width": 4, "validation loss": 0.1, "caught": 0.5}
    other = {"player": "chase", "validation loss": 1.0, "caught": 0.6}

    rows = data(catch_charts.loss_against_catches([network], [other]))

    assert network in rows and other in rows


def test_the_last_pose_has_the_hand_on_the_ball(record):
    last = data(arm_charts.poses(record, episode=1))[-1]

    assert last["frame"] == arm.FRAMES
    assert last["ball_x"] == pytest.approx(record.final[1, 0].item(), abs=0.005)
    assert (last["hand_x"], last["hand_y"]) == (last["ball_x"], last["ball_y"])


def test_angle_paths_start_at_rest(record):
    rows = data(arm_charts.angle_paths(record, {"script": record}))

    assert {(row["shoulder"], row["elbow"]) for row in rows if row["frame"] == 0} == {arm.REST}


def test_the_lab_has_data_for_every_setting_of_its_controls(record):
    chart = arm_charts.replay_lab(record, {"one": record, "two": record}, count=2)

    balls, frames = (
        range(control["bind"]["min"], control["bind"]["max"] + 1)
        for control in chart.to_dict()["params"]
    )
    settings = {(ball, frame) for ball in balls for frame in frames}
    assert {(row["episode"], row["frame"]) for row in data(chart)} == settings
