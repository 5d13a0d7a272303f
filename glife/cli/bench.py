"""Time every combination of slice width, workers, schedule and kernel, and say which is fastest.

With no arguments it takes about 20 seconds. Lists are comma-separated."""

import json
from argparse import ArgumentParser, Namespace

from glife.cli import boards
from glife.cli.options import add_rule_flags, list_of, positive, positive_or_auto
from glife.formats import Board
from glife.formats.request import make_request
from glife.lab.bench import report
from glife.lab.bench.plot import plot
from glife.lab.bench.results import Record, findings
from glife.lab.bench.sweep import Sweep, soup_shape
from glife.lab.bench.timing import RUNS, Bench
from glife.lab.ready import soup
from glife.views.export import check_results, write_text
from glife.views.figure import save_figure

EXAMPLES = """
  glife bench --plot widths.png
  glife bench --size 1024x1024 --slice-width 1,8,64,auto --workers 1,2 --schedule static --csv widths.csv
  glife bench boards/soup-200x300.txt --kernel numpy,simd --schedule static
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a board (default: a soup of --size)")
    flag, counts = parser.add_argument_group("what to compare").add_argument, list_of(positive_or_auto)
    flag("-w", "--slice-width", type=counts, default=[], metavar="LIST", help="default: 1, 8, 64, ..., auto")
    flag("-j", "--workers", type=counts, default=[], metavar="LIST", help="default: all usable cores, and 1")
    flag("--schedule", type=list_of(str), default=[], metavar="LIST", help="default: static,pool,spawn")
    flag("--kernel", type=list_of(str), default=["auto"], metavar="LIST", help="names, or FILE.py:FUNCTION")
    flag("--generations", type=positive, metavar="N", help="in each run (default: fitted to each setting)")
    flag("--runs", type=positive, default=RUNS, metavar="N", help=f"of each setting (default: {RUNS})")
    flag = parser.add_argument_group("writing the results").add_argument
    flag("--json", metavar="FILE", help="every run's time, and the machine")
    flag("--csv", metavar="FILE", help="one row for each setting")
    flag("--markdown", metavar="FILE", help="the table and what it shows")
    flag("--plot", metavar="FILE", help="time against width and speed-up against workers, as .svg or .png")
    add_rule_flags(parser)
    boards.add_reading_flags(parser)


def main(args: Namespace) -> int:
    check_results(args.file, [args.json, args.csv, args.markdown], args.plot)
    board = soup_for(args) if args.file is None else boards.read(args)
    rows, cols = board.cells.shape
    bench = Bench(board, Sweep((rows, cols), args.slice_width, args.workers, args.schedule, args.kernel))
    try:
        bench.measure(args.runs, args.generations)
    except KeyboardInterrupt:
        if bench.timings:
            deliver(args, findings(bench, complete=False))
        raise
    deliver(args, findings(bench))
    return 0


def soup_for(args: Namespace) -> Board:
    boards.check_no_file(args)
    request = make_request(args.pad, args.size, args.max_cells, args.rule, args.edges)
    return request.apply(Board(soup(request.size or soup_shape(args.kernel)), "B3/S23", "dead"))


def deliver(args: Namespace, found: Record) -> None:
    texts = [
        (args.json, json.dumps(found, indent=1) + "\n"),
        (args.csv, report.as_csv(found)),
        (args.markdown, report.as_markdown(found)),
    ]
    try:
        if all(path != "-" for path, _ in texts):
            print(report.as_text(found), end="", flush=True)
    finally:  # a closed pipe must not cost the user the files
        for path, text in texts:
            if path is not None:
                write_text(path, text)
        if args.plot is not None:
            save_figure(plot(found), args.plot)
