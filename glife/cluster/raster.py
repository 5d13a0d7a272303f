"""Files whose rows lie at even steps, so that a rank can go straight to its own columns in each."""

import io
import os
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import regex

from glife.cells import Cells, bands, draw
from glife.formats import native, npy

FORMATS = ("native", "npy")
PEEK_BYTES = 2**16  # bytes in which a header, a line end or the blank end of a file must fit


class Uneven(Exception):
    """The file does not hold what its first row led us to expect."""


class Raster(NamedTuple):
    rows: int
    cols: int
    start: int  # the first cell's place in the file
    line_end: bytes = b""  # what follows each row; only text has one
    dtype: "np.dtype[Any]" = np.dtype(np.uint8)
    by_columns: bool = False

    def place(self, row: int, col: int) -> int:
        return self.start + (row * self.cols + col) * self.dtype.itemsize + row * len(self.line_end)

    def read(self, file: BinaryIO, columns: range, cells: Cells) -> None:
        """Fill `cells` with these columns."""
        if self.by_columns:  # the file holds the transposed board, and our columns are whole rows of it
            turned = self._replace(rows=self.cols, cols=self.rows, by_columns=False)
            turned._read(file, columns, range(self.rows), cells.T)
        else:
            self._read(file, range(self.rows), columns, cells)

    def check_line_ends(self, file: BinaryIO, rows: range) -> None:
        """The last row's may differ. `of_native` has looked at that one."""
        for row in range(rows.start, min(rows.stop, self.rows - 1)) if self.line_end else ():
            if _take(file, self.place(row, self.cols), len(self.line_end)) != self.line_end:
                raise Uneven

    def write(self, file: BinaryIO, columns: range, cells: Cells) -> None:
        """Write these columns, and after the last column the line ends."""
        size = len(columns) + (len(self.line_end) if columns.stop == self.cols else 0)
        for band in bands(*cells.shape):
            lines = b"".join(draw(cells[band])).splitlines(keepends=True) if self.line_end else cells[band]
            for row, line in enumerate(lines, band.start):
                file.seek(self.place(row, columns.start))
                file.write(bytes(line)[:size])

    def _read(self, file: BinaryIO, rows: range, columns: range, cells: Cells) -> None:
        size = len(columns) * self.dtype.itemsize
        for band in bands(*cells.shape):
            data = b"".join(_take(file, self.place(row, columns.start), size) for row in rows[band])
            values = np.frombuffer(data, self.dtype).reshape(-1, len(columns))
            if self.line_end and not np.all((values == ord(".")) | (values == ord("#"))):
                raise Uneven
            cells[band] = values == ord("#") if self.line_end else npy.to_cells(values)


def of_native(file: BinaryIO, header: native.NativeHeader) -> Raster | None:
    """Suppose that each row ends as the first one does. Reading them will tell."""
    lines = max(header.rows_line, header.cols_line)
    top = regex.match(rb"(?:[^\r\n]*+\r?\n){%d}(?:[ \t]*+\r?\n)*+" % lines, file.read(PEEK_BYTES))
    size = file.seek(0, os.SEEK_END)
    if not top or top.end() + header.cols > size:
        return None
    file.seek(top.end() + header.cols)
    line_end = regex.match(rb"[ \t]*+\r?\n", file.read(PEEK_BYTES))
    raster = Raster(header.rows, header.cols, top.end(), line_end[0] if line_end else b"\n")
    rest = size - raster.place(header.rows - 1, header.cols)
    return (
        raster if 0 <= rest <= PEEK_BYTES and not _take(file, size - rest, rest).strip(b" \t\r\n") else None
    )


def of_npy(header: npy.ArrayHeader) -> Raster:
    return Raster(header.rows, header.cols, header.size, dtype=header.dtype, by_columns=header.by_columns)


def begin(format: str, rows: int, cols: int) -> tuple[bytes, Raster]:
    """The header of a new file, and where its cells go."""
    header = io.BytesIO()
    write_header = npy.write_header if format == "npy" else native.write_header
    write_header((rows, cols), header)
    return header.getvalue(), Raster(rows, cols, header.tell(), b"" if format == "npy" else b"\n")


def _take(file: BinaryIO, place: int, size: int) -> bytes:
    file.seek(place)
    data = file.read(size)
    if len(data) < size:
        raise Uneven
    return data
