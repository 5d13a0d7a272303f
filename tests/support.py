"""What the tests share: boards as pictures, an independent Life step, and the command as a process."""

import gc
import io
import os
import signal
import struct
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import pytest
import regex

import glife
from glife.cli import main
from glife.system.interrupts import ENDING

ROOT = Path(__file__).parent.parent
BOARDS = ROOT / "boards"
GLIFE = [sys.executable, "-m", "glife"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")
KERNELS = ["python", "numpy", "bytes", "simd", "lazy"]
SCHEDULES = ["static", "cyclic", "dynamic", "pool", "spawn"]


def picture(text):
    return "\n".join(text.split())


def cells_of(text):
    return np.array([[mark == "#" for mark in row] for row in text.split()], np.uint8)


def game_of(text, **settings):
    return glife.Game(cells_of(text), **settings)


def soup(rows, cols, seed=0, fill=0.4):
    return (np.random.default_rng(seed).random((rows, cols)) < fill).astype(np.uint8)


def evolve(cells, generations=1, born=(3,), survive=(2, 3), edges="dead"):
    """The definition of the game, sharing no code with glife."""
    rows, cols = cells.shape
    for _ in range(generations):
        padded = np.pad(cells, 1, "wrap" if edges == "wrap" else "constant")
        count = sum(padded[r : r + rows, c : c + cols] for r in range(3) for c in range(3)) - cells
        cells = np.where(cells, np.isin(count, list(survive)), np.isin(count, list(born))).astype(np.uint8)
    return cells


def run(*args, env=None, **options):
    """Run the command as a user would, and return the finished process with its output as text."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "timeout": 120} | options
    return subprocess.run([*GLIFE, *map(str, args)], env=os.environ | (env or {}), **options)


def call(*args, cwd=".", env=None, input="", text=True):
    """`run`, but in this process, which saves starting Python. Use it unless the process is the point."""
    sent = input.encode() if isinstance(input, str) else input
    handlers = {number: signal.getsignal(number) for number in ENDING}
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.chdir(cwd)
        for name, value in (env or {}).items():
            patch.setenv(name, value)
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
        patch.setattr(gc, "freeze", lambda: None)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for name in ("stdout", "stderr"):
            patch.setattr(sys, name, stack.enter_context(open(folder / name, "w", encoding="utf-8")))
        try:
            status = main(list(map(str, args)))
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
        sys.stderr.flush()
        output = [(folder / name).read_bytes() for name in ("stdout", "stderr")]
    if text:
        output = [data.decode().replace("\r\n", "\n") for data in output]
    return subprocess.CompletedProcess(args, status, *output)


def refusal(done, status):
    """Check that the command failed with this status and one line, and return the line."""
    assert (done.returncode, done.stdout or "", done.stderr.count("\n")) == (status, "", 1), done.stderr
    assert done.stderr.startswith("glife: ")
    return done.stderr


def on_terminal(*args, until=None, env=None):
    """What the command shows on a terminal: all of it, or as far as the text `until`."""
    ours, theirs = pytest.importorskip("pty").openpty()
    size = struct.pack("4H", 24, 100, 0, 0)
    pytest.importorskip("fcntl").ioctl(theirs, pytest.importorskip("termios").TIOCSWINSZ, size)
    env = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    shown = b""
    with subprocess.Popen([*GLIFE, *map(str, args)], stdout=theirs, stderr=theirs, env=env) as process:
        os.close(theirs)
        try:
            with suppress(OSError):  # how Linux says that the other end has closed
                while (until is None or until.encode() not in shown) and (more := os.read(ours, 65536)):
                    shown += more
        finally:
            process.kill()
            os.close(ours)
    return shown.decode(errors="replace")


def section(page, anchor):
    """The text under the heading that a link to `page#anchor` leads to, or with no anchor the whole page."""
    text = page.read_text("utf-8")
    for level, title, body in regex.findall(r"(?ms)^(#+) ([^\n]*)(?=(.*?)(?:^\1 |\Z))", text):
        if level and regex.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") == anchor:
            return body
    return "" if anchor else text
