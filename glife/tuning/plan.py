"""What runs, with nothing left to choose, and the engine that runs it."""

from typing import NamedTuple

from glife.engine import Engine
from glife.errors import counted
from glife.kernels import KernelKind
from glife.kernels.grids import Grids, Kernel
from glife.rule import Rule
from glife.schedules import SCHEDULES
from glife.schedules.safety import SafeEngine
from glife.stripes import partition


class Plan(NamedTuple):
    shape: tuple[int, int]
    kernel: KernelKind
    schedule: str
    slice_height: int
    slice_width: int
    workers: int
    why_alone: str = ""  # if `auto` chose a single worker

    @property
    def tile_count(self) -> int:
        rows, cols = self.shape
        return -(-rows // self.slice_height) * -(-cols // self.slice_width)

    def build(self, rule: Rule, edges: str) -> tuple[Kernel, Grids]:
        """The kernel, and empty grids in its layout."""
        return self.kernel.build(rule, edges == "wrap", *self.shape)

    def engine(self, kernel: Kernel, grids: Grids, generation: int = 0) -> Engine:
        tiles = partition(*self.shape, self.slice_height, self.slice_width)
        schedule = SCHEDULES[self.schedule]
        run = schedule.run
        if schedule.deal and (code := getattr(kernel, "machine_code", None)):
            from glife.schedules.compiled import Twin

            run = Twin(code, schedule.deal(tiles, self.workers))
        return SafeEngine(kernel, grids, tiles, run, self.workers, generation)

    def __str__(self) -> str:
        tiles, workers = counted(self.tile_count, "stripe"), counted(self.workers, "worker")
        size = f"slice width {self.slice_width}"
        return f"kernel {self.kernel.name}, {size}, {tiles}, {workers}, schedule {self.schedule}"
