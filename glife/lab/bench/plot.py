"""A comparison's findings as two plots: time against width, and speed-up against workers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, groupby
from typing import TYPE_CHECKING

import numpy as np

from glife.errors import counted
from glife.lab.bench.report import heading, setting_of
from glife.lab.bench.results import Record
from glife.schedules import SCHEDULES
from glife.views.figure import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STYLES = ("o-", "s--", "^-.", "v:", "D-", "x--")


def plot(found: Record) -> Figure:
    figure = new_figure((12, 6))
    figure.suptitle(heading(found).replace("\n", " "), fontsize=10, parse_math=False)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    time_against_width(left, found)
    speedup_against_workers(right, found)
    for axes, columns in ((left, 2), (right, 1)):
        axes.grid(alpha=0.25)
        legend = axes.legend(
            fontsize=8, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=columns
        )
        for text in legend.get_texts():
            text.set_parse_math(False)  # a student's file name is text
    return figure


def serial_share(speedups: dict[int, float]) -> float | None:
    """The s of Amdahl's law, 1 / speed-up = s + (1 - s) / workers, by least squares."""
    points = [(1 - 1 / workers, 1 / speedup - 1 / workers) for workers, speedup in speedups.items()]
    scale = sum(x * x for x, _ in points)
    return min(1.0, max(0.0, sum(x * y for x, y in points) / scale)) if scale else None


def families(found: Record) -> Iterator[tuple[str, str, list[Record]]]:
    """The results of each kernel under each schedule, with a name and a colour."""
    groups = groupby(found["results"], key=lambda result: f"{result['kernel']}, {result['schedule']}")
    return ((name, f"C{k}", list(family)) for k, (name, family) in enumerate(groups))


def width_lines(family: list[Record]) -> dict[str, list[Record]]:
    """A line for each number of workers. Where stripes are too few for them, fewer run."""
    if SCHEDULES[family[0]["schedule"]].thread_per_tile:
        return {"a thread to a stripe": family}
    counts = {r["workers"] for r in family if r["workers"] < r["stripes"] or r["auto"]}
    lines = {}
    for count in sorted(counts | {max(r["workers"] for r in family)}, reverse=True):
        line = [r for r in family if r["workers"] == (count if r["auto"] else min(count, r["stripes"]))]
        lines["up to " * any(r["workers"] < count for r in line) + counted(count, "worker")] = line
    return lines


def time_against_width(axes: Axes, found: Record) -> None:
    results = found["results"]
    for name, colour, family in families(found):
        for style, (workers, line) in zip(cycle(STYLES), width_lines(family).items()):
            line.sort(key=lambda result: result["slice_width"])
            widths = [result["slice_width"] for result in line]
            times = np.array([result["seconds_per_generation"] for result in line]) * 1e3
            errors = times * [min(result["spread"] or 0, 0.9) for result in line]
            axes.errorbar(widths, times, errors, fmt=style, color=colour, ms=4, label=f"{name}, {workers}")
    picks = set(map(setting_of, found["auto_picks"]))
    picked = [
        (r["slice_width"], r["seconds_per_generation"] * 1e3) for r in results if setting_of(r) in picks
    ]
    if picked:
        axes.plot(*zip(*picked, strict=True), "ko", markersize=11, fillstyle="none", label="what auto picks")
    for _, colour, family in families(found):
        for result in (result for result in family if result["baseline"]):
            label = f"{result['kernel']}, one worker on one stripe"
            axes.axhline(result["seconds_per_generation"] * 1e3, color=colour, linestyle=":", label=label)
    axes.set(
        xlabel="slice width (columns)", ylabel="milliseconds for a generation", title="Time against width"
    )
    axes.set_xscale("log", base=2)
    axes.set_yscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter("{x:g}")
    low, high = axes.get_ylim()
    axes.yaxis.set_minor_formatter("{x:g}" if high < 10 * low else "")


def speedup_against_workers(axes: Axes, found: Record) -> None:
    cpus = found["machine"]["usable_cpus"]
    chosen = [r["workers"] for r in found["results"] if not SCHEDULES[r["schedule"]].thread_per_tile]
    most = max([2, cpus, *chosen])
    workers = np.linspace(1, most, 50)
    axes.plot(workers, workers, color="gray", linestyle=":", label="ideal")
    for name, colour, family in families(found):
        ranked = sorted(family, key=lambda result: result["speedup"])
        best = {result["workers"]: result["speedup"] for result in ranked if result["workers"] <= most}
        # The law starts from this schedule's own single worker, and assumes a core for each.
        alone = best.get(1, 1.0)
        serial = serial_share({count: speedup / alone for count, speedup in best.items() if count <= cpus})
        if serial == 1:
            name += ": no gain, so no Amdahl fit"
        elif serial is not None:
            name += f": Amdahl fit, {serial:.0%} serial"
            axes.plot(workers, alone / (serial + (1 - serial) / workers), "--", color=colour)
        if best:
            axes.plot(list(best), list(best.values()), "o", color=colour, label=name)
    if most > cpus:
        axes.axvline(cpus, color="black", linewidth=0.8, label="usable cores")
    axes.set(xlabel="workers", ylabel="speed-up at the best width", title="Speed-up against workers")
    axes.set_ylim(bottom=0)
    axes.locator_params(axis="x", integer=True)
