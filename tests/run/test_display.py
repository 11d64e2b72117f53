import json

from tests.support import block

CHART = (
    "import altair as alt\n"
    "data = alt.Data(values=[{'x': 1, 'y': float('nan'), 'label': '</script><b>\"'}])\n"
    "alt.Chart(data).mark_text().encode(x='x:Q', text='label:N')"
)
FIGURES = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nprint('between')\nplt.plot([2, 1])"
STYLED = "import pandas as pd\npd.DataFrame({'a': [1]}).style.highlight_max()"


def test_each_value_takes_its_richest_form_and_the_same_bytes_each_time(course):
    course.add(block(CHART) + block(FIGURES) + block(STYLED) + block("plt.subplots()[0]"))
    first, second = (course.checker(fresh=True).check().runs["index.md"].outputs for _ in "ab")

    kinds = [[output.kind for output in outputs] for outputs in first.values()]
    assert kinds == [["chart"], ["svg", "text", "svg"], ["html"], ["svg"]]
    assert first == second
    rows = json.loads(first[0][0].spec)["data"]["values"]
    assert rows[0]["y"] is None


def test_a_chart_may_not_load_its_data_from_elsewhere(course):
    [finding] = course.findings(block("import altair as alt\nalt.Chart('data.csv').mark_point()"))
    assert "cannot load its data" in finding.message


def test_ipythons_display_and_objects_work_without_a_kernel(course):
    code = "from IPython.display import HTML, Markdown, display\ndisplay(HTML('<i>a</i>'))\nMarkdown('**b**')"
    assert course.printed(block(code)) == "<i>a</i><p><strong>b</strong></p>"
