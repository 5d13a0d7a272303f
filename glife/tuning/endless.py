"""An endless plane. The engine runs a board with dead edges, the frame, that moves with the live cells."""

import numpy as np

from glife.cells import Cells
from glife.errors import Outgrown, UsageError
from glife.rule import Rule
from glife.stripes import Tile
from glife.system.interrupts import postponed
from glife.tuning.edges import gap, live_box
from glife.tuning.pilot import Pilot
from glife.tuning.settings import Settings

MOVE_SECONDS = 0.002  # roughly what it costs to move a small frame
ONE_CELL = Tile(range(1), range(1))
ROUND = 64  # a large frame's sides are multiples of this, so that its kernel need not be compiled again


class EndlessPilot(Pilot):
    """Its board is the box round the live cells, or one dead cell if there is none."""

    _safe_until: int  # no live cell can reach the frame's edge before this generation

    def __init__(
        self, cells: Cells, rule: Rule, settings: Settings, whole_job: int | None, origin: tuple[int, int]
    ) -> None:
        if 0 in rule.born:
            raise UsageError(f"open edges cannot work with {rule}: under B0 the whole plane comes alive")
        if callable(settings.kernel):
            raise UsageError(
                f"open edges cannot work with the kernel {settings.kernel_name}, which has its own"
            )
        self._seed_origin = origin
        super().__init__(cells, rule, "open", settings, whole_job)

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self._box()
        return len(rows), len(columns)

    @property
    def origin(self) -> tuple[int, int]:
        box = live_box(self.engine.grids.occupied())
        return (self._corner[0] + box.rows.start, self._corner[1] + box.columns.start) if box else (0, 0)

    def read(self) -> Cells:
        rows, columns = self._box()
        return self.engine.grids.read(columns)[rows.start : rows.stop]

    def write(self, cells: Cells) -> None:
        self.engine.close()
        self._frame(cells, self.origin, self.engine.generation, skip=None)

    def _box(self) -> Tile:
        return live_box(self.engine.grids.occupied()) or ONE_CELL

    def _room_for(self, generations: int) -> int:
        generation = self.engine.generation
        if generation >= self._safe_until or not generations:
            occupied = self.engine.grids.occupied()
            if (box := live_box(occupied)) and len(box.rows) * len(box.columns) > self.max_cells:
                raise Outgrown(
                    f"the pattern has grown to {len(box.rows)}x{len(box.columns)}, "
                    f"and the limit is {self.max_cells} cells (--max-cells)"
                )
            room = gap(occupied)
            self._safe_until = generation + (self._margin if room is None else room)
            if generations and room is not None and room < min(generations, self._margin // 2):
                self._restart(skip=self.plan.kernel.skips or None)
        return min(generations, self._safe_until - generation)

    def _restart(self, skip: bool | None) -> None:
        self.engine.close()
        self._frame(self.read(), self.origin, self.engine.generation, skip)

    def _start(self, cells: Cells, generation: int, skip: bool | None) -> None:
        self._frame(cells, self._seed_origin, generation, skip)

    def _frame(self, cells: Cells, origin: tuple[int, int], generation: int, skip: bool | None) -> None:
        """Start an engine on these cells, which lie at `origin` on the plane, with dead ones round them."""
        rows, columns = live_box((cells.any(axis=1), cells.any(axis=0))) or ONE_CELL
        cells = cells[rows.start : rows.stop, columns.start : columns.stop]
        # A margin lasts for as many generations. Computing it for that long should cost as much as a move.
        kernel = self.settings.kind(cells.shape, self._foreseen)
        skips = kernel.skips or (kernel.compiled and self.settings.kernel == "auto")
        margin = round((MOVE_SECONDS / 4 / kernel.cell_seconds) ** (1 / 3)) * (2 if skips else 1)
        margin = max(8, min(self._foreseen, max(margin, min(cells.shape) // 6)))
        height, width = (
            side + 2 * margin + -(side + 2 * margin) % min(ROUND, margin) for side in cells.shape
        )
        with postponed():
            self._place(
                np.pad(cells, ((margin, height - margin - len(rows)), (0, 0))),
                margin,
                width,
                generation,
                skip,
            )
            self._corner = origin[0] + rows.start - margin, origin[1] + columns.start - margin
            self._margin, self._safe_until = margin, generation + margin
