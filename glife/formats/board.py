"""What every reader gives and every writer takes."""

from typing import NamedTuple

from glife.cells import Cells


class Board(NamedTuple):
    cells: Cells
    rule: str = "B3/S23"
    edges: str = "dead"
    format: str = "native"  # what it was read from
