"""The T-shirt shop: its size chart and its invented customers."""

from typing import NamedTuple

import torch
from torch import Tensor

from site_code.course.draws import uniform

SIZES = ("S", "M", "L")
S, M, L = range(len(SIZES))


class Group(NamedTuple):
    """People spread evenly over a range of heights (cm) and a range of weights (kg)."""

    heights: tuple[int, int]
    weights: tuple[int, int]


class Records(NamedTuple):
    """Customers, one row of height and weight each, and the size on file for each."""

    customers: Tensor
    sizes: Tensor


USUAL = Group(heights=(150, 195), weights=(45, 105))
SMALL_BELOW_CM, SMALL_BELOW_KG = 172, 72
LARGE_FROM_CM, LARGE_FROM_KG = 185, 90

_LOW, _HIGH = torch.tensor(USUAL, dtype=torch.float64).T
MIDDLE: Tensor = (_LOW + _HIGH) / 2
DEVIATION: Tensor = (_HIGH - _LOW) / 12**0.5  # That of an even spread from low to high.


def chart_size(customers: Tensor) -> Tensor:
    """The size that the shop's chart gives each customer."""
    height, weight = customers.T
    sizes = torch.full((len(customers),), M)
    sizes[(height < SMALL_BELOW_CM) & (weight < SMALL_BELOW_KG)] = S
    sizes[(height >= LARGE_FROM_CM) | (weight >= LARGE_FROM_KG)] = L
    return sizes


def draw_customers(count: int, generator: torch.Generator, group: Group = USUAL) -> Tensor:
    """Invent `count` customers: one row each, height and then weight."""
    return uniform(group, count, generator)


def scale(customers: Tensor) -> Tensor:
    """Give the usual customers a mean of 0 and a standard deviation of 1 in both columns.

    The constants come from the usual range, never from the customers passed in, so a
    person gets the same inputs in any company.
    """
    return (customers - MIDDLE) / DEVIATION
