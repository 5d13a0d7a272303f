"""The size above a picture's rows. It may come in either order, so only the rows settle what it says."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from glife.cells import Cells
from glife.errors import BoardError, counted
from glife.formats.parsing.fields import mark_of, words_of
from glife.formats.parsing.heading import NEARBY, first_line
from glife.formats.parsing.text import NUMBER, SEPARATORS, Block, holds_only
from glife.formats.request import in_words

NUMBERS = rf"[ \t]*+(?:{NUMBER}(?: ?[xX] ?(?=[0-9])|[{SEPARATORS}]++|$)){{1,4}}"


class Size(NamedTuple):
    numbers: list[int]  # one is a side. Of three or four, two neighbours are the size.
    line: int

    def shapes(self) -> list[tuple[int, int]]:
        return [*pairwise(self.numbers), *pairwise(self.numbers[::-1])] or [(self.numbers[0],) * 2]

    def fit(self, cells: Cells, ragged: bool) -> Cells:
        """Rows in which a space is dead may have lost their last spaces, or gained some."""
        for rows, cols in self.shapes():
            if (rows, cols) == cells.shape:
                return cells
            if ragged and len(self.numbers) < 3 and rows == len(cells) and not cells[:, cols:].any():
                return np.pad(cells[:, :cols], ((0, 0), (0, max(0, cols - cells.shape[1]))))
        if 1 in cells.shape and cells.size == np.prod(shape := self.shapes()[0], dtype=object):
            return cells.reshape(shape)
        raise self.error(len(cells), cells.shape[1])

    def error(self, rows: int, cols: int, hedge: str = "") -> BoardError:
        said, found = in_words(*self.shapes()[0]), in_words(rows, cols)
        if heights := [height for height, width in self.shapes() if width == cols]:
            said, found = counted(heights[0], "row"), str(rows)
        return BoardError(f"this line says {said}, but the board has {hedge}{found}", self.line)


def read_size(head: Block) -> tuple[Size | None, Block]:
    """Take the longest run of numbers at the top that is a size, and could not be rows."""
    lines: list[list[str]] = []
    found: tuple[Size | None, Block] = None, head
    line, rest = first_line(head)
    top = line.line
    while regex.fullmatch(NUMBERS, line.text):
        lines.append(regex.findall(NUMBER, line.text))
        numbers = [int(word) for words in lines for word in words]
        if len(numbers) > 4 or not all(numbers):
            break
        line, after = first_line(rest)
        if _is_size(lines, numbers, line.text, rest.text[:NEARBY]):
            found = Size(numbers, top), rest
        rest = after
    return found


def _is_size(lines: list[list[str]], numbers: list[int], row: str, rows: str) -> bool:
    cells = [mark_of(word) or word for word in words_of(row)]
    width = len(cells[0] if len(cells) == 1 else cells)
    digits = ["".join(words) for words in lines]
    like_rows = [len(text) == width and set(text) <= {"0", "1", *rows} for text in digits]
    if len(numbers) > 2:  # such as the generations as well
        return not any(like_rows) and any(side in numbers and side > 3 for side in (width, len(row)))
    if len(lines[0]) == 2:
        return max(numbers) > 1 or width == 1
    if like_rows[-1] and (all(like_rows) or numbers[0] == width):
        return False
    # A line such as `110` may also be a row of the wrong length.
    return width in numbers or (width > 0 and not holds_only("".join(digits + cells), "01"))
