"""Rows whose cells are parted by separators, and how they become rows of bare marks, such as `010`."""

import operator
from functools import reduce

import numpy as np
import regex

from glife.errors import BoardError
from glife.formats.parsing.text import SEPARATORS, Block, holds_only, quote

FLOAT = r"[+-]?(?:[0-9](?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"


def words_of(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").replace('"', " ").split()


def mark_of(word: str) -> str:
    """The mark that a word spells, such as `1` for `1.000e+00` or `TRUE`, or else nothing."""
    if len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1]
    if regex.fullmatch(FLOAT, word) and float(word) in (0, 1):
        return str(int(float(word)))
    return word if len(word) == 1 else {"false": "0", "true": "1"}.get(word.lower(), "")


def empty_field(block: Block, separators: str) -> BoardError | None:
    """The error for the first empty field before a value. Skipping it would shift the rest of its row."""
    codes = _codes(block.text, ' \t"'.translate(dict.fromkeys(map(ord, separators))))
    parts = _among(codes, separators)
    starts = parts | (codes == ord("\n"))
    if (starts[:-2] & parts[1:-1] & ~starts[2:]).any():
        for row in regex.finditer(rf"(?m)^.*[^{SEPARATORS}\n]", block.text):  # each line, to its last value
            if found := regex.search(rf'(?:^|[{separators}])[ "]*+\K[{separators}]', row[0]):
                return block.error(
                    "this field is empty: write out its dead cell", row.start() + found.start()
                )
    return None


def run_together(block: Block, separators: str) -> list[str]:
    """Drop the separators. A spreadsheet's empty row becomes a blank line."""
    text = block.text
    if holds_only(text, "01\n"):
        return text.split("\n")
    if any(mark in text for mark in separators) and (error := empty_field(block, separators)):
        raise error
    # Commas beside semicolons or tabs could be decimal marks.
    if not ("," in text and (";" in text or "\t" in text)) and (marks := _single_marks(text)) is not None:
        return marks.split("\n")
    known: dict[str, str] = {}
    return [_spelled_row(Block(row, line), known) for line, row in enumerate(text.split("\n"), block.line)]


def fill_in(block: Block, separator: str, one: str) -> list[str]:
    """For a sheet in which only the live cells are filled in. An empty field becomes a space."""
    block = block._replace(text=block.text.replace(one, "1".ljust(len(one))))  # such as 1.0
    text = block.text.encode().translate(None, b'" ').decode()
    if _crowded(text, separator) is not None:
        mark = rf'[^{separator}\n" ]'
        found = next(regex.finditer(rf'{mark}[" ]*+\K{mark}', block.text))
        raise block.error(f"unexpected character {quote(found[0])}: a field holds one mark", found.start())
    text = "\n".join([line and line + separator for line in text.split("\n")])
    codes = np.frombuffer(f"\n{text}".encode("utf-32-le"), "<u4")
    # Each separator ends a field, so what stands before it is the field's mark, unless the field is empty.
    ends = np.flatnonzero(_among(codes[1:], separator + "\n"))
    marks = np.where(_among(codes[ends], separator + "\n"), np.uint32(ord(" ")), codes[ends])
    marks[codes[ends + 1] == ord("\n")] = ord("\n")
    return marks.tobytes().decode("utf-32-le").split("\n")


def _codes(text: str, dropped: str = "") -> "np.typing.NDArray[np.uint8]":
    """A line end, and then a byte for each character."""
    return np.frombuffer(b"\n" + text.encode("ascii", "replace").translate(None, dropped.encode()), np.uint8)


def _among(codes: "np.typing.NDArray[np.uint8 | np.uint32]", marks: str) -> "np.typing.NDArray[np.bool_]":
    return np.asarray(reduce(operator.or_, [codes == ord(mark) for mark in marks]))


def _crowded(text: str, separators: str) -> int | None:
    """The first place where two marks stand side by side."""
    gaps = _among(_codes(text), separators + "\n")
    apart = gaps[:-1] | gaps[1:]
    return None if apart.all() else int(apart.argmin()) - 1


def _single_marks(text: str) -> str | None:
    """The quick way, for a text that spells each of 0 and 1 in one way, such as `0.0` and `1.0`."""
    stand_ins = {"0": "\x01", "1": "\x02"}  # these cannot become part of another spelling
    if "\x01" in text or "\x02" in text:
        return None
    while (place := _crowded(text, SEPARATORS)) is not None:
        word = regex.split(rf"[{SEPARATORS}\n]", text[place : place + 100], maxsplit=1)[0]
        if mark_of(word) not in stand_ins:
            return None
        text = text.replace(word, stand_ins.pop(mark_of(word)))
    return text.encode().translate(bytes.maketrans(b"\1\2", b"01"), b",; \t\f\v").decode()


def _spelled_row(line: Block, known: dict[str, str]) -> str:
    text = line.text.rstrip(" \t")
    if "," in text and (";" in text or "\t" in text):
        text = regex.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
    text = text.replace(",", " ").replace(";", " ")
    words = text.split()
    known |= {word: mark_of(word) for word in set(words).difference(known)}
    if len(marks := "".join(map(known.__getitem__, words))) == len(words):
        return marks
    if len(words) == 1 and regex.match(r"[01][^.]", words[0]):
        return words[0]  # the cells of this row are run together
    found = next(word for word in regex.finditer(r"[^\s\x1c-\x1f]+", text) if not known.get(word[0]))
    word = quote(line.text[found.start() : found.end()])
    what = "0 (dead) or 1 (live)" if regex.search("[01]", text) else "one mark"
    raise line.error(f"a cell is {what}, not {word}", found.start())
