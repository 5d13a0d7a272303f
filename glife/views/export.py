"""Results as text files."""

import csv
import io
import os
from collections.abc import Iterable

from glife.errors import UsageError
from glife.system.files import check_writable, is_regular, replacing
from glife.views.figure import check_plot


def check_results(board: str | None, texts: list[str | None], plot: str | None) -> None:
    """Fail before a long run if its results could not be written, or would replace another of its files."""
    for path in texts:
        if path is not None:
            check_writable(path)
    if plot is not None:
        check_plot(plot)
    files = [os.path.realpath(path) for path in (board, *texts, plot) if path and is_regular(path)]
    if len(set(files)) < len(files):
        raise UsageError("the board and each of the results must be different files")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """A spreadsheet would run text that starts like a formula, so such text gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith((*"=+-@\t\r",)) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def write_text(path: str, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))
