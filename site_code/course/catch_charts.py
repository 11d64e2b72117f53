"""The figures of the catch workshop's first game, the paddle."""

from collections.abc import Mapping, Sequence

import altair as alt
import matplotlib.pyplot as plt

from site_code.course.catch import Episodes
from site_code.course.catch_paddle import REACH, WALL
from site_code.course.display import BLUE, GREEN, GREY, ORANGE

Rows = Sequence[Mapping[str, object]]


def _rounded(rows: Rows) -> list[dict[str, object]]:
    """Three significant digits are more than a chart can show."""
    return [
        {
            key: float(f"{cell:.3g}") if isinstance(cell, float) else cell
            for key, cell in row.items()
        }
        for row in rows
    ]


def court(players: Mapping[str, Episodes], episode: int) -> None:
    """Draw one episode with Matplotlib: the ball's path, and each paddle at the ball's height."""
    _, panels = plt.subplots(
        1, len(players), figsize=(6, 3.2), sharey=True, squeeze=False, layout="constrained"
    )
    for axes, (name, record) in zip(panels[0], players.items(), strict=True):
        across, height, _, paddle, _ = record.paths[episode].unbind(-1)
        axes.hlines(height[:-1], paddle[:-1] - REACH, paddle[:-1] + REACH, BLUE, alpha=0.35, lw=3)
        axes.hlines(0, paddle[-1] - REACH, paddle[-1] + REACH, BLUE, lw=5, label="paddle")
        axes.plot(across, height, "o", color=ORANGE, markersize=4, label="ball")
        outcome = "caught" if record.caught[episode] else "missed"
        axes.set(title=f"{name}: {outcome}", xlabel="across (m)", xlim=(-WALL, WALL))
        axes.set_xticks([-WALL, 0, WALL])
    panels[0, 0].set_ylabel("height of the ball (m)")
    panels[0, 0].legend(frameon=False)


def losses_by_width(trials: Sequence[Mapping[str, float]], kinds: Sequence[str]) -> alt.LayerChart:
    """Each trial's losses against its width: a dot for each, and a line through the means."""
    widths = list(dict.fromkeys(trial["width"] for trial in trials))
    base = (
        alt.Chart({"values": _rounded(trials)})
        .transform_fold(list(kinds), as_=["kind", "loss"])
        .encode(
            alt.X("width:Q", title="neurons in each hidden layer")
            .scale(type="log", nice=False, padding=20)
            .axis(values=widths),
            alt.Color("kind:N")
            .scale(domain=list(kinds), range=[GREY, BLUE])
            .legend(title=None, orient="top", columns=2),
        )
    )
    scale, axis = alt.Scale(type="log"), alt.Axis(title="loss", format="~g", tickCount=3)
    dots = base.mark_circle(size=35, opacity=0.5).encode(alt.Y("loss:Q", scale=scale, axis=axis))
    means = base.mark_line(strokeWidth=2.5).encode(alt.Y("mean(loss):Q", scale=scale, axis=axis))
    return alt.LayerChart(layer=[means, dots], width=500, height=260)


def loss_against_catches(networks: Rows, others: Rows) -> alt.LayerChart:
    """A dot for each network, and a named diamond for each player that learned nothing."""
    x = alt.X("validation loss:Q").scale(type="log", padding=25, nice=False)
    x = x.axis(format="~g", values=[10.0**power for power in range(-6, 2)])
    y = alt.Y("caught:Q", title="balls caught").scale(domain=[0, 1]).axis(format="%", tickCount=5)
    dots = (
        alt.Chart({"values": _rounded(networks)})
        .mark_circle(size=70, opacity=0.8)
        .encode(
            x,
            y,
            alt.Color("width:N")
            .scale(range=[GREY, GREEN, ORANGE, BLUE])
            .legend(title="width of the network", orient="top"),
            tooltip=["width:N", "validation loss:Q", "caught:Q"],
        )
    )
    named = alt.Chart({"values": _rounded(others)}).encode(x, y)
    diamonds = named.mark_point(shape="diamond", size=90, filled=True, color="currentColor")
    labels = named.mark_text(dy=14, color="currentColor").encode(text="player:N")
    return alt.LayerChart(layer=[dots, diamonds, labels], width=500, height=280)
