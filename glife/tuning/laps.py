"""What `auto` learns from a lap, a few milliseconds of a run: how many workers pay, and whether to skip."""

import time
from typing import NamedTuple

from glife.engine import Engine
from glife.kernels import KERNELS
from glife.schedules import SCHEDULES
from glife.system.cpus import machine_is_idle
from glife.tuning.plan import Plan

STARVED = 0.85  # workers that get less of a core each may be waiting for one
SPREADING_SECONDS = 0.05  # even on an idle machine, workers that were just woken can share a core for so long
IDLE_SECONDS = 1e-6  # in a generation this short for each worker, the barrier may cost more than it gains
FIRST_REST, LONGEST_REST = 0.02, 5.0  # seconds between two trials of the same kind
REST_PER_LOSS = 10  # and at least so many times what the slower team lost in the last one
MOST_TILES_TO_DEAL = 10_000  # with more, dealing them again takes longer than a lap

COMPILE_SECONDS, REPACK_SECONDS = 0.06, 2e-9  # what a change of kernel costs: once, and for each cell
SAMPLING = 25  # the rest after a sample, in times its cost; on a young board it is three times that
MARGIN = 0.9  # the other kernel must promise to take less than this share of the time


class Lap(NamedTuple):
    generations: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    cells_computed: int = 0

    @property
    def pace(self) -> float:
        """Seconds for a generation."""
        return max(self.seconds, 1e-9) / self.generations

    def plus(self, other: "Lap") -> "Lap":
        return Lap._make(ours + theirs for ours, theirs in zip(self, other, strict=True))


class Staffing:
    """Beside a busy program, every barrier waits for the worker that has no core.

    So when the workers seem starved or idle, one lap is run with fewer, and the faster team stays. Now and
    then the full team gets another trial.
    """

    def __init__(self) -> None:
        self._full = self._team = 0
        self._clock = 0.0
        self._before: tuple[int, Lap] | None = None  # the team before a trial, and its lap
        self._rest = {"fewer": FIRST_REST, "more": FIRST_REST}
        self._due = {"fewer": 0.0, "more": 0.0}

    @property
    def on_trial(self) -> bool:
        return self._before is not None

    def start(self, full: int) -> int:
        """The team for a new plan with so many workers. One that was cut down stays so for now."""
        self._team = min(self._team, full) if self._team < self._full else full
        self._full = full
        return self._team

    def workers(self, plan: Plan, lap: Lap) -> int:
        """The team for the next lap."""
        self._team = self._next(plan, lap)
        return self._team

    def _next(self, plan: Plan, lap: Lap) -> int:
        now, self._clock = plan.workers, self._clock + lap.seconds
        if self._before:
            (before, earlier), self._before = self._before, None
            best, slower = (now, earlier) if lap.pace < earlier.pace else (before, lap)
            lost = slower.generations * abs(lap.pace - earlier.pace)
            self._put_off("fewer" if best == before > now else "more", lost)
            return best
        if not SCHEDULES[plan.schedule].has_twin or plan.tile_count > MOST_TILES_TO_DEAL:
            return now
        cores, trial = lap.cpu_seconds / lap.pace / lap.generations, now
        if now > 1 and self._clock >= self._due["fewer"]:
            if cores < STARVED * now and (lap.seconds > SPREADING_SECONDS or not machine_is_idle()):
                trial = max(1, int(cores))
            elif plan.kernel.skips and lap.pace < IDLE_SECONDS * now:
                trial = now // 2
        if trial == now and self._clock >= self._due["more"]:
            trial = self._full
        self._before = (now, lap) if trial != now else None
        return trial

    def _put_off(self, trial: str, lost: float) -> None:
        self._due[trial] = self._clock + min(max(self._rest[trial], REST_PER_LOSS * lost), LONGEST_REST)
        self._rest[trial] = min(4 * self._rest[trial], LONGEST_REST)


class Skipping:
    """`lazy` is slower than `simd` on what it does compute, so it pays once most of a board has settled."""

    def __init__(self) -> None:
        self._missed = 0.0  # seconds that the other kernel would have saved so far
        self._rest = self._next_rest = 0.0  # a board on the borderline must not be repacked again and again

    def pays(self, plan: Plan, engine: Engine, lap: Lap, ahead: int) -> bool:
        """Does a change to the other kernel pay, with so many generations still to come?"""
        rows, cols = plan.shape
        cost = COMPILE_SECONDS + rows * cols * REPACK_SECONDS
        self._rest -= lap.seconds
        if self._rest > 0 or (ahead * lap.pace < cost and lap.pace * engine.generation < 2 * cost):
            return False
        simd, lazy = (KERNELS[name].seconds(rows, cols) for name in ("simd", "lazy"))
        if plan.kernel.skips:
            share_of_time = simd / lazy / max(lap.cells_computed / lap.generations / rows / cols, 1e-9)
        else:
            from glife.kernels.lazy import awake_share

            start = time.perf_counter()
            share_of_time = lazy / simd * awake_share(engine.kernel, engine.grids)
            self._rest = SAMPLING * share_of_time * (time.perf_counter() - start)
        if share_of_time > MARGIN:
            return False
        self._missed += (1 - share_of_time) * lap.seconds
        if (1 - share_of_time) * lap.pace * ahead < cost and self._missed < 2 * cost:
            return False
        self._missed, self._rest, self._next_rest = 0, self._next_rest, 2 * self._next_rest + cost
        return True
