"""Run Conway's Game of Life on threads, each computing vertical stripes of the board.

other commands (each has its own --help):
  glife new       print a ready board
  glife bench     compare slice widths, workers, schedules and kernels
  glife trace     show which thread computed which stripe, and when
  glife demo      replay a classic threading mistake and its cure
  glife check     test your own Life program
  glife measure   compare rules by population and information"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import AbstractContextManager, ExitStack
from functools import partial

import glife
from glife.cli import boards
from glife.cli.exits import say
from glife.cli.launcher import launched
from glife.cli.options import (
    add_rule_flags,
    add_thread_flags,
    natural,
    positive,
    positive_float,
    thread_settings,
)
from glife.errors import UsageError, notice
from glife.game import Game
from glife.views import text
from glife.views.watch import Viewer, watch

EXAMPLES = """
  glife 3 boards/glider.txt
  glife 100 boards/gosper-gun.txt --print last -w 8 -j 2 -v
  glife 500 boards/gosper-gun.txt --play --fps 30 -o run.gif
  glife new soup --size 4096x4096 --seed 1 | glife 10000 - --print none -v
  mpiexec -n 4 glife 1000 big.txt --mpi -o out.txt
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "glife GENERATIONS FILE [options]"
    parser.add_argument("generations", type=generations, metavar="GENERATIONS", help="0 prints the seed")
    parser.add_argument("file", metavar="FILE", help="the board; - is standard input")
    parser.add_argument("-v", dest="verbose", action="store_true", help="say what ran, and how fast")
    parser.add_argument("--version", action="version", version=f"glife {glife.__version__}")
    add_rule_flags(parser)
    add_thread_flags(parser)
    flag = parser.add_argument_group("showing the run").add_argument
    flag("--print", choices=text.MODES, help="what to print (default: all, or none with -o or --play)")
    flag("--every", type=positive, default=1, metavar="N", help="only the seed, each Nth and the last")
    flag("--play", action="store_true", help="animate in the terminal; -o run.gif records the run")
    flag("--fps", type=positive_float, metavar="N", help="frames a second, for --play or a GIF (default: 20)")
    boards.add_writing_flags(parser)
    boards.add_reading_flags(parser)
    flag = parser.add_argument_group("several machines").add_argument
    flag("--mpi", action="store_true", help="spread the columns over the ranks of mpiexec")
    flag("--halo", type=positive, metavar="K", help="exchange K columns every K generations (default: auto)")


def generations(text: str) -> int:
    if not text.lstrip("-").isdecimal():
        raise ArgumentTypeError(f"{text!r} is neither a number nor a command; try: glife 3 board.txt")
    return natural(text)


def main(args: Namespace) -> int:
    if args.mpi:
        from glife.cli import mpi

        return mpi.main(args)
    check_alone(args)
    settings = thread_settings(args)
    mode = args.print or ("all" if args.output is None and not args.play else "none")
    animations = choose_animations(args)
    boards.check_output(args)
    board = boards.read(args)
    game, input_format = Game(board.cells, board.rule, board.edges, **settings), board.format
    del board  # it may be large, and the game has its own copy
    viewers: list[Viewer] = [partial(text.show, mode)] if mode in ("all", "population") else []
    with game:
        try:
            with ExitStack() as stack:
                silent = not viewers and not args.play
                viewers += map(stack.enter_context, animations)
                seconds = watch(game, args.generations, args.every, viewers, progress=silent)
            if mode == "last":
                text.show(mode, game)
            boards.write(args, game, input_format)
        except KeyboardInterrupt:
            if name := boards.rescue(args, game):
                say(f"stopped at generation {game.generation}, which is saved as {name}")
            raise
    if args.verbose:
        say(text.settings_of(game))
        say(text.speed_of(game, seconds))
    return 0


def check_alone(args: Namespace) -> None:
    if args.halo:
        raise UsageError("--halo needs --mpi")
    rank, ranks = launched()
    if rank == 0 and ranks > 1:
        notice(f"{ranks} ranks were started without --mpi, so each runs the whole board by itself")


def choose_animations(args: Namespace) -> list[AbstractContextManager[Viewer]]:
    """A GIF, the terminal, both or neither. A GIF holds the run, so it takes `-o` from the last board."""
    animations: list[AbstractContextManager[Viewer]] = []
    fps = args.fps or 20
    if args.to is None and (args.output or "").lower().endswith(".gif"):
        from glife.views import gif

        gif.check_gif(args.output, fps)
        animations.append(gif.recording(args.output, fps))
        args.output = None
    if args.play:
        from glife.views import terminal

        if args.print in ("all", "population"):
            raise UsageError(f"--play and --print {args.print} cannot share the screen; try --print last")
        terminal.check_terminal()
        animations.append(terminal.playing(fps))
    if args.fps and not animations:
        raise UsageError("--fps needs --play, or -o with a .gif")
    return animations
