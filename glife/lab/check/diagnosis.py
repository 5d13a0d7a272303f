"""From a failed trial to its cause: which questions are asked, and in what order."""

from collections.abc import Iterable, Iterator

import numpy as np

from glife.lab.check import run_causes, tick_causes
from glife.lab.check.boards import PLAIN, ROOMY, TALL, WIDE, Shape, soup
from glife.lab.check.count_causes import diagnose_count
from glife.lab.check.examiner import Examiner, TooManyTimeouts
from glife.lab.check.shrink import earliest
from glife.lab.check.survey import COLUMNS, DIRECTIONS, ROWS, Survey, decided_by, size, take_survey
from glife.lab.check.trial import Finding, Trial

# The order matters: a remainder of one column looks like a skipped border, and that like a wrong edge.
TICK_CAUSES = (
    tick_causes.wrong_rule,
    tick_causes.remainder,
    tick_causes.border_skipped,
    tick_causes.remainder_of_cells,
    tick_causes.wrong_edges,
    tick_causes.stripe_seam,
    tick_causes.narrow_stripes,
    tick_causes.in_place,
)


# These need only the failure itself, or a few runs like it.
RUN_CAUSES = (run_causes.off_by_one, run_causes.other_generation, run_causes.transposed)
LATEST_SURVEY = 500  # generations
SMALLEST_SURVEY = 7  # a shorter side has no inside


def diagnose(examiner: Examiner, failure: Trial) -> Finding:
    if failure.answer.fault == "race":  # ThreadSanitizer has said so
        return Finding("race", failure.answer.detail)
    try:
        return find_cause(examiner, failure)
    except TooManyTimeouts:
        evidence = f"It fails on a {size(failure.board.shape)} board, and further runs did not end in time."
        if fault := failure.answer.fault:
            return Finding(fault, failure.answer.detail).adding(evidence)
        return Finding("unknown", evidence)


def find_cause(examiner: Examiner, failure: Trial) -> Finding:
    if race := run_causes.race(examiner, failure):
        return behind_race(examiner, failure) or race
    for run_cause in RUN_CAUSES:
        if finding := run_cause(examiner, failure):
            return finding
    if fault := failure.answer.fault:
        finding = run_causes.remainder_not_printed(examiner, failure)
        return finding or run_causes.size_refused(examiner, failure) or Finding(fault, failure.answer.detail)
    if failure.miscounted:
        return diagnose_count(examiner, failure)

    if min(examiner.allowed(PLAIN)) < SMALLEST_SURVEY:
        return Finding("unknown", "It prints wrong cells. Boards this small do not show why.")

    seen = []
    for survey in surveys(examiner, failure):
        for cause in TICK_CAUSES:
            if finding := cause(examiner, survey):
                return finding
        seen.append(survey)
    return Finding("unknown", describe(seen[0]) if seen else describe_rare(failure))


def behind_race(examiner: Examiner, failure: Trial) -> Finding | None:
    """Answers also vary if threads update one grid in place, or if memory is read that was never set."""
    if any(examiner.run(failure.board, failure.generations).passed for _ in range(2)):
        return None
    if finding := run_causes.transposed(examiner, failure) or run_causes.remainder_by_size(examiner, failure):
        return finding
    survey = None if failure.answer.fault or failure.miscounted else next(surveys(examiner, failure), None)
    if not survey:
        return None
    if survey.only_near_edges(1):
        return tick_causes.wrong_edges(examiner, survey)
    # Without a barrier, too, some cells are read after their update. But then some stripe comes out right.
    everywhere = all(survey.wrong[0].any(axis).mean() > 0.9 for axis in (ROWS, COLUMNS))
    return tick_causes.in_place(examiner, survey) if everywhere and survey.generation == 1 else None


def surveys(examiner: Examiner, failure: Trial) -> Iterator[Survey]:
    """Surveys that may show the cause, the most telling first."""
    survey = first_wrong_tick(examiner, failure)
    if not survey:
        return
    sized = {COLUMNS: examiner.fit(WIDE, survey.generation), ROWS: examiner.fit(TALL, survey.generation)}
    longer = {axis: shape for axis, shape in sized.items() if shape[axis] > survey.shape[axis]}

    def others(shapes: Iterable[Shape]) -> Iterator[Survey]:
        return filter(None, (take_survey(examiner, shape, survey.generation) for shape in shapes))

    # If one stripe covers the whole board, its seams pass for the board's edges.
    if survey.only_near_edges(2):
        yield from others(
            shape for shape in longer.values() if wrong_inside(examiner, shape, survey.generation)
        )
    yield survey
    # Very many stripes, or none for lack of room, make every line wrong. A longer board spreads them out.
    yield from others(shape for axis, shape in longer.items() if survey.wrong_lines(axis).mean() > 0.5)


def first_wrong_tick(examiner: Examiner, failure: Trial) -> Survey | None:
    """A mistake in swapping or refreshing the grids spares generation 1, and a few mistakes start later."""
    shape = failure.board.shape if min(failure.board.shape) >= ROOMY else examiner.fit(PLAIN)
    if min(shape) < SMALLEST_SURVEY:
        return None
    if survey := take_survey(examiner, shape, 1) or take_survey(examiner, shape, 2):
        return survey
    generation = earliest(examiner, failure).generations
    return take_survey(examiner, shape, generation) if 2 < generation <= LATEST_SURVEY else None


def wrong_inside(examiner: Examiner, shape: Shape, generation: int) -> bool:
    trial = examiner.run(soup(shape), generation)
    return not trial.answer.fault and bool((trial.printed[-1] != trial.expected[-1])[2:-2, 2:-2].any())


def describe(survey: Survey) -> str:
    """What can be said of a mistake that has no name."""
    start = f"On {size(survey.shape)} soups, generation {survey.generation}"
    if np.array_equal(survey.found, survey.before):
        return f"{start} is the same as the one before."
    if not survey.found.any():
        return f"{start} has no live cell."
    ignored = [name for name in DIRECTIONS if decided_by(survey, DIRECTIONS.keys() - {name})]
    if ignored:
        return f"{start} takes no notice of these neighbours of a cell: {', '.join(ignored)}."
    where = ""
    if survey.only_near_edges(2):
        wrong = survey.places
        sides = {
            "top": wrong[:2, 2:-2],
            "bottom": wrong[-2:, 2:-2],
            "left": wrong[2:-2, :2],
            "right": wrong[2:-2, -2:],
        }
        where = (
            f", all near the edges ({', '.join(side for side in sides if sides[side].any()) or 'corners'})"
        )
    return f"{start} has {survey.wrong.mean():.2%} of its cells wrong{where}. No known mistake fits them."


def describe_rare(failure: Trial) -> str:
    if failure.wrong_cell and failure.wrong_cell.generation == 0:
        return "The seed is printed wrong, before anything is computed."
    if failure.generations > LATEST_SURVEY:
        return f"It fails in a run of {failure.generations} generations, but computes short runs rightly."
    return f"It fails on one {size(failure.board.shape)} board, but computes ordinary soups rightly."
