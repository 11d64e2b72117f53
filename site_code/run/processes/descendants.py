"""Find and end all that a process has started."""

import os
import signal
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress


def kill_descendants(pid: int) -> None:
    """Kill the children of `pid`, their children, and so on."""
    children = defaultdict(list)
    for child, parent in _parents():
        children[parent].append(child)
    pending = children.pop(pid, [])
    while pending:
        pending += children.pop(victim := pending.pop(0), [])
        with suppress(ProcessLookupError, PermissionError):
            os.kill(victim, signal.SIGKILL)


def _parents() -> Iterator[tuple[int, int]]:
    """Each process with its parent."""
    if sys.platform == "linux":
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as status:
                # As in `12 (a name) S 1 ...`, where the name may hold anything.
                yield int(name), int(status.read().rpartition(b")")[2].split()[1])
    else:
        command = ["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="]
        for line in subprocess.run(command, capture_output=True, check=False).stdout.splitlines():
            child, parent = line.split()
            yield int(child), int(parent)
