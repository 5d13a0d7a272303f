"""A student's own kernel: `function(old, new, columns)`, or `FILE.py:FUNCTION`."""

import inspect
import runpy
from pathlib import Path

import numpy as np

from glife.cells import Cells
from glife.errors import UsageError
from glife.kernels.grids import Kernel


def load(name: str) -> Kernel:
    """Run the file, and return the function."""
    path, _, function = name.rpartition(":")
    if not Path(path).is_file():
        raise UsageError(f"cannot open the kernel {path}: there is no such file")
    kernel: Kernel | None = runpy.run_path(path).get(function)
    if not callable(kernel):
        raise UsageError(f"{path} has no function named {function!r}")
    try:
        inspect.signature(kernel).bind("old", "new", "columns")
    except TypeError:
        raise UsageError(f"{name} must take three arguments: old, new, columns") from None
    return kernel


def step(function: Kernel, old: Cells, new: Cells, columns: range) -> None:
    """Call the student's function, with the old grid read-only."""
    frozen = old.view()
    frozen.flags.writeable = False
    result = function(frozen, new, columns)
    if isinstance(result, np.ndarray) and not np.may_share_memory(result, new):
        raise ValueError("the kernel returned an array, which is not used: it must fill `new` in place")
    if (highest := new[:, columns.start : columns.stop].max()) > 1:
        raise ValueError(f"the kernel wrote {highest} in the columns {columns}, but a cell is 0 or 1")
