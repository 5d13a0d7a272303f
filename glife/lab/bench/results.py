"""What a comparison found, as the plain data that `--json` writes. docs/bench.md describes each field."""

import os
import platform
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import glife
from glife.lab.bench.timing import Bench
from glife.system.cpus import gil_is_on, usable_cpus

FORMAT = 1

Record: TypeAlias = dict[str, Any]


def machine() -> Record:
    cpu = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        cpu = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "cpu": cpu,
        "cpus": os.cpu_count(),
        "usable_cpus": usable_cpus(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "gil": gil_is_on(),
        "glife": glife.__version__,
    }


def findings(bench: Bench, complete: bool = True) -> Record:
    sweep, (rows, cols) = bench.sweep, bench.sweep.shape
    timed = {timing.setting: timing for timing in bench.timings}
    results = []
    for timing in (timed[setting] for setting in sweep.settings if setting in timed):
        setting = timing.setting
        baseline = timed[sweep.baselines[setting.kernel]]
        best = min((t for t in bench.timings if t.setting.kernel == setting.kernel), key=lambda t: t.median)
        results.append(
            setting._asdict()
            | {
                "stripes": -(-cols // setting.slice_width),
                "auto": setting in sweep.chosen,
                "baseline": timing is baseline,
                "generations": timing.generations,
                "seconds": timing.seconds,
                "seconds_per_generation": timing.median,
                "spread": timing.spread,
                "cells_per_second": rows * cols / timing.median,
                "speedup": baseline.median / timing.median,
                "efficiency": baseline.median / timing.median / setting.workers,
                "cpu_over_wall": sum(timing.cpu_seconds) / sum(timing.seconds),
                "rank": timing.rank_against(best),
            }
        )
    return {
        "format": FORMAT,
        "machine": machine(),
        "board": {"rows": rows, "cols": cols, "rule": bench.board.rule, "edges": bench.board.edges},
        "complete": complete,
        "auto_picks": [pick._asdict() for pick in sweep.picks],
        "results": results,
    }
