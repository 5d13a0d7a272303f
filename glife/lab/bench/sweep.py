"""Which settings a comparison holds."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeAlias

from glife.errors import UsageError, counted, notice, one_line
from glife.kernels import KERNELS
from glife.schedules import SCHEDULES
from glife.system.cpus import usable_cpus
from glife.tuning import Plan, Settings
from glife.tuning.settings import PARTITIONS, partition_of

Size: TypeAlias = int | str  # a number, or "auto"

LONG_RUN = 10**9  # generations; `auto` chooses as it would for a long run
BASELINE_SCHEDULE = "static"
USUAL_SCHEDULES = (BASELINE_SCHEDULE, "pool", "spawn")
SOUP_TILES = 2**20  # the default soup is never cut into more


class Contender(NamedTuple):
    """The numbers that run. Of a program, only those are known that it was given."""

    kernel: str
    schedule: str | None
    slice_width: int | None
    workers: int | None
    partition: str | None = "columns"
    slice_height: int | None = None

    @property
    def size(self) -> str:
        height, width = self.slice_height, self.slice_width
        sizes = {"rows": f"rows of height {height}", "tiles": f"{height}x{width} tiles"}
        return sizes.get(self.partition or "", f"width {width}") if width else ""

    def __str__(self) -> str:
        workers = self.workers and counted(self.workers, "worker" if self.schedule else "thread")
        own = [self.kernel, self.schedule] if self.schedule else []
        return ", ".join(part for part in (*own, self.size, workers) if part) or "the program"


class Choice(NamedTuple):
    """One combination, as it was asked for."""

    kernel: str
    schedule: str
    partition: str
    height: Size
    width: Size
    workers: Size


def soup_shape(
    kernels: Sequence[str], widths: Sequence[Size] = (), heights: Sequence[Size] = ()
) -> tuple[int, int]:
    """Large enough that threads can pay, and small enough for the slowest kernel and the smallest tile."""
    sides = {"auto": 4096, "simd": 4096, "bytes": 4096, "lazy": 2048, "numpy": 2048, "python": 96}
    side = min(sides.get(name, 192) for name in kernels)
    height, width = (min({side, *sizes} - {"auto"}) for sizes in (heights, widths))
    while side * side > SOUP_TILES * int(height) * int(width):
        side //= 2
    return side, side


def ladder(length: int) -> list[int]:
    """Sizes from 1 to the whole length, and the one that gives each core a slice."""
    return sorted({8**k for k in range(11) if 8**k < length} | {-(-length // usable_cpus()), length})


def tile_ladder(length: int) -> list[int]:
    return [4**k for k in range(16) if length / 256 <= 4**k < length] + [length]


class Sweep:
    """Every combination, once. An empty list stands for the values that show the lesson."""

    def __init__(
        self,
        shape: tuple[int, int],
        widths: Sequence[Size] = (),
        workers: Sequence[Size] = (),
        schedules: Sequence[str] = (),
        kernels: Sequence[str] = (),
        partitions: Sequence[str] = (),
        heights: Sequence[Size] = (),
    ) -> None:
        self.shape, self.widths, self.heights, self.workers = shape, widths, heights, workers
        self.schedules, self.partitions = schedules, partitions_of(partitions, widths, heights)
        self.kernels = dict(map(self._kernel, kernels or ["auto"]))
        self.plans: dict[Contender, Plan] = {}
        self.refused: dict[Choice, str] = {}

        asked = self._settle([choice for kernel in self.kernels for choice in self._choices(kernel)])
        self.left_out = self._explain(asked)
        automatic = {choice._replace(height="auto", width="auto", workers="auto"): 0 for choice in asked}
        self.picks = list(self._settle(list(automatic)).values())
        self.chosen = {setting for choice, setting in asked.items() if is_chosen(choice)}
        whole = [Choice(kernel, BASELINE_SCHEDULE, "columns", "auto", shape[1], 1) for kernel in self.kernels]
        self.baselines = {setting.kernel: setting for setting in self._settle(whole).values()}
        self.settings = sorted({*self.baselines.values(), *asked.values()}, key=self._order)

    def _kernel(self, name: str) -> tuple[str, str | Callable[..., object]]:
        """Its name in the report, and itself. `auto` is one kernel for all, or no two would compare."""
        if callable(function := Settings(kernel=name).kernel):
            return one_line(name), function
        partition = "rows" if name == "auto" and self.partitions != ["columns"] else "columns"
        chosen = Settings("auto", kernel=name, partition=partition).plan(self.shape, LONG_RUN).kernel.name
        return chosen, chosen

    def _choices(self, kernel: str) -> Iterator[Choice]:
        for schedule, partition in product(self.schedules or self._usual_schedules(kernel), self.partitions):
            usual = tile_ladder if partition == "tiles" else ladder
            heights = ["auto"] if partition == "columns" else self.heights or usual(self.shape[0])
            widths = ["auto"] if partition == "rows" else self.widths or usual(self.shape[1])
            also_alone = schedule == BASELINE_SCHEDULE and partition != "tiles"
            combinations = list(product(heights, widths, self.workers or [1] * also_alone + [usable_cpus()]))
            if partition != "tiles" and not (self.heights if partition == "rows" else self.widths):
                combinations += product(["auto"], ["auto"], self.workers or ["auto"])
            yield from (Choice(kernel, schedule, partition, *numbers) for numbers in combinations)

    def _usual_schedules(self, kernel: str) -> Sequence[str]:
        if skips(kernel):  # its work is uneven, so what matters is who gets which stripe
            return [name for name, schedule in SCHEDULES.items() if schedule.has_twin]
        return USUAL_SCHEDULES if self.partitions == ["columns"] else [BASELINE_SCHEDULE]

    def _settle(self, choices: list[Choice]) -> dict[Choice, Contender]:
        """What runs for each choice. One that cannot run goes into `refused`, with the reason."""
        settled = {}
        for choice in choices:
            kernel, schedule, partition, height, width, workers = choice
            settings = Settings(width, workers, schedule, self.kernels[kernel], partition, height)
            try:
                plan = settings.plan(self.shape, 0)
            except UsageError as error:
                self.refused[choice] = str(error)
                continue
            setting = Contender(
                kernel, schedule, plan.slice_width, plan.workers, partition, plan.slice_height
            )
            settled[choice], self.plans[setting] = setting, plan
        return settled

    def _explain(self, asked: dict[Choice, Contender]) -> list[str]:
        """Say what does not run as it was asked for. A size that no kernel takes is wrong usage."""
        taken = {(choice.partition, choice.height, choice.width) for choice in asked}
        left_out: dict[str, None] = {}
        for choice, reason in self.refused.items():
            if (choice.partition, choice.height, choice.width) not in taken:
                raise UsageError(reason)
            left_out[f"{choice.kernel} on {choice.partition} is left out: {reason}"] = None
        notices = dict(left_out)
        for choice, setting in asked.items():
            if self.workers and choice.workers not in ("auto", setting.workers):
                tile = self.plans[setting].tile_word
                spawns = f"{choice.schedule} starts a thread for each {tile}, whatever --workers says"
                few = f"some sizes give fewer {tile}s than workers; the table has the workers that ran"
                notices[spawns if SCHEDULES[choice.schedule].thread_per_tile else few] = None
        for message in notices:
            notice(message)
        return list(left_out)

    def _order(self, setting: Contender) -> tuple[int, ...]:
        plan = self.plans[setting]
        return (
            list(self.kernels).index(setting.kernel),
            list(SCHEDULES).index(plan.schedule),
            PARTITIONS.index(plan.partition),
            plan.workers * (plan.schedule == BASELINE_SCHEDULE),
            plan.slice_height,
            plan.slice_width,
            plan.workers,
        )


def partitions_of(named: Sequence[str], widths: Sequence[Size], heights: Sequence[Size]) -> list[str]:
    """Those that are named, or the one that the sizes stand for. Each takes the sizes that it has."""
    width, height = (min(sizes, key=lambda size: size == "auto", default=None) for sizes in (widths, heights))
    if len(named) > 1:
        return [partition_of(name, None, None) for name in named]
    return [partition_of(named[0] if named else None, width, height)]


def is_chosen(choice: Choice) -> bool:
    """Whether a size that its partition has was left to `auto`."""
    sizes = {"columns": [choice.width], "rows": [choice.height], "tiles": [choice.height, choice.width]}
    return "auto" in sizes[choice.partition]


def skips(kernel: str) -> bool:
    return kernel in KERNELS and KERNELS[kernel].skips
