"""A board as pixels, enlarged or shrunk to fit a screen."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np

from glife.cells import Cells

if TYPE_CHECKING:
    from PIL.Image import Image

COLOURS = ("#eef1f5", "#14213d")  # dead, live
SMALL, LARGE = 512, 2048  # pixels on the longer side: a picture grows up to the one, and shrinks to the other


def enlarge(cells: Cells, factor: int) -> Cells:
    """Make a square of pixels of each cell."""
    return cells.repeat(factor, axis=1).repeat(factor, axis=0)


def densities(cells: Cells, down: int, across: int) -> np.typing.NDArray[np.float64]:
    """The share of live cells in each block of this height and width."""
    rows, cols = cells.shape
    tops, lefts = np.arange(0, rows, down), np.arange(0, cols, across)
    live = np.array([np.add.reduceat(cells[top : top + down].sum(axis=0), lefts) for top in tops], float)
    live /= np.outer(np.diff(tops, append=rows), np.diff(lefts, append=cols))
    return live


def shrink(cells: Cells, factor: int) -> Cells:
    """Make a pixel of each square of cells. It is lit if the square has life, and is as full as the board.

    So a lone glider stays visible, and yet a soup does not turn solid.
    """
    if factor == 1:
        return cells
    shares = densities(cells, factor, factor)
    return np.asarray((shares > 0) & (shares >= np.count_nonzero(cells) / cells.size), np.uint8)


def shrinkage(shape: tuple[int, ...], height: int = LARGE, width: int = LARGE) -> int:
    """The least factor by which a board must shrink to fit."""
    return max(-(-shape[0] // height), -(-shape[1] // width))


def fitted(cells: Cells) -> Cells:
    """The board in the middle of a square of `SMALL` pixels."""
    pixels = enlarge(shrink(cells, shrinkage(cells.shape, SMALL, SMALL)), max(1, SMALL // max(cells.shape)))
    return np.pad(pixels, [((SMALL - side) // 2, (SMALL + 1 - side) // 2) for side in pixels.shape])


def image(cells: Cells) -> Image:
    from PIL import Image

    pixels = enlarge(shrink(cells, shrinkage(cells.shape)), max(1, SMALL // max(cells.shape)))
    picture = Image.fromarray(pixels)
    picture.putpalette(bytes.fromhex("".join(COLOURS).replace("#", "")))
    return picture


def png(cells: Cells) -> bytes | None:
    """The picture for a notebook. Without Pillow it is None, and the notebook shows text."""
    file = io.BytesIO()
    try:
        image(cells).save(file, "PNG")
    except ModuleNotFoundError:
        return None
    return file.getvalue()
