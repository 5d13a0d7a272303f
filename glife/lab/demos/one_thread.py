"""Mistakes that need no second thread."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from glife.cells import Cells
from glife.kernels.python import NEIGHBOURS
from glife.lab.demos.stage import beside, board_of, code, compare

BAR = board_of(".#. .#. .#.")


def positions(grid: Cells) -> Iterator[tuple[int, int]]:
    """Row by row, from the top left."""
    return product(range(grid.shape[0]), range(grid.shape[1]))


def lives(alive: int, neighbours: int) -> int:
    return int(neighbours == 3 or (alive and neighbours == 2))


def count(grid: Cells, row: int, col: int) -> int:
    rows, cols = grid.shape
    around = [(row + down, col + right) for down, right in NEIGHBOURS]
    return sum(grid[r, c] & 1 for r, c in around if 0 <= r < rows and 0 <= c < cols)


def count_carelessly(grid: Cells, row: int, col: int) -> int:
    rows, cols = grid.shape
    around = [(row + down, col + right) for down, right in NEIGHBOURS]
    return sum(grid[r, c] & 1 for r, c in around if r < rows and c < cols)


def tick_in_place(grid: Cells) -> Cells:
    for row, col in positions(grid):
        grid[row, col] = lives(grid[row, col], count(grid, row, col))
    return grid


def tick(old: Cells, count: Callable[[Cells, int, int], int] = count) -> Cells:
    new = np.zeros_like(old)
    for row, col in positions(old):
        new[row, col] = lives(old[row, col], count(old, row, col))
    return new


def mark_in_place(grid: Cells) -> Cells:
    for row, col in positions(grid):
        grid[row, col] |= lives(grid[row, col] & 1, count(grid, row, col)) << 1
    return grid


def in_place() -> Iterator[str]:
    """Updating the grid that is being read wipes out a vertical bar."""
    yield "The mistake: one grid, updated row by row."
    yield code(tick_in_place)
    yield compare(BAR, tick_in_place(BAR.copy()))
    yield (
        "Why: all cells change at the same moment, so each must count the old generation. Here the bar's "
        "top cell dies first. The middle row then counts too few neighbours, so nothing is born, and the "
        "centre dies as well."
    )
    yield "The cure: read the old grid, and write a new one."
    yield code(tick)
    yield compare(BAR, tick(BAR))


def two_bit() -> Iterator[str]:
    """One grid is enough, with the old state in the low bit and the new one in the next."""
    yield "The mistake: one grid, with one bit for each cell."
    yield code(tick_in_place)
    yield compare(BAR, tick_in_place(BAR.copy()))
    yield "Why: a cell's new state overwrites its old one, which later neighbours still have to count."
    yield "The cure: count only the low bit, and write only the next one."
    yield code(count)
    yield code(mark_in_place)
    marked = mark_in_place(BAR.copy())
    yield "After this pass a cell is 0 (stays dead), 1 (dies), 2 (is born) or 3 (survives):"
    yield beside({"marked": marked}, marks="0123")
    yield "A second pass, grid >>= 1, drops the old state. With threads, each pass ends at a barrier."
    marked >>= 1
    yield compare(BAR, marked)


def negative_index() -> Iterator[str]:
    """Python's index -1 counts a cell from the far edge."""
    seed = board_of("...... .....# .....# .....# ......")
    yield "The mistake: guarding only the indexes that raise IndexError."
    yield code(count_carelessly)
    yield compare(seed, tick(seed, count_carelessly))
    yield (
        "Why: for a cell in column 0, the column to the left is -1. Python reads that as the last column, "
        "with no error, so the bar on the right edge gives birth to a cell on the left edge."
    )
    yield "The cure: test both ends."
    yield code(count)
    yield compare(seed, tick(seed, count))
