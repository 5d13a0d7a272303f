"""The boards that a program is tried on. They are the same every time."""

import io
from typing import TypeAlias

import numpy as np

from glife.cells import Cells, draw
from glife.formats import Board, native

Shape: TypeAlias = tuple[int, ...]

# Prime sides leave a remainder under every even split.
PLAIN = (59, 71)
WIDE = (23, 523)
TALL = (263, 19)
LARGE = (101, 127)  # enough work for threads to overlap

ROOMY = 10  # on a board with a shorter side, edges, seams and the inside cannot be told apart


def soup(shape: Shape, fill: float = 0.4, seed: int = 0) -> Cells:
    cells = (np.random.default_rng([seed, *shape]).random(shape) < fill).astype(np.uint8)
    if seed % 2 == 0 and min(shape) >= ROOMY:
        # Chance seldom gives birth in a corner, where a birth shows that the cell was computed at all.
        cells[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])] = 0
        corner = cells if seed % 4 else cells[::-1, ::-1]
        corner[:2, :2] = [[0, 1], [1, 1]]
    return cells


def suite(lap: int = 0) -> list[tuple[Cells, int]]:
    """Boards with their numbers of generations, the most telling first. Each lap has new soups."""
    return [
        (soup(PLAIN, 0.4, lap), 4),
        (soup(PLAIN[::-1], 0.4, lap + 1), 3),
        (soup((37, 41), 0.8, lap + 1), 1),  # this and the next hold the rare neighbour counts
        (soup((41, 37), 0.15, lap + 2), 2),
        (soup(WIDE, 0.4, lap + 1), 2),
        (soup(TALL, 0.4, lap + 1), 2),
        (soup((32, 64), 0.5, lap + 1), 3),
        (np.pad(soup((9, 9), 0.3, lap), 1, constant_values=1), 3),  # live edges and corners
        (soup((23, 29), 0.4, lap + 1), 40),
        (soup(LARGE, 0.4, lap), 5),
        (soup((1, 37), 0.7, lap), 3),
        (soup((37, 1), 0.7, lap), 3),
        (np.ones((2, 3), np.uint8), 3),
        (np.ones((1, 1), np.uint8), 1),
        (np.zeros((5, 7), np.uint8), 3),
    ]


def rows_of(cells: Cells) -> list[str]:
    return b"".join(draw(cells)).decode().split()


def board_file(cells: Cells) -> bytes:
    """The native format, exactly as the C original reads it."""
    file = io.BytesIO()
    native.write(Board(cells), file)
    return file.getvalue()
