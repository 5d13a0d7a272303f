"""Many forms of each mistake inside a tick. The causes are model-labelled."""

import numpy as np

from lab.check.students import AROUND, by_rows, count, fate, from_halo, halo, right, split


def scan(order):
    """Update one cell at a time, in the grid that is being read."""

    def tick(cells, game):
        rows, cols = cells.shape
        grid = halo(cells, game).tolist()
        for r, c in order([(r, c) for r in range(rows) for c in range(cols)]):
            total = sum(grid[r][c : c + 3] + grid[r + 1][c : c + 3 : 2] + grid[r + 2][c : c + 3])
            grid[r + 1][c + 1] = int(total in game.rule[grid[r + 1][c + 1]])
        return np.array(grid)[1:-1, 1:-1]

    return tick


def column_at_a_time(cells, game):
    padded = halo(cells, game)
    for col in range(cells.shape[1]):
        padded[1:-1, col + 1] = from_halo(padded[:, col : col + 3], game)[:, 0]
    return padded[1:-1, 1:-1]


def deaths_then_births(cells, game):
    left = cells & right(cells, game)
    return left | (right(left, game) & (1 - cells))


def later(tick):
    """Right once, as with `old = new` in place of a copy."""
    return lambda cells, game: (tick if game.age else right)(cells, game)


def beyond(edit):
    """Compute with a halo that `edit(padded, cells)` has filled in."""

    def tick(cells, game):
        padded = np.pad(cells, 1)
        edit(padded, cells)
        return from_halo(padded, game)

    return tick


def negative_index(padded, cells):
    padded[:-1, :-1] = np.pad(cells, (1, 0), "wrap")


def flat_index(padded, cells):
    padded[2:, 0], padded[:-2, -1] = cells[:, -1], cells[:, 0]


def cylinder(padded, cells):
    padded[1:-1] = np.pad(cells, [(0, 0), (1, 1)], "wrap")


def torus_without_corners(padded, cells):
    padded[:] = np.pad(cells, 1, "wrap")
    padded[:: len(padded) - 1, :: padded.shape[1] - 1] = 0


def other_edges(cells, game):
    return from_halo(np.pad(cells, 1, "constant" if game.wrap else "wrap"), game)


def only(computed, rest):
    """Compute the part `computed(rows, cols)`. The rest is frozen, cleared, or left in the spare grid."""

    def tick(cells, game):
        new = {"frozen": cells, "cleared": 0 * cells, "spare": game.spare}[rest].copy()
        part = computed(*cells.shape)
        new[part] = right(cells, game)[part]
        return new

    return tick


def border_as_halo(cells, game):
    return np.pad(right(np.pad(cells[1:-1, 1:-1], 1), game)[1:-1, 1:-1], 1)


def cells_left_over(cells, game):
    new = right(cells, game).ravel()
    new[cells.size // 4 * 4 :] = 0
    return new.reshape(cells.shape)


def unset_memory(cells, game):
    garbage = np.random.default_rng(0).integers(2, size=cells.shape)
    return np.where(np.indices(cells.shape)[1] < cells.shape[1] // 4 * 4, right(cells, game), garbage)


def stripes(cuts, sides):
    """Each stripe takes the two columns beside it from `sides(block, seed_block)`."""

    def tick(cells, game):
        padded, seed, new = halo(cells, game), halo(game.seed, game), 0 * cells
        for start, end in cuts(cells.shape[1]):
            block = padded[:, start : end + 2].copy()
            block[:, [0, -1]] = sides(block, seed[:, start : end + 2])
            new[:, start:end] = from_halo(block, game)
        return new

    return tick


def missing(block, seed):
    return 0


def stale(block, seed):
    return seed[:, [0, -1]]


def parts(number):
    return lambda length: split(length, number)


def width(columns):
    return lambda length: [(start, min(start + columns, length)) for start in range(0, length, columns)]


def tiles(cells, game):
    new = 0 * cells
    for top, bottom in split(len(cells), 3):
        for left, end in split(cells.shape[1], 3):
            new[top:bottom, left:end] = from_halo(np.pad(cells[top:bottom, left:end], 1), game)
    return new


def neighbourhood(offsets):
    return lambda cells, game: from_halo(halo(cells, game), game, offsets)


def toggled(half, number):
    """The rule with one count added to, or taken from, its births (0) or its survivals (1)."""

    def tick(cells, game):
        rule = [numbers ^ {number} if index == half else numbers for index, numbers in enumerate(game.rule)]
        return fate(cells, count(halo(cells, game)), rule)

    return tick


def wrong_stride(cells, game):
    return right(cells.reshape(cells.shape[::-1]), game).reshape(cells.shape)


def swapped_bounds(cells, game):
    rows, cols = cells.shape
    return right(cells, game)[np.ix_(range(cols), range(rows))]


def flip_one_cell(cells, game):
    new = right(cells, game)
    new[len(new) // 2, new.shape[1] // 3] ^= 1
    return new


FORMS = {
    "in-place": {
        "by rows": scan(list),
        "rows from the bottom": lambda cells, game: by_rows(column_at_a_time)(cells[::-1], game)[::-1],
        "scattered": scan(lambda places: sorted(places, key=lambda place: (place[0] * 7 + place[1] * 3) % 5)),
        "a column at a time": column_at_a_time,
        "deaths, then births": deaths_then_births,
        "one half": lambda cells, game: np.where(
            np.indices(cells.shape)[1] < 30, column_at_a_time(cells, game), right(cells, game)
        ),
        "grids aliased": later(by_rows(column_at_a_time)),
    },
    "wrong-edges": {
        "the other edges": other_edges,
        "negative index": beyond(negative_index),
        "flat index": beyond(flat_index),
        "cylinder": by_rows(beyond(cylinder)),
        "torus without corners": beyond(torus_without_corners),
        "modulo one less": lambda cells, game: from_halo(np.pad(cells[:-1, :-1], (1, 2), "wrap"), game),
        "clamped": lambda cells, game: from_halo(np.pad(cells, 1, "edge"), game),
    },
    "border-skipped": {
        "frozen": only(lambda rows, cols: np.s_[1:-1, 1:-1], "frozen"),
        "cleared": only(lambda rows, cols: np.s_[1:-1, 1:-1], "cleared"),
        "top and left": only(lambda rows, cols: np.s_[1:, 1:], "spare"),
        "last column": only(lambda rows, cols: np.s_[:, :-1], "frozen"),
        "used as the halo": border_as_halo,
    },
    "stripe-seam": {
        "two stripes": stripes(parts(2), missing),
        "sixteen bands": by_rows(stripes(parts(16), missing)),
        "stale": stripes(parts(3), stale),
        "each a torus": stripes(parts(5), lambda block, seed: block[:, [-2, 1]]),
        "width 1": stripes(width(1), missing),
        "width 256": stripes(width(256), stale),
        "tiles": tiles,
        "last column of each": only(lambda rows, cols: np.s_[:, np.arange(cols) % 8 != 7], "cleared"),
    },
    "remainder": {
        "one column": only(lambda rows, cols: np.s_[:, : cols // 2 * 2], "frozen"),
        "rows": only(lambda rows, cols: np.s_[: rows // 7 * 7], "spare"),
        "tiles": only(lambda rows, cols: np.s_[: rows // 8 * 8, : cols // 8 * 8], "cleared"),
        "wider than the board": only(lambda rows, cols: np.s_[:, : cols // 128 * 128], "frozen"),
        "cells": cells_left_over,
        "unset memory": unset_memory,
        "not printed": lambda cells, game: right(cells, game)[:, : cells.shape[1] // 4 * 4],
    },
    "counts-self": {"whole block": neighbourhood([*AROUND, (0, 0)])},
    "wrong-rule": {"births on 6": toggled(0, 6), "survival on 8": toggled(1, 8), "on 0": toggled(1, 0)},
    "transposed": {
        "stride": wrong_stride,
        "bounds": swapped_bounds,
        "stored turned": lambda cells, game: right(cells, game).T,
        "split by the rows": only(lambda rows, cols: np.s_[:, :rows], "cleared"),
    },
    "extra-generations": {
        "two ticks": lambda cells, game: right(right(cells, game), game),
    },
    "unknown": {
        "four neighbours": neighbourhood([(0, 1), (1, 0), (0, -1), (-1, 0)]),
        "seven neighbours": neighbourhood(AROUND[1:]),
        "one neighbour twice": neighbourhood([*AROUND[1:], AROUND[-1]]),
        "one cell flipped": flip_one_cell,
        "row 4 dead": only(lambda rows, cols: np.arange(rows) != 4, "cleared"),
        "half left blank": only(lambda rows, cols: np.s_[:, : cols // 2], "cleared"),
        "never swapped": lambda cells, game: cells,
        "never cleared": lambda cells, game: right(cells, game) | game.spare,
        "drifts": lambda cells, game: np.roll(right(cells, game), 1, axis=1),
        "late": lambda cells, game: right(cells, game) if game.age < 30 else cells,
    },
}
