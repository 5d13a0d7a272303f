"""The terminal that standard output leads to: its size, its escape codes and its keys, on any system."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


def moves_cursor() -> bool:
    """Is there a terminal that obeys escape codes? `isatty` would take Windows's NUL for one."""
    try:
        size()
    except (OSError, ValueError):
        return False
    if sys.platform == "win32":
        return _mode() & ESCAPE_CODES == ESCAPE_CODES
    else:
        return os.environ.get("TERM") != "dumb"


def size() -> tuple[int, int]:
    columns, lines = os.get_terminal_size(sys.stdout.fileno())
    return lines or 24, columns or 80  # a serial line may not know its size


def write(text: str) -> None:
    """Unbuffered, because a signal's handler may write while a frame is on its way.

    Unlike `os.write`, a file object hands a Windows console Unicode, whatever its code page.
    """
    data = text.encode(sys.stdout.encoding)
    with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as terminal:
        while data:
            data = data[terminal.write(data) :]


if sys.platform == "win32":
    import ctypes
    import msvcrt
    import struct

    WINDOWS = ctypes.windll.kernel32
    EVENT, KEY_EVENT = struct.Struct("H2xi6xH4x"), 1  # an INPUT_RECORD: its kind, key down, and character
    ESCAPE_CODES = 0x1 | 0x4  # ENABLE_PROCESSED_OUTPUT and ENABLE_VIRTUAL_TERMINAL_PROCESSING
    POLL_SECONDS = 0.01

    @contextmanager
    def escape_codes() -> Iterator[None]:
        """A classic console prints escape codes as text, until it is told to obey them."""
        before = _mode()
        WINDOWS.SetConsoleMode(_handle(), before | ESCAPE_CODES)
        try:
            yield
        finally:
            WINDOWS.SetConsoleMode(_handle(), before)

    def _handle() -> ctypes.c_void_p:
        return ctypes.c_void_p(WINDOWS.GetStdHandle(-11))  # standard output

    def _mode() -> int:
        mode = ctypes.c_ulong()  # it stays 0 for a file or a pipe
        WINDOWS.GetConsoleMode(_handle(), ctypes.byref(mode))
        return mode.value

    class Keyboard:
        """A console echoes only while a program reads a line, so there is no mode to change."""

        def take(self) -> None:
            self._events = os.open("CONIN$", os.O_RDWR)  # the console, wherever standard input leads

        def give_back(self) -> None:
            while self.read(0):  # or the shell would get these keys
                pass
            os.close(self._events)

        def read(self, seconds: float) -> str:
            due, events = time.monotonic() + seconds, ctypes.c_void_p(msvcrt.get_osfhandle(self._events))
            event, count = ctypes.create_string_buffer(EVENT.size), ctypes.c_ulong()
            while True:
                if WINDOWS.PeekConsoleInputW(events, event, 1, ctypes.byref(count)) and count.value:
                    WINDOWS.ReadConsoleInputW(events, event, 1, ctypes.byref(count))
                    kind, pressed, letter = EVENT.unpack(event.raw)
                    if kind == KEY_EVENT and pressed and letter:
                        return chr(letter)
                elif (left := due - time.monotonic()) > 0:
                    time.sleep(min(left, POLL_SECONDS))
                else:
                    return ""

else:
    import select
    import termios

    @contextmanager
    def escape_codes() -> Iterator[None]:
        yield

    class Keyboard:
        """Keys as they are pressed, with no echo. Standard input is left alone: the board may come there."""

        def __init__(self) -> None:
            self._modes: list[Any] | None = None  # those to put back, while the keyboard is taken

        def take(self) -> None:
            if self._modes is None and not _in_background():
                with suppress(termios.error):  # the terminal may be gone
                    self._modes, modes = termios.tcgetattr(sys.stdout), termios.tcgetattr(sys.stdout)
                    modes[3] &= ~(termios.ECHO | termios.ICANON)
                    modes[6][termios.VMIN] = modes[6][termios.VTIME] = 0  # a read never waits
                    termios.tcsetattr(sys.stdout, termios.TCSANOW, modes)

        def give_back(self) -> None:
            if self._modes is not None:
                with suppress(termios.error):
                    termios.tcflush(sys.stdout, termios.TCIFLUSH)  # or the shell would get these keys
                    termios.tcsetattr(sys.stdout, termios.TCSANOW, self._modes)
                self._modes = None

        def read(self, seconds: float) -> str:
            """The next key, or "" if none comes in time."""
            self.take()  # the job may have come to the foreground
            if self._modes is not None:
                if not select.select([sys.stdout], [], [], seconds)[0]:
                    return ""
                with suppress(OSError):  # the terminal is open for writing only
                    if key := os.read(sys.stdout.fileno(), 1):
                        return key.decode("latin-1")
            time.sleep(seconds)
            return ""

    def _in_background() -> bool:
        """Then the keys are the shell's, and the system stops a job that touches them."""
        try:
            return os.tcgetpgrp(sys.stdout.fileno()) != os.getpgrp()
        except OSError:  # a terminal that does not control this process
            return False
