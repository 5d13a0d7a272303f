"""Run a classic mistake, show its result beside the right one, and run the cure. With no name, list them."""

import textwrap
from argparse import ArgumentParser, Namespace

from glife.lab.demos import DEMOS

EXAMPLES = """
  glife demo
  glife demo no-barrier
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=DEMOS, metavar="NAME", help=", ".join(DEMOS))


def main(args: Namespace) -> int:
    if args.name is None:
        for name, demo in DEMOS.items():
            print(f"{name:16}{demo.__doc__}")
    else:
        paragraphs = [f"{args.name}: {DEMOS[args.name].__doc__}", *DEMOS[args.name]()]
        print("\n\n".join(text if text.startswith(" ") else textwrap.fill(text, 80) for text in paragraphs))
    return 0
