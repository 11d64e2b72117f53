"""The bouncing-ball figures are valid charts of the numbers that they are given."""

import matplotlib.pyplot as plt
import torch

from site_code.course import ball, ball_charts


def test_the_strobe_has_a_dot_for_each_frame():
    plt.switch_backend("agg")
    ball_charts.strobe(ball.throw(2, seed=0))

    lengths = [len(line.get_xdata()) for line in plt.gca().lines]
    plt.close()
    assert lengths == [ball.FRAMES + 1] * 2


def test_drift_starts_at_zero_and_averages_over_throws():
    chart = ball_charts.drift({"mine": torch.tensor([[1.0, 2.0], [3.0, 6.0]])})

    [rows] = chart.to_dict()["datasets"].values()
    assert [(row["time"], row["miss"]) for row in rows] == [(0, 0), (0.05, 2), (0.1, 4)]


def test_seed_dots_show_every_seed_and_the_baseline():
    chart = ball_charts.seed_dots({"change": torch.tensor([1.0, 2.0])}, baseline=9)

    datasets = chart.to_dict()["datasets"].values()
    assert sorted(row["error"] for rows in datasets for row in rows) == [1, 2, 9]


def test_the_lab_offers_every_throw_and_forecaster():
    throws = ball.throw(3, seed=0)

    chart = ball_charts.rollout_lab(throws, {"change": throws, "mine": throws + 1})

    throw, forecaster = (control["bind"] for control in chart.to_dict()["params"])
    assert (throw["min"], throw["max"]) == (1, 3)
    assert forecaster["options"] == ["change", "mine"]
