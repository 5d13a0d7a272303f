"""NumPy's `.npy` files. `numpy.load` trusts the size in the header, so NumPy reads only the header."""

import io
import warnings
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.lib import format as npy

from glife.cells import BAND, Cells, bands
from glife.errors import BoardError
from glife.formats.board import Board
from glife.formats.parsing.source import Source
from glife.formats.request import Request, in_words

MAX_HEADER_BYTES = 2**14


class ArrayHeader(NamedTuple):
    rows: int
    cols: int
    by_columns: bool  # Fortran order
    dtype: "np.dtype[Any]"
    size: int  # the data starts after this many bytes


def read(source: Source, request: Request) -> Board:
    rows, cols, by_columns, dtype, size = read_header(source.peek(MAX_HEADER_BYTES))
    request.check(rows, cols)
    source.read(size)
    flags = bytearray()
    while wanted := min(rows * cols - len(flags), BAND) * dtype.itemsize:
        if len(data := source.read(wanted)) < wanted:
            raise BoardError(f"the file is cut short: it has too little data for {in_words(rows, cols)}")
        flags += to_cells(np.frombuffer(data, dtype)).tobytes()
    cells = np.frombuffer(flags, np.uint8).reshape((rows, cols), order="F" if by_columns else "C")
    return Board(np.ascontiguousarray(cells), format="npy")


def write(board: Board, file: BinaryIO) -> None:
    # `numpy.save` cannot write to a pipe.
    rows, cols = board.cells.shape
    write_header((rows, cols), file)
    file.writelines(board.cells[band].tobytes() for band in bands(rows, cols))


def write_header(shape: tuple[int, ...], file: BinaryIO) -> None:
    npy.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})


def read_header(start: bytes) -> ArrayHeader:
    """Check that the file that starts with these bytes holds a board."""
    file = io.BytesIO(start)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            first_version = npy.read_magic(file) == (1, 0)
            read_fields = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
            shape, by_columns, dtype = read_fields(file)
    except Exception as error:  # the header is Python source, and its parser fails in many ways
        raise BoardError("this is no .npy file, or its header is damaged") from error
    if dtype.kind not in "biuf":
        raise BoardError(f"the array's dtype is {dtype.name}, but a board is bool, integer or float")
    if len(shape) != 2 or min(shape) < 1:
        raise BoardError(f"the array has the shape {shape}, but a board has rows and columns")
    return ArrayHeader(int(shape[0]), int(shape[1]), by_columns, dtype, file.tell())


def to_cells(values: "np.ndarray[Any, np.dtype[Any]]") -> Cells:
    if values.dtype.kind == "f" and np.isnan(values).any():
        raise BoardError("the array holds NaN, which is neither dead (zero) nor live (any other number)")
    cells: Cells = (values != 0).view(np.uint8)
    return cells
