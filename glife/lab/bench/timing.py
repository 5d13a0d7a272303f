"""Timing a sweep: warm up, fit the generations, interleave the runs, and check every board."""

import math
import random
import statistics
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import numpy as np

from glife.cells import Cells
from glife.engine import Engine
from glife.formats import Board
from glife.game import Game
from glife.lab.bench.sweep import Contender, Sweep
from glife.rule import parse_rule
from glife.views.progress import progress_bar

RUNS = 7
RUN_TIME = 0.04  # seconds, roughly: a hundred times the cost of handing a run over
FEWEST_RUNS = 3  # that say anything of the noise
CLOSE = 0.03  # a difference below this is a tie, however steady the runs
FAR = 1.5  # and a ratio above this is none, however noisy


class WrongBoard(RuntimeError):
    """A setting's board is not the reference's, so its speed means nothing."""


@dataclass
class Timing:
    setting: Contender
    generations: int
    seconds: list[float] = field(default_factory=list)
    cpu_seconds: list[float] = field(default_factory=list)

    @property
    def median(self) -> float:
        """Seconds for one generation."""
        return statistics.median(self.seconds) / self.generations

    @property
    def spread(self) -> float | None:
        """How far the median may be off, as a share of it: the notch of a box plot, about 95% sure."""
        if len(self.seconds) < FEWEST_RUNS:
            return None
        low, middle, high = statistics.quantiles(self.seconds, method="inclusive")
        return 1.58 * (high - low) / math.sqrt(len(self.seconds)) / middle

    def rank_against(self, best: "Timing") -> str:
        if self is best:
            return "fastest"
        if self.spread is None or best.spread is None:
            return "unclear"
        noise = self.spread * self.median + best.spread * best.median
        if self.median - best.median > max(noise, CLOSE * best.median):
            return "slower"
        return "tie" if self.median < FAR * best.median else "unclear"


class Bench:
    """An engine for each setting. They share each kernel's grids, so a sweep needs little memory."""

    def __init__(self, board: Board, sweep: Sweep) -> None:
        self.board, self.sweep = board, sweep
        self.timings: list[Timing] = []  # it grows as they come, so Ctrl-C loses none
        self._columns = range(board.cells.shape[1])
        self._expected: dict[int, Cells] = {}
        self._built = {}
        for name, baseline in sweep.baselines.items():
            kernel, grids = sweep.plans[baseline].build(parse_rule(board.rule), board.edges)
            grids.write(self._columns, board.cells)
            self._built[name] = kernel, grids, grids.old.copy()

    def measure(self, runs: int = RUNS, generations: int | None = None) -> None:
        # Baselines go first, so that whatever is timed before a Ctrl-C has one.
        order = list(dict.fromkeys([*self.sweep.baselines.values(), *self.sweep.settings]))
        with ExitStack() as stack, progress_bar(runs * len(order), "run") as advance:
            contenders = []
            for setting in order:
                kernel, grids, _ = self._built[setting.kernel]
                engine = stack.enter_context(closing(self.sweep.plans[setting].engine(kernel, grids)))
                timing = Timing(setting, self._warm_up(setting, engine, generations))
                self._time(timing, engine)
                self.timings.append(timing)
                contenders.append((timing, engine))
                advance(1)
            shuffler = random.Random(0)
            for _ in range(runs - 1):
                # Each round runs every setting once, so a slow second of the machine hurts all alike.
                for timing, engine in shuffler.sample(contenders, len(contenders)):
                    self._time(timing, engine)
                    advance(1)

    def _warm_up(self, setting: Contender, engine: Engine, generations: int | None) -> int:
        """Start the threads and fill the caches. Return the generations for a run: given, or fitted."""
        count, (seconds, _) = 1, self._run(setting, engine, 1)
        self._check(setting, 1)
        if generations is None and seconds < 5 * RUN_TIME:  # the first run may have compiled, so look again
            while (seconds := self._run(setting, engine, count)[0]) < RUN_TIME / 4:
                count *= 4
            count = 2 ** max(0, round(math.log2(count * RUN_TIME / seconds)))  # few references are needed
        return generations or count

    def _time(self, timing: Timing, engine: Engine) -> None:
        seconds, cpu_seconds = self._run(timing.setting, engine, timing.generations)
        self._check(timing.setting, timing.generations)
        timing.cpu_seconds.append(cpu_seconds)
        timing.seconds.append(seconds)

    def _run(self, setting: Contender, engine: Engine, generations: int) -> tuple[float, float]:
        _, grids, seed = self._built[setting.kernel]
        # A kernel that skips cells must not find the last setting's right answer there.
        grids.old[...], grids.new[...] = seed, 0
        start, cpu_start = time.perf_counter(), time.process_time()
        engine.run(generations)
        return time.perf_counter() - start, time.process_time() - cpu_start

    def _check(self, setting: Contender, generations: int) -> None:
        if generations not in self._expected:
            # `auto` takes the numpy kernel for the first generations, so simd is not only its own judge.
            board = self.board
            with Game(board.cells, board.rule, board.edges, slice_width=len(self._columns)) as reference:
                reference.run(generations)
                self._expected[generations] = np.packbits(reference.cells)
        found = self._built[setting.kernel][1].read(self._columns)
        if not np.array_equal(np.packbits(found), self._expected[generations]):
            wrong = np.unpackbits(np.packbits(found) ^ self._expected[generations])
            row, col = divmod(int(wrong.argmax()), len(self._columns))
            raise WrongBoard(
                f"{setting}: the board at generation {generations} differs from the reference "
                f"({self.board.rule}, {self.board.edges} edges), first at row {row}, column {col}"
            )
