"""A decision tree, drawn as an outline so that it also fits a phone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import altair as alt
import pandas as pd

from site_code.course.display import BLUE, GREY, ORANGE
from site_code.course.meters_charts import INK, colours
from site_code.course.meters_tree import Leaf, Tree

INDENT = 20
LINE_HEIGHT = 27


@dataclass(frozen=True)
class Line:
    """One node of the tree. `parent` is the number of the line that it hangs from."""

    text: str
    kind: str
    depth: int
    parent: int


def outline(tree: Tree, names: Sequence[str]) -> list[Line]:
    """The tree's nodes from top to bottom. `names` has a name for each feature."""
    lines: list[Line] = []

    def add(node: Tree, reply: str, depth: int, parent: int) -> None:
        if isinstance(node, Leaf):
            kind = "says suspicious" if node.answer else "says ordinary"
            text = f"{reply}{node.positives} of {node.rows} suspicious"
            lines.append(Line(text, kind, depth, parent))
            return
        here, question = len(lines), node.question
        text = f"{reply}{names[question.column]} < {question.threshold:.4g}?"
        lines.append(Line(text, "asks", depth, parent))
        add(node.below, "yes: ", depth + 1, here)
        add(node.others, "no: ", depth + 1, here)

    add(tree, "", 0, 0)
    return lines


def tree_chart(tree: Tree, names: Sequence[str]) -> alt.LayerChart:
    """Each leaf shows how many of its training subscribers were suspicious."""
    lines = pd.DataFrame(asdict(line) for line in outline(tree, names))
    lines["x"] = 8 + INDENT * lines["depth"]
    lines["y"] = LINE_HEIGHT * (lines.index + 0.5)
    lines["parent_x"] = lines["x"] - INDENT
    lines["parent_y"] = LINE_HEIGHT * (lines["parent"] + 0.5)

    nodes = alt.Chart(lines).encode(x=alt.X("x:Q", scale=None), y=alt.Y("y:Q", scale=None))
    links = nodes.transform_filter("datum.depth > 0").mark_rule(color=GREY)
    palette = {"asks": GREY, "says ordinary": BLUE, "says suspicious": ORANGE}
    layers = [
        links.encode(x2="parent_x:Q"),
        links.encode(x=alt.X("parent_x:Q", scale=None), y2="parent_y:Q"),
        nodes.mark_circle(size=170, opacity=1).encode(color=colours("kind", palette, columns=3)),
        nodes.mark_text(align="left", dx=13, fontSize=14, color=INK).encode(text="text:N"),
    ]
    return alt.LayerChart(
        layer=layers,
        width=260,
        height=LINE_HEIGHT * len(lines),
        view=alt.ViewBackground(stroke=None),
    )
