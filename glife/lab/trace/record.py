"""Run an engine with a stopwatch round its kernel. The core knows nothing of this."""

import threading
import time
from collections import defaultdict
from contextlib import closing
from typing import Any, NamedTuple

from glife import stripes
from glife.cells import Cells
from glife.errors import UsageError
from glife.formats import Board
from glife.rule import parse_rule
from glife.schedules import SCHEDULES
from glife.stripes import Tile
from glife.tuning import Plan, Settings
from glife.tuning.settings import even_size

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
    plan: Plan
    cells: Cells  # the last generation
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
        if not (self.plan.kernel.compiled and SCHEDULES[self.plan.schedule].has_twin):
            return ""
        name = self.plan.kernel.name
        return (
            f"Traced with the Python worker and barrier. Untraced, {name} uses their faster, compiled twins."
        )


def plan_to_show(board: Board, generations: int, slice_width: Any, workers: Any, **rest: Any) -> Plan:
    """Use several workers and stripes, even on a small board, so that there is something to see."""
    (rows, cols), width = board.cells.shape, slice_width or stripes.BOARD_SLICE_WIDTH
    if rest.get("partition", "columns") != "columns":
        raise UsageError("trace shows only columns")
    width = width or even_size(cols, max(STRIPES, workers if isinstance(workers, int) else 0))
    if workers is None and not SCHEDULES[rest["schedule"]].thread_per_tile:
        workers = min(WORKERS, -(-cols // width) if isinstance(width, int) else cols)
    settings = Settings(width, workers, **rest)
    plan = settings.plan((rows, cols), generations)
    if generations * plan.tile_count > MOST_SPANS:
        raise UsageError(
            f"{generations} generations of {plan.tile_count} stripes are more than the {MOST_SPANS} "
            "spans that a trace may hold: trace fewer generations, or wider stripes (-w)"
        )
    settings.explain(plan, parse_rule(board.rule), board.edges)
    return plan


def record(board: Board, plan: Plan, generations: int) -> Trace:
    kernel, grids = plan.build(parse_rule(board.rule), board.edges)
    grids.write(range(plan.shape[1]), board.cells)
    seen: list[tuple[int, range, threading.Thread, float, float, float]] = []

    def timed_kernel(old: Cells, new: Cells, tile: Tile) -> None:
        start, cpu = time.perf_counter(), time.thread_time()
        kernel(old, new, tile)
        cpu, end = time.thread_time() - cpu, time.perf_counter()
        # The thread itself, since the system gives a dead thread's number to the next.
        seen.append((engine.generation + 1, tile.columns, threading.current_thread(), start, end, cpu))

    with closing(plan.engine(timed_kernel, grids)) as engine:
        engine.run(generations)
        finish = time.perf_counter()

    zero = min(entry[3] for entry in seen)
    numbers: dict[threading.Thread, int] = defaultdict(lambda: len(numbers))
    spans = [
        Span(generation, columns, numbers[thread], start - zero, end - zero, cpu)
        for generation, columns, thread, start, end, cpu in sorted(seen, key=lambda r: (r[0], r[1].start))
    ]
    # A barrier has opened when the first stripe of the next generation starts.
    starts = {span.generation: span.start for span in sorted(spans, key=lambda span: -span.start)}
    barriers = [starts.get(generation + 2, finish - zero) for generation in range(generations)]
    ends = {(span.generation, span.thread): span.end for span in sorted(spans, key=lambda span: span.end)}
    waits = [Wait(*who, end, barriers[who[0] - 1]) for who, end in ends.items()]
    return Trace(plan, grids.read(range(plan.shape[1])), spans, waits, barriers)


def thread_name(thread: int) -> str:
    """A, B, ... Z, AA, AB, ...: letters, so that nobody takes a thread for a stripe or a column."""
    more, last = divmod(thread, 26)
    return (thread_name(more - 1) if more else "") + chr(ord("A") + last)
