"""Save the failing board where the student will find it, and never over another file."""

import tempfile
from itertools import count
from pathlib import Path

from glife.cells import Cells
from glife.errors import notice
from glife.lab.check.boards import board_file


def save_board(board: Cells) -> Path | None:
    """Write to the working folder, or else to a temporary one. No failure here may cost the verdict."""
    try:
        return write_new(Path(), board)
    except OSError as error:
        notice(f"cannot save the failing board in this folder ({error.strerror}); trying a temporary one")
    try:
        return write_new(Path(tempfile.mkdtemp(prefix="glife-")), board)
    except OSError as error:
        notice(f"the failing board is not saved: {error.strerror}")
        return None


def write_new(folder: Path, board: Cells) -> Path:
    numbers = count(1)
    while True:
        path = folder / f"failing-board-{next(numbers)}.txt"
        try:
            file = path.open("xb")  # fails if the name is taken, even by another check running at this moment
        except FileExistsError:
            continue
        try:
            with file:
                file.write(board_file(board))
        except BaseException:
            path.unlink()
            raise
        return path
