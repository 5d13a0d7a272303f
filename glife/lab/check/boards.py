"""The boards that a program is tried on. They are the same every time."""

from typing import TypeAlias

import numpy as np

from glife.cells import Cells, draw

Shape: TypeAlias = tuple[int, ...]

# Prime sides leave a remainder under every even split.
FIRST = (11, 11)
PLAIN = (59, 71)
WIDE = (23, 523)
TALL = (263, 19)
LARGE = (101, 127)  # enough work for threads to overlap

ROOMY = 10  # on a board with a shorter side, edges, seams and the inside cannot be told apart
LONG_RUN = 20_000  # generations, if the program is quick enough; a faulty barrier seldom fails sooner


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
        (fading(settles=lap % 2 == 1), 12),
        (blinkers(), LONG_RUN),
    ]


def fading(settles: bool) -> Cells:
    """Under Life's rule a diagonal dies out from its ends, first in some stripes and then in all."""
    cells = np.pad(np.eye(9, dtype=np.uint8), 2)
    cells[1:3, -3:-1] = settles  # a block
    return cells


def blinkers() -> Cells:
    """They never settle, and one that a late thread spoils stays spoilt."""
    cells = np.zeros((9, 9), np.uint8)
    cells[np.ix_([2, 6], [1, 2, 3, 5, 6, 7])] = 1
    return cells


def allowed_shape(shape: Shape, least: int, most: int | None, square: bool) -> Shape:
    """The nearest shape within limits. Sides that must change become different primes, if they can."""
    rows, cols = (shape[0], shape[0]) if square else shape
    if min(rows, cols) < least:
        roomy = min(rows, cols) >= ROOMY
        primes = [
            side for side in range(least, min(least + 100, (most or least + 100) + 1)) if is_prime(side)
        ]
        low, high = [*primes, least, least][:2] if roomy else (least, least)
        rows, cols = rows if rows >= least else low, cols if cols >= least else high
    if most and max(rows, cols) > most:
        primes = [side for side in range(most, max(least - 1, most // 2), -1) if is_prime(side)]
        high, low = [*primes, most, most][:2]
        rows, cols = rows if rows <= most else low if rows < cols else high, cols if cols <= most else high
        cols = low if rows == cols and shape[0] > shape[1] else cols
    return (rows, rows) if square else (rows, cols)


def is_prime(number: int) -> bool:
    return number > 1 and all(number % factor for factor in range(2, int(number**0.5) + 1))


def smaller_shape(shape: Shape, factor: float = 0.8) -> Shape:
    """Odd sides, none of which is made shorter than the first run's."""
    return tuple(min(side, max(int(side * factor) | 1, FIRST[0])) for side in shape)


def resized(board: Cells, shape: Shape) -> Cells:
    """Lines are dropped from the middle, so that the edges stay as they are. More are made by repeating."""
    for axis, side in enumerate(shape):
        lines = np.arange(side)
        lines[(side + 1) // 2 :] += max(0, board.shape[axis] - side)
        board = board.take(lines, axis, mode="wrap")
    return board


def rows_of(cells: Cells) -> list[str]:
    return b"".join(draw(cells)).decode().split()
