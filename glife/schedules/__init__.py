"""A schedule gets stripes to threads, and knows nothing of Life."""

import os
from concurrent.futures import ThreadPoolExecutor

from glife.schedules.job import Job
from glife.schedules.pool import pool
from glife.schedules.spawn import spawn
from glife.schedules.static import static
from glife.system.interrupts import postponed

NAMES = ("static", "pool", "spawn")


class Team:
    """The threads of one game. They stay between runs, and end when the team is closed or dropped."""

    def __init__(self, schedule: str) -> None:
        self._schedule = schedule
        self._executor: ThreadPoolExecutor | None = None
        self._made_for = (0, 0)

    def run(self, job: Job) -> None:
        """However this ends, no thread is still computing, and the grids hold a whole generation."""
        # Tasks that never wait can leave a new executor believing in idle threads that it does not have.
        if job.generations == 0:
            return
        with postponed(job.stop):
            try:
                self._dispatch(job)
            except BaseException as error:
                job.stop(error)
                self.close()
        if job.error is not None:
            raise job.error

    def close(self) -> None:
        """Wait for the stripes in hand, and end the threads."""
        if self._executor and self._made_for[0] == os.getpid():  # a fork has none of its parent's threads
            self._executor.shutdown(cancel_futures=True)
        self._executor = None

    def _dispatch(self, job: Job) -> None:
        if self._schedule == "spawn":
            return spawn(job)
        # Exactly one thread for each worker: with fewer, tasks that wait at a barrier would deadlock.
        if not self._executor or self._made_for != (os.getpid(), job.workers):
            self.close()
            self._executor = ThreadPoolExecutor(job.workers, thread_name_prefix="glife")
            self._made_for = os.getpid(), job.workers
        if self._schedule == "pool":
            return pool(job, self._executor)
        if code := getattr(job.kernel, "machine_code", None):
            from glife.schedules.compiled import compiled_static

            return compiled_static(job, self._executor, code)
        return static(job, self._executor)
