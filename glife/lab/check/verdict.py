"""The whole check: look for a failure, find its cause, and make it small. Or else look at the threads."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from glife.lab.check.diagnosis import diagnose
from glife.lab.check.examiner import Demands, Examiner
from glife.lab.check.hangs import explain_hang
from glife.lab.check.sampling import ThreadUse
from glife.lab.check.search import find_failure, first_run
from glife.lab.check.shrink import alike, shrink
from glife.lab.check.threads import examine_threads
from glife.lab.check.trial import Finding, Trial
from glife.lab.programs import Program
from glife.lab.programs.process import CannotStart
from glife.lab.programs.symptoms import refused

# The diagnosis always runs in full. Shrinking takes the time that is left.
SHRINK_UNTIL = 8.0  # seconds from the start
SHRINK_AT_LEAST = 2.0  # seconds


class Verdict(NamedTuple):
    """`finding` is None for a program that passed. `failure` is None unless some run went wrong."""

    runs: int
    finding: Finding | None = None
    failure: Trial | None = None
    by_chance: bool = False  # whether the failure comes only sometimes
    answered: bool = True  # whether any run gave a board
    thread_counts: Sequence[int] = ()  # those that were tried
    threads: ThreadUse | None = None
    notes: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return self.finding is None


def check(program: Program, demands: Demands, clock: Callable[[], float] = time.monotonic) -> Verdict:
    examiner = Examiner(program, demands, clock)
    try:
        first = first_run(examiner)
        # A larger board shows more of a mistake, and some programs take no board as small as the first.
        failure = first if first.answer.fault == "hang" else find_failure(examiner)
        # Unusual marks may have been learnt only since, so a board that could not be read gets another try.
        if not (
            failure
            or first.passed
            or (first.answer.fault == "bad-output" and examiner.repeat(first.case).passed)
        ):
            failure = first
        if failure:
            return explain(examiner, failure, first)
        use, finding = examine_threads(examiner, demands.require_threads)
    except CannotStart as error:
        return Verdict(examiner.runs - 1, Finding("does-not-start", str(error)))
    counts = [count for count in examiner.thread_counts if count]
    return Verdict(
        examiner.runs, finding, thread_counts=counts, threads=use, notes=[*examiner.notes.values()]
    )


def explain(examiner: Examiner, failure: Trial, first: Trial) -> Verdict:
    examiner.threads, examiner.width = failure.case.threads, failure.case.width
    if failure.answer.fault == "hang":
        finding, by_chance = explain_hang(examiner, failure)
    else:
        finding = diagnose(examiner, failure)
        by_chance = finding.cause == "race"
    if not failure.answer.fault:
        finding = finding.adding(failure.answer.detail)
    finding = finding.adding(*compare_settings(examiner, failure, tries=3 if by_chance else 1))

    if (
        not examiner.answered
        and (failure.timed_out or refused(failure.answer.outcome))
        and alike(first, failure)
    ):
        if first.answer.detail not in finding.evidence:
            finding = Finding(finding.cause, first.answer.detail)
        failure = first  # the trouble is with the call, and a smaller board would only hide its layout
    elif not (by_chance and failure.timed_out):
        deadline = max(SHRINK_UNTIL, examiner.seconds + SHRINK_AT_LEAST)
        # A board on which a race shows once in a while would be of little use to the student.
        failure = shrink(examiner, failure, deadline, times=4 if by_chance else 1)
    return Verdict(examiner.runs, finding, failure, by_chance, examiner.answered or finding.cause == "race")


def compare_settings(examiner: Examiner, failure: Trial, tries: int) -> list[str]:
    """Run the failing board with each number of threads and each width, and say which fail."""
    case = failure.case
    counts = {n: case._replace(threads=n) for n in examiner.thread_counts if n and n <= min(case.board.shape)}
    widths = {width: case._replace(width=width) for width in examiner.widths if width}
    sentences = []
    for cases, offered, wording in (
        (counts, examiner.thread_counts, "{} thread{}"),
        (widths, examiner.widths, "a width of {}"),
    ):
        if len(offered) > 1:
            failed = [
                number
                for number, other in cases.items()
                if other[2:] == case[2:] or not all(examiner.repeat(other).passed for _ in range(tries))
            ]
            passed = [number for number in cases if number not in failed]
            rest = f", and passed with {listed(passed)}" if passed else ""
            sentences.append(f"It failed with {wording.format(listed(failed), 's' * (failed != [1]))}{rest}.")
    return sentences


def listed(numbers: list[int]) -> str:
    *others, last = map(str, sorted(numbers))
    return f"{', '.join(others)} and {last}" if others else last
