"""A run as an animation in the terminal. Each frame is written over the last, so nothing flickers."""

import locale
import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

import numpy as np

from glife.errors import UsageError
from glife.system.interrupts import postponed
from glife.views.picture import enlarge, shrink, shrinkage
from glife.views.watch import Snapshot, Viewer

ENTER, LEAVE = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"  # the alternate screen, with no cursor
HOME, CLEAR_RIGHT, CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"

# A character is two pixels, one above the other: neither, the upper, the lower, both. Then the border.
BLOCKS = " ▀▄█" + "─│┌┐└┘"
ASCII = ' ",#' + "-|++++"
MOST_ZOOM = 4
RESIZE_SECONDS = 0.1  # between two looks at the window's size


def check_terminal() -> None:
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        raise UsageError("--play needs a terminal that can move its cursor; -o run.gif records the run")


@contextmanager
def playing(fps: float) -> Iterator[Viewer]:
    """Take over the screen, and yield a viewer that shows a frame and waits until the next is due."""
    marks, due = BLOCKS if _has_blocks() else ASCII, time.monotonic()

    def show(snapshot: Snapshot) -> None:
        nonlocal due
        now = time.monotonic()
        due = (due if now - due < 1 / fps else now) + 1 / fps  # after a delay, do not rush to catch up
        screen.drawn_for = None
        while True:
            if (size := _window_size()) != screen.drawn_for:
                screen.drawn_for = size
                _write(HOME + f"{CLEAR_RIGHT}\r\n".join(frame(snapshot, *size, marks)) + CLEAR_BELOW)
            if (left := due - time.monotonic()) <= 0:
                return
            time.sleep(min(left, RESIZE_SECONDS))

    with ExitStack() as stack:
        with postponed():
            screen = stack.enter_context(Screen())
        yield show


def frame(snapshot: Snapshot, lines: int, columns: int, marks: str = BLOCKS) -> list[str]:
    """The board in a border, under a line of figures. It leaves the last column free, so no line wraps."""
    rows, cols = snapshot.cells.shape
    height, width = 2 * (lines - 3), columns - 3
    status = f"Generation {snapshot.generation}  Population {snapshot.population}"
    if height < 1 or width < 1:
        return [status[: columns - 1]]
    factor = shrinkage(snapshot.cells.shape, height, width)
    if factor > 1:
        status += f"  Scale 1:{factor}"
    pixels = enlarge(shrink(snapshot.cells, factor), max(1, min(height // rows, width // cols, MOST_ZOOM)))
    pixels = np.pad(pixels, ((0, len(pixels) % 2), (0, 0)))
    text = np.array(list(marks))[pixels[::2] + 2 * pixels[1::2]]
    across, side, *corners = list(marks[4:])
    edge = across * pixels.shape[1]
    return [
        status[: columns - 1],
        corners[0] + edge + corners[1],
        *(side + "".join(line) + side for line in text.tolist()),
        corners[2] + edge + corners[3],
    ]


class Screen:
    """The alternate screen. It is also given back on the signals that stop a program without an exception."""

    def __enter__(self) -> "Screen":
        self.drawn_for: tuple[int, int] | None = None  # the window's size, while a frame is on it
        numbers = [getattr(signal, name) for name in ("SIGTSTP", "SIGQUIT") if hasattr(signal, name)]
        self._caught = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
        for number in self._caught:
            signal.signal(number, self._step_aside)
        _write(ENTER)
        return self

    def __exit__(self, *error: object) -> None:
        with postponed(), suppress(OSError):  # the terminal may be gone
            for number in self._caught:
                signal.signal(number, signal.SIG_DFL)
            _write(LEAVE)

    def _step_aside(self, number: int, frame: FrameType | None) -> None:
        self.__exit__()
        signal.raise_signal(number)  # this returns only after Ctrl-Z, with `fg`
        self.__enter__()


def _write(text: str) -> None:
    """Unbuffered, because a signal's handler may write while a frame is on its way."""
    data = text.encode(sys.stdout.encoding)
    while data:
        data = data[os.write(sys.stdout.fileno(), data) :]


def _window_size() -> tuple[int, int]:
    columns, lines = os.get_terminal_size(sys.stdout.fileno())
    return lines or 24, columns or 80  # a serial line may not know its size


def _has_blocks() -> bool:
    """Under LC_ALL=C, Python writes UTF-8 whatever the terminal takes, so the locale is asked too."""
    try:
        BLOCKS.encode(sys.stdout.encoding)
        if hasattr(locale, "nl_langinfo"):
            BLOCKS.encode(locale.nl_langinfo(locale.CODESET))
    except (UnicodeError, LookupError):
        return False
    return True
