import pytest

from tests.support import block


@pytest.fixture(autouse=True, params=["fork", "no fork"])
def start_method(request, monkeypatch):
    monkeypatch.setenv("LESSONS_NO_FORK", "1" if request.param == "no fork" else "")


def test_all_standard_output_is_kept_in_order(course):
    course.write("docs/beside.py", "print('module')")
    code = (
        "import ctypes, os, subprocess, sys, beside\n"
        "os.write(1, b'descriptor\\n')\n"
        "ctypes.CDLL(None).puts(b'C')\n"
        "print('hidden', file=sys.stderr)\n"
        "subprocess.run('echo child > /dev/stdout', shell=True)\n"
        "print(__name__, 'é')\n"
        "2 * 3"
    )
    assert course.printed(block(code)) == "module\ndescriptor\nC\nchild\n__main__ é\n6\n"


def test_the_last_expression_is_shown_unless_silenced(course):
    page = block("'é'; 1;  # quiet") + block("None") + block("'a;'") + block("object()")
    assert course.printed(page) == "'a;'\n<object object>\n"


def test_a_page_behaves_like_a_script(course):
    first = (
        "from __future__ import annotations\n"
        "import inspect, multiprocessing, os, pickle, sys\n"
        "class Point:\n    x: Unknown\n"
        "def square(n):\n    return n * n"
    )
    second = (
        "def later(x: Unknown): return 'a\tb'\n"
        "if __name__ == '__main__':\n"
        "    for method in ('fork', 'spawn'):\n"
        "        with multiprocessing.get_context(method).Pool(1) as pool:\n"
        "            print(pool.map(square, [3]))\n"
        "    print(type(pickle.loads(pickle.dumps(Point()))).__name__, repr(later(0)))\n"
        "    print(inspect.getsource(Point), sys.argv == [__file__], os.path.exists('mkdocs.yml'))"
    )
    assert course.printed(block(first) + block(second)) == (
        "[9]\n[9]\nPoint 'a\\tb'\nclass Point:\n    x: Unknown\n True True\n"
    )


def test_pages_and_sessions_share_nothing(course):
    course.configure(jobs=1)
    course.add(block("import json, os\nsecret = json.leak = 1\nos.chdir('docs')"), "a.md")
    look = "import json, os\nprint('secret' in dir(), hasattr(json, 'leak'), os.path.isdir('docs'))"
    assert course.printed(block("secret = 2", 'session="s"') + block(look)) == "False False True\n"


def test_the_surroundings_are_fixed(course, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setenv("PYTHONOPTIMIZE", "1")
    code = "import os, sys\nprint(sys.flags.hash_randomization, os.environ['OMP_NUM_THREADS'], __debug__)"
    assert course.printed(block(code)) == "0 1 True\n"


def test_workdir_and_width_last_for_one_block(course):
    code = (
        "import os, shutil\nprint(os.path.exists('index.md'), shutil.get_terminal_size().columns)"
    )
    assert (
        course.printed(block(code, 'workdir="docs" width="40"') + block(code))
        == "True 40\nFalse 80\n"
    )


def test_consoles_and_shells(course):
    page = (
        block(">>> x = 2\n>>> for i in [x]:\n...     print(i)\nstale", language="pycon")
        + block(">>> x\n>>> y = 1", 'interactive="on"', "pycon")
        + block("$ echo one; echo hidden >&2\nstale", language="console")
        + block("echo refused >&2; exit 3", 'returncode="3"', "bash")
    )
    assert course.printed(page) == "2\n>>> x\n2\n>>> y = 1\none\nrefused\n"


@pytest.mark.parametrize(
    ("code", "line", "says"),
    [
        ("x = 1\nx / 0", 3, "ZeroDivisionError"),
        ("x = 1\nx = = 2", 3, "SyntaxError"),
        ("x = 1\nreturn x", 3, "SyntaxError"),
        ("x\u00a0= 1", 2, "U+00A0"),
        ("import sys\nsys.exit(0)", 3, "exited with status 0"),
        ("import os\nos._exit(0)", 1, "exited with status 0"),
        ("import ctypes\nctypes.string_at(0)", 3, "Segmentation fault"),
        ("import os\nos.kill(os.getpid(), 9)", 1, "memory ran out"),
        ("input('name? ')", 2, "EOFError"),
        ("raise KeyboardInterrupt", 2, "KeyboardInterrupt"),
        ("def f():\n    f()\nf()", 3, "RecursionError"),
        ("x = bytearray(10**15)", 2, "MemoryError"),
    ],
)
def test_a_failure_is_one_finding_at_its_line(course, code, line, says):
    [finding] = course.findings(block(code) + "It is 5<!--= y -->.\n\n" + block("1 / 0"))
    assert (finding.code, finding.location.line) == ("block-failed", line)
    assert says in finding.message


def test_a_failing_shell_quotes_its_complaint(course):
    [finding] = course.findings(block("echo no such thing >&2; exit 3", language="sh"))
    assert finding.message == "the shell exited with status 3, not 0"
    assert "no such thing" in finding.notes[0]


def test_pages_run_at_the_same_time(course):
    course.configure(jobs=2, timeout=60)
    for own, other in ("ab", "ba"):
        code = f"import os\nopen('{own}', 'w').close()\nwhile not os.path.exists('{other}'): pass"
        course.add(block(code), f"{own}.md")
    assert course.codes() == []


def test_worker_pools_and_threads_end_as_in_a_script(course):
    course.configure(timeout=120)
    code = (
        "import concurrent.futures, joblib, threading\n"
        "print(joblib.Parallel(2)(joblib.delayed(abs)(n) for n in [-1]))\n"
        "if __name__ == '__main__':\n"
        "    pool = concurrent.futures.ProcessPoolExecutor(1)\n"
        "    print(pool.submit(abs, -2).result())\n"
        "threading.Timer(0.2, lambda: open('late', 'w')).start()"
    )
    assert course.printed(block(code)) == "[1]\n2\n"
    assert (course.root / "late").exists()
