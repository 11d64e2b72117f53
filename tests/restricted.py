"""Run a program with fewer rights, or kill it at a chosen moment."""

import os
import shutil
import subprocess
import sys

import pytest

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it gives files to another user")

# The audit hook sees each change to the disk just before it is made.
_DYING = """
import os, signal, sys
def die_at(step, victim=os.getpid):
    seen = []
    changes = ("open", "os.rename", "os.link", "os.mkdir", "os.remove", "os.rmdir", "os.truncate",
               "os.chmod", "os.chown")
    def hook(event, arguments):
        if event in changes:
            seen.append(event)
            if len(seen) == step:
                os.write(1, b"killed")
                os.kill(victim(), signal.SIGKILL)
    sys.addaudithook(hook)
"""


def python(code, *arguments, prefix=(), **options):
    """`code` may call `die_at(step)`, to print "killed" and die at that step from then on."""
    command = [*prefix, sys.executable, "-c", _DYING + code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def as_a_user():
    """A command's prefix, under which permissions bind root as they bind anyone."""
    if os.geteuid() != 0:
        return []
    if not shutil.which("setpriv"):
        pytest.skip("root cannot give up its rights without setpriv")
    return ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def with_mount(source, target):
    """A command's prefix, under which `source` is mounted on `target` for that command alone."""
    script = 'mount --bind "$1" "$2" && shift 2 && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", script, "sh", str(source), str(target)]
    if not shutil.which("unshare") or python("", prefix=prefix).returncode:
        pytest.skip("this user cannot mount")
    return prefix
