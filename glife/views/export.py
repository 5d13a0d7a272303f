"""Results as text files."""

import csv
import io
from collections.abc import Iterable

from glife.files import replacing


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
