"""Mistakes that show in whole runs. Each function looks at a failure, and names its cause or returns None."""

import numpy as np

from glife.lab.check.boards import LARGE, ROOMY, soup
from glife.lab.check.survey import size
from glife.lab.check.trial import Examiner, Finding, Trial, disagree, history

REPEATS = 20  # of the failing run
REPEAT_SECONDS = 1.0


def race(examiner: Examiner, failure: Trial) -> Finding | None:
    """The same input gives another answer."""

    def differs(first: Trial, times: int) -> bool:
        deadline = examiner.seconds + REPEAT_SECONDS
        for _ in range(times):
            if disagree(first, examiner.run(first.board, first.generations)):
                return True
            if examiner.seconds > deadline:
                break
        return False

    # On a small board each thread may finish before the next starts, and so go wrong the same way each time.
    if differs(failure, REPEATS) or differs(failure := examiner.run(soup(LARGE), 5), REPEATS // 4):
        board = f"{size(failure.board.shape)} board"
        return Finding("race", f"Two runs on the same {board} gave different answers.")
    return None


def off_by_one(examiner: Examiner, failure: Trial) -> Finding | None:
    """One board too few or too many, or boards that are right for the generation before or after."""
    right = history(failure.board, failure.generations + 1, examiner.rule, examiner.wrap)
    if failure.answer.fault:
        if not failure.printed or abs(len(failure.printed) - len(failure.expected)) != 1:
            return None
        no_seed = not np.array_equal(failure.printed[0], failure.board)
        return Finding("off-by-one", failure.answer.detail + " The first is not the seed." * no_seed)

    slips = []
    for generation, board in failure.found.items():
        near = (generation, max(generation - 1, 0), generation + 1)
        matches = [other for other in near if np.array_equal(board, right[other])]
        if not matches:
            return None
        if generation not in matches:
            slips.append(f"Where generation {generation} belongs, it prints generation {matches[0]}.")
    # On a tiny board, a mistake of any kind may happen to look like this.
    telling = min(failure.board.shape) >= ROOMY
    return Finding("off-by-one", slips[0]) if telling else None


def transposed(examiner: Examiner, failure: Trial) -> Finding | None:
    """Right on square boards, or their mirror image, but not on a board with one side from each."""
    shape = failure.board.shape
    if shape[0] == shape[1] or min(shape) < ROOMY or max(shape) > max(LARGE):
        return None
    generations = min(failure.generations, 4)
    mirrored = False
    # The two kinds of board take turns, so that a race that comes and goes cannot pass for this.
    for seed, side in enumerate((*shape, *shape[::-1])):
        square = examiner.run(soup((side, side), seed=seed), generations)
        if square.answer.fault or not right_or_mirrored(square):
            return None
        mirrored |= not square.passed
        if examiner.run(soup(shape, seed=seed), generations).passed:
            return None
    if mirrored:
        return Finding("transposed", "On a square board it prints the right rows as columns.")
    squares = " and ".join(size((side, side)) for side in shape)
    evidence = f"It is right on {squares} boards, but not on {size(shape)}. {failure.answer.detail}"
    return Finding("transposed", evidence.strip())


def right_or_mirrored(square: Trial) -> bool:
    return all(
        np.array_equal(board, square.expected[generation])
        or np.array_equal(board.T, square.expected[generation])
        for generation, board in square.found.items()
    )


def remainder_not_printed(examiner: Examiner, failure: Trial) -> Finding | None:
    """Left-over lines that are missing from the output, or garbage in it, unless the split is even."""
    shape = failure.board.shape
    if min(shape) < ROOMY:
        return None
    tick = examiner.run(failure.board, 1)
    if tick.answer.fault != "bad-output" or tick.printed:
        return None
    even = tuple(side + -side % 240 for side in shape)  # 240 divides by 2 to 6, 8, 10, 12 and 16
    if not examiner.run(soup(even), 1).passed:
        return None
    return Finding(
        "remainder", f"{tick.answer.detail} On a {size(even)} board, which splits evenly, it is right."
    )
