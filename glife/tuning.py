"""What the user asked for, and what `auto` makes of the rest. docs/performance.md has the measurements."""

import math
import operator
from functools import cache
from typing import NamedTuple

from glife import kernels, schedules, stripes
from glife.errors import UsageError, notice
from glife.kernels.grids import Kernel
from glife.rule import Rule, parse_rule
from glife.system.cpus import gil_is_on, usable_cpus

EDGES = ("dead", "wrap")

# Loading LLVM and compiling takes about as long as the numpy kernel takes for this many cells,
WORTH_COMPILING = 200_000_000
# and one generation of that kernel has a fixed cost of about this many.
GENERATION_COST = 100_000

# What each worker adds to a generation, in hand-over and barrier, as the cells it could have computed.
WORKER_COST = {
    "python": {"static": 100, "pool": 100, "spawn": 200},
    "numpy": {"static": 300_000, "pool": 400_000, "spawn": 800_000},
    "simd": {"static": 12_000, "pool": 3_000_000, "spawn": 10_000_000},
}
PYTHON_STRIPE = 50_000  # cells; Ctrl-C waits for the stripes in hand


class Plan(NamedTuple):
    """What runs."""

    kernel: str | Kernel
    slice_width: int
    workers: int


class Settings:
    """A game's settings, checked. A width or a number of workers that is None is left to `plan`."""

    def __init__(
        self,
        rule: str,
        edges: str,
        slice_width: int | str | None,
        workers: int | str | None,
        schedule: str,
        kernel: str | Kernel,
    ) -> None:
        self.rule: Rule = parse_rule(rule)
        self.edges = _one_of("edges", edges, EDGES)
        self.slice_width = _count(
            "slice_width", stripes.BOARD_SLICE_WIDTH if slice_width is None else slice_width
        )
        self.workers = _count("workers", workers)
        self.schedule = _one_of("schedule", schedule, schedules.NAMES)
        self.kernel = find_kernel(kernel)
        self.kernel_name = kernel if isinstance(kernel, str) else getattr(kernel, "__name__", repr(kernel))
        if callable(self.kernel) and (self.rule, edges) != (parse_rule("life"), "dead"):
            notice(f"the kernel {self.kernel_name} brings its own rule and edges, whatever else is set")

    def plan(self, rows: int, cols: int, generations: int) -> Plan:
        """Choose what is left open, for a game that runs this many generations in all."""
        kernel = self.kernel
        if kernel == "auto":
            worth_it = generations * (rows * cols + GENERATION_COST) >= WORTH_COMPILING
            kernel = "simd" if worth_it and simd_loads() else "numpy"
        workers = self._workers(kernel, rows, cols)
        width = self.slice_width or even_width(cols, workers)
        if kernel == "python" and not self.slice_width:
            width = min(width, max(1, PYTHON_STRIPE // rows))
        count = -(-cols // width)
        return Plan(kernel, min(width, cols), count if self.schedule == "spawn" else min(workers, count))

    def explain(self, plan: Plan) -> None:
        """Say so if the user's number of workers cannot apply."""
        if self.workers and self.schedule == "spawn":
            notice(f"spawn starts a thread for each stripe, so workers={self.workers} does not apply")
        elif self.workers and self.workers > plan.workers:
            notice(f"there are fewer stripes than workers, so {plan.workers} of the {self.workers} will run")

    def _workers(self, kernel: str | Kernel, rows: int, cols: int) -> int:
        """A generation takes cells / workers + cost * workers, which is least at the root of cells / cost."""
        if self.workers and self.schedule != "spawn":
            return self.workers
        if kernel == "python" and gil_is_on():
            return 1
        if kernel == "simd":
            rows = max(rows, 256 if rows > 64 else 8)  # unused bits cost as much as cells
        cost = WORKER_COST[kernel if isinstance(kernel, str) else "numpy"][self.schedule]
        best = round(math.sqrt(rows * cols / cost))
        return 1 if best < 2 else min(best, usable_cpus())


def even_width(cols: int, workers: int) -> int:
    """One stripe for each worker, or narrower ones if that would leave a worker with none."""
    width = -(-cols // workers)
    return width if width * (workers - 1) < cols else max(1, cols // workers)


def find_kernel(kernel: str | Kernel) -> str | Kernel:
    if callable(kernel):
        return kernel
    if ":" in str(kernel):
        from glife.kernels.student import load

        return load(kernel)
    return _one_of("kernel", kernel, ("auto", *kernels.NAMES, "FILE.py:FUNCTION"))


@cache
def simd_loads() -> bool:
    try:
        kernels.load_simd()
    except ImportError as error:
        notice(f"{error}, so the slower numpy kernel runs")
        return False
    return True


def _one_of(setting: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise UsageError(f"{setting} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r}")
    return value


def _count(setting: str, value: int | str | None) -> int | None:
    if value is None or value == "auto":
        return None
    if isinstance(value, str | bool) or not hasattr(value, "__index__") or value < 1:
        raise UsageError(f"{setting} must be a whole number from 1 up, or None for auto, not {value!r}")
    return operator.index(value)
