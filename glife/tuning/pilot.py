"""A pilot holds a game's engine, and replaces it when `auto` finds a better plan."""

from glife.cells import Cells
from glife.rule import Rule
from glife.tuning.plan import Plan
from glife.tuning.settings import Settings


class Pilot:
    """`whole_job` is the number of generations, for a caller who knows that no more will follow."""

    def __init__(
        self, cells: Cells, rule: Rule, edges: str, settings: Settings, whole_job: int | None = None
    ) -> None:
        self.rule, self.edges, self.settings = rule, edges, settings
        self._foreseen = whole_job or 0  # the furthest generation that has been asked for
        rows, cols = cells.shape
        self._adopt(settings.plan((rows, cols), self._foreseen, whole_job=whole_job is not None), cells, 0)

    def prepare(self, generations: int) -> None:
        if self.engine.generation + generations > self._foreseen:
            self._foreseen = self.engine.generation + generations
            plan = self.settings.plan(self.plan.shape, self._foreseen)
            if plan.kernel.name != self.plan.kernel.name:  # so far bytes, which need no unpacking
                self.engine.close()
                self._adopt(plan, self.engine.grids.old, self.engine.generation)

    def run(self, generations: int) -> None:
        self.prepare(generations)
        self.engine.run(generations)

    def read(self) -> Cells:
        return self.engine.grids.read(range(self.plan.shape[1]))

    def write(self, cells: Cells) -> None:
        self.engine.grids.write(range(self.plan.shape[1]), cells)

    def _adopt(self, plan: Plan, cells: Cells, generation: int) -> None:
        kernel, grids = plan.build(self.rule, self.edges)
        grids.write(range(plan.shape[1]), cells)
        self.plan, self.engine = plan, plan.engine(kernel, grids, generation)
