"""Files of nothing but numbers. Courses use three layouts, and nothing in a file says which it is.

So every block goes to three readings, each of which drops out at its first fault.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
import regex

from glife.cells import Cells
from glife.errors import BoardError, counted, notice
from glife.formats.board import Board
from glife.formats.digits import SEPARATORS, run_together
from glife.formats.parsing.plane import Integers, Runs, whole_numbers
from glife.formats.parsing.rows import Rows, check_width, to_cells
from glife.formats.parsing.source import Source
from glife.formats.parsing.text import NUMBER, TITLE, Block, Text, quote, without_comments
from glife.formats.request import Request, in_words

# At the start of a row this would pass for a comment, and the row would be lost.
SPREADSHEET_ERROR = r"(?m)^#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!|#++(?=[,;\t]))"


class Digits:
    """Equally long rows of 0 and 1."""

    name = "digits"
    likely = False  # to be what was meant, if no reading works

    def __init__(self, request: Request) -> None:
        self.request = request
        self.rows: Rows | None = None
        self.reason = ""  # for the width

    def feed(self, block: Block) -> None:
        block = run_together(block)
        if self.rows is None:
            if not (first := next(block.lines(), None)):
                return
            self.rows = Rows(len(first.text), self.request)
            self.reason = f"line {first.line} has {len(first.text)}"
        check_width(block, self.rows.cols, self.reason, blank_lines=True)
        self.rows.add(to_cells(block.text, self.rows.cols, "1"))

    def finish(self) -> Cells:
        if not self.rows:
            raise BoardError("there is no board in this file: it has no cells")
        return self.rows.cells()


class Sized(Digits):
    """A line with the numbers of rows and columns, then such rows."""

    name = "sized"
    height = line = 0

    def feed(self, block: Block) -> None:
        if self.rows is None:
            if not (first := next(block.lines(), None)):
                return
            block = block.after(first.line - block.line + len(first.text))
            found = regex.fullmatch(
                rf"[ \t]*+({NUMBER})[{SEPARATORS}]++({NUMBER})[{SEPARATORS}]*+", first.text
            )
            self.height, cols = map(int, found.groups()) if found else (0, 0)
            self.line, self.likely = first.line, max(self.height, cols) > 1
            if not (self.height and cols):
                raise first.expected("the numbers of rows and columns, from 1 up")
            self.request.check(self.height, cols, self.line)
            self.rows = Rows(cols, self.request)
            self.reason = f"line {self.line} says {counted(cols, 'column')}"
        if len(self.rows) > self.height:
            raise self._wrong_height("at least ")
        super().feed(block)

    def finish(self) -> Cells:
        if self.rows is not None and len(self.rows) != self.height:
            raise self._wrong_height()
        return super().finish()

    def _wrong_height(self, hedge: str = "") -> BoardError:
        found = f"{hedge}{len(self.rows or ())}"
        return BoardError(
            f"this line says {counted(self.height, 'row')}, but the board has {found}", self.line
        )


class List:
    """Rows, columns, iterations and a count, then that many pairs: the row and column of a live cell."""

    name = "list"

    def __init__(self, request: Request) -> None:
        self.request = request
        self.header: list[int] = []
        self.words = 0
        self.above_one = False
        self.fault: BoardError | None = None  # held back, since the words must be counted even so
        self.odd: Integers = np.empty(0, np.int64)  # a row whose column is in the next block
        self.runs = Runs()

    @property
    def likely(self) -> bool:
        return self._count_fits() and self.above_one

    def feed(self, block: Block) -> None:
        words = block.text.split()
        head = words[: 4 - len(self.header)]
        if not all(regex.fullmatch(rf"[+-]?{NUMBER}", word) for word in head):
            self._check_spelling(block)
        self.header += map(int, head)
        self.words += len(words)
        self.above_one = self.above_one or bool(regex.search(r"[2-9]|1[0-9]", block.text))
        if len(self.header) == 4 and self.words > 4 + 2 * self.header[3]:
            raise self.fault or self._wrong_count("more")
        try:
            if not self.fault:
                self._take(block, len(head))
        except BoardError as fault:
            self.fault = fault

    def finish(self) -> Cells:
        if self.fault:
            raise self.fault
        if len(self.header) < 4:
            raise BoardError("a list starts with four numbers: rows, columns, iterations and count")
        if not self._count_fits():
            raise self._wrong_count(f"{(self.words - 4) / 2:g}")
        cells = np.zeros(self.header[:2], np.uint8)
        self.runs.pattern().paint(cells, 0, 0)
        return cells

    def _take(self, block: Block, skipped: int) -> None:
        self._check_spelling(block)
        if len(self.header) < 4:
            return
        rows, cols = self.header[:2]
        if not (rows and cols):
            raise BoardError(f"a board cannot have {in_words(rows, cols)}", block.line)
        self.request.check(rows, cols, block.line)
        numbers = np.concatenate([self.odd, whole_numbers(block.text)[skipped:]])
        pairs = numbers[: numbers.size // 2 * 2].reshape(-1, 2)
        if (outside := np.flatnonzero(pairs >= (rows, cols))).size:
            row, col = pairs[outside[0] // 2]
            word = list(regex.finditer(r"\S+", block.text))[max(0, outside[0] + skipped - self.odd.size)]
            cause = f"row {row}, column {col} is outside the board of {in_words(rows, cols)}, counted from 0"
            raise block.error(cause, word.start())
        self.runs.add(pairs[:, 0], pairs[:, 1])
        self.odd = numbers[pairs.size :]

    def _check_spelling(self, block: Block) -> None:
        if found := regex.search(r"(?a)(?<!\S)(?!(?:0|[1-9][0-9]{0,17})(?!\S))\S+", block.text):
            cause = f"expected a whole number from 0 up, without leading zeros, but found {quote(found[0])}"
            raise block.error(cause, found.start())

    def _count_fits(self) -> bool:
        return len(self.header) == 4 and self.words == 4 + 2 * self.header[3]

    def _wrong_count(self, found: str) -> BoardError:
        return BoardError(f"the list says {counted(self.header[3], 'live cell')}, but has {found}")


Reading: TypeAlias = Digits | List


def read(source: Source, request: Request) -> Board:
    return _read(source, [List(request), Sized(request), Digits(request)])


def read_digits(source: Source, request: Request) -> Board:
    return _read(source, [Digits(request)])


def read_sized(source: Source, request: Request) -> Board:
    return _read(source, [Sized(request)])


def read_list(source: Source, request: Request) -> Board:
    return _read(source, [List(request)])


def _data(source: Source) -> Iterator[Block]:
    """The text, with its comments and its title blanked."""
    started = False
    for block in Text(source, "0-9", comment="#").blocks():
        if "#" in block.text and (found := regex.search(SPREADSHEET_ERROR, block.text)):
            raise block.error(f"a cell is 0 (dead) or 1 (live), not {quote(found[0])}", found.start())
        block = without_comments(block)
        if not started and (first := next(block.lines(), None)):
            started = True
            if regex.match(TITLE, first.text):
                notice(f"line {first.line} is taken for a title, and skipped: {quote(first.text)}")
                block = block._replace(text=block.text.replace(first.text, "", 1))
        yield block


def _read(source: Source, readings: list[Reading]) -> Board:
    faults: dict[Reading, BoardError] = {}
    for block in _data(source):
        for reading in readings:
            try:
                if reading not in faults:
                    reading.feed(block)
            except BoardError as fault:
                faults[reading] = fault
        if len(faults) == len(readings):
            break
    boards = []
    for reading in readings:
        try:
            if reading not in faults:
                boards.append(Board(reading.finish(), format=reading.name))
        except BoardError as fault:
            faults[reading] = fault
    if not boards:
        raise faults[next((reading for reading in readings if reading.likely), readings[-1])]
    if any(not np.array_equal(board.cells, boards[0].cells) for board in boards[1:]):
        ways = " or ".join(f"--format {board.format}" for board in boards)
        raise BoardError(f"these numbers can be read as different boards: say which is meant with {ways}")
    return boards[-1]
