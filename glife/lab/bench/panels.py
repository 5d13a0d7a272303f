"""The panels of a comparison's figure. Each function draws one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from glife.lab.bench.amdahl import best_by_workers, serial_share, time_share
from glife.lab.bench.lines import COLOURS, Line
from glife.lab.bench.results import Record, baseline_of, doubt_of, fastest, has_thread_per_tile, setting_of
from glife.views.text import figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LABELLED_CELLS = 144  # of a heat map; more leave no room for their figures


def milliseconds(result: Record) -> float:
    return float(result["seconds_per_generation"] * 1e3)


def size_of(result: Record) -> int:
    return int(result["slice_height" if result.get("partition") == "rows" else "slice_width"])


def legend(axes: Axes) -> None:
    axes.grid(alpha=0.25)
    axes.set_axisbelow(True)
    box = axes.legend(
        fontsize=8, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.14), handlelength=4
    )
    for text in box.get_texts():
        text.set_parse_math(False)  # a student's file name is text


def against_size(
    axes: Axes, found: Record, lines: list[Line], name: str, value: Callable[[Record], float], named: bool
) -> None:
    for line in lines:
        results = sorted(line.results, key=size_of)
        values = np.array(list(map(value, results)))
        errors = values * [min(result["spread"] or 0, 0.9) for result in results]
        label = line.label if named else None
        axes.plot(list(map(size_of, results)), values, fillstyle="none", label=label, **line.style)
        axes.vlines(
            list(map(size_of, results)), values - errors, values + errors, line.style["color"], lw=0.8
        )
    picks = set(map(setting_of, found["auto_picks"]))
    if picked := [(size_of(r), value(r)) for line in lines for r in line.results if setting_of(r) in picks]:
        label = None if named else "what auto picks"
        axes.plot(*zip(*picked, strict=True), "o", color="gray", ms=13, fillstyle="none", label=label)
    kinds = {"height" if line.results[0].get("partition") == "rows" else "width" for line in lines}
    size = " or ".join(sorted(kinds, reverse=True))
    axes.set(xlabel=f"slice {size} (cells)", title=f"{name} against {size}")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.10g}")


def time_against_size(axes: Axes, found: Record, lines: list[Line]) -> None:
    against_size(axes, found, lines, "Time", milliseconds, named=True)
    for result in found["results"]:
        if result["baseline"]:
            axes.axhline(milliseconds(result), color="gray", linestyle=":")
    axes.set(ylabel="milliseconds for a generation", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter("{x:g}" if high < 10 * low else "")
    legend(axes)


def speedup_against_size(axes: Axes, found: Record, lines: list[Line]) -> None:
    """The same lines on a plain axis, where a gain of two is large and a loss of a thousand is just low."""
    against_size(axes, found, lines, "Speed-up", lambda result: float(result["speedup"]), named=False)
    baseline = baseline_of(found["results"])
    name = setting_of(baseline) if "program" in found else "one worker on one stripe"
    axes.axhline(1, color="gray", linestyle=":", label=f"the baseline: {name}")
    axes.set(ylabel="times as fast as the baseline", ylim=(0, None))
    legend(axes)


def speedup_against_workers(axes: Axes, found: Record, lines: list[Line]) -> None:
    cpus, word = found["machine"]["usable_cpus"], "threads" if "program" in found else "workers"
    chosen = [result["workers"] for result in found["results"] if not has_thread_per_tile(result)]
    fewest, most = min(chosen), max([2, *chosen] + [cpus] * ("program" not in found))
    workers = np.linspace(fewest, most, 50)
    axes.plot(workers, workers / fewest, color="gray", linestyle=":", label="ideal")
    for name in dict.fromkeys(line.family for line in lines):
        line = next(line for line in lines if line.family == name)
        colour = line.style["color"]
        family = [result for other in lines if other.family == name for result in other.results]
        best = {count: result for count, result in best_by_workers(family).items() if count <= most}
        speedups = {count: result["speedup"] for count, result in best.items()}
        # The law starts from this schedule's own fewest workers, or else from the baseline.
        start = {fewest: 1.0} | speedups
        serial = None if doubt_of(found) else serial_share(start, cpus)
        if best:
            errors = [result["speedup"] * min(result["spread"] or 0, 0.9) for result in best.values()]
            label = (name or "measured") + ": no gain, so no Amdahl fit" * (serial == 1)
            axes.plot(list(best), list(speedups.values()), fillstyle="none", label=label, **line.style)
            axes.errorbar(list(best), list(speedups.values()), errors, fmt="none", color=colour, lw=0.8)
        if serial is not None and serial < 1:
            curve = start[fewest] * time_share(serial, float(fewest)) / time_share(serial, workers)
            axes.plot(
                workers, curve, color=colour, lw=5, alpha=0.25, label=f"Amdahl fit, {serial:.0%} serial"
            )
    if most > cpus:
        axes.axvline(cpus, color="black", linewidth=0.8, label="usable cores")
    sized = any(len(line.results) > 1 for line in lines)
    axes.set(xlabel=word, ylabel="speed-up" + " at the best size" * sized, title=f"Speed-up against {word}")
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
    legend(axes)


def time_against_threads(axes: Axes, found: Record) -> None:
    """A program's run at its best width: the computing, and on top of it all the rest."""
    best = best_by_workers(found["results"]) or {0: fastest(found["results"])}
    generations = max(result["generations"] for result in best.values())
    names = [str(count or "its own choice") for count in best]
    computing = [result["seconds_per_generation"] * generations for result in best.values()]
    method = found["program"]["method"]
    label = {"whole": "the whole run", "mixed": "computing, and writing each generation"}.get(
        method, "computing"
    )
    bars = axes.bar(names, computing, 0.6, color=COLOURS[0], label=label)
    axes.bar_label(bars, [f"{seconds:.3g} s" for seconds in computing], label_type="center", color="white")
    if method != "whole":
        rest = [result["overhead_seconds"] for result in best.values()]
        axes.bar(
            names, rest, 0.6, bottom=computing, color="lightgray", label="start-up, reading and printing"
        )
    axes.set(xlabel="threads", ylabel=f"seconds for {generations} generations", title="Time against threads")
    axes.set_ylim(0, 1.05 * axes.dataLim.y1)
    legend(axes)


def heat_map(axes: Axes, found: Record, line: Line) -> None:
    """The speed-up for each size of tile. The colours mean the same in all maps of a figure."""
    heights, widths = (sorted({r[side] for r in line.results}) for side in ("slice_height", "slice_width"))
    speedups = np.full((len(heights), len(widths)), np.nan)
    top = max(result["speedup"] for result in found["results"] if result["partition"] == "tiles")
    for result in line.results:
        row, col = heights.index(result["slice_height"]), widths.index(result["slice_width"])
        speedups[row, col] = speedup = result["speedup"]
        if speedups.size <= LABELLED_CELLS:
            text = figures(speedup) if speedup >= 0.1 else f"{speedup:.2g}"
            won = result["rank"] == "fastest" and not doubt_of(found)
            style = {
                "color": "black" if speedup > top / 2 else "white",
                "weight": "bold" if won else "normal",
            }
            axes.text(col, row, text, style, ha="center", va="center", size=min(10, 60 / len(widths)))
    image = axes.imshow(speedups, "viridis", vmin=0, vmax=top, origin="lower", aspect="auto")
    axes.figure.colorbar(image, ax=axes, label="times as fast as one worker on one stripe")
    axes.set_xticks(range(len(widths)), list(map(str, widths)))
    axes.set_yticks(range(len(heights)), list(map(str, heights)))
    axes.set(xlabel="slice width (cells)", ylabel="slice height (cells)")
    axes.set_title(f"Speed-up against height and width\n{line.label}", parse_math=False, size=11)
