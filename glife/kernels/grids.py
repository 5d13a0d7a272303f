"""The two grids: the old one, which every worker reads, and the new one, which they share out and write."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from glife.cells import Cells
from glife.stripes import Tile

Kernel: TypeAlias = Callable[[Any, Any, Tile], object]
"""`kernel(old, new, tile)` computes one tile. It knows nothing of threads."""


class Grids:
    """One byte to a cell. A kernel with another layout brings its own subclass."""

    def __init__(self, rows: int, cols: int) -> None:
        self.old, self.new = np.zeros((rows, cols), np.uint8), np.zeros((rows, cols), np.uint8)

    def read(self, columns: range) -> Cells:
        """A copy of these columns of the current generation."""
        return self.old[:, columns.start : columns.stop].copy()

    def write(self, columns: range, cells: Cells) -> None:
        self.old[:, columns.start : columns.stop] = cells

    def population(self) -> int:
        return int(np.count_nonzero(self.old))
