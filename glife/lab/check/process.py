"""Run the program under test as a process, and leave nothing of it running."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from glife.cells import Cells
from glife.errors import UsageError
from glife.lab.check.boards import board_file
from glife.lab.check.output import find_rows
from glife.lab.check.quoting import excerpt, shell_line
from glife.lab.check.trial import Answer
from glife.system.interrupts import postponed

TIMEOUT = 8.0  # seconds for one run
FLOOD = 16 * 2**20  # bytes of standard output; the largest right answer is under one megabyte
CHUNK = 2**16


@dataclass(frozen=True)
class Command:
    """A program that is called as `WORDS... GENERATIONS FILE`, with no shell."""

    words: Sequence[str]
    timeout: float = TIMEOUT

    def __call__(self, board: Cells, generations: int) -> Answer:
        with tempfile.TemporaryDirectory(prefix="glife-check-", ignore_cleanup_errors=True) as folder:
            file = Path(folder, "board.txt")
            file.write_bytes(board_file(board))
            return run([*self.words, str(generations), str(file)], self.timeout)


def run(words: list[str], timeout: float) -> Answer:
    output, errors = bytearray(), bytearray()

    def keep_output(chunk: bytes) -> None:
        if len(output) <= FLOOD:
            output.extend(chunk)
        else:
            end(process)

    def keep_last_errors(chunk: bytes) -> None:
        errors[:] = (errors + chunk)[-CHUNK:]

    with ExitStack() as cleanup:
        with postponed():  # a Ctrl-C between these lines would leave the program running
            process = start(words)
            cleanup.callback(process.wait)
            cleanup.callback(end, process)
        readers = [drain(process.stdout, keep_output), drain(process.stderr, keep_last_errors)]
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            status = None
    for reader in readers:
        reader.join(2)  # a child that escaped may hold the pipe open for ever

    if len(output) > FLOOD:
        endless_boards = find_rows(output[:CHUNK].decode(errors="replace"))
        detail = f"It printed more than {FLOOD // 2**20} MiB and was stopped."
        return Answer("", "hang" if endless_boards else "bad-output", detail)
    if status is None:
        return Answer("", "hang", f"It was still running after {timeout:g} s and was stopped.")
    if status != 0:
        return Answer("", "crash", describe_death(status, errors.decode(errors="replace")))
    # A Python thread may die, and the program still exit with 0. Other chatter there is none of our business.
    died = (
        last_line(errors.decode(errors="replace")) if b"Traceback (most recent call last)" in errors else ""
    )
    return Answer(output.decode(errors="replace"), detail=died and f"It printed a traceback. {died}")


def start(words: list[str]) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        # In a session of its own, the program and its children can be ended with one signal.
        return subprocess.Popen(
            words, bufsize=0, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        here = isinstance(error, FileNotFoundError) and os.path.isfile(words[0]) and os.sep not in words[0]
        advice = f"; for the file in this folder, write {shell_line([os.path.join('.', words[0])])}"
        if os.path.isfile(words[0]) and not os.access(words[0], os.X_OK):
            here, advice = True, "; compile it first, or put its interpreter before it, as in python3 life.py"
        raise UsageError(f"cannot run {shell_line(words[:1])}: {error.strerror}{advice * here}") from None


def end(process: "subprocess.Popen[bytes]") -> None:
    """End the program, its descendants, and the orphans that are still in its process group."""
    family = []
    if process.returncode is None:
        with suppress(psutil.Error):
            family = [leader := psutil.Process(process.pid), *leader.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):  # macOS raises the second if all have ended
            os.killpg(process.pid, signal.SIGKILL)


def drain(pipe: IO[bytes] | None, keep: Callable[[bytes], None]) -> threading.Thread:
    """Read a pipe in the background, so that the program never waits for room in it."""

    def read() -> None:
        assert pipe is not None
        with pipe:
            while chunk := pipe.read(CHUNK):
                keep(chunk)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    return reader


def describe_death(status: int, errors: str) -> str:
    if status < 0:
        death = f"It was killed by signal {-status} ({signal.strsignal(-status)})."
    else:
        death = f"It exited with status {status}."
    return f"{death} {last_line(errors)}".rstrip()


def last_line(errors: str) -> str:
    lines = errors.strip().splitlines()
    return f"Its last line on standard error is {excerpt(lines[-1])}." if lines else ""
