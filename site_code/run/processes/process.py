"""The outside of a page's process: start it, listen to it, hold it to its limits, end it."""

import json
import os
import re
import secrets
import signal
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, replace

from ..inside.bootstrap import command_for
from ..inside.entry import Hooks, run_page
from ..inside.events import EVENTS
from ..inside.scripts import step_at
from ..records import Failure, Frame, Job, Output, Run, Value
from .descendants import kill_descendants
from .transcript import Transcript

STDERR_KEPT = 20_000
_STACK_DUMP = re.compile(r"(?:Fatal Python error: |Current thread 0x|Thread 0x|Stack \(most)")


class PageProcess:
    def __init__(self, job: Job, root: str, scratch: str, hooks: Hooks | None) -> None:
        """Start the page: with `hooks` as a fork of this process, without as a new interpreter."""
        self.job = job
        self.folder = tempfile.mkdtemp(dir=scratch)
        self.cut = f"\x1e{secrets.token_hex(8)}\x1e".encode()
        self.stdout, self.stderr, self.events = bytearray(), bytearray(), bytearray()
        self.limit: Failure | None = None
        pipes = {target: os.pipe() for target in (1, 2, EVENTS)}
        buffers = (self.stdout, self.stderr, self.events)
        self.pipes = {
            read: buffer for (read, _), buffer in zip(pipes.values(), buffers, strict=True)
        }
        if hooks is None:
            with open(os.path.join(self.folder, "job.json"), "w", encoding="ascii") as file:
                json.dump(asdict(job), file)
            command = [
                *command_for("inside.entry", sys.executable),
                root,
                self.folder,
                self.cut.decode(),
            ]
            actions = [(os.POSIX_SPAWN_DUP2, write, target) for target, (_, write) in pipes.items()]
            self.pid = os.posix_spawn(
                sys.executable, command, os.environ, file_actions=actions, setpgroup=0
            )
        elif not (pid := os.fork()):
            os.setpgid(0, 0)
            for target, (_, write) in pipes.items():
                os.dup2(write, target)
            run_page(job, root, self.folder, self.cut, hooks)
        else:
            self.pid = pid
        self.started = time.monotonic()
        for read, write in pipes.values():
            os.close(write)
            os.set_blocking(read, False)

    def listen(self, pipe: int) -> bool:
        """Take in what is waiting. False once the pipe is dry or closed."""
        try:
            data = os.read(pipe, 1 << 20)
        except BlockingIOError:
            return False
        self.pipes[pipe] += data
        del self.stderr[:-STDERR_KEPT]
        return bool(data)

    def enforce_limits(self) -> None:
        if self.limit:
            return
        # Cuts and events take room too, so this is generous; `finish` counts exactly.
        allowance = self.job.max_output + 100_000 + 100 * len(self.job.steps)
        if len(self.stdout) > allowance or len(self.events) > 20 * allowance + 20_000_000:
            self.limit = self._too_much_output(0)
        elif time.monotonic() - self.started > self.job.timeout:
            message = f"the page ran past its time limit of {self.job.timeout:g} s (`timeout`)"
            advice = "make it quicker, or raise `timeout` under `lesson:` in its front matter"
            self.limit = Failure("limit", 0, message, advice=advice)
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGUSR1)
            time.sleep(0.05)
        if self.limit:
            self.kill()

    def _too_much_output(self, step: int) -> Failure:
        size = f"{self.job.max_output / 1e6:g} MB"
        message = f"the page's output is past the output limit of {size} (`max_output`)"
        return Failure("limit", step, message, advice="show less, or raise `max_output`")

    def kill(self) -> None:
        kill_descendants(self.pid)
        for send in (os.killpg, os.kill):
            with suppress(ProcessLookupError, PermissionError):
                send(self.pid, signal.SIGKILL)

    def finish(self, status: int) -> Run:
        """The page's run. Call it once the process has ended, with its wait status."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        for pipe in self.pipes:
            for _ in range(64):  # Bounded: an escaped grandchild may write for ever.
                if not self.listen(pipe):
                    break
            os.close(pipe)
        run, step, done = self._replay()
        stderr = self.stderr.rpartition(self.cut)[2].decode(errors="replace")
        if not run.failure and (self.limit or not done):
            cause = self.limit or Failure("error", step, _describe_exit(status))
            run.failure = replace(cause, step=step, frames=self._dumped_frames(stderr))
        if run.failure:
            said = _STACK_DUMP.split(stderr)[0].replace(self.folder + os.sep, "")
            run.failure = replace(run.failure, stderr=said.strip()[-2000:])
        run.seconds = time.monotonic() - self.started
        return run

    def _replay(self) -> tuple[Run, int, bool]:
        """The run so far, the step that it reached, and whether it ended properly."""
        run, step, done, shown = Run(), 0, False, Transcript()
        texts = iter(self.stdout.split(self.cut))
        for line in self.events.split(b"\n")[:-1]:
            event = json.loads(line)
            step = event["step"]
            text = next(texts, b"") if "cut" in event else b""
            if text and "start" not in event:
                shown.add(step, [Output("text", text.decode(errors="replace"))])
            outputs = [Output(**each) for each in event.get("outputs", ())]
            if "clear" in event:
                shown.clear(step, wait=event["clear"] == "later")
            elif event.get("update") and event["name"]:
                shown.update(step, outputs, event["name"])
            else:
                shown.add(step, outputs, event.get("name"))
            if shown.size > self.job.max_output:
                return Run(values=run.values, failure=self._too_much_output(step)), step, False
            if "value" in event:
                run.values[step] = Value(**event["value"])
            if "failure" in event:
                run.failure = Failure.load(event["failure"])
            if "done" in event:
                run, done = replace(run, **event["done"]), True
        return replace(run, outputs=shown.outputs()), step, done

    def _dumped_frames(self, stderr: str) -> list[Frame]:
        dump = stderr.rpartition("Current thread 0x")[2]
        lines = re.findall(r'File "(.*)", line (\d+) in (.*)', dump)
        return [
            Frame(*place, function)
            for path, line, function in reversed(lines[:12])
            if (place := step_at(self.job, self.folder, path, int(line)))
        ]


def _describe_exit(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    if code >= 0:
        return f"the page's process exited with status {code} before the page's end"
    hint = ", which usually means that memory ran out" if code == -signal.SIGKILL else ""
    return f"the page's process was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
