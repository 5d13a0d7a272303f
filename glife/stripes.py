"""A partition cuts the board into tiles. Each is computed by one thread, and no two share a cell."""

from typing import NamedTuple

BOARD_SLICE_WIDTH: int | None = None
"""Columns in a stripe, for each `Game` that is given no `slice_width`. None lets glife choose."""

__all__ = ["BOARD_SLICE_WIDTH"]


class Tile(NamedTuple):
    """A rectangle of the board. A stripe is a tile of the board's full height."""

    rows: range
    columns: range


def cut(length: int, size: int) -> list[range]:
    """Cut the rows, or the columns, into ranges of this size. The last one takes what is left."""
    return [range(start, min(start + size, length)) for start in range(0, length, size)]


def partition(rows: int, cols: int, slice_height: int, slice_width: int) -> list[Tile]:
    """The tiles of a board, in reading order."""
    stripes = cut(cols, slice_width)
    return [Tile(band, columns) for band in cut(rows, slice_height) for columns in stripes]


def deal_blocks(tiles: list[Tile], workers: int) -> list[list[Tile]]:
    """Give each worker a block of neighbouring tiles. The blocks differ by one tile at most."""
    count = len(tiles)
    return [tiles[count * k // workers : count * (k + 1) // workers] for k in range(workers)]
