"""A board that arrives from the top down, one character to a cell."""

import numpy as np

from glife.cells import Cells
from glife.errors import BoardError, counted
from glife.formats.parsing.text import Block
from glife.formats.request import Request


def check_width(block: Block, cols: int, reason: str, blank_lines: bool = False) -> None:
    """Refuse the first line of another length. The reason says where `cols` came from."""
    lengths = list(map(len, block.text.split("\n")))
    if wrong := set(lengths) - {cols, 0 if blank_lines else cols}:
        index = min(map(lengths.index, wrong))
        raise BoardError(f"this row has {counted(lengths[index], 'cell')}, but {reason}", block.line + index)


def to_cells(text: str, cols: int, live: str) -> Cells:
    """Turn lines that have passed `check_width` into cells."""
    marks = np.frombuffer(text.encode().replace(b"\n", b""), np.uint8)
    cells: Cells = (marks == ord(live)).view(np.uint8).reshape(-1, cols)
    return cells


class Rows:
    """Gathers bands of rows. Memory is taken as they come, so a false header costs nothing."""

    def __init__(self, cols: int, request: Request) -> None:
        self.cols, self._request = cols, request
        self._bytes = bytearray()

    def __len__(self) -> int:
        return len(self._bytes) // self.cols

    def add(self, band: Cells) -> None:
        self._request.check(len(self) + len(band), self.cols)
        self._bytes += band.tobytes()

    def cells(self) -> Cells:
        return np.frombuffer(self._bytes, np.uint8).reshape(-1, self.cols)
