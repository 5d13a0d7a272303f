"""A run passed its timeout. Is the program slow or stuck, and is it stuck every time?"""

from glife.errors import counted
from glife.lab.check.boards import resized, smaller_shape
from glife.lab.check.examiner import Examiner
from glife.lab.check.trial import Finding, Trial
from glife.lab.programs import Case

FEW_GENERATIONS = 10
MOST_STEPS_DOWN = 4


def only_slow(examiner: Examiner, trial: Trial) -> bool:
    """Given a quarter of the work, a slow program is still slow. A stuck one is quick, or stuck again."""
    case, outcome = trial.case, trial.answer.outcome
    # Threads that spin at a barrier can be a thousand times slower whenever the machine is busy.
    may_be_spinning = not outcome.idle and case.generations > FEW_GENERATIONS
    longest = examiner.pace.at_most(case.board.size, case.generations)
    if not may_be_spinning and longest < outcome.seconds / (2 if outcome.idle else 32):
        return False

    for _ in range(MOST_STEPS_DOWN):
        if not (smaller := quarter(examiner, trial.case)):
            return False
        attempt = examiner.attempt(
            smaller, max(examiner.short_timeout(smaller), examiner.program.timeout / 4)
        )
        if attempt.timed_out:
            trial = attempt
            continue
        if not attempt.answered:
            return False
        seconds = attempt.answer.outcome.seconds
        stuck = trial.answer.outcome.seconds > 4.5 * seconds + 32 * (seconds - examiner.pace.start_up)
        if stuck and (not may_be_spinning or examiner.repeat(trial.case).timed_out):
            return False
        examiner.pace.record(trial.case, 2 * examiner.program.timeout, ended=False)
        return True
    return False


def quarter(examiner: Examiner, case: Case) -> Case | None:
    if case.generations > 1:
        return case._replace(generations=max(1, case.generations // 4))
    board = resized(case.board, examiner.allowed(smaller_shape(case.board.shape, 0.5)))
    return examiner.case(board, 1) if board.size < case.board.size else None


def explain_hang(examiner: Examiner, failure: Trial) -> tuple[Finding, bool]:
    """The finding, and whether the program hangs only sometimes."""
    finding = Finding("hang", failure.answer.detail)
    if not failure.timed_out:
        return finding, False
    if failure.answer.outcome.idle:
        finding = finding.adding("By then it was using no CPU time: every thread was waiting.")
    ended_before = any(
        run.ended and run[:3] == (failure.case.threads, failure.board.size, failure.generations)
        for run in examiner.pace.runs
    )
    tries = 5 if failure.generations > 100 else 2
    if (
        any(examiner.repeat(failure.case).answered for _ in range(0 if ended_before else tries))
        or ended_before
    ):
        run = counted(failure.generations, "generation")
        return finding.adding(f"It hangs only sometimes: another run like it, of {run}, ended."), True
    return finding, False
