"""Run a command as a process, within limits, and leave nothing of it running."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from array import array
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from glife.errors import UsageError, notice
from glife.lab.programs.quoting import shell_line
from glife.system.interrupts import postponed

FLOOD_BYTES = 16 * 2**20
CHUNK_BYTES = 2**16
POLL_SECONDS = 0.2
ENDING_SECONDS = 2.0  # how long a killed process may take to go


class CannotStart(UsageError):
    """The system would not start the command."""


class Outcome(NamedTuple):
    """All that a process did."""

    stdout: bytes = b""
    stderr: bytes = b""
    status: int | None = 0  # None if it was stopped; below 0 for a signal
    seconds: float = 0.0  # on the wall clock
    cpu_seconds: float = 0.0  # of the process and its descendants
    exceeded: str | None = None  # why it was stopped: "time", "output" or "memory"
    idle: bool = False  # whether it had ceased to use the CPU when its time ran out
    written: int = 0  # bytes, on standard output or where its answer is
    arrivals: Sequence[float] = ()  # the time at which each piece of standard output came


class Stream:
    """Reads a pipe in the background, so that the program never waits for room in it.

    Of more than `limit` bytes it keeps that many from the start, and the last few.
    """

    def __init__(self, pipe: IO[bytes] | None, limit: int) -> None:
        self.limit, self.head, self.tail = limit, bytearray(), b""
        self.arrivals = array("d")
        self.reader = threading.Thread(target=self.read, args=(pipe,), daemon=True)
        self.reader.start()

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(CHUNK_BYTES):
                if len(self.head) < self.limit:
                    self.arrivals.append(time.perf_counter())
                    self.head += chunk
                else:
                    self.tail = (self.tail + chunk)[-CHUNK_BYTES:]

    def text(self) -> bytes:
        self.reader.join(ENDING_SECONDS)  # a child that escaped may hold the pipe open for ever
        return bytes(self.head) + self.tail


def execute(
    words: Sequence[str],
    timeout: float,
    *,
    folder: Path | None = None,
    stdin: Path | None = None,
    environment: Mapping[str, str] | None = None,
    flood_bytes: int = FLOOD_BYTES,
    answer_bytes: Callable[[int, int], int] = lambda stdout, stderr: stdout,
    watch: Callable[[int], float] | None = None,
) -> Outcome:
    """Run the words, with no shell, until they end or pass a limit.

    `answer_bytes` is given the sizes of both streams, and says how much has been written that counts towards
    `flood_bytes`. `watch` is called with the process's id while it runs, and returns the seconds to pause.
    """
    ended: list[float] = []  # the time at which it did
    usage = [0.0]  # the CPU seconds so far, at each poll
    exceeded = None

    def wait() -> None:
        process.wait()
        ended.append(time.perf_counter())

    def flooded() -> bool:
        return answer_bytes(*(len(stream.head) + len(stream.tail) for stream in streams)) > flood_bytes

    cpu_before = cpu_of_ended_children()
    with ExitStack() as cleanup:
        with postponed():  # a Ctrl-C between these lines would leave the program running
            started = polled = time.perf_counter()
            process = start(words, folder, stdin, {**os.environ, **(environment or {})})
            waiter = threading.Thread(target=wait, daemon=True)
            cleanup.callback(end, process, waiter)
            waiter.start()
        streams = [Stream(process.stdout, flood_bytes), Stream(process.stderr, flood_bytes)]
        while not (ended or exceeded):
            pause = watch(process.pid) if watch else POLL_SECONDS
            waiter.join(min(pause, started + timeout - time.perf_counter()))
            now = time.perf_counter()
            if not ended and now >= polled + POLL_SECONDS:
                polled, (cpu, memory) = now, usage_of(process.pid)
                usage.append(cpu)
                exceeded = "memory" if memory > psutil.virtual_memory().total / 2 else None
            if not ended and flooded():
                exceeded = "output"
            if not ended and now >= started + timeout:
                exceeded = exceeded or "time"

    stdout, stderr = (stream.text() for stream in streams)
    exceeded = "output" if flooded() else exceeded
    last_second = usage[-6:]
    return Outcome(
        stdout,
        stderr,
        status=None if exceeded else process.returncode,
        seconds=(ended[0] if ended else time.perf_counter()) - started,
        cpu_seconds=max(cpu_of_ended_children() - cpu_before, *usage),
        exceeded=exceeded,
        idle=len(usage) > 2 and last_second[-1] - last_second[1] < 0.025,
        written=answer_bytes(len(stdout), len(stderr)),
        arrivals=streams[0].arrivals,
    )


def start(
    words: Sequence[str], folder: Path | None, stdin: Path | None, environment: Mapping[str, str]
) -> "subprocess.Popen[bytes]":
    name, *arguments = words
    beside = os.path.join(folder or "", name)
    if not os.path.dirname(name):
        found = shutil.which(name)  # or Windows would prefer a python.exe beside glife's own to PATH's
        executable = os.path.abspath(found) if found else name
    else:
        executable = beside if sys.platform == "win32" else name  # only Windows looks before it moves there
    pipe = subprocess.PIPE
    try:
        with open(stdin or os.devnull, "rb") as answers:
            # In a session of its own, the program and its children can be ended with one signal.
            return subprocess.Popen(
                [executable, *arguments],
                bufsize=0,
                stdin=answers,
                stdout=pipe,
                stderr=pipe,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
    except OSError as error:
        advice = ""
        if os.path.isfile(beside) and not os.access(beside, os.X_OK):
            advice = "; compile it first, or put its interpreter before it, as in python3 life.py"
        elif os.path.isfile(beside) and isinstance(error, FileNotFoundError) and not os.path.dirname(name):
            advice = f"; for the file in this folder, write {shell_line([os.path.join('.', name)])}"
        raise CannotStart(f"cannot run {shell_line([name])}: {error.strerror}{advice}") from None


def family(pid: int) -> list[psutil.Process]:
    """The process and all its descendants, or nobody if it has gone."""
    try:
        leader = psutil.Process(pid)
        return [leader, *leader.children(recursive=True)]
    except psutil.Error:
        return []


def usage_of(pid: int) -> tuple[float, int]:
    """The CPU seconds and the bytes of memory that a family has used."""
    cpu, memory = 0.0, 0
    for member in family(pid):
        with suppress(psutil.Error):
            times = member.cpu_times()
            cpu += times.user + times.system + times.children_user + times.children_system
            memory += member.memory_info().rss
    return cpu, memory


def cpu_of_ended_children() -> float:
    """Windows keeps no such count, so there the last poll must do."""
    if sys.platform == "win32":
        return 0.0
    import resource

    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def end(process: "subprocess.Popen[bytes]", waiter: threading.Thread) -> None:
    """End the program, its descendants, and the orphans that are still in its process group."""
    for member in family(process.pid) if process.returncode is None else []:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second if all have ended
            os.killpg(process.pid, signal.SIGKILL)
    if waiter.is_alive():
        waiter.join(ENDING_SECONDS)
    if waiter.is_alive():
        notice(f"process {process.pid} could not be ended, and is still running")
