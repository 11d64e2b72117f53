"""The engine as a stranger gets it: in a new environment, away from the checkout."""

import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_user_can_install_start_a_course_and_build_it(tmp_path, source):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
        [target] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        target = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this is not a clone")
    run(sys.executable, "-m", "venv", "env")
    tools = tmp_path / "env/bin"

    run(tools / "pip", "install", "--no-compile", "-c", ROOT / "constraints.txt", target)
    run(tools / "lessons", "init", "course")
    run(tools / "mkdocs", "build", "--strict", cwd=tmp_path / "course")

    assert "live-number" in (tmp_path / "course/site/dice/index.html").read_text(encoding="utf-8")
    assert (tmp_path / "course/site/assets/lessons/lessons.css").exists()
    assert "torch" not in run(tools / "pip", "freeze")
