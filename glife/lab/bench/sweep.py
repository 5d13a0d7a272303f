"""Which settings a comparison holds."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from glife.errors import counted, notice, one_line
from glife.schedules import SCHEDULES
from glife.system.cpus import usable_cpus
from glife.tuning import Plan, Settings

LONG_RUN = 10**9  # generations; `auto` chooses as it would for a long run


class Contender(NamedTuple):
    """The numbers that run."""

    kernel: str
    schedule: str
    slice_width: int
    workers: int

    def __str__(self) -> str:
        workers = counted(self.workers, "worker")
        return f"{self.kernel}, {self.schedule}, width {self.slice_width}, {workers}"


def soup_shape(kernels: Sequence[str]) -> tuple[int, int]:
    """Large enough that threads can pay, and small enough for the slowest of these kernels."""
    side = min({"auto": 4096, "simd": 4096, "numpy": 2048, "python": 96}.get(name, 192) for name in kernels)
    return side, side


class Sweep:
    """Every combination, once. An empty list stands for the values that show the lesson."""

    def __init__(
        self,
        shape: tuple[int, int],
        widths: Sequence[int | str] = (),
        workers: Sequence[int | str] = (),
        schedule_names: Sequence[str] = (),
        kernels: Sequence[str] = ("auto",),
    ) -> None:
        self.shape = shape
        self.kernels: dict[str, str | Callable[..., object]] = {}
        self.plans: dict[Contender, Plan] = {}
        for name in kernels:
            asked_for = Settings(kernel=name)
            chosen = asked_for.plan(shape, LONG_RUN).kernel.name
            self.kernels[one_line(chosen)] = asked_for.kernel if callable(asked_for.kernel) else chosen
        schedule_names = schedule_names or ["static", "pool", "spawn"]
        cols, cpus = shape[1], usable_cpus()
        ladder = {8**k for k in range(11) if 8**k < cols} | {-(-cols // cpus), cols}
        asked = [
            (kernel, schedule, width, count)
            for kernel, schedule, width in product(self.kernels, schedule_names, widths or sorted(ladder))
            for count in workers or ([1, cpus] if schedule == "static" else [cpus])
        ]
        automatic = list(product(self.kernels, schedule_names, ["auto"], ["auto"]))
        if not widths:
            asked += product(self.kernels, schedule_names, ["auto"], workers or ["auto"])

        self.picks = [self._setting(*choice) for choice in automatic]
        self.chosen = {self._setting(*choice) for choice in asked if choice[2] == "auto"}
        self.baselines = {kernel: self._setting(kernel, "static", cols, 1) for kernel in self.kernels}
        settings = {*self.baselines.values(), *(self._setting(*choice) for choice in asked)}
        self.settings = sorted(settings, key=self._order)
        changed = {c[1] for c in asked if workers and c[3] not in ("auto", self._setting(*c).workers)}
        for schedule in (spawning := {name for name in changed if SCHEDULES[name].thread_per_tile}):
            notice(f"{schedule} starts a thread for each stripe, whatever --workers says")
        if changed - spawning:
            notice("some widths give fewer stripes than workers; the table has the workers that ran")

    def _setting(self, kernel: str, schedule: str, width: int | str, workers: int | str) -> Contender:
        plan = Settings(width, workers, schedule, self.kernels[kernel]).plan(self.shape, 0)
        setting = Contender(kernel, schedule, plan.slice_width, plan.workers)
        self.plans[setting] = plan
        return setting

    def _order(self, setting: Contender) -> tuple[int, ...]:
        kernel, schedule = list(self.kernels).index(setting.kernel), list(SCHEDULES).index(setting.schedule)
        return (
            kernel,
            schedule,
            setting.workers * (setting.schedule == "static"),
            setting.slice_width,
            setting.workers,
        )
