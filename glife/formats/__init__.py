"""Reading and writing board files.

```
file -> source (unpacks) -> detect -> the format's reader -> request (size, rule, edges) -> Board
```

`table.py` lists the formats. Each has a small module, which is imported only when a file needs it.
"""

import os
from typing import TYPE_CHECKING

from glife.errors import BoardError, UsageError
from glife.files import Path, replacing
from glife.formats import table
from glife.formats.board import Board
from glife.formats.detect import format_of
from glife.formats.request import MAX_CELLS, make_request
from glife.formats.source import opened
from glife.game import Game

if TYPE_CHECKING:
    from glife.kernels.grids import Kernel

__all__ = ["Board", "load", "read_board", "save", "write_board"]


def load(
    path: Path,
    *,
    format: str | None = None,
    pad: int | None = None,
    size: tuple[int, int] | None = None,
    invert: bool = False,
    max_cells: int = MAX_CELLS,
    rule: str | None = None,
    edges: str | None = None,
    slice_width: int | str | None = None,
    workers: int | str | None = None,
    schedule: str = "static",
    kernel: "str | Kernel" = "auto",
) -> Game:
    """Read a board file into a `Game` at generation 0.

    ```python
    game = glife.load("gun.rle", pad=20, workers=2)
    ```

    - `path`: the file, which may be gzipped, or `"-"` for standard input.
    - `format`: `native`, `grid`, `digits`, `sized`, `list`, `rle`, `cells`, `life105`, `life106`,
      `macrocell`, `pbm`, `pgm`, `png` or `npy`. By default the content decides, never the extension.
    - `pad`: dead cells to add on each side.
    - `size`: `(rows, cols)` of a board to centre it on, in place of `pad`.
    - `invert`: swap live and dead in a PBM, PGM or PNG picture.
    - `max_cells`: the largest board to accept, padding included.
    - `rule`, `edges`: replace the file's own, which default to `"B3/S23"` and `"dead"`. A suffix on the
      rule, as in `"B3/S23:T30,20"`, stands for `size` and `edges`.
    - `slice_width`, `workers`, `schedule`, `kernel`: as for `Game`.

    Raises `BoardError` if the file is no board, `OSError` if it cannot be read, and `ValueError` for a
    setting that cannot work. Warns if a pattern made for an endless plane is given no room.
    """
    board = read_board(
        path, format=format, pad=pad, size=size, invert=invert, max_cells=max_cells, rule=rule, edges=edges
    )
    return Game(
        board.cells,
        board.rule,
        board.edges,
        slice_width=slice_width,
        workers=workers,
        schedule=schedule,
        kernel=kernel,
    )


def save(game: Game, path: Path, *, format: str | None = None) -> None:
    """Write the game's board as it is now.

    - `path`: the file, or `"-"` for standard output. An existing file is replaced only once the new one
      is complete, and keeps its permissions.
    - `format`: `native`, `digits`, `csv`, `rle`, `cells`, `pbm`, `pgm`, `png` or `npy`. By default the
      extension decides; `.txt`, or no extension, is `native`.

    Every format keeps the board's size and cells. Only `rle` also keeps the rule and the edges.
    Raises `ValueError` for a format that cannot be written, and `OSError` if the write fails.
    """
    write_board(Board(game.cells, game.rule, game.edges), path, format)


def read_board(
    path: Path,
    *,
    format: str | None = None,
    pad: int | None = None,
    size: tuple[int, int] | None = None,
    invert: bool = False,
    max_cells: int = MAX_CELLS,
    rule: str | None = None,
    edges: str | None = None,
) -> Board:
    """`load`, short of making the `Game`."""
    request = make_request(pad, size, max_cells, rule, edges)
    if format is not None:
        table.check_readable(format)
    try:
        with opened(path) as source:
            format = format or format_of(source, max_cells)
            if invert and format not in table.PICTURES:
                raise UsageError("--invert applies only to PBM, PGM and PNG pictures")
            board = table.reader(format)(source, request)
        if invert:
            board.cells[...] ^= 1
        return request.apply(board)
    except BoardError as error:
        error.file = "<stdin>" if path == "-" else os.fsdecode(path)
        raise


def write_board(board: Board, path: Path, format: str | None = None) -> None:
    """`save`, for a board that belongs to no `Game`."""
    write = table.writer(table.output_format(path, format))
    with replacing(path) as file:
        write(board, file)
