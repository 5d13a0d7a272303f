"""Make a failure as small as possible: fewer generations, fewer rows and columns, fewer live cells."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from glife.cells import Cells
from glife.lab.check.examiner import Examiner, TooManyTimeouts
from glife.lab.check.trial import Trial

MOST_RUNS = 400


def shrink(examiner: Examiner, failure: Trial, deadline: float, times: int = 1) -> Trial:
    """The smallest failure found by the deadline. A smaller one must fail so many times in a row."""
    last_run = examiner.runs + MOST_RUNS
    tried = set()

    def smaller() -> Trial | None:
        for board, generations in candidates(failure, examiner):
            if examiner.seconds > deadline or examiner.runs >= last_run:
                return None
            if (key := (board.shape, board.tobytes(), generations)) not in tried and examiner.allows(
                board.shape
            ):
                tried.add(key)
                if all(alike(trial := examiner.run(board, generations), failure) for _ in range(times)):
                    return trial
        return None

    examiner.timeouts = 0
    with suppress(TooManyTimeouts):
        if failure.wrong_cell and times == 1:
            failure = earliest(examiner, failure)
        while trial := smaller():
            failure = trial
    return failure


def alike(trial: Trial, failure: Trial) -> bool:
    """Whether the trial fails in the same way. One kind of crash must not be traded for another."""
    one, other = ((run.answer.fault, run.answer.outcome.status, run.answered) for run in (trial, failure))
    return not trial.passed and one == other


def earliest(examiner: Examiner, failure: Trial) -> Trial:
    """The failure on the same board, cut off at the first wrong generation."""
    failures = {failure.generations: failure}

    def fails(generations: int) -> bool:
        if generations not in failures and alike(trial := examiner.run(failure.board, generations), failure):
            failures[generations] = trial
        return generations in failures

    # A program that prints only its last board does not show where it first went wrong, so search for it.
    guess = max(failure.wrong_cell.generation, 1) if failure.wrong_cell and len(failure.found) > 2 else 1
    if not fails(guess):
        bisect_left(range(failure.generations), True, lo=guess + 1, key=fails)
    return failures[min(failures)]


def candidates(failure: Trial, examiner: Examiner) -> Iterator[tuple[Cells, int]]:
    """Smaller inputs, the boldest first, since a program that starts slowly allows only a few runs."""
    board, generations, cell = failure.board, failure.generations, failure.wrong_cell
    row, col = (cell.row, cell.column) if cell else (0, 0)
    for reach in (1, 2, 4):
        top, left = max(row - reach, 0), max(col - reach, 0)
        window = board[top : row + reach + 1, left : col + reach + 1]
        if not examiner.allows(window.shape):
            rows, cols = examiner.allowed((max(window.shape),) * 2)
            top, left = max(0, min(top, board.shape[0] - rows)), max(0, min(left, board.shape[1] - cols))
            window = board[top : top + rows, left : left + cols]
        if window.size < board.size:
            yield window, generations if cell else 1
    if generations > 1:
        yield board, 1
        yield board, generations - 1

    live = np.flatnonzero(board)
    for parts in (2, 4, 8, 16):
        for axis, length in enumerate(board.shape):
            for lines in pieces(np.arange(length), parts):
                if len(lines) < length:
                    rest = np.delete(board, lines, axis)
                    yield np.delete(rest, lines, 1 - axis) if examiner.program.square else rest, generations
    for parts in (1, 2, 4, 8, 16):
        for cells in pieces(live, parts):
            emptier = board.copy()
            emptier.flat[cells] = 0
            yield emptier, generations


def pieces(items: "np.ndarray[tuple[int, ...], np.dtype[np.intp]]", parts: int) -> list[list[int]]:
    """Cut into so many parts or fewer, the last one first."""
    return [piece.tolist() for piece in reversed(np.array_split(items, parts)) if piece.size]
