"""Run Conway's Game of Life on threads, each computing vertical stripes of the board.

other commands (each has its own --help):
  glife new       print a ready board
  glife bench     compare slice widths, workers, schedules and kernels
  glife trace     show which thread computed which stripe, and when
  glife demo      replay a classic threading mistake and its cure
  glife check     test your own Life program
  glife measure   compare rules by population and information"""

from argparse import ArgumentParser, Namespace
from functools import partial

import glife
from glife.cli import boards
from glife.cli.exits import say
from glife.cli.options import add_rule_flags, add_thread_flags, natural, positive, thread_settings
from glife.game import Game
from glife.views import text
from glife.views.watch import Viewer, watch

EXAMPLES = """
  glife 3 boards/glider.txt
  glife 100 boards/gosper-gun.txt --print last -w 8 -j 2 -v
  glife new soup --size 4096x4096 --seed 1 | glife 10000 - --print none -v
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "glife GENERATIONS FILE [options]"
    parser.add_argument("generations", type=natural, metavar="GENERATIONS", help="0 prints the seed")
    parser.add_argument("file", metavar="FILE", help="the board; - is standard input")
    parser.add_argument("-v", dest="verbose", action="store_true", help="say what ran, and how fast")
    parser.add_argument("--version", action="version", version=f"glife {glife.__version__}")
    add_rule_flags(parser)
    add_thread_flags(parser)
    flag = parser.add_argument_group("showing the run").add_argument
    flag("--print", choices=text.MODES, help="what to print (default: all, or none with -o or --play)")
    flag("--every", type=positive, default=1, metavar="N", help="only the seed, each Nth and the last")
    boards.add_writing_flags(parser)
    boards.add_reading_flags(parser)


def main(args: Namespace) -> int:
    settings = thread_settings(args)
    boards.check_output(args)
    board = boards.read(args)
    game, input_format = Game(board.cells, board.rule, board.edges, **settings), board.format
    del board  # it may be large, and the game has its own copy
    mode = args.print or ("all" if args.output is None else "none")
    viewers: list[Viewer] = [partial(text.show, mode)] if mode in ("all", "population") else []
    with game:
        try:
            seconds = watch(game, args.generations, args.every, viewers, progress=not viewers)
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
