"""What a schedule is asked to do, and how it is called off."""

import threading
from concurrent.futures import Future, TimeoutError
from contextlib import suppress
from dataclasses import dataclass

from glife.kernels.grids import Grids, Kernel

GLANCE = 0.05  # seconds; a wait with no limit could sleep through Ctrl-C


class Stopped(Exception):
    """The job was called off. The reason is in `Job.error`."""


@dataclass
class Job:
    kernel: Kernel
    grids: Grids
    stripes: list[range]
    workers: int
    generations: int
    error: BaseException | None = None

    def compute(self, stripe: range) -> None:
        """One stripe of one generation. Only the new grid is written, so giving up here loses nothing."""
        self.check()
        try:
            self.kernel(self.grids.old, self.grids.new, stripe)
        except BaseException as error:
            self.stop(error)
            raise Stopped from None

    def wait(self, futures: list[Future[None]]) -> None:
        """Return when all of these tasks are done."""
        for future in futures:
            while not future.done():
                # An exiting Python abandons daemon threads, but would wait for their workers for ever.
                if getattr(threading, "_SHUTTING_DOWN", False) and threading.current_thread().daemon:
                    self.stop(SystemExit())
                self.check()
                with suppress(TimeoutError):
                    future.exception(GLANCE)
            future.result()

    def stop(self, error: BaseException) -> None:
        """Call the job off, from any thread. The first reason is the one that counts."""
        if self.error is None:
            self.error = error

    def check(self) -> None:
        if self.error is not None:
            raise Stopped
