"""Results as text files."""

import csv
import io
import os
from collections.abc import Iterable

from glife.errors import UsageError
from glife.system.files import check_writable, is_regular, replacing
from glife.views.figure import check_plot


def check_results(
    board: str | None, texts: list[str | None], plot: str | None, kernels: Iterable[str] = ()
) -> None:
    """Fail before a long run if its results could not be written, or would replace another of its files."""
    for path in texts:
        if path is not None:
            check_writable(path)
    if plot is not None:
        check_plot(plot)
    check_apart([*texts, plot], board, kernels)


def check_apart(results: list[str | None], board: str | None, kernels: Iterable[str] = ()) -> None:
    """No result may replace the board, the file of a kernel `FILE.py:FUNCTION`, or another result."""
    sources = {kernel.rpartition(":")[0]: "the kernel" for kernel in kernels} | {board or "": "the board"}
    taken = {_identity(path): role for path, role in sources.items() if path}
    for path in results:
        if path and is_regular(path):
            if role := taken.get(_identity(path)):
                raise UsageError(f"{path} is also {role}: they must be different files")
            taken[_identity(path)] = "another result"


def _identity(path: str) -> object:
    """The same for all names of one file: through links, in either case, or as standard input."""
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
        if status.st_ino:  # some drives do not number their files
            return status.st_dev, status.st_ino
    except OSError:
        pass
    return os.path.normcase(os.path.realpath(path))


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
