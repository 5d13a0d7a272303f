"""This tree beside a checkout of an earlier release."""

import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from benchmarks.race import GLIFE, Contender, race, seconds, show

HERE = Path(__file__).parent.parent

# A process can be fast or slow for as long as it lives, so each round starts a new one.
TIMER = """
import sys, time, numpy, glife
side, generations, calls = map(int, sys.argv[1:])
cells = numpy.random.default_rng(0).integers(0, 2, (side, side), numpy.uint8)
game = glife.Game(cells, kernel="numpy" if calls > 1 else "simd")
for _ in range(2):
    start = time.perf_counter()
    for _ in range(calls):
        game.run(generations)
print(time.perf_counter() - start)
"""
ROUNDS = 61


def release(args: Namespace) -> None:
    """This tree's time over that of an earlier release, with nothing skipped."""
    if not args.release:
        return print("Skipped: give --release, the path of a checkout.\n")

    def timer(tree: Path, *job: int) -> Contender:
        command = [sys.executable, "-c", TIMER, *map(str, job)]
        return lambda: float(subprocess.check_output(command, cwd=tree))

    def computing(name: str, *job: int) -> list[object]:
        ours, theirs = race({tree: timer(tree, *job) for tree in (HERE, args.release)}, ROUNDS).values()
        return [name, ours / theirs]

    def small_job(tree: Path) -> Contender:
        command = [*GLIFE, "3", "boards/soup-32x48.txt"]
        return lambda: seconds(
            lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True, cwd=tree)
        )

    rows = [computing(f"{side}²", side, 2**32 // side**2, 1) for side in (256, 1024, 4096, 16384)]
    rows.append(computing("200 ticks of 32²", 32, 1, 200))
    ours, theirs = race({tree: small_job(tree) for tree in (HERE, args.release)}, ROUNDS).values()
    return show(["job", "ratio"], [*rows, ["3 generations of 32x48, whole process", ours / theirs]])
