"""A network's answers over a grid of heights and weights, packed small enough to publish.

Neighbouring cells mostly get the same size, so each row of the grid is stored as a few runs
("so many cells of S, then so many of M") and the browser unpacks them.
"""

from dataclasses import dataclass

import altair as alt
import torch
from torch import Tensor, nn

from site_code.course.shop import SIZES, Group, scale


@dataclass(frozen=True)
class Grid:
    """A range of heights and weights, cut into equal cells."""

    area: Group
    columns: int
    rows: int

    @property
    def cell(self) -> tuple[float, float]:
        """The extent of one cell, in cm and in kg."""
        (shortest, tallest), (lightest, heaviest) = self.area
        return (tallest - shortest) / self.columns, (heaviest - lightest) / self.rows

    def centres(self) -> Tensor:
        """A customer at the centre of each cell, row by row from the lightest."""
        cm, kg = self.cell
        heights = self.area.heights[0] + cm * (torch.arange(self.columns).double() + 0.5)
        weights = self.area.weights[0] + kg * (torch.arange(self.rows).double() + 0.5)
        return torch.cartesian_prod(weights, heights).flip(1)


def pack(sizes: Tensor) -> list[int]:
    """The runs of a table of sizes, each as `3 * length + size`. A run ends with its row."""
    row = torch.arange(len(sizes)).unsqueeze(1)
    cells, lengths = torch.unique_consecutive(row * len(SIZES) + sizes, return_counts=True)
    runs: list[int] = (lengths * len(SIZES) + cells % len(SIZES)).tolist()
    return runs


@torch.no_grad()
def regions(network: nn.Module, grid: Grid) -> list[int]:
    """The network's answer in every cell, packed."""
    answers = network(scale(grid.centres())).argmax(dim=1)
    return pack(answers.reshape(grid.rows, grid.columns))


def unpack(chart: alt.Chart, grid: Grid) -> alt.Chart:
    """Turn the chart's one row of `runs` into a rectangle and a `size` for each run."""
    cm, kg = grid.cell
    left, bottom = grid.area.heights[0], grid.area.weights[0]
    return (
        chart.transform_flatten(["runs"], as_=["run"])
        .transform_calculate(cells=f"floor(datum.run / {len(SIZES)})")
        .transform_window(end="sum(cells)")
        .transform_calculate(
            size=f"{list(SIZES)}[datum.run % {len(SIZES)}]",
            height=f"{left} + {cm} * ((datum.end - datum.cells) % {grid.columns})",
            height_end=f"datum.height + {cm} * datum.cells",
            weight=f"{bottom} + {kg} * floor((datum.end - 1) / {grid.columns})",
            weight_end=f"datum.weight + {kg}",
        )
    )
