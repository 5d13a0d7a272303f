"""What `glife measure` costs beyond the run that it measures."""

import tempfile
from argparse import Namespace
from functools import partial
from pathlib import Path

import glife
from benchmarks.race import GLIFE, process, race, seconds, show
from glife.lab.ready import soup
from glife.measures import lz_complexity


def measure(args: Namespace) -> None:
    """`glife measure` over a plain run, as whole processes; and the Lempel-Ziv count of one long row."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        board = Path(folder, "soup.pbm")
        for side, generations in ((512, 20_000), (2048, 20_000)):
            glife.save(soup((side, side)), board)
            commands = {
                "plain": process(*GLIFE, generations, board, "--print", "none"),
                "measure": process(*GLIFE, "measure", generations, board, "--rule", "life"),
            }
            plain, measured = race(commands, 3).values()
            rows.append([f"{side}²", generations, plain, measured, measured / plain])
    show(["board", "generations", "plain (s)", "measure (s)", "ratio"], rows)
    counts = {n: partial(seconds, partial(lz_complexity, soup((1, n)))) for n in (10**4, 10**5, 10**6)}
    show(["cells in a row", "microseconds a cell"], [[n, 1e6 * s / n] for n, s in race(counts, 1).items()])
