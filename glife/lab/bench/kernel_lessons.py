"""What the figures say of glife's own kernels, and of a student's."""

from collections.abc import Iterator

from glife.errors import counted
from glife.kernels import KERNELS
from glife.lab.bench.results import (
    Record,
    baseline_of,
    beats,
    fastest,
    grouped,
    has_thread_per_tile,
    setting_of,
    slowest,
    tile_count,
)
from glife.schedules import SCHEDULES
from glife.views.text import duration, figures

SHORT_RUN = 0.002  # seconds; about ten hand-overs
MARKED = 1.5  # a ratio of times from which a cause is worth naming


def cautions(found: Record) -> Iterator[str]:
    timed = set(map(setting_of, found["results"]))
    if untimed := [str(pick) for pick in map(setting_of, found["auto_picks"]) if pick not in timed]:
        yield f"Not timed here, auto would pick: {'; '.join(untimed)}."
    if min(min(result["seconds"]) for result in found["results"]) < SHORT_RUN:
        yield "Some runs are so short that starting them counts: raise --generations."
    for result in found["results"]:
        if result["baseline"] and "computed" in result:
            yield (
                f"{result['kernel']} skips what has settled, so its cells/s is an effective rate. It holds "
                f"only for this board and these {counted(result['generations'], 'generation')}. All its "
                "settings ran the same ones. A soup takes thousands to settle."
            )


def kernel_lessons(found: Record, results: list[Record]) -> Iterator[str]:
    best, kind = fastest(results), KERNELS.get(results[0]["kernel"])
    baseline = baseline_of(results)
    yield from cost_of_tasks(found, results, baseline)
    yield from effect_of_size(found, [r for r in results if not SCHEDULES[r["schedule"]].tile_seconds])
    for field in ("partition", "schedule"):
        yield from best_of_each(results, field)
    if kind and kind.holds_gil and found["machine"]["gil"] and any(r["workers"] > 1 for r in results):
        yield f"The {kind.name} kernel holds the GIL, so its threads take turns, and CPU/wall stays near 1."
    elif baseline["rank"] == "slower" and best["workers"] > 1 and (best["cpu_over_wall"] or 0) > 1.1:
        cores = f"one stripe used 1 core, and the fastest setting {best['cpu_over_wall']:.1f}"
        yield f"Wide stripes leave cores idle: {cores}."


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


def effect_of_size(found: Record, results: list[Record]) -> Iterator[str]:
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
            yield f"The {size} matters: {fact}.{cause_of_slowness(found, worst, best)}"


def cause_of_slowness(found: Record, slow: Record, fast: Record) -> str:
    kind = KERNELS.get(slow["kernel"])
    narrower = slow["slice_width"] < fast["slice_width"]
    if stores_like_c(slow["kernel"]) and narrower:
        return (
            " Cells lie row after row, as in C, so a narrow slice uses little of each cache line that it "
            "loads, and of each vector instruction."
        )
    if "computed" in slow and slow["computed"] > MARKED * fast["computed"]:
        return f" It had to compute {slow['computed']:.0%} of the cells, against {fast['computed']:.0%}."
    if narrower or slow.get("slice_height", 0) < fast.get("slice_height", 0):
        python = "" if kind and kind.compiled else ", from Python,"
        return f" Each tile costs a call of the kernel{python} however few its cells are."
    few = slow["workers"] > 1 and tile_count(found, slow) < 4 * slow["workers"]
    return " A few large tiles are hard to share out evenly." if few else ""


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


def stores_like_c(kernel: str) -> bool:
    return kernel in KERNELS and KERNELS[kernel].compiled and KERNELS[kernel].any_height


def times(slow: Record, fast: Record) -> str:
    return f"{figures(fast['speedup'] / slow['speedup'])} times as long as"
