"""The whole check: look for a failure, find its cause, and make it small."""

import time
from collections.abc import Callable
from itertools import chain, count, islice
from typing import NamedTuple

from glife.lab.check.boards import suite
from glife.lab.check.diagnosis import diagnose
from glife.lab.check.shrink import shrink
from glife.lab.check.trial import Examiner, Finding, Hung, Program, Trial
from glife.rule import Rule
from glife.views.progress import progress_bar

# The suite and the diagnosis always run in full. Extra runs and shrinking take the time that is left.
MOST_EXTRA_RUNS = 300
TRY_UNTIL = 7.0  # seconds from the start
SHRINK_UNTIL = 8.0
SHRINK_AT_LEAST = 2.0  # seconds


class Verdict(NamedTuple):
    """`finding` and `failure` are None for a program that passed."""

    runs: int
    finding: Finding | None = None
    failure: Trial | None = None

    @property
    def passed(self) -> bool:
        return self.finding is None


def check(
    program: Program, rule: Rule, *, wrap: bool = False, clock: Callable[[], float] = time.monotonic
) -> Verdict:
    examiner = Examiner(program, rule, wrap, clock)
    try:
        failure = try_suite(examiner) or try_more(examiner)
        if not failure:
            return Verdict(examiner.runs)
        finding = diagnose(examiner, failure)
        if not failure.answer.fault and failure.answer.detail:
            finding = finding._replace(evidence=f"{finding.evidence} {failure.answer.detail}")
    except Hung as hung:
        failure, finding = hung.trial, Finding("hang", hung.trial.answer.detail)

    deadline = max(SHRINK_UNTIL, examiner.seconds + SHRINK_AT_LEAST)
    # A board on which a race shows once in a while would be of little use to the student.
    failure = shrink(examiner, failure, deadline, times=4 if finding.cause == "race" else 1)
    return Verdict(examiner.runs, finding, failure)


def try_suite(examiner: Examiner) -> Trial | None:
    """The first trial that fails, if any does."""
    runs = suite()
    with progress_bar(len(runs), "board") as advance:
        for board, generations in runs:
            if not (trial := examiner.run(board, generations)).passed:
                return trial
            advance(1)
    return None


def try_more(examiner: Examiner) -> Trial | None:
    """Give a race, or a rare mistake, more chances in the time that is left."""
    laps = chain.from_iterable(suite(lap) for lap in count(1))
    for board, generations in islice(laps, MOST_EXTRA_RUNS):
        if examiner.seconds > TRY_UNTIL:
            break
        if not (trial := examiner.run(board, generations)).passed:
            return trial
    return None
