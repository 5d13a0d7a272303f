"""A stripe is a range of columns. Each is computed by one thread, and no two share a cell."""

BOARD_SLICE_WIDTH: int | None = None
"""Columns in a stripe, for each `Game` that is given no `slice_width`. None lets glife choose."""


__all__ = ["BOARD_SLICE_WIDTH"]


def partition(cols: int, slice_width: int) -> list[range]:
    """Cut the columns into stripes. The last one takes what is left."""
    return [range(left, min(left + slice_width, cols)) for left in range(0, cols, slice_width)]


def deal(stripes: list[range], workers: int) -> list[list[range]]:
    """Give each worker a block of neighbouring stripes. The blocks differ by one stripe at most."""
    count = len(stripes)
    return [stripes[count * k // workers : count * (k + 1) // workers] for k in range(workers)]
