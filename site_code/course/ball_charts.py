"""The figures of the bouncing-ball workshop."""

from collections.abc import Mapping, Sequence

import altair as alt
import matplotlib.pyplot as plt
from torch import Tensor

from site_code.course.ball import FRAME
from site_code.course.display import BLUE, GREEN, GREY, ORANGE, PURPLE

COLOURS = {"school physics": GREY, "next state": ORANGE, "change": PURPLE, "correction": BLUE}


def _colour(names: Sequence[str]) -> alt.Color:
    """A forecaster keeps its colour from figure to figure; one that the reader adds is green."""
    scale = alt.Scale(domain=list(names), range=[COLOURS.get(name, GREEN) for name in names])
    legend = alt.Legend(title=None, orient="top", columns=2)
    return alt.Color("forecaster:N", scale=scale, legend=legend)


def strobe(throws: Tensor) -> None:
    """Draw throws with Matplotlib, one dot for each frame."""
    _, axes = plt.subplots(figsize=(6, 2.8), layout="constrained")
    axes.set_prop_cycle(color=[BLUE, ORANGE, GREEN, PURPLE])
    for states in throws:
        axes.plot(states[:, 0], states[:, 1], "o-", markersize=4, linewidth=0.6)
    axes.set(xlabel="distance (m)", ylabel="height (m)", xlim=(-0.1, None), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)


def drift(misses: Mapping[str, Tensor]) -> alt.Chart:
    """How the mean miss grows with time. Each tensor has shape (throws, frames), in cm."""
    rows = [
        {"forecaster": name, "time": round(frame * FRAME, 2), "miss": round(miss, 1)}
        for name, distances in misses.items()
        for frame, miss in enumerate([0.0, *distances.mean(dim=0).tolist()])
    ]
    chart: alt.Chart = (
        alt.Chart({"values": rows}, width=520, height=240)
        .mark_line(strokeWidth=2.5)
        .encode(
            alt.X("time:Q", title="time since the throw (s)", axis=alt.Axis(tickCount=5)),
            alt.Y("miss:Q", title="mean miss (cm)"),
            _colour(list(misses)),
        )
    )
    return chart


def seed_dots(errors: Mapping[str, Tensor], baseline: float) -> alt.LayerChart:
    """One row for each design and one dot for each seed, with the baseline as a dashed line."""
    rows = [
        {"forecaster": name, "error": round(error, 1)}
        for name, values in errors.items()
        for error in values.tolist()
    ]
    across = alt.X("error:Q", title="rollout error (cm)")
    dots = (
        alt.Chart({"values": rows})
        .mark_circle(size=110, opacity=0.7)
        .encode(
            across,
            alt.Y("forecaster:N", title=None, sort=list(errors)),
            _colour(list(errors)).legend(None),
            tooltip=["error:Q"],
        )
    )
    line = alt.Chart({"values": [{"error": round(baseline, 1)}]}).encode(across)
    rule = line.mark_rule(color="currentColor", strokeDash=[4, 4])
    label = line.mark_text(text="school physics", color="currentColor", y=-8)
    return alt.LayerChart(layer=[rule, label, dots], width=470, height=140)


def _points(name: str, throws: Tensor) -> list[dict[str, object]]:
    return [
        {"forecaster": name, "throw": number, "frame": frame, "x": round(x, 2), "y": round(y, 2)}
        for number, places in enumerate(throws[..., :2].tolist(), start=1)
        for frame, (x, y) in enumerate(places)
    ]


def rollout_lab(throws: Tensor, rollouts: Mapping[str, Tensor]) -> alt.LayerChart:
    """Pick a throw and a forecaster, and see the rollout over the true path."""
    names = list(rollouts)
    throw = alt.param(
        "shown_throw", value=1, bind=alt.binding_range(min=1, max=len(throws), step=1, name="Throw")
    )
    forecaster = alt.param(
        "shown_forecaster",
        value=names[0],
        bind=alt.binding_select(options=names, name="Forecaster"),
    )
    # Every throw is drawn on the same axes, which hold every path.
    places = [path[..., :2].flatten(0, 1) for path in (throws, *rollouts.values())]
    low = [round(min(path[:, axis].min().item() for path in places), 1) for axis in (0, 1)]
    high = [round(max(path[:, axis].max().item() for path in places), 1) for axis in (0, 1)]
    x_scale, y_scale = (
        alt.Scale(domain=[start - 0.1, end + 0.1], nice=False)
        for start, end in zip(low, high, strict=True)
    )
    x = alt.X("x:Q", title="distance (m)", scale=x_scale, axis=alt.Axis(tickCount=7))
    y = alt.Y("y:Q", title="height (m)", scale=y_scale, axis=alt.Axis(tickCount=6))
    rows = [row for name, paths in rollouts.items() for row in _points(name, paths)]
    forecast = (
        alt.Chart({"values": rows})
        .transform_filter((alt.datum.throw == throw) & (alt.datum.forecaster == forecaster))
        .mark_line(strokeWidth=2.5)
        .encode(x, y, _colour(names), order="frame:Q")
    )
    truth = (
        alt.Chart({"values": _points("true ball", throws)})
        .transform_filter(alt.datum.throw == throw)
        .mark_circle(color="currentColor", size=20, opacity=0.9)
        .encode(x, y)
    )
    floor = alt.Chart({"values": [{"y": 0}]}).mark_rule(color="currentColor").encode(y)
    chart = alt.LayerChart(layer=[floor, forecast, truth], width=520, height=260)
    return chart.add_params(throw, forecaster)
