"""The sentences under the table: what was found, and why. Each is said only if the figures show it."""

import math
import statistics
from collections.abc import Iterator

from glife.errors import counted
from glife.kernels import KERNELS
from glife.lab.bench.amdahl import best_by_workers, serial_share
from glife.lab.bench.results import (
    Record,
    doubt_of,
    fastest,
    grouped,
    has_thread_per_tile,
    setting_of,
    tile_count,
)
from glife.lab.bench.rounds import CLOSE
from glife.schedules import SCHEDULES
from glife.views.text import duration, figures

SHORT_RUN = 0.002  # seconds; about ten hand-overs
MARKED = 1.5  # a ratio of times from which a cause is worth naming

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


def conclusions(found: Record) -> list[str]:
    results, doubt = found["results"], doubt_of(found)
    sentences = [f"{reason.removesuffix('.')}." for reason in found.get("left_out", ())]
    sentences += how_it_was_timed(found) if "program" in found else cautions(found)
    if any(result["cpu_over_wall"] is None for result in results):
        sentences.append("This system's CPU clock is too coarse for CPU/wall of short runs: raise --runs.")
    if doubt:
        sentences.append(f"{doubt}{evidence_of_load(found) if found['busy'] else ''}.")
    for group in grouped(results, "kernel").values():
        best = setting_of(fastest(group))
        if doubt:
            sentences.append(f"Fastest was {best}, but do not conclude anything from that.")
        elif any(result["spread"] is None for result in group):
            sentences.append(f"Fastest was {best}, but it takes 3 runs or more to tell that from noise.")
        else:
            sentences += program_lessons(found) if "program" in found else kernel_lessons(found, group)
            sentences += winner(group, "program" in found)
    if "program" not in found and not any(stores_like_c(result["kernel"]) for result in results):
        sentences.append("A C program stores its board row after row. To time that, add --kernel bytes.")
    return sentences


def evidence_of_load(found: Record) -> str:
    others, waiting = found["load"]["others"], found["load"]["waiting"]
    signs = {
        f"other programs used {others:.1f} cores": others >= 0.1,
        f"a lone thread waited for a core {waiting:.0%} of the time": waiting >= 0.05,
    }
    seen = ", and ".join(sign for sign, holds in signs.items() if holds)
    return f": {seen}. Repeat this when the machine is idle"


def cautions(found: Record) -> Iterator[str]:
    timed = set(map(setting_of, found["results"]))
    for pick in map(setting_of, found["auto_picks"]):
        if pick not in timed:
            yield f"Not timed here, auto would pick: {pick}."
    if min(min(result["seconds"]) for result in found["results"]) < SHORT_RUN:
        yield "Some runs are so short that starting them counts: raise --generations."
    for result in found["results"]:
        if result["baseline"] and "computed" in result:
            yield (
                f"{result['kernel']} skips what has settled, so its cells/s is an effective rate. It holds "
                f"only for this board and these {counted(result['generations'], 'generation')}. All its "
                "settings ran the same ones. A soup takes thousands to settle."
            )


def how_it_was_timed(found: Record) -> Iterator[str]:
    baseline = next(result for result in found["results"] if result["baseline"])
    whole, rest = statistics.median(baseline["whole_seconds"]), baseline["overhead_seconds"]
    method = METHODS[found["program"]["method"]].format(rest=duration(rest), whole=duration(whole))
    yield f"Every answer was right. {method}"


def stores_like_c(kernel: str) -> bool:
    return kernel in KERNELS and KERNELS[kernel].compiled and KERNELS[kernel].any_height


def times(slow: Record, fast: Record) -> str:
    return f"{figures(fast['speedup'] / slow['speedup'])} times as long as"


def beats(fast: Record, slow: Record) -> bool:
    """Whether the one is faster than the other by more than the noise."""
    return bool(fast["speedup"] / slow["speedup"] - 1 > max(CLOSE, fast["spread"] + slow["spread"]))


def slowest(results: list[Record]) -> Record:
    return min(results, key=lambda result: result["speedup"])


def kernel_lessons(found: Record, results: list[Record]) -> Iterator[str]:
    best, kind = fastest(results), KERNELS.get(results[0]["kernel"])
    baseline = next(result for result in results if result["baseline"])
    yield from cost_of_tasks(found, results, baseline)
    yield from effect_of_size([r for r in results if not SCHEDULES[r["schedule"]].tile_seconds])
    for field in ("partition", "schedule"):
        yield from best_of_each(results, field)
    if kind and kind.holds_gil and found["machine"]["gil"] and any(r["workers"] > 1 for r in results):
        yield f"The {kind.name} kernel holds the GIL, so its threads take turns, and CPU/wall stays near 1."
    elif baseline["rank"] == "slower" and best["workers"] > 1 and (best["cpu_over_wall"] or 0) > 1.1:
        busy = f"one stripe kept 1 core busy, and the fastest setting {best['cpu_over_wall']:.1f}"
        yield f"Wide stripes leave cores idle: {busy}."


def cost_of_tasks(found: Record, results: list[Record], baseline: Record) -> Iterator[str]:
    """Under some schedules each tile costs a task or a thread."""
    paying = [result for result in results if SCHEDULES[result["schedule"]].tile_seconds]
    worst = slowest(paying or [baseline])
    tiles, thing = tile_count(found, worst), "thread" if has_thread_per_tile(worst) else "task"
    if worst["speedup"] < 0.5 and tiles > (1 if has_thread_per_tile(worst) else worst["workers"]):
        extra = (worst["seconds_per_generation"] - baseline["seconds_per_generation"]) / tiles
        small, tile = ("Narrow", "stripe") if setting_of(worst).partition == "columns" else ("Small", "tile")
        yield (
            f"{small} {tile}s pay overhead: {setting_of(worst)} took {times(worst, baseline)} one stripe, "
            f"about {duration(extra)} more for each {tile} and its {thing}."
        )


def effect_of_size(results: list[Record]) -> Iterator[str]:
    """What the size of a tile does to the kernel itself, with the same schedule and workers."""
    lines = [line for line in grouped(results, "schedule", "partition", "workers").values() if len(line) > 1]
    for (partition,), group in grouped([line[0] for line in lines], "partition").items():
        line = max((line for line in lines if line[0] in group), key=lambda line: line[0]["workers"])
        worst, best, kind = slowest(line), fastest(line), KERNELS.get(line[0]["kernel"])
        size = {"columns": "width", "rows": "height", "tiles": "size of a tile"}[partition]
        slow, fast = setting_of(worst), setting_of(best)
        fact = f"{slow} took {times(worst, best)} {fast.size}"
        if best["speedup"] < MARKED * worst["speedup"]:
            fact = f"at worst, {fact}" if beats(best, worst) else "the differences are within the noise"
            packed = kind and kind.compiled and not kind.any_height and not kind.skips
            why = f", since {slow.kernel} packs its cells down the columns" if packed else ""
            yield f"The {size} matters little under {slow.schedule}{why}: {fact}."
        elif beats(best, worst):
            yield f"The {size} matters: {fact}.{cause_of_slowness(worst, best)}"


def cause_of_slowness(slow: Record, fast: Record) -> str:
    kind = KERNELS.get(slow["kernel"])
    narrower = slow["slice_width"] < fast["slice_width"]
    if stores_like_c(slow["kernel"]) and narrower:
        return (
            " Cells lie row after row, as in C, so a narrow slice uses little of each cache line that it "
            "loads, and jumps to another for each row."
        )
    if "computed" in slow and slow["computed"] > MARKED * fast["computed"]:
        return f" It had to compute {slow['computed']:.0%} of the cells, against {fast['computed']:.0%}."
    if narrower or slow.get("slice_height", 0) < fast.get("slice_height", 0):
        python = "" if kind and kind.compiled else ", from Python,"
        return f" Each tile costs a call of the kernel{python} however few its cells are."
    return " A few large tiles are hard to share out evenly." if slow["workers"] > 1 else ""


def best_of_each(results: list[Record], field: str) -> Iterator[str]:
    """Partitions, or the schedules that differ only in which tile comes next, each at its best."""
    rivals = [
        r for r in results if r["workers"] > 1 and (field != "schedule" or SCHEDULES[r[field]].has_twin)
    ]
    bests = {name: fastest(group) for (name,), group in grouped(rivals, field).items()}
    if len(bests) > 1:
        each = ", ".join(f"{name} {best['speedup']:.2f}" for name, best in bests.items())
        best, worst = fastest([*bests.values()]), slowest([*bests.values()])
        verdict = "" if beats(best, worst) else " That is within the noise."
        if not verdict and stores_like_c(best["kernel"]) and best[field] == "rows":
            verdict = " Rows win because each worker goes through its memory in order."
        yield f"The best speed-up of each {field}: {each}.{verdict}"


def program_lessons(found: Record) -> Iterator[str]:
    results, cpus = found["results"], found["machine"]["usable_cpus"]
    by_threads = best_by_workers(results)
    most = [result for result in results if result["workers"] == max(by_threads, default=None)]
    if beats(best := fastest(most), worst := slowest(most)):
        yield f"The width matters: {setting_of(worst)} took {times(worst, best)} {setting_of(best).size}."
    used = max(math.inf if (ratio := result["cpu_over_wall"]) is None else ratio for result in results)
    if used < 0.7:
        yield f"It sleeps or waits for {1 - used:.0%} of its time or more, and that counts as computing."
    elif used < 1.15 and cpus > 1 and len(by_threads) > 1 and found["program"]["method"] != "pauses":
        causes = "one thread does all the work, or they take turns at a lock, such as Python's GIL"
        if not found["program"]["takes_threads"]:
            causes = "it is given no {threads}, so the number reaches it only as OMP_NUM_THREADS"
        yield f"It never kept much more than one core busy: {causes}."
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


def winner(results: list[Record], program: bool) -> Iterator[str]:
    best, baseline = fastest(results), next(result for result in results if result["baseline"])
    ties = sum(result["rank"] == "tie" for result in results)
    won = f"Fastest was {setting_of(best)}" + (f", in a tie with {counted(ties, 'other')}" if ties else "")
    alone = setting_of(baseline) if program else "one worker on one stripe"
    if program and len(results) == 1:
        return
    if baseline["rank"] != "slower":
        yield f"{won}: nothing beat {alone} by more than the noise."
        return
    if (best["efficiency"] or 0) > 1.1 and "computed" not in best:
        yield (
            "The speed-up is more than the workers explain. Either the smaller stripes fit a cache, or the "
            "machine's speed swung: repeat with more --runs before you quote it."
        )
    doubt = best["speedup"] * math.hypot(best["spread"], baseline["spread"])
    yield f"{won}: {best['speedup']:.2f} (+/- {doubt:.2f}) times as fast as {alone}."
