"""What the figures say of somebody else's program."""

import math
import statistics
from collections.abc import Iterator

from glife.errors import counted
from glife.lab.bench.amdahl import best_by_workers, serial_share
from glife.lab.bench.kernel_lessons import MARKED, times
from glife.lab.bench.results import (
    Record,
    baseline_of,
    beats,
    fastest,
    setting_of,
    slowest,
)
from glife.views.text import duration

METHODS = {
    "difference": "Start-up, reading and printing took {rest} of the baseline's {whole}. Only the rest "
    "counts as computing.",
    "pauses": "It prints every generation, so only the pauses between boards count as computing. Start-up, "
    "reading and printing took {rest} of the baseline's {whole}. Text that it builds before it writes any "
    "still counts as computing.",
    "mixed": "Start-up and reading took {rest} of the baseline's {whole}, and do not count. But it writes "
    "every generation, to a file or in pieces that show no pauses. Have it write only the last board.",
    "whole": "The times are those of whole runs. Allow it a larger board, or more --generations.",
}


def how_it_was_timed(found: Record) -> Iterator[str]:
    baseline = baseline_of(found["results"])
    whole, rest = statistics.median(baseline["whole_seconds"]), baseline["overhead_seconds"]
    method = METHODS[found["program"]["method"]].format(rest=duration(rest), whole=duration(whole))
    yield f"Every answer was right. {method}"


def program_lessons(found: Record) -> Iterator[str]:
    results, cpus = found["results"], found["machine"]["usable_cpus"]
    by_threads = best_by_workers(results)
    most = [result for result in results if result["workers"] == max(by_threads, default=None)]
    if beats(best := fastest(most), worst := slowest(most)):
        fact = f"{setting_of(worst)} took {times(worst, best)} {setting_of(best).size}"
        yield f"The width matters{' little' * (best['speedup'] < MARKED * worst['speedup'])}: {fact}."
    used = max(math.inf if (ratio := result["cpu_over_wall"]) is None else ratio for result in results)
    # Printing is serial, so where there is much of it, CPU/wall says little of the threads.
    mostly_computes = all(2 * r["overhead_seconds"] < statistics.median(r["seconds"]) for r in results)
    if used < 0.7:
        yield f"It sleeps or waits for {1 - used:.0%} of its time or more, and that counts as computing."
    elif used < 1.15 and cpus > 1 and len(by_threads) > 1 and mostly_computes:
        causes = "one thread does all the work, or they take turns at a lock, such as Python's GIL"
        if not found["program"]["takes_threads"]:
            causes = "it is given no {threads}, so the number reaches it only as OMP_NUM_THREADS"
        yield f"It never used much more than one core: {causes}."
    fitted = {count: result for count, result in by_threads.items() if count <= cpus}
    serial = serial_share({count: result["speedup"] for count, result in fitted.items()}, cpus)
    if serial is not None and beats(fastest([*fitted.values()]), fitted[min(fitted)]):
        yield f"By Amdahl's law, fitted to {len(fitted)} points, {serial:.0%} of the computing is serial."
    elif serial is not None:
        yield "More threads gained no more than the noise, so an Amdahl fit says nothing."
    if max(by_threads, default=0) > cpus:
        yield f"With {counted(cpus, 'usable core')}, any threads beyond {cpus} can only take turns."
    if not by_threads:
        yield "To compare numbers of threads, put {threads} in the command, or give -j for OpenMP."
