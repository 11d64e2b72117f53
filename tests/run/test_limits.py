import signal
import subprocess

import psutil
import pytest

from tests.support import block, eventually, snapshot

# A grandchild in a session of its own, whose parent is gone: the hardest kind to find.
STRAY = (
    "import os, subprocess\n"
    "subprocess.run('sleep 600 & echo $! > stray', shell=True, start_new_session=True)\n"
    "with open('page.tmp', 'w') as file: file.write(str(os.getpid()))\n"
    "os.rename('page.tmp', 'page')\n"
)


def all_gone(course, names=("page", "stray")):
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(alive(int(course.read(name))) for name in names)


def test_a_timeout_names_the_limit_and_the_line_and_leaves_no_process(course):
    page = "---\nlesson:\n  timeout: 3\n---\n" + block(STRAY + "while True: os.getpid()")
    [finding] = course.findings(page)
    assert (finding.code, finding.location.line) == ("over-limit", 10)
    assert "time limit of 3 s (`timeout`)" in finding.message
    assert all_gone(course)


def test_a_page_that_passes_leaves_no_process(course):
    assert course.codes(block(STRAY)) == []
    assert all_gone(course)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_ended_builder_leaves_no_process_and_the_old_site(course, how):
    course.html("Old.")
    before = snapshot(course.root / "site")
    course.add(block(STRAY + "while True: pass"))
    builder = course.start("mkdocs", "build", stderr=subprocess.DEVNULL)
    eventually((course.root / "page").exists)

    builder.send_signal(how)

    assert builder.wait() != 0
    eventually(lambda: all_gone(course))
    assert snapshot(course.root / "site") == before
    assert "New." in course.html("New.")
    assert not list(course.root.rglob(".checked-lessons-*"))


@pytest.mark.parametrize(
    "code",
    [
        "while True: print('x' * 1000)",
        "print('x' * 10_001)",
        "class Big:\n    def _repr_html_(self): return 'x' * 10_001\nBig()",
    ],
)
def test_too_much_output_names_the_limit(course, code):
    course.configure(max_output=0.01)
    [finding] = course.findings(block("print('x' * 9)") + block(code))
    assert (finding.code, finding.location.line) == ("over-limit", 5)
    assert "0.01 MB (`max_output`)" in finding.message


def test_output_within_the_limit_and_a_flood_of_errors_pass(course):
    course.configure(max_output=0.01)
    assert (
        course.codes(block("import sys\nprint('x' * 9_999)\nsys.stderr.write('x' * 10**7);")) == []
    )


def test_a_lost_supervisor_gives_no_verdict_and_leaves_no_page(course):
    course.add(
        block(
            "import os\nprint(os.getpid(), file=open('page', 'w'), flush=True)\nos.kill(os.getppid(), 9)\nwhile True: pass"
        )
    )
    done = course.lessons("check")
    assert (done.status, "the page runner stopped" in done.err) == (2, True)
    eventually(lambda: all_gone(course, ["page"]))
