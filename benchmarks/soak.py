"""The barriers and the lazy kernel under pressure. Run `python -m benchmarks.soak`; it takes some minutes."""

import sys
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from benchmarks.race import race, rate, seconds, show
from benchmarks.skipping import busy_process
from glife import Game
from glife.cells import Cells
from glife.lab.ready import pattern, soup

GENERATIONS = {2: 1_000_000, 3: 200_000, 4: 100_000, 7: 60_000, 16: 30_000, 64: 10_000}
PARITY = "B1357/S1357"  # a cell is the parity of its neighbours, so one wrong cell never heals


def compared(cells: Cells, rule: str, generations: int, **settings: Any) -> list[object]:
    alone, team = Game(cells, rule, "wrap", kernel="simd", workers=1), Game(cells, rule, "wrap", **settings)
    alone.run(generations)
    took = seconds(lambda: team.run(generations))
    if not alone.population or not np.array_equal(alone.cells, team.cells):
        sys.exit(f"{settings} gave a wrong board")
    return [team.kernel, team.schedule, team.workers, generations, took]


def soak() -> Iterator[list[object]]:
    # A gun and two soups on a torus: the gliders keep waking ground that has settled.
    gun = pattern("gosper-gun", (311, 523))
    gun[:60, :60], gun[-70:, -200:-100] = soup((60, 60)), soup((70, 100))
    gliders = np.tile(pattern("glider", (101, 131)), (3, 4))  # which never collide, and so never settle
    for schedule, (workers, generations) in product(("static", "cyclic", "dynamic"), GENERATIONS.items()):
        team = {"schedule": schedule, "workers": workers}
        yield compared(soup((131, 193)), PARITY, generations, kernel="simd", **team)
        yield compared(soup((131, 193)), PARITY, generations // 10, kernel="bytes", partition="tiles", **team)
        yield compared(soup((131, 193)), PARITY, generations // 1000, kernel="numpy", **team)
        for cells in (gun, gliders):
            yield compared(cells, "life", generations // 5, kernel="lazy", **team)


def main() -> None:
    rates = race({workers: rate((2048, 2048), workers=workers) for workers in (2, 16)})
    print(f"On 2048x2048, 16 workers take {rates[2] / rates[16]:.2f} times as long as 2.\n")
    with busy_process():
        show(["kernel", "schedule", "workers", "generations", "seconds beside a busy process"], soak())
    print("Every board was the same as one worker's.")


if __name__ == "__main__":
    main()
