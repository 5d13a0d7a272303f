"""Test a Life program in any language, and say why it is wrong.

The program is called as COMMAND GENERATIONS FILE. It prints the seed and every
generation, or only the last board, in . and # or in 0 and 1. --rule and --edges
say what is right; they are not passed on. The exit status is 0 if the program
is right, and 1 if not. This is no sandbox: the program runs with your rights.
"""

import argparse

from glife.cli.options import add_rule_flags, positive_float
from glife.lab.check import TIMEOUT, check_command
from glife.system.files import check_writable
from glife.views.export import write_text

EXAMPLES = """
  glife check -- ./life
  glife check --edges wrap --rule highlife -- python3 life.py
  glife check --timeout 20 --json result.json -- java Life
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rule_flags(parser)
    parser.add_argument(
        "--timeout",
        type=positive_float,
        default=TIMEOUT,
        metavar="S",
        help="seconds that one run may take (default: %(default)g)",
    )
    parser.add_argument("--json", metavar="FILE", help="also write the verdict as JSON; - for only that")
    parser.add_argument("program", nargs="+", metavar="COMMAND", help="the program and its flags, after --")


def main(args: argparse.Namespace) -> int:
    if args.json is not None:
        check_writable(args.json)
    report = check_command(args.program, rule=args.rule, edges=args.edges, timeout=args.timeout)
    if args.json != "-":
        print(report)
    if args.json is not None:
        write_text(args.json, report.as_json())
    return 0 if report.verdict.passed else 1
