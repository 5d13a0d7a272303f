"""An examiner runs one program on any board that the assignment allows and the program can manage."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from glife.cells import Cells
from glife.errors import UsageError
from glife.lab.check.boards import Shape, allowed_shape, smaller_shape
from glife.lab.check.pace import Pace
from glife.lab.check.trial import Trial, count_boards, history
from glife.lab.programs import Case, Program

THREAD_COUNTS = (1, 2, 3, 4, 7)
WIDTHS = (8, 1, 3, 20)
MOST_THREADS = 1000  # for a program that starts one for each cell; systems allow a few thousand
MOST_TIMEOUTS = 3  # while a failure is being explained


class Demands(NamedTuple):
    """What to ask of the program's threads. The fields are the flags of the same names."""

    workers: Sequence[int] | None = None
    slice_width: Sequence[int] | None = None
    require_threads: bool = False

    def thread_counts(self, program: Program) -> Sequence[int | None]:
        most = program.max_side or math.inf
        if self.workers and max(self.workers) > most:
            raise UsageError(f"-j {max(self.workers)} needs boards with more rows than --max-side {most}")
        if self.workers and max(self.workers) < 2 and self.require_threads:
            raise UsageError("--require-threads needs a number above 1 in -j")
        usual = [count for count in THREAD_COUNTS if count <= most]
        return self.workers or (usual if program.takes("threads") else [None])

    def widths(self, program: Program) -> Sequence[int | None]:
        if self.slice_width and not program.takes("width"):
            raise UsageError("-w gives the values of {width}, which is not in the command")
        return self.slice_width or (WIDTHS if program.takes("width") else [None])


class TooManyTimeouts(Exception):
    """Each costs seconds, so the questions that remain are not asked."""


class Examiner:
    def __init__(self, program: Program, demands: Demands, clock: Callable[[], float] = time.monotonic):
        self.program, self.rule, self.edges = program, program.right_rule, program.edges
        self.thread_counts, self.widths = demands.thread_counts(program), demands.widths(program)
        self.threads, self.width = self.thread_counts[0], self.widths[0]  # what `run` uses
        self.clock, self.started = clock, clock()
        self.pace = Pace()
        self.most_cells = math.inf
        self.runs = self.timeouts = 0
        self.answered = False  # whether any run gave a board
        self.notes: dict[str, str] = {}  # for the report, by topic

    @property
    def seconds(self) -> float:
        return self.clock() - self.started

    def allows(self, shape: Shape) -> bool:
        return self.program.allows(shape) and min(shape) >= (self.threads or 1)

    def allowed(self, shape: Shape) -> Shape:
        """The nearest shape that the assignment allows, with a row and a column for each thread."""
        least = max(self.program.least_side, self.threads or 1)
        return allowed_shape(shape, least, self.program.max_side, self.program.square)

    def affords(self, shape: Shape, generations: int, share: float = 1.0) -> bool:
        """Whether a run is likely to end well within the timeout."""
        seconds = self.pace.work_seconds(self.threads, math.prod(shape), generations)
        timeout, start_up = self.program.timeout, self.pace.start_up
        allowance = share * min(timeout / 5 + start_up / 2, (timeout - start_up) / 2)
        return seconds <= allowance and math.prod(shape) <= self.most_cells

    def fit(self, shape: Shape, generations: int = 1) -> Shape:
        """The nearest allowed shape that the program can manage."""
        shape = self.allowed(shape)
        while not self.affords(shape, generations):
            if math.prod(smaller := self.allowed(smaller_shape(shape))) >= math.prod(shape):
                break
            shape = smaller
        return shape

    def case(self, board: Cells, generations: int) -> Case:
        return Case(self.program.seed(board), generations, self.threads, self.width)

    def attempt(self, case: Case, timeout: float | None = None) -> Trial:
        """Run the program, for the whole timeout unless a shorter one is given."""

        def count_threads(pid: int) -> float:
            with suppress(psutil.Error):
                if psutil.Process(pid).num_threads() >= max(100, case.board.size / 4):
                    self.most_cells = MOST_THREADS
            return 0.01

        self.runs += 1
        expected = history(case.board, case.generations, self.rule, self.edges)
        answer = self.program.run(case, expected[-1], timeout=timeout, watch=count_threads)
        trial = Trial(case, expected, count_boards(answer, expected))
        if trial.answered:
            self.answered = True
            self.pace.record(case, answer.outcome.seconds)
        return trial

    def short_timeout(self, case: Case) -> float:
        """Ample for a run like the earlier ones, and yet cheap if the run hangs."""
        likely = self.pace.start_up + self.pace.work_seconds(case.threads, case.board.size, case.generations)
        return min(self.program.timeout, max(self.program.timeout / 8, 6 * likely))

    def repeat(self, case: Case) -> Trial:
        return self.attempt(case, self.short_timeout(case))

    def run(self, board: Cells, generations: int) -> Trial:
        """One of the runs that explain a failure."""
        if self.timeouts >= MOST_TIMEOUTS:
            raise TooManyTimeouts
        trial = self.repeat(self.case(board, generations))
        self.timeouts += trial.timed_out
        return trial
