"""The run loop: running a game while somebody looks on, on one machine or on several."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from glife.cells import Cells
from glife.views.progress import on_terminal, progress_bar

UPDATE_SECONDS = 0.1  # between two updates of the progress bar


class Snapshot(NamedTuple):
    """One generation, as a viewer sees it."""

    generation: int
    population: int
    cells: Cells


Viewer: TypeAlias = Callable[[Snapshot], None]


def watch(
    run: Callable[[int], None], generations: int, look: Callable[[], None] | None, every: int, progress: bool
) -> float:
    """Look at the seed, each Nth generation and the last. Return the seconds spent computing."""
    every = every if look else max(generations, 1)
    stride = 1 if progress and on_terminal() else every
    done, seconds = 0, 0.0
    with progress_bar(generations if progress else 0, "generation") as advance:
        while True:
            if look and (done % every == 0 or done == generations):
                look()
            if done == generations:
                return seconds
            count = min(stride, every - done % every, generations - done)
            start = time.perf_counter()
            run(count)
            took = time.perf_counter() - start
            done, seconds = done + count, seconds + took
            if took < UPDATE_SECONDS and stride < every:
                stride *= 2
            advance(count)
