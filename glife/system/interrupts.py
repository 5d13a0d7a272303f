"""Ctrl-C raises an exception between any two instructions. Some code cannot be left just anywhere."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# Ctrl-C, a request to end, the terminal closing, and Ctrl-Break on Windows
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
ENDING = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]


@contextmanager
def postponed(hurry: Callable[[BaseException], None] = lambda error: None) -> Iterator[None]:
    """Hold back what the handlers of the `ENDING` signals raise until the block ends.

    `hurry` is told at once, so that it can make the block end soon.
    """
    if threading.current_thread() is not threading.main_thread():  # signals reach only that one
        yield
        return
    handlers: dict[int, Callable[[int, FrameType | None], Any]] = {}
    raised: list[BaseException] = []
    holding = True

    def hold(number: int, frame: FrameType | None) -> None:
        try:
            handlers[number](number, frame)
        except BaseException as error:
            if not holding:
                raise
            raised.append(error)
            hurry(error)

    try:
        for number in ENDING:
            if callable(handler := signal.getsignal(number)):
                handlers[number] = handler
                signal.signal(number, hold)
        yield
    finally:
        holding = False
        for number, handler in handlers.items():
            if signal.getsignal(number) is hold:  # unless the handler has put another in its place
                signal.signal(number, handler)
        if raised:
            raise raised[0] from None
