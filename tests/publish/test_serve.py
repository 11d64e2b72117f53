import signal
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import block, eventually, free_port


def fetch(address):
    try:
        return build_opener(ProxyHandler({})).open(address, timeout=60).read().decode()
    except OSError:
        return ""


@pytest.mark.parametrize("flags", [[], ["--clean"]])
def test_the_preview_survives_mistakes_and_follows_helpers(course, flags):
    course.write("helper.py", "x = 0.5")
    course.add(block("from helper import x") + "It is 0.9<!--= x -->.")
    course.add(b"\xff", "unreadable.md")
    address, log = f"127.0.0.1:{free_port()}", course.root.parent / "log"
    with log.open("w") as stream:
        server = course.start(
            "mkdocs", "serve", "--livereload", "-a", address, *flags, stderr=stream
        )

    def page():
        return fetch(f"http://{address}/")

    def shows(text):
        return eventually(lambda: text in page())

    def is_clean():
        return eventually(
            lambda: "live-number" in (html := page()) and "lesson-findings" not in html
        )

    try:
        shows('0.9</span><ins class="lesson-now">0.5</ins>')
        assert "error[wrong-number]" in page()
        assert "error[wrong-number]" in log.read_text()

        course.edit("0.9", "0.5")
        shows("findings in docs/unreadable.md")
        (course.root / "docs/unreadable.md").unlink()
        is_clean()

        course.write("helper.py", "x = 0.7")
        shows('<ins class="lesson-now">0.7</ins>')
        course.write("helper.py", "x = float(open('data.txt').read())")
        shows("FileNotFoundError")
        course.write("data.txt", "0.5")
        is_clean()
        course.write("data.txt", "0.6")
        shows('<ins class="lesson-now">0.6</ins>')

        course.edit("import x", "import x; import os; os._exit(0)")
        shows("error[block-failed]")
        course.edit("import x; import os; os._exit(0)", "import x; x -= 0.1")
        is_clean()
        assert "Traceback" not in log.read_text()
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(60)


@pytest.mark.parametrize("tool", ["mkdocs", "properdocs"])
@pytest.mark.parametrize(("flags", "posts"), [([], 2), (["--clean"], 1)])
def test_a_grouped_blog_is_previewed_with_drafts_unless_clean(course, tool, flags, posts):
    group = {"enabled": True, "plugins": ["blog", "checked-lessons"]}
    course.configure({"plugins": [{"group": group}]})
    for name, draft in (("a", "false"), ("b", "true")):
        front = f"---\ndate: 2024-03-01\ndraft: {draft}\n---\n"
        course.add(front + block("x = 0.5") + "It is 0.9<!--= x -->.", f"blog/posts/{name}.md")
    address = f"127.0.0.1:{free_port()}"
    server = course.start(tool, "serve", "--no-livereload", "-a", address, *flags)
    try:
        page = eventually(lambda: fetch(f"http://{address}/blog/"))
        assert page.count('<ins class="lesson-now">0.5</ins>') == posts
    finally:
        server.send_signal(signal.SIGINT)
        server.wait(60)


def test_a_build_that_resembles_a_preview_still_fails(course, tmp_path):
    course.configure({"site_url": "http://127.0.0.1:8000/"})
    course.add(block("x = 0.5") + "It is 0.9<!--= x -->.")
    done = course.build("-d", tmp_path / "mkdocs_site", env={"TMPDIR": str(tmp_path)})
    assert (done.status, "error[wrong-number]" in done.err) == (1, True)
