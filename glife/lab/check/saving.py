"""Save the failing board where the student will find it, and never over another file."""

import os
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from glife.errors import notice
from glife.lab.programs import Case, Program
from glife.lab.programs.call import Call


def save_case(program: Program, case: Case) -> Call | None:
    """Write to the working folder, or else to a temporary one. No failure here may cost the verdict."""
    try:
        return write_new(program, case, Path())
    except OSError as error:
        notice(f"cannot save the failing board in this folder ({error.strerror}); trying a temporary one")
    try:
        folder = Path(tempfile.mkdtemp(prefix="glife-"))
        return write_new(program, case, folder, folder)
    except OSError as error:
        notice(f"the failing board is not saved: {error.strerror}")
        return None


def write_new(program: Program, case: Case, folder: Path, shown_as: Path | None = None) -> Call:
    """Write a call's files into a folder. Unless that is shown, they are named as if beside the program."""
    numbers = count(1)
    while True:
        name = f"failing-board-{next(numbers)}"
        call = program.call(case, shown_as / name) if shown_as else program.call(case, Path(name), os.pardir)
        if any(os.path.lexists(folder / path) for path in call.files):
            continue
        try:
            call.write(folder)
        except FileExistsError:  # another check, running at this moment, has taken the name
            continue
        except BaseException:
            for path in call.files:
                with suppress(OSError):
                    (folder / path).unlink()
            raise
        return call
