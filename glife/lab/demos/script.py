"""Two real threads, A and B, in a scripted order. Left to chance, a race usually hides."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class Script:
    """The system takes the core from A at `script.stall()`, and gives it back once B has ended or must wait.

    A real scheduler may do just that at any moment. `barrier` and `lock` are the real ones, and only
    tell the script that B has to wait.
    """

    def __init__(self) -> None:
        self._b_may_start, self._a_may_resume = threading.Event(), threading.Event()
        self._barrier, self._lock = threading.Barrier(2), threading.Lock()
        self.barrier = self.lock = self

    def run(self, work: Callable[..., None], a: tuple[Any, ...], b: tuple[Any, ...]) -> None:
        def work_b() -> None:
            self._b_may_start.wait()
            try:
                work(self, *b)
            finally:
                self._a_may_resume.set()

        with ThreadPoolExecutor(2) as executor:
            try:
                for task in [executor.submit(work, self, *a), executor.submit(work_b)]:
                    task.result()
            finally:
                self._b_may_start.set()
                self._a_may_resume.set()
                self._barrier.abort()

    def stall(self) -> None:
        if not self._b_may_start.is_set():  # only A can be here so early
            self._b_may_start.set()
            self._a_may_resume.wait()

    def wait(self) -> None:
        self._a_may_resume.set()
        self._barrier.wait()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            self._a_may_resume.set()
            self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()
