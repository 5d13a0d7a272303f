"""Mistakes that show in whole runs. Each function looks at a failure, and names its cause or returns None."""

import math

import numpy as np

from glife.errors import counted
from glife.lab.check.boards import LARGE, ROOMY, Shape, soup
from glife.lab.check.examiner import Examiner
from glife.lab.check.survey import size
from glife.lab.check.trial import Finding, Trial, disagree, history
from glife.lab.programs.symptoms import refused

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
    if differs(failure, REPEATS) or differs(
        failure := examiner.run(soup(examiner.fit(LARGE, 5)), 5), REPEATS // 4
    ):
        board = f"{size(failure.board.shape)} board"
        return Finding("race", f"Two runs on the same {board} gave different answers.")
    return None


def off_by_one(examiner: Examiner, failure: Trial) -> Finding | None:
    """One board too few or too many, or boards that are right for the generation before or after."""
    right = history(failure.board, failure.generations + 1, examiner.rule, examiner.edges)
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
    return Finding("off-by-one", slips[0]) if telling and slips else None


def other_generation(examiner: Examiner, failure: Trial) -> Finding | None:
    """The last board is right, but for a generation later than the next, or for the last but two."""
    asked = failure.generations
    if (
        not failure.printed
        or not failure.printed[-1].any()
        or min(failure.board.shape) < ROOMY
        or asked > 100
    ):
        return None
    right = history(failure.board, asked * max(16, examiner.threads or 0), examiner.rule, examiner.edges)
    found = next((n for n, board in enumerate(right) if np.array_equal(board, failure.printed[-1])), 0)
    if not (found > asked + 1 or found == asked - 2 > 0):
        return None
    times = f", which is {found // asked} times as many" if found % asked == 0 else ""
    evidence = f"Asked for {counted(asked, 'generation')}, it prints generation {found}{times}."
    return Finding("extra-generations" if found > asked else "off-by-one", evidence)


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
    if declines(failure):
        evidence = f"It is right on {squares} boards, but refuses other boards, such as {size(shape)}."
        advice = "If the assignment has square boards only, say so with --square."
        return Finding(failure.answer.fault or "crash", evidence).adding(failure.answer.detail, advice)
    evidence = f"It is right on {squares} boards, but not on {size(shape)}."
    return Finding("transposed", evidence).adding(failure.answer.detail)


def declines(failure: Trial) -> bool:
    """Whether the program ended of its own accord, with a few words in place of a board."""
    outcome = failure.answer.outcome
    said = len(outcome.stdout) + len(outcome.stderr)
    return bool(failure.answer.fault) and not failure.answered and refused(outcome) and 0 < said < 1000


def size_refused(examiner: Examiner, failure: Trial) -> Finding | None:
    """A program that takes other boards may be keeping to its assignment's limits."""
    sizes = [run.cells for run in examiner.pace.runs]
    if not sizes or not declines(failure):
        return None
    shape = failure.board.shape
    flag = "--min-side" if min(shape) < ROOMY or failure.board.size < min(sizes) else "--max-side"
    advice = f"If the assignment has no {size(shape)} boards, say so with {flag}."
    return Finding(failure.answer.fault or "crash", failure.answer.detail).adding(advice)


def right_or_mirrored(square: Trial) -> bool:
    return not square.miscounted and all(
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
    even = even_shape(examiner, shape, 240)  # 240 divides by 2 to 6, 8, 10, 12 and 16
    if not right_on(examiner, even, 1, soups=1):
        return None
    return Finding(
        "remainder", f"{tick.answer.detail} On a {size(even)} board, which splits evenly, it is right."
    )


def remainder_by_size(examiner: Examiner, failure: Trial) -> Finding | None:
    """Where the wrong cells tell nothing: it is right if, and only if, the board splits evenly."""
    shape, generations = failure.board.shape, min(failure.generations, 4)
    even = even_shape(examiner, shape, 24)
    uneven = tuple(side - 1 for side in even)
    if not right_on(examiner, even, generations, 4) or not examiner.allows(uneven):
        return None
    # Two wrong boards may well have the same population.
    if sum(examiner.run(soup(uneven, seed=seed), generations).passed for seed in range(6)) > 3:
        return None
    evidence = f"It is right on a {size(even)} board, which splits evenly, but not on {size(uneven)}."
    return Finding("remainder", evidence)


def even_shape(examiner: Examiner, shape: Shape, unit: int) -> Shape:
    """A shape near this one that divides by the number of threads or, if that is unknown, by the unit."""
    unit = (
        math.lcm(examiner.threads or 1, examiner.width or 1) if examiner.threads or examiner.width else unit
    )
    most = examiner.program.max_side or math.inf
    unit = unit if unit <= most else math.gcd(unit, 12)
    border = 2 * (examiner.edges == "frozen")
    sides = (side + (border - side) % unit for side in examiner.allowed(shape))
    return tuple(side if side <= most else side - unit for side in sides)


def right_on(examiner: Examiner, shape: Shape, generations: int, soups: int = 2) -> bool:
    runs = (examiner.run(soup(shape, seed=seed), generations) for seed in range(soups))
    return examiner.allows(shape) and all(trial.passed for trial in runs)
