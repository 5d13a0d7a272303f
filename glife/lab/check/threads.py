"""Watch the program's threads in one long run, and say whether they share the work.

The judgement rests on CPU time and on which threads exist. Neither depends on how busy the machine is.
"""

import math
from typing import NamedTuple

from glife.errors import counted
from glife.lab.check.boards import FIRST, soup
from glife.lab.check.examiner import Examiner
from glife.lab.check.sampling import BUSY_MAIN, Sampler, ThreadUse
from glife.lab.check.trial import Finding
from glife.lab.programs import Answer, Case

WATCH_SECONDS = 0.8  # of CPU time, beyond starting up
SIDES = (32, 128, 256, 512, 1024)  # the larger the board, the longer a thread for one generation lives
LEAST_SAMPLES = 100
MOST_GENERATIONS = 10**6
NEARLY_ALL = 0.9

# Threads that spin while they wait would seem to work, and NumPy would start some of its own.
NO_SPINNING = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}


class Watched(NamedTuple):
    case: Case
    answer: Answer
    use: ThreadUse | None


def examine_threads(examiner: Examiner, required: bool) -> tuple[ThreadUse | None, Finding | None]:
    """What was seen, and the finding if threads are required and the program is serial."""
    counts = [count for count in examiner.thread_counts if count]
    examiner.threads = 4 if 4 in counts else max(counts, default=None)
    examiner.width = examiner.widths[0]
    watched = watch(examiner, largest_case(examiner), WATCH_SECONDS)
    if required and (use := watched.use) and (why_serial(watched, use) or seldom_seen(watched, use)):
        # In a longer run, reading and printing the board count for less, and more workers are seen.
        longer = watch(
            examiner, watched.case._replace(generations=2 * watched.case.generations), WATCH_SECONDS
        )
        watched = longer if longer.use else watched
    if not (use := watched.use):
        if required:
            examiner.notes["threads"] += " So --require-threads could not be applied."
        return None, None
    examiner.notes.pop("threads", None)
    if reason := required and why_serial(watched, use):
        return use, Finding("serial", f"Its boards are right, but {reason}.")
    if required and too_brief(watched, use):
        examiner.notes["threads"] = "On boards this small, only a lack of threads can be told for certain."
    elif required and seldom_seen(watched, use):
        examiner.notes["threads"] = "Its workers were seen too seldom to tell whether they take turns."
    return use, None


def run(examiner: Examiner, case: Case, sampler: Sampler | None = None) -> Answer:
    """These runs may be larger than any assignment has in mind, so their boards are not judged."""
    examiner.runs += 1
    timeout = None if sampler else examiner.short_timeout(case)
    answer = examiner.program.run(case, case.board, timeout=timeout, environment=NO_SPINNING, watch=sampler)
    if not answer.fault:
        examiner.pace.record(case, answer.outcome.seconds)
    return answer


def largest_case(examiner: Examiner) -> Case:
    """Two generations of the largest board that the program takes, and reads and prints quickly."""
    largest, cpu_seconds = examiner.case(soup(examiner.fit(FIRST)), 1), []
    for side in SIDES:
        if math.prod(shape := examiner.fit((side, side))) > largest.board.size:
            if (answer := run(examiner, case := examiner.case(soup(shape), 1))).fault:
                break
            largest = case
            cpu_seconds.append(answer.outcome.cpu_seconds)
            if cpu_seconds[-1] > 2 * cpu_seconds[0] + WATCH_SECONDS / 10:
                break
    return largest._replace(generations=2)


def watch(examiner: Examiner, case: Case, seconds: float) -> Watched:
    """Raise the generations until the run is long enough, and give the last run that went well."""
    watched = None
    while True:
        answer = run(examiner, case, sampler := Sampler())
        use = None if answer.fault else sampler.summary(case.threads)
        if not use:
            reason = sampler.refusal or (answer.fault and "the long run failed") or "it ended too soon"
            examiner.notes["threads"] = f"Its threads could not be watched: {reason}."
        if answer.fault or sampler.refusal:
            return watched or Watched(case, answer, None)
        watched = Watched(case, answer, use)
        wall = answer.outcome.seconds - examiner.pace.start_up
        cpu = min(use.cpu_seconds, wall) if use else 0
        enough = min(max(cpu, wall / 2.5) / seconds, len(sampler.samples) / LEAST_SAMPLES)
        progress = max(enough, wall / (examiner.program.timeout / 4), 0.01)
        if progress >= 0.8 or case.generations >= MOST_GENERATIONS:
            return watched
        case = case._replace(generations=math.ceil(case.generations * min(max(1 / progress, 1.5), 16)))


def seldom_seen(watched: Watched, use: ThreadUse) -> bool:
    """Whether a longer run could show if the workers take turns."""
    return use.seen > 1 and use.together is None and not too_brief(watched, use)


def too_brief(watched: Watched, use: ThreadUse) -> bool:
    """Whether a thread could finish its part of a generation before the next thread gets its turn."""
    each = use.cpu_seconds * (1 - use.main_share) / watched.case.generations / (use.asked or 4)
    return use.seen > 1 and each < (0.01 if use.python else 0.0001)  # the GIL changes hands every 5 ms


def why_serial(watched: Watched, use: ThreadUse) -> str | None:
    case, outcome, others = watched.case, watched.answer.outcome, use.other_shares
    if use.seen == 1 and use.main_share >= NEARLY_ALL:
        return "it started no thread that could be seen"

    updates = case.board.size * case.generations
    prints_all = len(watched.answer.boards) > 2 or len(outcome.stdout) + len(outcome.stderr) > updates / 2

    def does_all(share: float, whole: float) -> bool:
        # Printing each generation can cost far more than computing it. Then the others need only compute.
        rest = whole - share
        computing = rest > 0.003 and rest * use.cpu_seconds > 0.25e-9 * updates
        return share >= NEARLY_ALL * whole and not (prints_all and computing)

    if does_all(use.main_share, 1):
        return f"its main thread did {use.main_share:.0%} of the work"
    if not others or too_brief(watched, use):
        return None
    main_only_directs = use.main_share < 1 / 3 or len(others) > 2
    # Unless workers come and go, the time that was not seen is only the last moments of those that were.
    theirs = sum(others) if use.seen == use.at_once else 1 - use.main_share
    if len(others) > 1 and main_only_directs and does_all(others[0], theirs):
        return f"one of its {len(others)} workers did {others[0] / theirs:.0%} of their work"
    # A main thread that does much of the work itself has company whenever it has a worker.
    if use.together is not None and use.together < 0.2 and (use.main_share < BUSY_MAIN or prints_all):
        return "its workers take turns: hardly ever do two exist at once"
    return None


def describe_threads(use: ThreadUse) -> str:
    asked = f"{use.asked} asked for, " if use.asked else ""
    shares = ", ".join(f"{share:.0%}" for share in use.shares[:8]) + ", ..." * (len(use.shares) > 8)
    seen = f"{counted(use.seen, 'thread')} seen with the main one, {use.at_once} at once"
    return f"Threads: {asked}{seen}. Shares of the CPU time: {shares}."
