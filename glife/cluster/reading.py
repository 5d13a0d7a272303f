"""From a file to the ranks. Each reads its own columns if it can. If not, rank 0 reads and deals them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from glife.cells import Cells
from glife.cluster import raster
from glife.cluster.ranks import Packed, Ranks, pack, unpack
from glife.cluster.raster import Raster, Uneven
from glife.cluster.shares import columns_of
from glife.errors import BoardError, UsageError, counted, notice
from glife.formats import Board, native, npy
from glife.formats.parsing.detect import format_of
from glife.formats.parsing.source import opened
from glife.formats.parsing.text import Text
from glife.formats.request import Request, in_words
from glife.system.files import is_regular


class Outline(NamedTuple):
    """What every rank must know of the board before it takes its columns."""

    shape: tuple[int, int]
    stored: tuple[int, int]  # the shape of what is read, before --pad or --size
    rule: str
    edges: str
    format: str
    raster: Raster | None


class Reader:
    """Every rank makes one and calls `read`. Only rank 0 calls `read_whole`, and only if it must."""

    def __init__(
        self,
        ranks: Ranks,
        path: str,
        format: str | None,
        invert: bool,
        request: Request,
        read_whole: Callable[[], Board],
    ) -> None:
        self._ranks, self._path = ranks, path
        self._board: Board | None = None
        outline = None
        if ranks.rank == 0:
            with self._naming_the_file():
                if not invert:  # only a picture takes --invert, and `read_whole` will say so
                    outline = self._from_header(format, request)
                outline = outline or self._from_board(read_whole())
        self.outline = cast(Outline, ranks.broadcast(outline))

    def read(self) -> Cells:
        """This rank's columns of the board."""
        ranks, (rows, cols) = self._ranks, self.outline.shape
        cells = np.zeros((rows, len(columns_of(ranks.rank, ranks.size, cols))), np.uint8)
        height = self.outline.stored[0]
        top, (stored, shared) = (rows - height) // 2, self._overlap(ranks.rank)
        window = cells[top : top + height, shared.start : shared.stop]
        with self._naming_the_file():
            if not ranks.broadcast(all(ranks.gather(self._read_own(stored, window)))):
                self._deal(window)
        return cells

    def _from_header(self, format: str | None, request: Request) -> Outline | None:
        """The outline of a file that need not be held whole. `read_whole` says what is wrong with others."""
        if not is_regular(self._path) or self._path == "/dev/stdin":
            return None
        header: native.NativeHeader | npy.ArrayHeader | None = None
        with suppress(OSError, BoardError), open(self._path, "rb") as file, opened(self._path) as source:
            gzipped = file.peek().startswith(b"\x1f\x8b")
            format = format or format_of(source, request.max_cells)
            if format == "native":
                header = native.read_header(Text(source, ".#").lines())
                found = None if gzipped else raster.of_native(file, header)
            elif format == "npy" and not gzipped:
                header = npy.read_header(source.peek(npy.MAX_HEADER_BYTES))
                found = raster.of_npy(header)
        if header is None or format is None:
            return None
        stored = header.rows, header.cols
        shape = _check_shares(request, *stored, self._ranks.size)
        return Outline(shape, stored, request.rule or "B3/S23", request.edges or "dead", format, found)

    def _from_board(self, board: Board) -> Outline:
        self._board = board
        rows, cols = board.cells.shape
        return Outline((rows, cols), (rows, cols), board.rule, board.edges, board.format, None)

    def _overlap(self, rank: int) -> tuple[range, range]:
        """The stored columns that belong to a rank, and where they lie in its share."""
        cols, width = self.outline.shape[1], self.outline.stored[1]
        share, left = columns_of(rank, self._ranks.size, cols), (cols - width) // 2
        start, stop = max(share.start, left), min(share.stop, left + width)
        if start >= stop:  # it has only padding
            return range(0), range(0)
        return range(start - left, stop - left), range(start - share.start, stop - share.start)

    def _read_own(self, columns: range, window: Cells) -> bool:
        """Go straight to these columns, and say whether the file allowed it."""
        ranks, found = self._ranks, self.outline.raster
        if found is None:
            return False
        try:
            with open(self._path, "rb", buffering=0) as file:
                found.check_line_ends(file, columns_of(ranks.rank, ranks.size, found.rows))
                if columns:
                    found.read(file, columns, window)
        except OSError as error:
            place = f"{self._path} on rank {ranks.rank} ({ranks.machine})"
            if error.filename is None:  # it was opened, and reading failed
                raise OSError(error.errno, error.strerror, place) from None
            raise UsageError(f"cannot open {place}: {error.strerror}") from None
        except Uneven:
            if self.outline.format == "npy":
                needed = in_words(found.rows, found.cols)
                raise BoardError(f"the file is cut short: it has too little data for {needed}") from None
            return False
        return True

    def _deal(self, window: Cells) -> None:
        """Rank 0 reads a band of rows at a time, and sends each rank its part."""
        ranks, top = self._ranks, 0
        bands = _native_bands(self._path) if self._board is None else iter([self._board.cells])

        def part_of(band: Cells, rank: int) -> Packed:
            columns, _ = self._overlap(rank)
            return pack(band[:, columns.start : columns.stop])

        while top < len(window):
            band = next(bands) if ranks.rank == 0 else window
            mine = unpack(ranks.scatter(partial(part_of, band)))
            window[top : top + len(mine)] = mine
            top += len(mine)
        if ranks.rank == 0:
            next(bands, None)  # the reader has yet to see that no rows follow
            if self.outline.format in raster.FORMATS:
                name = "standard input" if self._path == "-" else self._path
                why = "the ranks can read their own columns only from a plain file with evenly spaced rows"
                notice(f"{name} went through rank 0: {why}")
        self._board = None

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except BoardError as error:
            error.file = error.file or self._path
            raise


def _check_shares(request: Request, rows: int, cols: int, ranks: int) -> tuple[int, int]:
    """`Request.check`, with the limit on the widest share."""
    height, width = request.final_shape(rows, cols)
    request._replace(max_cells=height * width).check(rows, cols)
    if height * -(-width // ranks) > request.max_cells:
        limit = f"the limit is {request.max_cells} cells for each (--max-cells)"
        raise BoardError(
            f"a board of {in_words(height, width)} is too large for {counted(ranks, 'rank')}: {limit}"
        )
    return height, width


def _native_bands(path: str) -> Iterator[Cells]:
    """`native.read`, but keeping no rows. So even a board that fits on no machine gets its faulty line."""
    with opened(path) as source:
        text = Text(source, ".#")
        yield from native.read_bands(text, native.read_header(text.lines()))
