"""Run jobs on this machine."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

from site_code.parse.finding import CannotCheck
from site_code.run.inside.bootstrap import command_for
from site_code.run.processes.environment import page_environment
from site_code.run.processes.interpreter import find_interpreter
from site_code.run.records import Job, Run


class Runner(Protocol):
    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Run]]:
        """Start the jobs in order, and yield each run with its job's index as it ends."""


def _received(data: dict[str, Any]) -> Run:
    from site_code.run.processes.typesetting import typeset  # A cached check never needs it.

    return typeset(Run.load(data))


@dataclass(frozen=True)
class LocalRunner:
    root: str
    processes: int
    preload: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    python: str | None = None  # The interpreter for the pages, if it is not the engine's.

    def run(self, jobs: Sequence[Job]) -> Iterator[tuple[int, Run]]:
        if not jobs:
            return
        request = {
            "root": os.path.realpath(self.root),
            "processes": self.processes,
            "preload": self.preload,
            # On macOS, system libraries are not safe to use after a fork.
            "fork": sys.platform == "linux" and not os.environ.get("LESSONS_NO_FORK"),
            "jobs": [asdict(job) for job in jobs],
        }
        with tempfile.TemporaryFile() as errors:
            supervisor = subprocess.Popen(
                command_for("processes.supervisor", find_interpreter(self.python).program),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=self.root,
                env=page_environment(self.environment),
                start_new_session=True,  # Ctrl-C is for the builder, which then ends it in order.
            )
            assert supervisor.stdin and supervisor.stdout
            try:
                with suppress(BrokenPipeError):
                    supervisor.stdin.write(json.dumps(request).encode() + b"\n")
                    supervisor.stdin.flush()
                for _ in jobs:
                    answer = json.loads(supervisor.stdout.readline() or "{}")
                    if "run" not in answer:
                        errors.seek(0)
                        said = errors.read().decode(errors="replace")[-2000:]
                        raise CannotCheck(answer.get("error", f"the page runner stopped. {said}"))
                    yield answer["index"], _received(answer["run"])
            finally:
                supervisor.terminate()
                supervisor.stdout.close()
                with suppress(BrokenPipeError):
                    supervisor.stdin.close()
                supervisor.wait()
