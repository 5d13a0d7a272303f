"""A pilot holds a game's engine. It runs it in laps, and replaces it when `auto` finds a better plan."""

import sys
import time
from collections import Counter

import numpy as np

from glife.cells import MAX_CELLS, Cells
from glife.kernels.grids import Grids, Kernel
from glife.rule import Rule
from glife.schedules import SCHEDULES
from glife.system.interrupts import postponed
from glife.tuning.edges import EdgeWatch
from glife.tuning.laps import Lap, Skipping, Staffing
from glife.tuning.plan import Plan
from glife.tuning.settings import Settings

# Laps start short, since beside a busy program one can take many times as long as it is meant to.
FIRST_LAP_SECONDS, LONGEST_LAP_SECONDS, LAP_GROWTH = 0.0005, 0.1, 3
TELLING_SECONDS = 0.004  # a shorter lap is too much starting and stopping to say anything of the speed
WARM_UP = 2  # generations in an engine's first lap, which starts its threads
SPARSE = 1 / 2000  # with no more live cells than this, most patches are empty
MOST_COUNTS = 2**16  # generations that are counted in one lap


class Pilot:
    """`whole_job` is the number of generations, for a caller who knows that no more will follow."""

    edge_watch: EdgeWatch | None = None
    max_cells = MAX_CELLS
    _lap: Lap  # so far
    _lap_length: int
    _lap_seconds: float  # what that length is meant to take, or 0 while warming up

    def __init__(
        self, cells: Cells, rule: Rule, edges: str, settings: Settings, whole_job: int | None = None
    ) -> None:
        self.rule, self.edges, self.settings = rule, edges, settings
        self.history: Counter[tuple[str, int]] = Counter()  # the generations run by each kernel and team
        self.cells_covered = self.cells_computed = 0
        self._whole_job, self._foreseen = whole_job is not None, whole_job or 0
        self._skipping, self._staffing = Skipping(), Staffing()
        self._start(cells, 0, skip=None)
        self.first_plan = self.plan

    def keep_to(self, max_cells: int, padded: bool) -> None:
        """Take over from the reader: its limit, and whether its padding stands in for the endless plane."""
        self.max_cells = max_cells
        if padded and self.edges == "dead" and 0 not in self.rule.born and not callable(self.settings.kernel):
            self.edge_watch = EdgeWatch()

    @property
    def shape(self) -> tuple[int, int]:
        return self.plan.shape

    @property
    def origin(self) -> tuple[int, int]:
        return 0, 0

    def read(self) -> Cells:
        return self.engine.grids.read(range(self.plan.shape[1]))

    def write(self, cells: Cells) -> None:
        self.engine.grids.write(range(self.plan.shape[1]), cells)
        if self.edge_watch:
            self.edge_watch = EdgeWatch()

    def prepare(self, generations: int) -> None:
        self._foreseen = max(self._foreseen, self.engine.generation + generations)
        if not self.plan.kernel.compiled and self.settings.compiles(self.plan.shape, self._foreseen):
            self._restart(skip=None)

    def run(self, generations: int) -> None:
        self._run(generations, None)

    def populations(self, generations: int) -> list[int]:
        """Run, and give the population of each new generation."""
        found: list[int] = []
        self._run(generations, found)
        return found

    @property
    def counts_quickly(self) -> bool:
        """Is `populations` much faster than asking after each generation?"""
        return self.plan.kernel.counts and SCHEDULES[self.plan.schedule].has_twin

    def _run(self, generations: int, populations: list[int] | None) -> None:
        self.prepare(generations)
        end = self.engine.generation + generations
        while (left := end - self.engine.generation) > 0:
            if self.engine.grids.settled():
                self._pass_over(left, populations)
            else:
                count = self._room_for(left)  # this may replace the engine
                self._run_lap(min(count, self._lap_length - self._lap.generations), populations)
        self._room_for(0)

    def _room_for(self, generations: int) -> int:
        """How many of these generations may run before the edges need another look."""
        return self.edge_watch.room_for(generations, self.engine) if self.edge_watch else generations

    def _pass_over(self, generations: int, populations: list[int] | None) -> None:
        """The two grids only take turns from here on, so there is nothing left to compute."""
        engine, end = self.engine, self.engine.generation + generations
        with postponed():
            both = []
            for _ in range(2 + generations % 2):
                engine.swap()
                both.append(engine.grids.population())
            engine.generation = end
            self._note(generations, 0)
        if populations is not None:
            populations += (both[:2] * (generations // 2 + 1))[:generations]

    def _run_lap(self, generations: int, populations: list[int] | None) -> None:
        engine, grids, counts = self.engine, self.engine.grids, None
        if populations is None and not self.plan.kernel.compiled:  # such a tick is too short to afford clocks
            engine.run(generations)
            self._note(generations, generations * self.plan.shape[0] * self.plan.shape[1])
            return
        if populations is not None:
            generations = min(generations, MOST_COUNTS if self.counts_quickly else 1)
            counts = np.zeros(generations, np.int64) if self.counts_quickly else None
        if self.counts_quickly:
            engine.kernel.count_into(counts)  # type: ignore[attr-defined]
        before, start, cpu_start = grids.computed(), time.perf_counter(), time.process_time()
        engine.run(generations)
        seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
        rows, cols = self.plan.shape
        computed = generations * rows * cols if before is None else (grids.computed() or 0) - before
        self._note(generations, computed)
        if populations is not None:
            populations += [grids.population()] if counts is None else grids.populations(counts)
        self._lap = self._lap.plus(Lap(generations, seconds, cpu_seconds, computed))
        if self._lap.generations == self._lap_length:
            self._review(self._lap)

    def _note(self, generations: int, computed: int) -> None:
        self.history[self.plan.kernel.name, self.plan.workers] += generations
        self.cells_covered += generations * self.plan.shape[0] * self.plan.shape[1]
        self.cells_computed += computed

    def _review(self, lap: Lap) -> None:
        """Set the length of the next lap, and let `auto` choose its kernel and its workers."""
        plan, engine, ahead = self.plan, self.engine, self._foreseen - self.engine.generation
        warm = self._lap_seconds > 0
        self._lap_seconds = min(max(self._lap_seconds * LAP_GROWTH, FIRST_LAP_SECONDS), LONGEST_LAP_SECONDS)
        pace = lap.pace if warm else min(lap.pace, plan.seconds)
        self._lap, self._lap_length = Lap(), max(WARM_UP, int(self._lap_seconds / pace))
        if not warm or lap.seconds < TELLING_SECONDS:
            return
        chooses_kernel = self.settings.kernel == "auto" and not plan.kernel.any_height
        if chooses_kernel and not self._staffing.on_trial and self._skipping.pays(plan, engine, lap, ahead):
            self._restart(skip=not plan.kernel.skips)
        elif not self.settings.workers and (workers := self._staffing.workers(plan, lap)) != plan.workers:
            engine.close()
            self._adopt(plan._replace(workers=workers), engine.kernel, engine.grids, engine.generation)

    def _restart(self, skip: bool | None) -> None:
        self.engine.close()
        self._start(self.read(), self.engine.generation, skip)

    def _start(self, cells: Cells, generation: int, skip: bool | None) -> None:
        self._place(cells, 0, cells.shape[1], generation, skip)

    def _place(self, cells: Cells, left: int, cols: int, generation: int, skip: bool | None) -> None:
        """Start an engine on a board of so many columns, with the cells from the column `left` on.

        If nothing is known of whether to `skip`, a nearly empty board starts on the lazy kernel.
        """
        shape = len(cells), cols
        if skip is None and self.settings.compiles(shape, self._foreseen):
            skip = bool(np.count_nonzero(cells) <= SPARSE * len(cells) * cols)
        plan = self.settings.plan(shape, self._foreseen, whole_job=self._whole_job, skip=bool(skip))
        kernel, grids = plan.build(self.rule, self.edges)
        grids.write(range(left, left + cells.shape[1]), cells)
        self._adopt(plan._replace(workers=self._staffing.start(plan.workers)), kernel, grids, generation)

    def _adopt(self, plan: Plan, kernel: Kernel, grids: Grids, generation: int) -> None:
        engine = plan.engine(kernel, grids, generation)
        if plan != getattr(self, "plan", None):
            automatic = self.settings.kernel == "auto" or not self.settings.workers
            in_laps = plan.kernel.compiled and (automatic or plan.kernel.skips)
            self._lap, self._lap_seconds, self._lap_length = Lap(), 0.0, WARM_UP if in_laps else sys.maxsize
        self.plan, self.engine = plan, engine
