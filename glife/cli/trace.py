"""Show which thread computed which stripe, and when.

Unless told otherwise, it runs 4 workers on about 8 stripes. A trace holds at most 50000 spans (stripes
times generations), and a page at most 500 generations."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace

from glife.cli import boards
from glife.cli.exits import say
from glife.cli.options import add_rule_flags, add_thread_flags, positive, thread_settings
from glife.errors import UsageError
from glife.lab.trace import page, perfetto, terminal
from glife.lab.trace.record import plan_to_show, record
from glife.views.export import check_results, write_text
from glife.views.text import speed_of

EXAMPLES = """
  glife trace 3 boards/soup-32x48.txt
  glife trace 5 boards/soup-200x300.txt --kernel python --schedule pool -j 3 -o run.html
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("generations", type=positive, metavar="GENERATIONS")
    parser.add_argument("file", metavar="FILE", help="the board; - is standard input")
    parser.add_argument(
        "-o", dest="output", metavar="FILE", help="also write a page (.html), or .json for Perfetto"
    )
    parser.add_argument("-v", dest="verbose", action="store_true", help="also say how fast it ran, traced")
    add_rule_flags(parser)
    add_thread_flags(parser)
    boards.add_reading_flags(parser)


def main(args: Namespace) -> int:
    kind = None if args.output is None else os.path.splitext(args.output)[1].lower()
    if kind is not None:
        if kind not in (".html", ".json"):
            raise UsageError(f"a trace's name must end in .html or .json, and {args.output} does not")
        if kind == ".html":
            page.check_length(args.generations)
        check_results(args.file, [args.output], None, [args.kernel])
    board = boards.read(args)
    plan = plan_to_show(board, args.generations, **thread_settings(args))
    trace = record(board, plan, args.generations)
    if kind == ".html":
        write_text(args.output, page.as_page(trace, board, args.file))
    elif kind == ".json":
        write_text(args.output, perfetto.as_json(trace))
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    print(terminal.as_text(trace, shutil.get_terminal_size().columns, colour), end="")
    if args.verbose:
        say(speed_of(args.generations, plan.shape, board.rule, board.edges, trace.barriers[-1]))
    return 0
