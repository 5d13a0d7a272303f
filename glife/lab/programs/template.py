r"""A template is the layout of a board file, such as `{rows} {cols}\n{grid:.X}\n`."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import regex

from glife.cells import Cells
from glife.errors import UsageError
from glife.formats import layouts

NUMBER_FIELDS = ("rows", "cols", "generations", "count")
BOARD_FIELDS = (*layouts.GAPS, "pairs")
ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\\": "\\"}
FIELD = regex.compile(r"\{(?P<name>[A-Za-z]\w*)(?::(?P<marks>..(?=\})|[^}\n]*))?(?P<closed>\})?")
PLACEHOLDER = regex.compile(r"\{(\w+)\}")


class Template(NamedTuple):
    """The text before the board and after it, which may hold the number fields."""

    before: str
    layout: str | None = None  # one of BOARD_FIELDS, if there is a board
    marks: str = ""  # for pairs, their order
    after: str = ""

    def fill(self, board: Cells, generations: int) -> str:
        rows, cols = board.shape
        numbers = {"rows": rows, "cols": cols, "generations": generations, "count": int(board.sum())}
        if self.layout == "pairs":
            picture = layouts.draw_pairs(board, self.marks)
        else:
            picture = layouts.draw_marks(board, self.marks, self.layout) if self.layout else ""
        return substitute(self.before, numbers) + picture + substitute(self.after, numbers)


def parse_template(text: str, flag: str, fields: Collection[str] = NUMBER_FIELDS + BOARD_FIELDS) -> Template:
    """An error names the flag, and the column at which the bad field starts."""
    board = None
    for field in FIELD.finditer(text):
        fault = fault_of(field, fields)
        if field["name"] in BOARD_FIELDS:
            fault = "is a second board, and a template holds only one" if board else fault
            board = field
        if fault:
            raise UsageError(f"{flag}, column {field.start() + 1}: {field[0]} {fault}")
    if not board:
        return Template(unescape(text))
    before, after = text[: board.start()], text[board.end() :]
    return Template(unescape(before), board["name"], board["marks"], unescape(after))


def fault_of(field: regex.Match[str], fields: Collection[str]) -> str | None:
    name, marks = field["name"], field["marks"]
    if not field["closed"]:
        return "has no closing brace"
    if name not in fields:
        return f"is no field; choose from {', '.join(fields)}"
    if name not in BOARD_FIELDS:
        return None if marks is None else f"takes no marks; write {{{name}}}"
    if name == "pairs":
        return None if marks in layouts.ORDERS else "needs an order: {pairs:yx} or {pairs:xy}"
    if marks is None or len(marks) != 2 or marks[0] == marks[1] or not marks.isprintable():
        return f"needs two different marks, the dead one first, as in {{{name}:01}}"
    return None


def unescape(text: str) -> str:
    return regex.sub(r"\\.", lambda escape: ESCAPES.get(escape[0], escape[0]), text)


def substitute(text: str, values: Mapping[str, object]) -> str:
    """Replace each `{name}` that has a value. Other braces stay, and a value is never searched again."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)
