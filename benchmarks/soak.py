"""The compiled barrier under pressure. Run `python -m benchmarks.soak`; it takes some minutes."""

import subprocess
import sys
from collections.abc import Iterator

import numpy as np

from benchmarks.race import race, rate, seconds, show
from glife import Game
from glife.lab.ready import soup

GENERATIONS = {2: 3_000_000, 3: 600_000, 4: 400_000, 7: 200_000, 16: 100_000, 33: 50_000, 64: 30_000}


def soak() -> Iterator[list[object]]:
    for workers, generations in GENERATIONS.items():
        # Under this rule a cell is the parity of its neighbours, so one wrong cell never heals.
        games = [
            Game(soup((131, 193)), "B1357/S1357", "wrap", workers=n, kernel="simd") for n in (1, workers)
        ]
        took = [seconds(lambda game=game, count=generations: game.run(count)) for game in games]
        if not games[0].population or not np.array_equal(games[0].cells, games[1].cells):
            sys.exit(f"{workers} workers gave a wrong board")
        yield [workers, generations, took[1], "same"]


def main() -> None:
    rates = race({workers: rate((2048, 2048), workers=workers) for workers in (2, 16)})
    print(f"On 2048x2048, 16 workers take {rates[2] / rates[16]:.2f} times as long as 2.\n")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            show(
                ["workers, beside a busy process", "generations", "seconds", "board against 1 worker"], soak()
            )
        finally:
            busy.kill()


if __name__ == "__main__":
    main()
