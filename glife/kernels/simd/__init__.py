"""One bit to a cell and 256 cells to an instruction, compiled for the rule, the board and the CPU.

`layout` says where each cell lies, `gates` is the rule, and `sweeps` takes the gates over a stripe.
"""

from functools import lru_cache, partial

from glife.cells import Cells
from glife.kernels.jit import Compiled
from glife.kernels.simd.layout import BitGrids, Layout
from glife.kernels.simd.sweeps import stripe
from glife.rule import Rule


class SimdKernel:
    def __init__(self, code: Compiled) -> None:
        self.machine_code = code  # the compiled worker calls this directly

    def __call__(self, old: Cells, new: Cells, columns: range) -> None:
        self.machine_code(old.ctypes.data, new.ctypes.data, columns.start, columns.stop)


@lru_cache(maxsize=64)
def compile_stripe(rule: Rule, layout: Layout) -> Compiled:
    return Compiled(partial(stripe, rule, layout))


def build(rule: Rule, wrap: bool, rows: int, cols: int) -> tuple[SimdKernel, BitGrids]:
    layout = Layout(rows, cols, wrap)
    return SimdKernel(compile_stripe(rule, layout)), BitGrids(layout)
