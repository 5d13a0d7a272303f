"""Small Life programs that run in this process, and the parts to build wrong ones from.

A tick is a function `(cells, game) -> cells`. `game.age` counts the ticks so far, `game.seed` is the first
board, and `game.spare` is the board before this one: what the other of two swapped grids would hold.
"""

from types import SimpleNamespace

import numpy as np

from glife.lab.check.trial import Answer
from glife.lab.check.verdict import check
from glife.rule import parse_rule

AROUND = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]


def text_of(cells, marks=".#", gap=""):
    table = bytes.maketrans(b"\0\1", marks.encode())
    return "".join(gap.join(row.tobytes().translate(table).decode()) + "\n" for row in cells)


def like_the_original(boards):
    blocks = [f"Generation {number}:\n{text_of(board)}" for number, board in enumerate(boards)]
    return "\n".join(blocks).replace("Generation 0", "Seed board")


STYLES = {
    "original": like_the_original,
    "last": lambda boards: text_of(boards[-1]),
    "digits": lambda boards: "".join(text_of(board, "01", " ") for board in boards),
}


def program(tick, rule="life", edges="dead", style=like_the_original):
    def run(cells, generations):
        game = SimpleNamespace(rule=parse_rule(rule), wrap=edges == "wrap", seed=cells, spare=0 * cells)
        boards = [cells]
        try:
            for game.age in range(generations):
                boards.append(tick(boards[-1].copy(), game).astype(np.uint8))
                game.spare = boards[-2]
        except (IndexError, ValueError) as error:
            return Answer("", "crash", str(error))
        return Answer(style(boards))

    return run


def judge(student, rule="life", edges="dead", seconds_a_run=0.6):
    """Check a program on a clock that only its runs move, so that a busy machine changes nothing."""
    runs = []

    def counted(cells, generations):
        runs.append(generations)
        return student(cells, generations)

    return check(counted, parse_rule(rule), wrap=edges == "wrap", clock=lambda: len(runs) * seconds_a_run)


def halo(cells, game):
    return np.pad(cells, 1, "wrap" if game.wrap else "constant")


def count(padded, offsets=AROUND):
    rows, cols = padded.shape
    return sum(padded[1 + r : rows - 1 + r, 1 + c : cols - 1 + c] for r, c in offsets)


def fate(cells, counts, rule):
    table = np.array([[number in numbers for number in range(20)] for numbers in rule], np.uint8)
    return table[cells, counts]


def from_halo(padded, game, offsets=AROUND):
    return fate(padded[1:-1, 1:-1], count(padded, offsets), game.rule)


def right(cells, game):
    return from_halo(halo(cells, game), game)


def split(length, parts):
    """The start and the end of each stripe. The last takes what is left."""
    starts = [length // parts * part for part in range(parts)]
    return [(start, end) for start, end in zip(starts, [*starts[1:], length], strict=True) if start < end]


def by_rows(tick):
    """The same mistake with rows for columns."""

    def turned(cells, game):
        return tick(cells.T, SimpleNamespace(**vars(game) | {"seed": game.seed.T, "spare": game.spare.T})).T

    return turned
