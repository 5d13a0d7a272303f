"""What the run loop needs of the place where the board is, and that place when it is this one process."""

from argparse import Namespace
from typing import Protocol

from glife.cli import boards
from glife.cli.exits import say
from glife.cli.launcher import launched
from glife.errors import UsageError, notice
from glife.formats import Board
from glife.rule import parse_rule
from glife.tuning import Pilot, Settings
from glife.views.text import speed_of
from glife.views.watch import Snapshot


class Host(Protocol):
    """Under MPI every rank calls each method, but only the one that `leads` gets the answers."""

    leads: bool

    def start(self, settings: Settings) -> bool:
        """Read the board and make the engine. Is there work for this process?"""

    def run(self, generations: int) -> None: ...
    def population(self) -> tuple[int, int]:
        """The generation, and its number of live cells."""

    def snapshot(self) -> Snapshot: ...
    def save(self) -> None: ...
    def rescue(self) -> None:
        """Keep what an interrupted run has reached."""

    def report(self, seconds: float) -> list[str]: ...
    def close(self) -> None: ...


class OneProcess:
    leads = True

    def __init__(self, args: Namespace) -> None:
        if args.halo:
            raise UsageError("--halo needs --mpi")
        rank, ranks = launched()
        if rank == 0 and ranks > 1:
            notice(f"{ranks} ranks were started without --mpi, so each runs the whole board by itself")
        self._args = args

    def start(self, settings: Settings) -> bool:
        cells, rule, edges, self._format = boards.read(self._args)
        self._pilot = Pilot(cells, parse_rule(rule), edges, settings, whole_job=self._args.generations)
        settings.explain(self._pilot.plan, self._pilot.rule, edges)
        return True

    def run(self, generations: int) -> None:
        self._pilot.run(generations)

    def population(self) -> tuple[int, int]:
        return self._pilot.engine.generation, self._pilot.engine.grids.population()

    def snapshot(self) -> Snapshot:
        return Snapshot(*self.population(), self._pilot.read())

    def save(self) -> None:
        boards.write(self._args, self._board())

    def rescue(self) -> None:
        generation = self._pilot.engine.generation
        if name := boards.rescue_name(self._args.output, generation):
            boards.write(self._args, self._board(), name)
            say(f"stopped at generation {generation}, which is saved as {name}")

    def report(self, seconds: float) -> list[str]:
        pilot, plan = self._pilot, self._pilot.plan
        advice = (
            f"one worker, because {plan.why_alone}; -j N asks for more, and glife trace shows them at work"
        )
        speed = speed_of(pilot.engine.generation, plan.shape, pilot.rule, pilot.edges, seconds)
        return [str(plan), *[advice] * bool(plan.why_alone), speed]

    def close(self) -> None:
        self._pilot.engine.close()

    def _board(self) -> Board:
        return Board(self._pilot.read(), str(self._pilot.rule), self._pilot.edges, self._format)
