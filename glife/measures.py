"""How much information the cells hold, in bits.

```python
from glife.measures import block_entropy

block_entropy([0, 1, 0, 1], k=2)  # 1.0: half of the words are 01, and half are 10
```

Every measure works row by row. `data` is an array-like of 0 and 1: one row, a board, or a history of the
shape `(time, rows, columns)`. The rows of a board or a history are pooled. Anything else is a `ValueError`.
"""

from __future__ import annotations

import math
import operator
from array import array
from typing import TYPE_CHECKING, Any

import numpy as np

from glife.cells import Cells, as_cells, bands

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["block_entropy", "entropy_rate", "lz_complexity", "mutual_information"]


def block_entropy(data: ArrayLike, k: int = 1) -> float:
    """H(k), the Shannon entropy of the words of `k` cells: 0 for a blank board, and up to `k` for noise.

    A word starts at every cell, and wraps within its row. `k` runs from 1 to the length of a row.
    """
    rows = _rows(data)
    if not 1 <= (k := operator.index(k)) <= rows.shape[1]:
        raise ValueError(f"k must be from 1 to {rows.shape[1]}, the length of a row, not {k}")
    return _pair_entropy(rows, k - 1) if k <= 2 else _entropy(_word_counts(rows, k), rows.size)


def entropy_rate(data: ArrayLike, k: int = 2) -> float:
    """H(k) - H(k-1), with H(0) = 0: what a cell adds, from 0 to 1, to the `k - 1` cells on its left."""
    rows = _rows(data)
    return max(0.0, block_entropy(rows, k) - (block_entropy(rows, k - 1) if k > 1 else 0))


def mutual_information(data: ArrayLike, distance: int = 1) -> float:
    """What a cell tells about the one `distance` further along its row, wrapping: from 0 up to H(1)."""
    rows = _rows(data)
    # H(X) + H(Y) - H(X, Y). Rows wrap, so X and Y run over the same cells.
    return max(0.0, 2 * _pair_entropy(rows, 0) - _pair_entropy(rows, operator.index(distance)))


def lz_complexity(data: ArrayLike) -> float:
    """The mean over rows of c * log2(n) / n, where a row of n cells has c Lempel-Ziv (1976) phrases.

    A phrase ends at the first cell that makes it new, so that it cannot be copied from an earlier start.
    The tail is one phrase, as in Kaspar and Schuster's count. Rows do not wrap, and need two cells or more.
    Noise gives about 1, and more on short rows, so compare only rows of one length.
    """
    return float(lz_by_row(_rows(data)).mean())


def _rows(data: ArrayLike) -> Cells:
    given = np.asarray(data)
    if not 1 <= given.ndim <= 3 or given.size == 0:
        raise ValueError(f"data is a row, a board or a history with some cells, not the shape {given.shape}")
    return as_cells(given.reshape(-1, given.shape[-1]))


def _entropy(counts: NDArray[np.int64], total: int) -> float:
    shares = counts[counts > 0] / total
    return abs(float(shares @ np.log2(shares)))


def _pair_entropy(rows: Cells, distance: int) -> float:
    """The entropy of a cell with the one `distance` away, which at 0 is itself. Two counts give all four."""
    live = int(np.count_nonzero(rows))
    both = int(np.count_nonzero(rows & np.roll(rows, distance, axis=1))) if distance else live
    return _entropy(np.array([both, live - both, live - both, rows.size - 2 * live + both]), rows.size)


def _word_counts(rows: Cells, k: int) -> NDArray[np.int64]:
    if k > 16:  # too many words to give each a counter
        return np.unique(_words(rows, k, np.int64), return_counts=True)[1]
    counts = np.zeros(2**k, np.int64)
    for band in bands(*rows.shape):
        counts += np.bincount(_words(rows[band], k, np.uint16), minlength=2**k)
    return counts


def _words(rows: Cells, k: int, kind: type[np.integer[Any]]) -> NDArray[Any]:
    """A number for the word that starts at each cell. Equal numbers stand for equal words."""
    wrapped, words = np.concatenate([rows, rows[:, :k]], axis=1), np.zeros(rows.shape, kind)
    for offset in range(k):
        if offset >= 62 and words.max() >= 2**62:  # about to overflow, so renumber the words that occur
            words = np.unique(words, return_inverse=True)[1].reshape(rows.shape)
        words += words
        words += wrapped[:, offset : offset + rows.shape[1]]
    return words.ravel()


def lz_by_row(rows: Cells) -> NDArray[np.float64]:
    """The complexity of each row. `glife measure` takes many generations at once through this."""
    height, n = rows.shape
    if n < 2:
        raise ValueError("Lempel-Ziv complexity needs rows of two cells or more")
    if height < 32 or n > 16384:  # side by side is quadratic in n, but far faster for many short rows
        phrases = np.array([_phrases(row.tobytes()) for row in rows])
    else:
        group = max(2**22 // n, 512)
        phrases = np.concatenate(
            [_phrases_side_by_side(rows[r : r + group]) for r in range(0, height, group)]
        )
    return np.asarray(phrases * (math.log2(n) / n))


def _phrases(row: bytes) -> int:
    """A phrase goes on for as long as what it spells has also ended at an earlier cell."""
    moves, first_end = _suffix_automaton(row)
    phrases, state = 0, 0
    for end, cell in enumerate(row):
        state = moves[cell][state]
        if first_end[state] == end:
            phrases, state = phrases + 1, 0
    return phrases + (state != 0)


def _suffix_automaton(row: bytes) -> tuple[tuple[array[int], ...], array[int]]:
    """Blumer and others' automaton of all the words in a row, built in linear time.

    Following `moves[cell]` from the state 0 spells a word, and `first_end` says where that first ends.
    A state stands for words of up to `length` cells, and its `link` for their next shorter ending.
    """
    zero, one, link, length, first_end = (array("i", [0]) * (2 * len(row) + 1) for _ in range(5))
    moves, link[0], last, states = (zero, one), -1, 0, 1
    for end, cell in enumerate(row):
        move, state = moves[cell], last
        last, states = states, states + 1
        length[last], first_end[last] = end + 1, end
        while state >= 0 and not move[state]:
            move[state], state = last, link[state]
        if state < 0:
            continue
        link[last] = known = move[state]
        if length[known] > length[state] + 1:  # only its shorter words end here too, so they are split off
            split, states = states, states + 1
            zero[split], one[split], first_end[split] = zero[known], one[known], first_end[known]
            length[split], link[split] = length[state] + 1, link[known]
            link[known] = link[last] = split
            while state >= 0 and move[state] == known:
                move[state], state = split, link[state]
    return moves, first_end


def _phrases_side_by_side(rows: Cells) -> NDArray[Any]:
    """`_phrases` for all rows in one sweep from left to right. Each row is one bit in every array."""
    height, n = rows.shape
    columns = np.packbits(np.ascontiguousarray(rows.T), axis=1)
    copies = np.zeros_like(columns)  # copies[n - d]: so far, the phrase repeats what lies d cells before it
    ends = np.full_like(columns, 0xFF)  # a phrase ends at the first cell, and the tail at the last
    for col in range(1, n - 1):
        candidates = copies[n - col :]
        candidates |= ends[col - 1]  # a new phrase may copy from any distance
        candidates &= columns[:col] ^ ~columns[col]
        ends[col] = ~np.bitwise_or.reduce(candidates)
    return np.asarray(np.unpackbits(ends, axis=1, count=height).sum(axis=0))
