"""Shifted slices, one byte to a cell. NumPy drops the GIL while it adds, so wide stripes overlap."""

import numpy as np

from glife.cells import Cells, bands
from glife.rule import Rule
from glife.stripes import Tile


def step(rule: Rule, wrap: bool, old: Cells, new: Cells, tile: Tile) -> None:
    """Compute one tile, a band of rows at a time."""
    stripe = slice(tile.columns.start, tile.columns.stop)
    for band in bands(tile.rows.stop, len(tile.columns), tile.rows.start):
        block = with_halo(old, band, stripe, wrap)
        threes = block[:-2] + block[1:-1] + block[2:]
        nines = threes[:, :-2] + threes[:, 1:-1] + threes[:, 2:]  # each cell and its eight neighbours
        new[band, stripe] = apply(rule, block[1:-1, 1:-1], nines).view(np.uint8)


def advance(cells: Cells, rule: Rule, wrap: bool) -> Cells:
    """The next generation of a whole board, on the calling thread."""
    new = np.empty(cells.shape, np.uint8)
    step(rule, wrap, cells, new, Tile(*map(range, cells.shape)))
    return new


def with_halo(cells: Cells, band: slice, stripe: slice, wrap: bool) -> Cells:
    """A copy of a block, inside a ring of its neighbours."""
    block = np.zeros((band.stop - band.start + 2, stripe.stop - stripe.start + 2), np.uint8)
    across = _pieces(stripe, cells.shape[1], wrap)
    for to_rows, rows in _pieces(band, len(cells), wrap):
        for to_cols, cols in across:
            block[to_rows, to_cols] = cells[rows, cols]
    return block


def _pieces(part: slice, size: int, wrap: bool) -> list[tuple[slice | int, slice | int]]:
    """Along one axis: where in the block each piece goes, and where on the board it comes from."""
    low, high = max(part.start - 1, 0), min(part.stop + 1, size)
    pieces: list[tuple[slice | int, slice | int]]
    pieces = [(slice(low - part.start + 1, high - part.start + 1), slice(low, high))]
    if wrap and part.start == 0:
        pieces.append((0, -1))
    if wrap and part.stop == size:
        pieces.append((-1, 0))
    return pieces


def apply(rule: Rule, cells: Cells, nines: Cells) -> "np.typing.NDArray[np.bool]":
    """A few comparisons are several times faster than a table look-up."""
    alive, lives = cells.view(bool), np.zeros(cells.shape, bool)
    surviving = {count + 1 for count in rule.survive}  # a live cell is one of its own nine
    for total in rule.born | surviving:
        hit = nines == total
        if total not in rule.born:
            hit &= alive
        elif total not in surviving:
            hit &= ~alive
        lives |= hit
    return lives
