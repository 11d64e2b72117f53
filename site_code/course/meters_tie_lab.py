"""The lab that shows both tasks as a subscriber's periods are tied together."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from site_code.course.display import BLUE, GREEN, GREY, ORANGE, PURPLE
from site_code.course.meters_charts import INK, NARROW, colours
from site_code.course.meters_data import make_town
from site_code.course.meters_intervals import interval

SHOWN_SUBSCRIBERS = 150
PRETEXT_COLOURS = {"overall mean": GREY, "least squares": BLUE}
MAIN_COLOURS = {"baseline": GREY, "record": GREEN, "learned": BLUE, "unlearned": ORANGE}
IS_CHOSEN = "abs(datum.tie - chosen_tie) < 0.001"
TIE_AXIS = alt.X("tie:Q", scale=alt.Scale(padding=10, nice=False), axis=alt.Axis(tickCount=5))


def tie_lab(towns_by_tie: Mapping[float, pd.DataFrame], seed: int) -> alt.ConcatChart:
    """Four panels and a slider. Each frame has a row for each town; ties are evenly spaced."""
    ties = sorted(towns_by_tie)
    slider = alt.binding_range(min=ties[0], max=ties[-1], step=ties[1] - ties[0], name="Tie ")
    chosen = alt.param(name="chosen_tie", value=ties[0], bind=slider)
    means = pd.DataFrame({tie: towns.mean() for tie, towns in towns_by_tie.items()}).T
    panels = [
        readings_panel(ties, seed),
        score_panel(means, PRETEXT_COLOURS, "Pretext task", "held-out error (m³)"),
        score_panel(means, MAIN_COLOURS, "Main task", "held-out accuracy"),
        learned_part_panel(towns_by_tie),
    ]
    sized = [panel.properties(width=NARROW, height=190) for panel in panels]
    lab: alt.ConcatChart = alt.concat(*sized, columns=2).resolve_scale(color="independent")
    return lab.add_params(chosen)


def readings_panel(ties: list[float], seed: int) -> alt.LayerChart:
    """The last reading against the one before it, for the same subscribers at every tie."""
    rows = []
    for tie in ties:
        series = [each.readings for each in make_town(seed, tie) if len(each.readings) > 1]
        rows += [(tie, *readings[-2:]) for readings in series[:SHOWN_SUBSCRIBERS]]
    frame = pd.DataFrame(rows, columns=["tie", "before", "last"]).round(2)
    scale = alt.Scale(domain=[0, frame[["before", "last"]].max(axis=None)], nice=True)
    dots = alt.Chart(frame).mark_circle(color=PURPLE, size=24).transform_filter(IS_CHOSEN)
    dots = dots.encode(
        x=alt.X("before:Q", title="reading before last (m³)", scale=scale),
        y=alt.Y("last:Q", title="last reading (m³)", scale=scale),
    )
    return alt.LayerChart(layer=[dots], title="Some subscribers")


def score_panel(
    means: pd.DataFrame, palette: Mapping[str, str], title: str, axis: str
) -> alt.LayerChart:
    """A line for each method, with dots at the chosen tie."""
    scores = means[list(palette)].round(4).reset_index(names="tie")
    base = alt.Chart(scores.melt("tie", var_name="method", value_name="score")).encode(
        x=TIE_AXIS,
        y=alt.Y("score:Q", title=axis, scale=alt.Scale(zero=False)),
        color=colours("method", palette),
        tooltip=["method", "tie", "score"],
    )
    dots = base.mark_circle(size=90, opacity=1).transform_filter(IS_CHOSEN)
    return alt.LayerChart(layer=[base.mark_line(), dots], title=title)


def learned_part_panel(towns_by_tie: Mapping[float, pd.DataFrame]) -> alt.LayerChart:
    """What the representation adds, and what its learned part adds, with intervals."""
    palette = {"learned − record": BLUE, "learned − unlearned": ORANGE}
    rows = []
    for tie, towns in towns_by_tie.items():
        for name, rival in zip(palette, ["record", "unlearned"], strict=True):
            gap = interval(towns["learned"] - towns[rival])
            rows.append((tie, name, gap.mean, gap.low, gap.high))
    frame = pd.DataFrame(rows, columns=["tie", "difference", "mean", "low", "high"]).round(4)
    base = alt.Chart(frame).encode(
        x=TIE_AXIS,
        color=colours("difference", palette),
        opacity=alt.condition(IS_CHOSEN, alt.value(1), alt.value(0.4)),
        tooltip=list(frame.columns),
    )
    bars = base.mark_rule(strokeWidth=3).encode(
        y=alt.Y("low:Q", title="difference in accuracy"), y2="high:Q"
    )
    dots = base.mark_circle(size=90).encode(y="mean:Q")
    zero = alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=INK, strokeDash=[4, 3])
    return alt.LayerChart(layer=[zero.encode(y="zero:Q"), bars, dots], title="The audit")
