"""Find the boards in what a program printed."""

import numpy as np
import regex

from glife.cells import Cells
from glife.lab.check.boards import Shape
from glife.lab.check.quoting import excerpt

COLOUR_CODE = regex.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
CONTROLS = "".join(chr(code) for code in range(32) if chr(code) not in "\r\n")
NO_SPACING = str.maketrans("", "", " ,\ufeff" + CONTROLS)


class BadOutput(ValueError):
    """The output is not a series of boards of the right shape."""


def find_rows(text: str) -> list[str]:
    """The lines that hold only cells, in `.` and `#` or in 0 and 1. Any other line counts as a heading."""
    lines = COLOUR_CODE.sub("", text).translate(NO_SPACING).splitlines()
    marks, digits = ([line for line in lines if line and not line.strip(cells)] for cells in (".#", "01"))
    return max(marks, digits, key=lambda rows: sum(map(len, rows)))


def read_boards(text: str, shape: Shape) -> list[Cells]:
    height, width = shape
    rows = find_rows(text)
    if not text.strip():
        raise BadOutput("It printed nothing on standard output.")
    if not rows:
        last_line = text.strip().splitlines()[-1]
        raise BadOutput(
            f"It printed no row of . and #, or of 0 and 1. Its last line is {excerpt(last_line)}."
        )
    for row in rows:
        if len(row) != width:
            raise BadOutput(f"It printed a row of length {len(row)} for a {height}x{width} board.")
    if len(rows) % height:
        raise BadOutput(f"The number of rows printed, {len(rows)}, makes no whole {height}x{width} boards.")
    marks = np.frombuffer("".join(rows).encode(), np.uint8)
    return list(np.isin(marks, list(b"#1")).astype(np.uint8).reshape(-1, height, width))
