"""A schedule gets tiles to threads, and knows nothing of Life. A new one is a row here."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from glife.engine import Engine
from glife.schedules.pool import pool
from glife.schedules.spawn import spawn
from glife.schedules.static import static
from glife.stripes import Tile, deal_blocks

Deal: TypeAlias = Callable[[list[Tile], int], list[list[Tile]]]

TWIN_SECONDS = 0.24e-6  # `worker_seconds` of the compiled worker


class Schedule(NamedTuple):
    summary: str
    run: Callable[[Engine, int], None]
    worker_seconds: float  # roughly what each worker adds to a generation, in hand-over and barrier
    deal: Deal | None = None  # with one, the compiled worker can stand in for `run`
    thread_per_tile: bool = False

    @property
    def has_twin(self) -> bool:
        return self.deal is not None


SCHEDULES = {
    "static": Schedule("each worker has a fixed block of neighbouring stripes", static, 60e-6, deal_blocks),
    "pool": Schedule("one executor task for each stripe", pool, 60e-6),
    "spawn": Schedule(
        "a new thread for each stripe, as in the C original", spawn, 2e-4, thread_per_tile=True
    ),
}
