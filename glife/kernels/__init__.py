"""A kernel computes one stripe of one generation, and knows nothing of threads."""

from collections.abc import Callable
from functools import partial

from glife.kernels import numpy, python
from glife.kernels.grids import Grids, Kernel
from glife.rule import Rule
from glife.system.interrupts import postponed

NAMES = ("python", "numpy", "simd")


def build(kernel: str | Kernel, rule: Rule, wrap: bool, rows: int, cols: int) -> tuple[Kernel, Grids]:
    """A kernel for this game, by name or from a student's function, and empty grids in its layout."""
    if callable(kernel):
        from glife.kernels import student

        return partial(student.step, kernel), Grids(rows, cols)
    if kernel == "simd":
        return load_simd()(rule, wrap, rows, cols)
    return partial({"python": python.step, "numpy": numpy.step}[kernel], rule, wrap), Grids(rows, cols)


def load_simd() -> Callable[[Rule, bool, int, int], tuple[Kernel, Grids]]:
    """LLVM takes longer to load than a small job takes to run, so it is imported only here."""
    try:
        with postponed():
            from glife.kernels.simd import build
    except (ImportError, OSError, RuntimeError, MemoryError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0] or "out of memory"
        raise ImportError(f"llvmlite cannot be loaded ({cause})") from error
    return build
