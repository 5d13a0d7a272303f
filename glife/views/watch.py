"""The run loop: running a game while somebody looks on, on one machine or on several."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from glife.cells import Cells
from glife.views.progress import on_terminal, progress_bar

UPDATE_SECONDS = 0.1  # between two updates of the progress bar
MOST_AT_ONCE = 2**16  # generations between two looks, if `every` is None


class Snapshot(NamedTuple):
    """One generation, as a viewer sees it."""

    generation: int
    population: int
    cells: Cells
    origin: tuple[int, int] = (0, 0)  # where the cells lie on an open plane


Viewer: TypeAlias = Callable[[Snapshot], None]


class Quit(Exception):
    """A viewer raises this to make the generation that it was shown the last."""


def watch(
    run: Callable[[int], None],
    generations: int,
    look: Callable[[], None] | None,
    every: int | None,
    progress: bool,
) -> float:
    """Look at the seed, each Nth generation and the last. Return the seconds spent computing.

    If `every` is None, look whenever the progress bar would move.
    """
    always, every = every is None, (look and every) or max(generations, 1)
    stride = 1 if always or (progress and on_terminal()) else every
    done, seconds = 0, 0.0
    with progress_bar(generations if progress else 0, "generation") as advance, suppress(Quit):
        while True:
            if look and (always or done % every == 0 or done == generations):
                look()
            if done == generations:
                break
            count = min(stride, every - done % every, generations - done)
            start = time.perf_counter()
            run(count)
            took = time.perf_counter() - start
            done, seconds = done + count, seconds + took
            if took < UPDATE_SECONDS and stride < (MOST_AT_ONCE if always else every):
                stride *= 2
            advance(count)
    return seconds
