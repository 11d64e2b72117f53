"""An invented town: water subscribers, their readings, and what a visit would find."""

import math
from dataclasses import dataclass, replace

from site_code.course.meters_stream import Stream

RAW_RECORDS = 1400
FIRST_ID = 10001
TRAINING_SHARE = 0.70

# Nearby seeds share most of their streams. Seeds this far apart share none.
TOWN_SPACING = 200_000

USUAL_USE = {"north": 21, "south": 17, "east": 26, "west": 14, "central": 23}  # m³ a period
REGION_WEIGHTS = (0.28, 0.22, 0.18, 0.14, 0.18)
HOUSEHOLD_WEIGHTS = (0.06, 0.24, 0.30, 0.24, 0.11, 0.05)  # 0 to 5 people
SATISFACTION_WEIGHTS = (0.08, 0.14, 0.27, 0.34, 0.17)  # 1 to 5 points
COUNT_WEIGHTS = (0.05, 0.12, 0.21, 0.62)  # 0 to 3 readings
LOST_RECORD_CHANCE = 0.046
ZERO_READING_CHANCE = 0.038
DECLINE_PER_PERIOD = 0.05


@dataclass(frozen=True)
class Subscriber:
    """One water meter and the household behind it."""

    id: int
    region: str
    household: int
    satisfaction: int
    readings: tuple[float, ...]  # m³, oldest first
    suspicious: bool = False


def make_town(seed: int, tie: float = 0.0) -> list[Subscriber]:
    """Invent the subscribers. `tie`, from 0 to 1, makes each one's periods resemble each other."""
    if not 0 <= tie <= 1:
        raise ValueError(f"tie must be between 0 and 1, not {tie}")
    regions = list(USUAL_USE)
    town = []
    for index in range(RAW_RECORDS):
        stream = Stream(seed + index)
        region = regions[stream.pick(REGION_WEIGHTS)]
        household = stream.pick(HOUSEHOLD_WEIGHTS)
        satisfaction = stream.pick(SATISFACTION_WEIGHTS) + 1
        if stream.draw() < LOST_RECORD_CHANCE:
            continue
        meter = FIRST_ID + index
        readings = read_meter(seed + meter, USUAL_USE[region], tie)
        if readings:
            subscriber = Subscriber(meter, region, household, satisfaction, readings)
            town.append(replace(subscriber, suspicious=visit(seed + meter, subscriber)))
    return town


def read_meter(key: int, usual_use: float, tie: float) -> tuple[float, ...]:
    """Up to three readings that scatter around the region's usual use."""
    stream = Stream(key + 7000)
    habit = Stream(key + 50000).bell() if tie else 0.0
    readings = []
    for period in range(stream.pick(COUNT_WEIGHTS)):
        if stream.draw() < ZERO_READING_CHANCE:
            readings.append(0.0)
        else:
            # The square roots keep the scatter equally wide at every strength of tie.
            scatter = math.sqrt(1 - tie) * stream.bell() + math.sqrt(tie) * habit
            use = usual_use * math.exp(scatter * 0.62) * (1 - DECLINE_PER_PERIOD * period)
            readings.append(math.floor(use * 100 + 0.5) / 100)
        stream.draw()  # Unused, but every later reading depends on its being drawn.
    return tuple(readings)


def hand_made_features(subscriber: Subscriber) -> dict[str, float]:
    """Nine numbers that someone who knows the water business would look at."""
    readings = subscriber.readings
    first, last = readings[0], readings[-1]
    mean = math.fsum(readings) / len(readings)
    return {
        "mean": mean,
        "per person": mean / max(subscriber.household, 1),
        "drop": (first - last) / first if first else 0.0,
        "zeros": readings.count(0.0),
        "readings": len(readings),
        "satisfaction": subscriber.satisfaction,
        "household": subscriber.household,
        "highest": max(readings),
        "lowest": min(readings),
    }


def warning_signs(subscriber: Subscriber) -> float:
    """The town's secret rule: above zero, a visit more likely than not finds something."""
    features = hand_made_features(subscriber)
    return (
        1.30 * features["zeros"]
        + 1.25 * (features["drop"] > 0.45)
        + 1.05 * (features["per person"] > 12)
        + 0.65 * (features["readings"] < 3)
        + 0.45 * (features["satisfaction"] <= 2)
        - 1.55
    )


def visit(key: int, subscriber: Subscriber) -> bool:
    """Whether a visit finds the subscriber suspicious: the warning signs, plus luck."""
    stream = Stream(key + 31000)
    luck = (stream.draw() + stream.draw() - 1) * 1.1
    return warning_signs(subscriber) + luck > 0


def split(town: list[Subscriber], seed: int) -> tuple[list[Subscriber], list[Subscriber]]:
    """Deal the subscribers by lottery into a training set and a held-out set."""
    stream = Stream(seed + 90001)
    training: list[Subscriber] = []
    held_out: list[Subscriber] = []
    for subscriber in town:
        (training if stream.draw() < TRAINING_SHARE else held_out).append(subscriber)
    return training, held_out


def other_seeds(seed: int, count: int) -> list[int]:
    """Seeds for `count` more towns, independent of this one and of each other."""
    return [seed + TOWN_SPACING * step for step in range(1, count + 1)]
