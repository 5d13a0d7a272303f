"""`glife GENERATIONS FILE --mpi`. Every rank runs this same code, and rank 0 does the talking."""

import os
import signal
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from glife.cli import boards
from glife.cli.exits import say
from glife.cli.launcher import launched
from glife.cli.options import thread_settings
from glife.cli.run import choose_animations
from glife.cluster import shares
from glife.cluster.block import Block
from glife.cluster.ranks import Ranks, Stopped
from glife.cluster.reading import Outline, Reader
from glife.cluster.writing import all_can_write, whole, write_own
from glife.errors import UsageError, counted, notice
from glife.formats import catalog
from glife.formats.request import make_request
from glife.game import Game
from glife.views import text
from glife.views.watch import Viewer, watch

# A rank's number among those on its machine: under MPICH or Intel MPI, Open MPI, and Slurm.
LOCAL_RANK = ("MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID")


def main(args: Namespace) -> int:
    """If the job fails, one rank reports the error. The rest give 0, so the job has that rank's status."""
    try:
        ranks = Ranks()
    except ImportError as error:
        return without_mpi(error)
    number, started = launched()
    if ranks.size > 1 or started == 1:
        with suppress(Stopped), ranks.together():
            run(ranks, args)
    elif number == 0:
        advice = "start them with the mpiexec of the MPI library that mpi4py loads"
        raise UsageError(f"{started} ranks were started, but each finds itself alone: {advice}")
    return 0


def without_mpi(error: ImportError) -> int:
    """Say what to install, once on each machine that lacks it."""
    if next((os.environ[name] for name in LOCAL_RANK if name in os.environ), "0") != "0":
        return 0
    say(error)
    if os.environ.get("MPI_LOCALNRANKS") not in (None, os.environ.get("PMI_SIZE")):
        # Other machines may have MPI, and wait for this rank. MPICH ends them only if it dies of a signal.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    return 1


def run(ranks: Ranks, args: Namespace) -> None:
    settings = thread_settings(args)
    mode = args.print or ("all" if args.output is None else "none")
    animations = check(args) if ranks.rank == 0 else []
    args.output, animated = ranks.broadcast((args.output, bool(animations)))
    request = make_request(args.pad, args.size, args.max_cells, args.rule, args.edges)
    reader = Reader(ranks, args.file, args.format, args.invert, request, partial(boards.read, args))
    outline = reader.outline
    if not shares.has_work(ranks, outline.shape[1]):
        return
    with make_block(ranks, reader, settings, args.halo, args.generations) as block:
        format = catalog.output_format(args.output or "-", args.to)
        in_parallel = args.output is not None and all_can_write(ranks, args.output, format)
        with ExitStack() as stack:
            viewers: list[Viewer] = [partial(text.show, mode)] if mode in ("all", "population") else []
            watched, silent = bool(viewers) or animated, not viewers and ranks.rank == 0
            viewers += map(stack.enter_context, animations)
            view = partial(show, outline=outline, viewers=viewers, with_cells=mode == "all" or animated)
            seconds = watch(block, args.generations, args.every, [view] if watched else [], progress=silent)
        if mode == "last":
            show(block, outline, [partial(text.show, mode)])
        if in_parallel:
            write_own(block, outline.shape, args.output, format)
        elif args.output is not None:
            show(block, outline, [lambda game: boards.write(args, game, outline.format)])
    if args.verbose:
        report(block, outline, seconds)


def check(args: Namespace) -> list[AbstractContextManager[Viewer]]:
    """Refuse what cannot work, before anything is read. Return the GIF's viewer, if there is one."""
    if args.play:
        raise UsageError("--play cannot work with --mpi, whose ranks have no terminal; try -o run.gif")
    if ":" in args.kernel:
        raise UsageError(f"--kernel {args.kernel} cannot work with --mpi: it brings its own edges")
    animations = choose_animations(args)
    boards.check_output(args)
    return animations


def make_block(
    ranks: Ranks, reader: Reader, settings: dict[str, Any], halo: int | None, generations: int
) -> Block:
    (rows, cols), rule, edges = reader.outline.shape, reader.outline.rule, reader.outline.edges
    halo = halo or shares.best_halo(rows, cols // ranks.size, generations)
    share = shares.share_of(ranks.rank, ranks.size, cols, edges, halo)
    with notices_once(ranks):
        settings = shares.within(shares.own_cpus(ranks), settings, (rows, share.width), generations)
        return Block(ranks, share, reader.read(), rule, edges, **settings)


@contextmanager
def notices_once(ranks: Ranks) -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        yield
    gathered = ranks.gather([str(warning.message) for warning in caught])
    for message in dict.fromkeys(message for messages in gathered for message in messages):
        notice(message)


def show(block: Game, outline: Outline, viewers: list[Viewer], with_cells: bool = True) -> None:
    """Every rank sends its part, and rank 0 shows the whole."""
    assert isinstance(block, Block)
    if game := whole(block, outline.shape, with_cells):
        for view in viewers:
            view(game)


def report(block: Block, outline: Outline, seconds: float) -> None:
    ranks, columns = block.ranks, block.share.columns
    line = (
        f"rank {ranks.rank} on {ranks.machine}: columns {columns[0]} to {columns[-1]}, "
        f"computing {text.duration(seconds - block.seconds_exchanging)}, "
        f"communicating {text.duration(block.seconds_exchanging)}; {text.settings_of(block)}"
    )
    reports = ranks.gather((line, seconds))
    if game := whole(block, outline.shape, with_cells=False):
        say(f"{counted(ranks.size, 'rank')}, halo {block.share.halo}")
        for line, _ in reports:
            say(line)
        say(text.speed_of(game, max(seconds for _, seconds in reports)))
