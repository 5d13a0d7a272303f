"""Look for a run that fails, with runs that the program is quick enough for."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, count, cycle, islice, product
from typing import NamedTuple

from glife.cells import Cells
from glife.errors import counted
from glife.lab.check.boards import FIRST, LONG_RUN, ROOMY, Shape, resized, soup, suite
from glife.lab.check.examiner import MOST_THREADS, Examiner
from glife.lab.check.hangs import only_slow
from glife.lab.check.survey import size
from glife.lab.check.trial import Trial
from glife.lab.programs.symptoms import refused
from glife.views.progress import progress_bar

# The first lap always runs in full. Further laps give a race more chances, in the time that is left.
MOST_EXTRA_RUNS = 300
TRY_UNTIL = 7.0  # seconds from the start


class Wish(NamedTuple):
    """A run as it would be made of a quick program that takes any board."""

    board: Cells
    generations: int
    threads: int | None
    width: int | None


def first_run(examiner: Examiner) -> Trial:
    """A run so small that even a slow program ends it. The size of the next ones follows from its time."""
    return examiner.attempt(examiner.case(soup(examiner.allowed(FIRST)), 1))


def find_failure(examiner: Examiner) -> Trial | None:
    laps = wishes(examiner)
    first_lap = next(laps)
    with progress_bar(len(first_lap), "board") as advance:
        for wish in first_lap:
            if failure := fails(examiner, wish, 1.0):
                return failure
            advance(1)
    for wish in islice(chain.from_iterable(laps), MOST_EXTRA_RUNS):
        if examiner.seconds > TRY_UNTIL:
            break
        if failure := fails(examiner, wish, 0.3 if wish.generations == LONG_RUN else 1.0):
            return failure
    return None


def wishes(examiner: Examiner) -> Iterator[list[Wish]]:
    """Lap after lap of the suite. Its first board meets every number of threads and every width."""
    counts, widths = examiner.thread_counts, examiner.widths
    pairs = list(product(counts, widths))
    turns = cycle(pairs[::-1])
    several = cycle([pair for pair in pairs if pair[0] != 1] or pairs)
    for lap in count():
        first, *others = suite(lap)
        each = islice(zip(cycle(counts), cycle(widths)), max(len(counts), len(widths)))
        yield [
            *(Wish(*first, *pair) for pair in each),
            *(Wish(*run, *next(several if run[1] > 10 else turns)) for run in others),
        ]


def fails(examiner: Examiner, wish: Wish, share: float) -> Trial | None:
    """Work up to the wished run, in steps that are sure to end in time, as far as the program can go."""
    rows, cols = wish.board.shape
    thin = min(rows, cols) < ROOMY and wish.generations < LONG_RUN  # others grow to suit their threads
    examiner.threads = within(wish.threads, examiner.thread_counts, min(rows, cols)) if thin else wish.threads
    whole = examiner.allowed((rows, cols))
    examiner.width = within(wish.width, examiner.widths, whole[1])
    done, tried = 0, set()
    while True:
        shape, generations = manageable(examiner, whole, wish.generations, share)
        complete = (shape, generations) == (whole, wish.generations)
        if (shape, generations) in tried or (math.prod(shape) * generations < 2 * done and not complete):
            break
        tried.add((shape, generations))
        trial = examiner.attempt(examiner.case(resized(wish.board, shape), generations))
        if trial.passed and complete:
            return None
        if trial.passed:
            done = math.prod(shape) * generations
        elif wish.generations == LONG_RUN and generations > 100 and declined(trial):
            examiner.notes["long"] = f"A run of {generations} generations was left out. {trial.answer.detail}"
            return None
        elif not excused(examiner, trial):
            return trial
    if examiner.most_cells < math.prod(whole):
        examiner.notes["cells"] = f"It starts very many threads, so no board had over {MOST_THREADS} cells."
    elif wish.generations < LONG_RUN:
        examiner.notes["slow"] = (
            f"It is slow, so it got smaller runs, such as {counted(generations, 'generation')} on "
            f"{size(shape)} in place of {wish.generations} on {size(whole)}. A longer --timeout allows more."
        )
    return None


def within(wished: int | None, choices: Sequence[int | None], side: int) -> int | None:
    """The wished number, or else the nearest choice that is no more than the side."""
    if wished is None or wished <= side:
        return wished
    numbers = [choice for choice in choices if choice]
    return max((number for number in numbers if number <= side), default=min(numbers))


def manageable(examiner: Examiner, shape: Shape, generations: int, share: float) -> tuple[Shape, int]:
    """Cut the generations to a few, then the board, and only then the last few generations."""
    while generations > 3 and not examiner.affords(examiner.fit(shape), generations, share):
        generations = generations * 3 // 4
    shape = examiner.fit(shape, generations)
    while generations > 1 and not examiner.affords(shape, generations, share):
        generations -= 1
    return shape, generations


def declined(trial: Trial) -> bool:
    """An assignment may limit the generations, and a little chatter in each may flood a long run."""
    outcome = trial.answer.outcome
    return outcome.exceeded == "output" or (
        trial.answer.fault != "race" and refused(outcome) and not trial.answered
    )


def excused(examiner: Examiner, trial: Trial) -> bool:
    """Whether the run failed only because it was too large for this program on this machine."""
    if trial.answer.fault in ("crash", "hang") and trial.board.size > examiner.most_cells:
        return math.prod(examiner.fit(trial.board.shape)) < trial.board.size
    return trial.timed_out and only_slow(examiner, trial)
