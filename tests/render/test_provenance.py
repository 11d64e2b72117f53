"""What a reader is told about a pinned number."""

from tests.render.support import rendered, with_pins


def test_a_pinned_number_is_underlined_counted_and_worded_as_printed(course):
    html = rendered(course, with_pins(course))

    assert [each.text for each in html.select("p .live-number")] == ["78%", "9", "0.25"]
    assert html.select_one(".lesson-checked").text.startswith("3 numbers and 0 claims checked")
    rows = html.select("#lesson-facts tbody tr")
    assert [[cell.text for cell in row("td")] for row in rows] == [
        ["78%", "Printed in <recall> #", "0.778", "Printed by block 2"],
        ["9", "rows", "9", "block 1"],
        ["0.25", "Printed", "0.25", "Printed by block 2"],
    ]
    assert [row["id"] for row in rows] == [
        f"fact-{each['data-fact']}" for each in html.select(".live-number")
    ]
    assert rows[0].a["href"] == "#block-2"
