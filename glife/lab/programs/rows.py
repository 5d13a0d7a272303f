"""Find the rows of a board among headings, frames and rules."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import permutations

import regex

from glife.cells import Cells
from glife.formats.layouts import cells_from_marks

ESCAPE_CODE = regex.compile(r"\x1b(?:\[[0-9;?]*[A-Za-z]|\(B|c)")
CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 0xFEFF, 0xFE0F])
GAPS = " \t,;|"
RULE_MARKS = " -_=*#~+"  # a line of one of these may be a decoration, though it looks like a row
DEAD_MARKS = " .-_0░·⬜□"  # of two marks, the one that comes first here is the dead one
SHORT_ROW = 4  # a shorter one could as well be a number or an ellipsis


def plain(text: str) -> str:
    """The text without colours and control characters, and with one kind of line end."""
    # A screen clear is no line end: `system("clear")` overtakes buffered output, and lands inside a row.
    return ESCAPE_CODE.sub("", text).translate(CONTROLS).replace("\r\n", "\n").replace("\r", "\n")


class RowFinder:
    """Turns a line into a row of bare marks, if it is one."""

    def __init__(self, marks: str, spaced: bool = False) -> None:
        self.marks, self.spaced = marks, spaced
        self.gaps = {ord(gap): None for gap in GAPS if gap not in marks and " " not in marks}
        frame = rf"[^\w{regex.escape(marks)}]*+"
        self.pattern = regex.compile(rf"{frame}([{regex.escape(marks)}]*+){frame}")

    def row(self, line: str) -> str | None:
        """The marks inside the frame. A blank line gives an empty row, and a heading gives None."""
        row = line.translate(self.gaps)
        if row.strip(self.marks):
            if not (found := self.pattern.fullmatch(row)):
                return None
            row = found[1]
        if self.spaced and " " in self.marks:  # the gap may stand before each cell or after it
            return row[1::2] if row[1::2].strip() and not row[::2].strip() else row[::2]
        return row

    def rows(self, text: str, width: int) -> list[str]:
        """Every row. If some of the right width have no frame, a line such as `-- 1 --` is a heading."""
        lines = text.translate(self.gaps).split("\n")
        rows = {line: row for line in set(lines) if (row := self.row(line))}
        if any(line == row and len(row) == width for line, row in rows.items()):
            rows = {line: row for line, row in rows.items() if line == row}
        return [rows[line] for line in lines if line in rows]

    def last_boards(self, text: str, shape: tuple[int, ...]) -> Iterator[Cells]:
        """The last board. If that may end in a rule or a blank line, also those that end a little sooner."""
        height, width = shape
        blank = " " in self.marks  # then an empty line is a row, and a row may have lost its last spaces
        window: deque[str] = deque(maxlen=height)
        tries, found = height + 4 if blank else 4, False

        def doubtful(row: str) -> bool:
            return width < SHORT_ROW or is_rule(row)

        for line in reversed(text.removesuffix("\n").split("\n")):
            row = self.row(line)
            if row is not None and blank:
                row = row.rstrip(" ").ljust(width)
            if row and len(row) == width:
                window.appendleft(row)
                if len(window) == height:
                    yield cells_from_marks(window, self.marks[1])
                    tries, found = tries - 1, True
                    if not tries or not doubtful(window[-1]):
                        return
            elif row != "":  # a heading; a blank line between rows does no harm
                if found and not all(map(doubtful, window)):
                    return
                window.clear()


def is_rule(row: str) -> bool:
    return row[0] in RULE_MARKS and not row.strip(row[0])


def likely_marks(text: str) -> list[str]:
    """Pairs of the commonest characters, the dead one first. Spaces are mostly gaps, so they come last."""
    counts = Counter(text[-(2**16) :].replace("\n", ""))
    common = [mark for mark, _ in counts.most_common(8) if mark not in GAPS[1:]]

    def deadness(mark: str) -> tuple[int, int]:
        return DEAD_MARKS[::-1].find(mark), -common.index(mark)

    pairs = [dead + live for dead, live in permutations(common, 2) if deadness(dead) > deadness(live)]
    return sorted(pairs, key=lambda marks: " " in marks)
