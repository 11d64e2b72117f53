import pytest
import torch

from site_code.course import shop


@pytest.mark.parametrize(
    ("height", "weight", "size"),
    [
        (171.9, 71.9, "S"),
        (172.0, 71.9, "M"),
        (171.9, 72.0, "M"),
        (184.9, 89.9, "M"),
        (185.0, 45.0, "L"),
        (150.0, 90.0, "L"),
        (125.0, 25.0, "S"),
        (215.0, 130.0, "L"),
    ],
)
def test_the_chart_changes_size_at_its_edges(height, weight, size):
    assert shop.SIZES[shop.chart_size(torch.tensor([[height, weight]]))] == size


@pytest.mark.parametrize("group", [shop.USUAL, shop.Group((125, 150), (25, 45))])
def test_customers_fill_their_group_and_stay_inside_it(group):
    customers = shop.draw_customers(5000, torch.Generator().manual_seed(0), group)

    assert customers.dtype == torch.float64
    for column, (low, high) in zip(customers.T, group, strict=True):
        assert low <= column.min() < low + 0.2
        assert high - 0.2 < column.max() < high


def test_the_generator_alone_decides_the_customers():
    first, again, other = (
        shop.draw_customers(10, torch.Generator().manual_seed(seed)) for seed in (1, 1, 2)
    )

    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_usual_customers_scale_to_mean_zero_and_unit_variance():
    inputs = shop.scale(shop.draw_customers(50_000, torch.Generator().manual_seed(0)))

    assert inputs.mean(dim=0).tolist() == pytest.approx([0, 0], abs=0.02)
    assert inputs.std(dim=0).tolist() == pytest.approx([1, 1], abs=0.02)


def test_scaling_one_customer_does_not_depend_on_the_others():
    customers = shop.draw_customers(10, torch.Generator().manual_seed(0))

    assert torch.equal(shop.scale(customers[:1]), shop.scale(customers)[:1])
