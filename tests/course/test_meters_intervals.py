import numpy as np
import pytest

from site_code.course.meters_intervals import CONFIDENCE, Interval, interval, paired_interval


def test_an_interval_reaches_about_two_standard_errors():
    result = interval([1, 3])  # Its standard error is exactly 1.

    assert (result.mean, result.low, result.high) == pytest.approx((2, 0.04, 3.96))
    assert result.margin == pytest.approx(1.96)


def test_intervals_hold_the_truth_as_often_as_they_promise():
    samples = np.random.default_rng(0).random((2000, 377)) < 0.8

    coverage = np.mean([0.8 in interval(sample) for sample in samples])

    assert coverage == pytest.approx(CONFIDENCE, abs=0.015)


def test_pairing_removes_what_two_scores_share():
    shared = np.arange(100)

    assert paired_interval(shared + 1, shared) == Interval(1, 1, 1)


def test_right_and_wrong_answers_can_be_paired():
    assert paired_interval([False, False, True, True], [True, True, False, True]).mean == -0.25


def test_an_interval_prints_in_the_format_asked_for():
    result = Interval(0.1, -0.05, 0.25)

    assert f"{result}" == str(result) == "+0.1000 (-0.0500 to +0.2500)"
    assert f"{result:.2f}" == "0.10 (-0.05 to 0.25)"


@pytest.mark.parametrize("values", [[], [1], [[1, 2], [3, 4]]])
def test_an_interval_needs_a_list_of_values(values):
    with pytest.raises(ValueError, match="at least two"):
        interval(values)


def test_unequal_lists_cannot_be_paired():
    with pytest.raises(ValueError, match="every case"):
        paired_interval([1, 2, 3], [1])
