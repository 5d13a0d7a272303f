"""How long the program's runs took, and so how large a run it can be given."""

import math
from typing import NamedTuple

from glife.lab.programs import Case


class Timed(NamedTuple):
    threads: int | None
    cells: int
    generations: int
    seconds: float
    ended: bool  # if not, it would have taken longer


class Pace:
    """All that is assumed of a program is that twice the work takes at most about twice as long."""

    def __init__(self) -> None:
        self.runs: list[Timed] = []

    def record(self, case: Case, seconds: float, ended: bool = True) -> None:
        self.runs.append(Timed(case.threads, case.board.size, case.generations, seconds, ended))

    @property
    def start_up(self) -> float:
        return min((run.seconds for run in self.runs if run.ended), default=0.0)

    def at_most(self, cells: int, generations: int) -> float:
        """The seconds that a run could take, even if all of an earlier run's time went into its work."""
        bounds = (run.seconds * max(1, growth(run, cells, generations)) for run in self.runs if run.ended)
        return min(bounds, default=float("inf"))

    def work_seconds(self, threads: int | None, cells: int, generations: int) -> float:
        """The seconds that a run is likely to take, beyond starting up."""
        # Threads that spin while they wait are far slower once they outnumber the CPUs.
        runs = [run for run in self.runs if run.threads == threads and run.ended] or self.runs
        start_up = self.start_up

        def work(run: Timed) -> float:
            # After one run alone there is no telling how much of its time was work.
            return max(run.seconds - start_up, start_up / (10 if len(self.runs) > 1 else 4))

        def distance(run: Timed) -> float:
            return abs(math.log(cells / run.cells)) + abs(math.log(generations / run.generations))

        # The run that is nearest in size says most, and the quickest of several is the least disturbed.
        nearest = min(
            (run for run in runs if run.ended), key=lambda run: (distance(run), run.seconds), default=None
        )
        likely = work(nearest) * growth(nearest, cells, generations) if nearest else 0.0
        too_long = [
            work(run) * min(1, cells / run.cells) * min(1, generations / run.generations)
            for run in self.runs
            if not run.ended and (run.threads or 0) <= (threads or 0)
        ]
        return max([likely, *too_long])


def growth(run: Timed, cells: int, generations: int) -> float:
    """How many times longer than that run a run of this size can take, wherever the time goes."""
    more_cells, more_generations = cells / run.cells, generations / run.generations
    return max(more_cells, more_generations, more_cells * more_generations)
