import pytest

import site_code
from tests.support import block, notebook


@pytest.fixture
def stale(lone, monkeypatch):
    monkeypatch.chdir(lone.root)

    def messages(*parts):
        """The parts alternate between printed text and prose."""
        page = ""
        for index, (printed, prose) in enumerate(zip(parts[::2], parts[1::2], strict=True)):
            lone.write(f"out{index}", printed)
            page += block(f"SETTING = 0.35\nprint(open('out{index}').read())") + prose + "\n\n"
        lone.write("a.md", page)
        return [each.message for each in site_code.check("a.md").findings]

    return messages


@pytest.mark.parametrize(
    ("printed", "prose", "says"),
    [
        ("0.778", "It gets 77% right.", "77% but the block above prints 0.778"),
        ("0.778", "It reaches 0.779.", "0.779 but the block above prints 0.778"),
        ("4207.06", "They weigh 4,217.1 g.", "4,217.1 but the block above prints 4207.06"),
        ("Accuracy: 0.751", "The accuracy is 0.62.", "0.62 but the block above prints 0.751"),
        (
            "val_acc 0.751",
            "Validation accuracy reaches 62%.",
            "62% but the block above prints 0.751",
        ),
        ("writers: 14", "There are 13 writers.", "13 but the block above prints 14"),
        (
            "        mean   recall\ntree   0.912    0.548",
            "Its recall is 0.61.",
            "0.61 but the block above prints 0.548",
        ),
        ("44.4", "Phones make up 44.5%.", "44.5% but the block above prints 44.4"),
    ],
)
def test_evidence_is_named(stale, printed, prose, says):
    assert stale(printed, prose) == [f"the prose says {says}"]


@pytest.mark.parametrize(
    ("printed", "prose"),
    [
        ("0.778", "It gets 78%, or 0.778, or 0.7781."),
        ("1978", "It began in 1977."),
        ("0.36", "The rate is 0.35."),
        ("14", "We ask 13 people."),
        ("accuracy 0.778", "The accuracy is above 0.77."),
        ("accuracy 0.778", "If the accuracy were 0.77, we would stop."),
        ("accuracy 0.762", "The accuracy is about 0.75."),
        ("0.941", "This gives a 95% interval, under Python 3.11."),
        ("3.12", "It needs Python 3.11."),
        ("0.44", "The p-value is 0.44, and the other side has 0.45."),
        ("0.52", "Chance gives 0.5."),
        ("0.778", "Others got 0.31 with a forest."),
        (" ".join(f"0.{each}" for each in range(61, 99, 2)), "Take 0.72 of it."),
    ],
)
def test_without_evidence_it_is_quiet(stale, printed, prose):
    assert stale(printed, prose) == []


def test_a_value_far_away_is_no_evidence_for_two_digits(stale):
    assert stale("0.778", "One.", "5.5", "Two.", "6.5", "Three.", "7.5", "We keep 77% of it.") == []


def test_what_is_not_checked_is_counted(stale, lone):
    stale("0.778", "In 1977, 12 birds gave 78%.")
    assert (
        "1 number and 0 claims on 1 page (1 matched, 2 other numbers not checked)"
        in lone.lessons("check", "a.md").out
    )


def test_a_stored_output_tells_what_a_number_quoted(lone):
    stored = {"outputs": [{"output_type": "stream", "name": "stdout", "text": ["0.912 0.778\n"]}]}
    cells = ("code", "print(91.2 / 100, 25.1 / 100)", stored), ("markdown", "We get 78%.")
    lone.write("a.ipynb", notebook(*cells))
    done = lone.lessons("check", "a.ipynb")
    assert "the prose says 78% but the block above prints 0.251" in done.out
    assert "the output stored in the file says 0.778" in done.out
    assert lone.lessons("fix", "a.ipynb").status == 1
    assert lone.read("a.ipynb") == notebook(*cells)


REPORT = """\
          precision    recall
   oak         0.84      0.89
   elm         0.93      0.96
   all         0.91      0.95
accuracy 0.92
"""


@pytest.mark.parametrize(
    ("prose", "says"),
    [
        ("The accuracy is 91%.", ["91% but the block above prints 0.92"]),
        ("The accuracy is 92%.", []),
        ("Together they reach 91%.", []),
        ("For oak the precision is 0.94.", ["0.94 but the block above prints 0.84"]),
        ("The recall for oak is 0.71.", ["0.71 but the block above prints 0.89"]),
        ("Their recall was 0.71.", []),
    ],
)
def test_in_a_table_the_cell_that_is_named_counts(stale, prose, says):
    assert stale(REPORT, prose) == [f"the prose says {each}" for each in says]
