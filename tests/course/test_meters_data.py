import math

import numpy as np
import pytest

from site_code.course.meters_data import (
    Subscriber,
    hand_made_features,
    make_town,
    other_seeds,
    split,
)
from site_code.course.meters_stream import Stream

SEED = 20260218


@pytest.fixture(scope="module")
def town():
    return make_town(SEED)


def test_a_stream_from_zero_is_the_numerical_recipes_generator():
    stream = Stream(0)

    assert [stream.draw() * 2**32 for _ in range(3)] == [1013904223, 1196435762, 3519870697]


def test_keys_wrap_around():
    assert Stream(-1).draw() == Stream(2**32 - 1).draw()


@pytest.mark.parametrize(
    ("weights", "index"),
    [([0.3, 0.7], 0), ([0.2, 0.8], 1), ([1013904223 / 2**32, 0.5, 0.5], 1), ([0.1, 0.1], 1)],
    ids=["first", "second", "must exceed the draw", "falls back on the last"],
)
def test_a_pick_follows_the_running_sum(weights, index):
    assert Stream(0).pick(weights) == index


def test_the_town_has_its_reference_figures(town):
    readings = [reading for each in town for reading in each.readings]

    assert len(town) == 1260
    assert sum(each.suspicious for each in town) == 327
    assert len(readings) == 3199
    assert math.fsum(readings) == pytest.approx(63060.63, abs=1e-6)
    assert [each.readings for each in town[:3]] == [
        (30.09, 24.65),
        (20.21, 22.14, 21.57),
        (13.42, 14.12, 18.75),
    ]


def test_the_split_deals_everyone_once(town):
    training, held_out = split(town, SEED)

    assert (len(training), len(held_out)) == (883, 377)
    assert sorted(training + held_out, key=lambda each: each.id) == town


def test_hand_made_features_come_in_their_order():
    features = hand_made_features(Subscriber(1, "north", 2, 4, (20.0, 0.0, 10.0)))

    assert list(features.values()) == [10, 5, 0.5, 1, 3, 4, 2, 20, 0]


@pytest.mark.parametrize("readings", [(12.0,), (0.0, 12.0)])
def test_there_is_no_drop_without_a_first_reading_to_fall_from(readings):
    assert hand_made_features(Subscriber(1, "north", 2, 4, readings))["drop"] == 0


def test_an_empty_house_counts_as_one_person():
    assert hand_made_features(Subscriber(1, "north", 0, 4, (12.0,)))["per person"] == 12


@pytest.mark.parametrize("tie", [0, 1e-30], ids=["no habit drawn", "habit drawn"])
def test_no_tie_gives_exactly_the_base_town(town, tie):
    assert make_town(SEED, tie) == town


def test_a_tie_leaves_the_records_and_the_zero_readings_alone(town):
    def untied(each):
        zeros = [reading == 0 for reading in each.readings]
        return each.id, each.region, each.household, each.satisfaction, zeros

    assert list(map(untied, make_town(SEED, 0.7))) == list(map(untied, town))


def test_a_tie_makes_periods_alike_and_keeps_their_spread():
    likeness, spread = [], []
    for tie in [0, 0.5, 1]:
        series = [each.readings for each in make_town(SEED, tie) if len(each.readings) > 1]
        first, second = np.log([readings[:2] for readings in series if all(readings)]).T
        likeness.append(np.corrcoef(first, second)[0, 1])
        spread.append(first.std())

    assert likeness == sorted(likeness)
    assert likeness[0] < 0.4 and likeness[-1] > 0.999
    assert spread == pytest.approx([spread[0]] * 3, rel=0.1)


@pytest.mark.parametrize("tie", [-0.1, 1.1, math.nan])
def test_a_tie_outside_its_range_is_refused(tie):
    with pytest.raises(ValueError, match="between 0 and 1"):
        make_town(SEED, tie)


def test_other_towns_share_no_readings_but_the_next_seed_does(town):
    def shared(seed):
        ours = {each.readings for each in town if len(each.readings) == 3}
        return sum(each.readings in ours for each in make_town(seed))

    assert other_seeds(SEED, 2) == [SEED + 200_000, SEED + 400_000]
    assert shared(other_seeds(SEED, 1)[0]) == 0
    assert shared(SEED + 1) > 700
