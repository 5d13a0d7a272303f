"""A student's own kernel: `function(old, new, columns)`, or `FILE.py:FUNCTION`."""

import ctypes
import inspect
import runpy
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from glife.cells import Cells
from glife.errors import UsageError
from glife.kernels import KERNELS, KernelKind
from glife.kernels.grids import Grids
from glife.stripes import Tile


def load(name: str) -> Callable[..., object]:
    """Run the file, and return the function."""
    path, _, function = name.rpartition(":")
    if not Path(path).is_file():
        raise UsageError(f"cannot open the kernel {path}: there is no such file")
    if (folder := str(Path(path).resolve().parent)) not in sys.path:
        sys.path.append(folder)  # it may import the files beside it
    kernel: Callable[..., object] | None = runpy.run_path(path).get(function)
    if not callable(kernel):
        raise UsageError(f"{path} has no function named {function!r}")
    try:
        inspect.signature(kernel).bind("old", "new", "columns")
    except TypeError:
        raise UsageError(f"{name} must take three arguments: old, new, columns") from None
    return kernel


def kind(function: Callable[..., object], name: str) -> KernelKind:
    """Its row for the table of kernels. Nobody knows what it costs, so it is taken to be like numpy."""
    return KERNELS["numpy"]._replace(
        name=name, build=lambda rule, wrap, rows, cols: (partial(step, function), Grids(rows, cols))
    )


def step(function: Callable[..., object], old: Cells, new: Cells, tile: Tile) -> None:
    """Call the student's function, with the old grid read-only."""
    frozen, columns = old.view(), tile.columns
    frozen.flags.writeable = False
    result = function(frozen, new, columns)
    if isinstance(result, np.ndarray | list) and not np.may_share_memory(result, new):
        raise ValueError("the kernel returned a board, which is not used: it must fill `new` in place")
    if (highest := new[:, columns.start : columns.stop].max()) > 1:
        raise ValueError(f"the kernel wrote {highest} in the columns {columns}, but a cell is 0 or 1")


def interrupt() -> bool:
    """Raise KeyboardInterrupt in each thread that is inside a student's function. Was there any?"""
    stuck = [
        thread
        for thread, top in sys._current_frames().items()
        if any(frame.f_code is step.__code__ for frame, _ in traceback.walk_stack(top))
    ]
    raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
    for thread in stuck:
        raise_in(ctypes.c_ulong(thread), ctypes.py_object(KeyboardInterrupt))
    return bool(stuck)
