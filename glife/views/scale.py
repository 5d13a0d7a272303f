import numpy as np

from glife.cells import Cells


def densities(cells: Cells, down: int, across: int) -> "np.typing.NDArray[np.float64]":
    """The share of live cells in each block of this height and width."""
    rows, cols = cells.shape
    tops, lefts = np.arange(0, rows, down), np.arange(0, cols, across)
    live = np.array([np.add.reduceat(cells[top : top + down].sum(axis=0), lefts) for top in tops], float)
    live /= np.outer(np.diff(tops, append=rows), np.diff(lefts, append=cols))
    return live
