"""The engine joins a kernel, a partition and a schedule, and owns the two grids."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Any

from glife.kernels.grids import Grids, Kernel
from glife.stripes import Tile


class Engine:
    def __init__(
        self, kernel: Kernel, grids: Grids, tiles: list[Tile], schedule: Callable[..., None], workers: int
    ) -> None:
        self.kernel = kernel  # computes one tile, and knows nothing of threads
        self.grids = grids  # two boards: every worker reads `old`, and each writes its own tiles of `new`
        self.schedule = schedule  # gets tiles to threads, and knows nothing of Life
        self.tiles, self.workers, self.generation = tiles, workers, 0
        self.executor = self.make_executor()

    def make_executor(self) -> ThreadPoolExecutor:
        # Exactly one thread for each worker: with fewer, tasks that wait at a barrier would deadlock.
        return ThreadPoolExecutor(self.workers, thread_name_prefix="glife")

    def run(self, generations: int) -> None:
        """Compute this many generations. The schedule does it, with the four methods below."""
        self.schedule(self, generations)

    def submit(self, work: Callable[..., None], *arguments: Any) -> Future[None]:
        """Have a worker call `work(*arguments)`, and return at once."""
        return self.executor.submit(work, *arguments)

    def compute(self, tile: Tile) -> None:
        """One tile of one generation. It needs no lock, since each new cell has only one writer."""
        self.kernel(self.grids.old, self.grids.new, tile)

    def wait(self, tasks: list[Future[None]]) -> None:
        """Return when all of these tasks are done. If one of them fails, raise its error."""
        for task in as_completed(tasks):
            task.result()

    def swap(self) -> None:
        """Make the new grid the old one. The other is overwritten next, so nothing is copied."""
        self.grids.old, self.grids.new = self.grids.new, self.grids.old
        self.generation += 1

    def close(self) -> None:
        """Wait for the tiles in hand, and end the threads. Another run starts new ones."""
        self.executor.shutdown(cancel_futures=True)
        self.executor = self.make_executor()
