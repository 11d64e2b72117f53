"""A format from another package: the one that the manual walks through."""

import json
import subprocess
import sys

import pytest

from tests.support import ROOT, visible

PAGE = "Birds\n\n> masses = [3.5, 4.5]\n> print('mean', sum(masses) / 2)\n\nThere are 3<!--= len(masses) --> birds.\n"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    package = ROOT / "docs/authoring/examples/bird-tracks"
    command = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, package]
    subprocess.run(command, check=True, capture_output=True)
    return {"PYTHONPATH": str(folder)}


def test_it_is_unknown_until_it_is_installed(course):
    course.write("birds.lpy", PAGE)
    done = course.lessons("check", "birds.lpy")
    assert (done.status, "no known format" in done.err) == (2, True)


def test_it_is_checked_and_fixed(course, installed):
    course.write("birds.lpy", PAGE)
    [finding] = json.loads(
        course.lessons("check", "--format", "json", "birds.lpy", env=installed).out
    )["findings"]
    assert (finding["code"], finding["line"], finding["column"]) == ("wrong-number", 6, 11)
    assert course.lessons("fix", "birds.lpy", env=installed).status == 0
    assert course.read("birds.lpy") == PAGE.replace("are 3", "are 2")


def test_a_site_publishes_it(course, installed):
    course.add(PAGE, "birds.lpy")
    assert course.build(env=installed).status == 1
    course.edit("are 3", "are 2", "docs/birds.lpy")
    assert course.build(env=installed).status == 0
    assert "There are 2 birds." in visible(course.article("birds/index.html"))
