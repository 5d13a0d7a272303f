"""Run a game with a stopwatch round its kernel and its swap. The core knows nothing of this."""

import threading
import time
from collections import defaultdict
from typing import Any, NamedTuple

from glife import stripes
from glife.cells import Cells
from glife.errors import UsageError
from glife.formats import Board
from glife.game import Game
from glife.tuning import even_width

MOST_SPANS = 50_000  # stripes times generations
WORKERS, STRIPES = 4, 8  # unless the user says otherwise


class Span(NamedTuple):
    """One stripe of one generation. Times are seconds from the start of the run."""

    generation: int
    columns: range
    thread: int  # threads are numbered from 0, by the first stripe that each computed
    start: float
    end: float
    cpu: float


class Wait(NamedTuple):
    """From a thread's last stripe of a generation until the barrier opened."""

    generation: int
    thread: int
    start: float
    end: float


class Trace(NamedTuple):
    game: Game
    spans: list[Span]
    waits: list[Wait]
    barriers: list[float]  # when each opened

    @property
    def threads(self) -> int:
        return 1 + max(span.thread for span in self.spans)

    @property
    def at_once(self) -> float:
        """CPU time in the stripes over the run's wall time: how many threads really computed at once."""
        return sum(span.cpu for span in self.spans) / self.barriers[-1]

    @property
    def caveat(self) -> str:
        if (self.game.kernel, self.game.schedule) != ("simd", "static"):
            return ""
        return "Traced with the Python worker and barrier. Untraced, simd uses their faster, compiled twins."


class TracedGame(Game):
    """A game that uses several workers and stripes, even on a small board, so that there is some to see."""

    def __init__(
        self, board: Board, slice_width: int | str | None, workers: int | str | None, **rest: Any
    ) -> None:
        cols = board.cells.shape[1]
        width = slice_width or stripes.BOARD_SLICE_WIDTH
        width = width or even_width(cols, max(STRIPES, workers if isinstance(workers, int) else 0))
        if workers is None and rest["schedule"] != "spawn":
            workers = min(WORKERS, -(-cols // width) if isinstance(width, int) else cols)
        super().__init__(board.cells, board.rule, board.edges, slice_width=width, workers=workers, **rest)

    def trace(self, generations: int) -> Trace:
        self.prepare(generations)
        if generations * len(self.stripes) > MOST_SPANS:
            raise UsageError(
                f"{generations} generations of {len(self.stripes)} stripes are more than the {MOST_SPANS} "
                "spans that a trace may hold: trace fewer generations, or wider stripes (-w)"
            )
        kernel, swap = self._kernel, self._grids.swap
        seen: list[tuple[int, range, threading.Thread, float, float, float]] = []
        opened: list[float] = []

        def timed_kernel(old: Cells, new: Cells, columns: range) -> None:
            start, cpu = time.perf_counter(), time.thread_time()
            kernel(old, new, columns)
            cpu, end = time.thread_time() - cpu, time.perf_counter()
            # The thread itself, since the system gives a dead thread's number to the next.
            seen.append((len(opened) + 1, columns, threading.current_thread(), start, end, cpu))

        def timed_swap(generations: int = 1) -> None:
            swap(generations)
            opened.append(time.perf_counter())

        self._kernel, self._grids.swap = timed_kernel, timed_swap  # type: ignore[method-assign]
        try:
            self.run(generations)
        finally:
            self._kernel = kernel
            del self._grids.swap

        zero = min(record[3] for record in seen)
        numbers: dict[threading.Thread, int] = defaultdict(lambda: len(numbers))
        spans = [
            Span(generation, columns, numbers[thread], start - zero, end - zero, cpu)
            for generation, columns, thread, start, end, cpu in sorted(seen, key=lambda r: (r[0], r[1].start))
        ]
        barriers = [moment - zero for moment in opened]
        ends = {(span.generation, span.thread): span.end for span in sorted(spans, key=lambda span: span.end)}
        waits = [Wait(*who, end, barriers[who[0] - 1]) for who, end in ends.items()]
        return Trace(self, spans, waits, barriers)


def thread_name(thread: int) -> str:
    """A, B, ... Z, AA, AB, ...: letters, so that nobody takes a thread for a stripe or a column."""
    more, last = divmod(thread, 26)
    return (thread_name(more - 1) if more else "") + chr(ord("A") + last)
