"""What the user asked for, and what `auto` makes of the rest. docs/performance.md has the measurements."""

import math
import operator
from collections.abc import Callable, Collection
from functools import cache

from glife import stripes
from glife.errors import UsageError, notice
from glife.kernels import KERNELS, KernelKind, load_compiled
from glife.rule import Rule, parse_rule
from glife.schedules import SCHEDULES, TWIN_SECONDS
from glife.system.cpus import gil_is_on, usable_cpus
from glife.tuning.plan import Plan

# Loading LLVM and compiling takes about as long as the numpy kernel takes for this many cells,
WORTH_COMPILING = 200_000_000
# and one generation of that kernel has a fixed cost of about this many.
GENERATION_COST = 100_000

LONGEST_TILE_SECONDS = 0.1  # of a kernel that holds the GIL; Ctrl-C waits for the tiles in hand
UNNOTICED_SECONDS = 0.01  # what threads may add to a whole job that is too small to gain from them
SMALL_WORKER_SECONDS = 0.00012  # what one of them adds to a generation of such a job


class Settings:
    """The settings of the threads, checked. A width or a number of workers that is None is left to `plan`."""

    def __init__(
        self,
        slice_width: int | str | None = None,
        workers: int | str | None = None,
        schedule: str = "static",
        kernel: str | Callable[..., object] = "auto",
    ) -> None:
        width = stripes.BOARD_SLICE_WIDTH if slice_width is None else slice_width
        self.slice_width = _count("slice_width", width)
        self.workers = _count("workers", workers)
        self.schedule = one_of("schedule", schedule, SCHEDULES)
        self.kernel = find_kernel(kernel)
        self.kernel_name = kernel if isinstance(kernel, str) else getattr(kernel, "__name__", repr(kernel))

    def plan(
        self, shape: tuple[int, int], generations: int, *, cpus: int | None = None, whole_job: bool = False
    ) -> Plan:
        """Choose what is left open, for this many generations. After a `whole_job` no more will follow."""
        (rows, cols), kernel = shape, self._kind(shape[0] * shape[1], generations)
        thread_per_tile = SCHEDULES[self.schedule].thread_per_tile
        if self.workers and not thread_per_tile:
            workers, why = self.workers, ""
        else:
            cpus = cpus or usable_cpus()
            workers, why = self._workers(kernel, shape, cpus)
            if whole_job and generations * rows * cols * kernel.cell_seconds < 10 * UNNOTICED_SECONDS:
                free = 1 + int(UNNOTICED_SECONDS / SMALL_WORKER_SECONDS / (generations + 1))
                workers = max(workers, min(free, cpus))
        width = self.slice_width or even_size(cols, workers)
        if kernel.holds_gil and not self.slice_width:
            width = min(width, max(1, int(LONGEST_TILE_SECONDS / kernel.cell_seconds) // rows))
        plan = Plan(shape, kernel, self.schedule, rows, min(width, cols), workers)
        running = plan.tile_count if thread_per_tile else min(workers, plan.tile_count)
        why = why if workers == 1 else "there is only one stripe"
        return plan._replace(workers=running, why_alone=why if running == 1 and not self.workers else "")

    def explain(self, plan: Plan, rule: Rule, edges: str) -> None:
        """Say so if something that the user has set cannot apply."""
        if callable(self.kernel) and (rule, edges) != (parse_rule("life"), "dead"):
            notice(f"the kernel {self.kernel_name} brings its own rule and edges, whatever else is set")
        if self.workers and SCHEDULES[self.schedule].thread_per_tile:
            notice(
                f"{self.schedule} starts a thread for each stripe, so workers={self.workers} does not apply"
            )
        elif self.workers and self.workers > plan.workers:
            notice(f"there are fewer stripes than workers, so {plan.workers} of the {self.workers} will run")

    def _kind(self, cells: int, generations: int) -> KernelKind:
        if callable(self.kernel):
            from glife.kernels import student

            return student.kind(self.kernel, self.kernel_name)
        if self.kernel != "auto":
            return KERNELS[self.kernel]
        worth_it = generations * (cells + GENERATION_COST) >= WORTH_COMPILING
        return KERNELS["simd" if worth_it and can_compile() else "numpy"]

    def _workers(self, kernel: KernelKind, shape: tuple[int, int], cpus: int) -> tuple[int, str]:
        """The fastest number of workers, and the reason in case that is one."""
        if kernel.holds_gil and gil_is_on():
            return 1, f"the {kernel.name} kernel holds the GIL, so threads would only take turns"
        schedule = SCHEDULES[self.schedule]
        cost = TWIN_SECONDS if kernel.compiled and schedule.has_twin else schedule.worker_seconds
        work = kernel.paid_rows(shape[0]) * shape[1] * kernel.cell_seconds
        # A generation takes work / workers + cost * workers, which is least at the root of work / cost.
        best = round(math.sqrt(work / (cost + kernel.worker_seconds)))
        small = "on a board this small, the barrier would cost more than a second thread gains"
        return max(1, min(best, cpus)), small if cpus > 1 else "only one core is usable"


def even_size(length: int, parts: int) -> int:
    """The size that cuts a length into so many parts, or a smaller one if that would give fewer."""
    size = -(-length // parts)
    return size if size * (parts - 1) < length else max(1, length // parts)


def find_kernel(kernel: str | Callable[..., object]) -> str | Callable[..., object]:
    if callable(kernel):
        return kernel
    if ":" in str(kernel):
        from glife.kernels.student import load

        return load(kernel)
    return one_of("kernel", kernel, ("auto", *KERNELS, "FILE.py:FUNCTION"))


@cache
def can_compile() -> bool:
    try:
        load_compiled("jit")
    except ImportError as error:
        notice(f"{error}, so the slower numpy kernel runs")
        return False
    return True


def one_of(setting: str, value: str, choices: Collection[str]) -> str:
    *others, last = choices
    if value not in (*others, last):
        raise UsageError(f"{setting} must be {', '.join(others)} or {last}, not {value!r}")
    return value


def _count(setting: str, value: int | str | None) -> int | None:
    if value is None or value == "auto":
        return None
    if isinstance(value, str | bool) or not hasattr(value, "__index__") or value < 1:
        raise UsageError(f"{setting} must be a whole number from 1 up, or None for auto, not {value!r}")
    return operator.index(value)
