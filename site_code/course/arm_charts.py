"""The figures of the catch workshop's second game, the arm."""

from collections.abc import Mapping

import altair as alt
import torch
from torch import Tensor

from site_code.course import arm
from site_code.course.catch import Episodes
from site_code.course.display import BLUE, GREEN, GREY, ORANGE


def poses(record: Episodes, episode: int) -> alt.LayerChart:
    """One episode as a multiple exposure: the arm and the ball at every other frame."""
    rows = _drawing(record.paths[episode : episode + 1])[::2]
    fading = alt.Opacity("frame:Q", legend=None).scale(type="pow", exponent=3, range=[0.3, 1])
    base = alt.Chart({"values": rows}).encode(fading)
    scene = _Scene(across=(-0.4, 2.0), height=(-0.2, 1.4))
    layers = [*scene.arm(base, BLUE), scene.ball(base)]
    return alt.LayerChart(layer=layers, width=450, height=300)


def angle_paths(demonstrations: Episodes, players: Mapping[str, Episodes]) -> alt.HConcatChart:
    """For each player, a few paths of the joint angles over those of the demonstrations."""

    def lines(record: Episodes, count: int) -> alt.Chart:
        rows = [
            {"episode": episode, "frame": frame, "shoulder": round(s, 3), "elbow": round(e, 3)}
            for episode, angles in enumerate(record.paths[:count, :, 4:].tolist())
            for frame, (s, e) in enumerate(angles)
        ]
        chart: alt.Chart = alt.Chart({"values": rows}).encode(
            alt.X("shoulder:Q", title="shoulder angle (radians)")
            .scale(zero=False)
            .axis(tickCount=5),
            alt.Y("elbow:Q", title="elbow angle (radians)").scale(zero=False).axis(tickCount=5),
            detail="episode:N",
            order="frame:Q",
        )
        return chart

    known = lines(demonstrations, 40).mark_line(color=GREY, strokeWidth=2, opacity=0.4)
    panels = [
        alt.LayerChart(
            layer=[known, lines(record, 10).mark_line(color=ORANGE, strokeWidth=1.5)],
            title=name,
            width=250,
            height=250,
        )
        for name, record in players.items()
    ]
    same_axes = alt.Resolve(scale=alt.ScaleResolveMap(x="shared", y="shared"))
    return alt.HConcatChart(hconcat=panels, resolve=same_axes)


def replay_lab(script: Episodes, players: Mapping[str, Episodes], count: int) -> alt.HConcatChart:
    """Pick a ball and a frame, and see each player's arm over the script's."""
    episode = alt.param(
        "shown_ball", value=1, bind=alt.binding_range(min=1, max=count, step=1, name="Ball")
    )
    frame = alt.param(
        "shown_frame",
        value=arm.FRAMES,
        bind=alt.binding_range(min=0, max=arm.FRAMES, step=1, name="Frame"),
    )
    scene = _Scene(across=(-0.8, 1.2), height=(-0.5, 1.5))

    def chosen(record: Episodes) -> alt.Chart:
        rows = _drawing(record.paths[:count])
        return alt.Chart({"values": rows}).transform_filter(alt.datum.episode == episode)

    panels = []
    for (name, record), colour in zip(players.items(), (BLUE, GREEN), strict=True):
        ghost, now = (
            chosen(each).transform_filter(alt.datum.frame == frame) for each in (script, record)
        )
        flight = scene.ball(chosen(record), size=8)
        layers = [flight, *scene.arm(ghost, GREY), *scene.arm(now, colour), scene.ball(now)]
        panels.append(alt.LayerChart(layer=layers, title=name, width=250, height=250))
    return alt.HConcatChart(hconcat=panels).add_params(episode, frame)


def _drawing(states: Tensor) -> list[dict[str, float]]:
    """Where the ball, the elbow and the hand are, in each frame of each episode."""
    names = ["ball_x", "ball_y", "elbow_x", "elbow_y", "hand_x", "hand_y"]
    places = torch.cat([states[..., :2], *arm.joints(states)], dim=-1)
    return [
        {"episode": episode, "frame": frame, "shoulder_x": 0, "shoulder_y": 0}
        | {name: round(value, 2) for name, value in zip(names, values, strict=True)}
        for episode, frames in enumerate(places.tolist(), start=1)
        for frame, values in enumerate(frames)
    ]


class _Scene:
    """Draws the rows of `_drawing` on fixed axes."""

    def __init__(self, across: tuple[float, float], height: tuple[float, float]) -> None:
        self.across = alt.Scale(domain=list(across), nice=False)
        self.height = alt.Scale(domain=list(height), nice=False)

    def at(self, part: str) -> tuple[alt.X, alt.Y]:
        return (
            alt.X(f"{part}_x:Q", title="across (m)", scale=self.across).axis(tickCount=5),
            alt.Y(f"{part}_y:Q", title="height (m)", scale=self.height).axis(tickCount=5),
        )

    def ball(self, base: alt.Chart, size: int = 70) -> alt.Chart:
        marks = base.mark_circle(color=ORANGE, size=size, opacity=1, clip=True)
        chart: alt.Chart = marks.encode(*self.at("ball"))
        return chart

    def arm(self, base: alt.Chart, colour: str) -> list[alt.Chart]:
        bone = base.mark_rule(color=colour, strokeWidth=4, strokeCap="round", clip=True)
        hand = base.mark_point(color=colour, size=260, opacity=1, clip=True)
        return [
            bone.encode(*self.at("shoulder"), x2="elbow_x:Q", y2="elbow_y:Q"),
            bone.encode(*self.at("elbow"), x2="hand_x:Q", y2="hand_y:Q"),
            hand.encode(*self.at("hand")),
        ]
