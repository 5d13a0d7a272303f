"""Telling a file's format from how it begins."""

import io

import regex

from glife.errors import BoardError
from glife.formats.source import PATIENCE, Source
from glife.formats.table import NUMBERS
from glife.formats.text import LONGEST_LINE, Block, decoded, holds_only, quote, without_comments

GLANCE = 2**16  # bytes that settle it for nearly every file
MAGIC = {b"\x89PNG": "png", b"\x93NUMPY": "npy"}
FIRST_WORDS = {"[m2]": "macrocell", "#life 1.05": "life105", "#life 1.06": "life106"}
FOREIGN = {
    "#mcell": "an MCell file",
    "pk\x03\x04": "a zip archive or a spreadsheet (unpack it, or save it as CSV)",
    "<": "a web page or XML (download the raw file)",
    "gif8": "a GIF (save it as PNG)",
    "\udcff\udcd8\udcff": "a JPEG (save it as PNG)",
}


def detect(source: Source, max_cells: int) -> str:
    size = GLANCE
    while True:
        start = source.peek(size)
        for magic, name in MAGIC.items():
            if start.startswith(magic):
                return name
        head, whole = decoded(io.BytesIO(start), start).read(), len(start) < size
        if format := _by_header(head) or _by_marks(head, whole):
            return format
        # Only dots so far may be `grid` or `cells`. Only comments so far may be anything.
        dots = holds_only(head, ". \t\n") and "." in head
        if dots and (whole or size > min(4 * max_cells, LONGEST_LINE // 4)):
            return "grid"
        if not dots and (whole or size >= PATIENCE or _data(head)):
            return _grid_or_refuse(head)
        size *= 4


def _by_header(head: str) -> str | None:
    head = head.lstrip(" \t\n")
    if found := regex.match(r"P([1245])\s++[0-9#]", head):
        return "pbm" if found[1] in "14" else "pgm"
    for words, format in FIRST_WORDS.items():
        if head[: len(words)].lower() == words:
            return format
    if regex.match(r"(?i)(?:.*+\n\s*+)?(?:rows|cols)[ \t]*+:", head):
        return "native"
    return None


def _by_marks(head: str, whole: bool) -> str | None:
    data = _data(head)
    if regex.match(r"(?i)x[ \t]*+=", data):
        return "rle"
    if head.lstrip().startswith("!") or (holds_only(head, ".O* \t\n") and ("O" in head or "*" in head)):
        return "cells"
    runs, end, _ = data.partition("!")
    if holds_only(runs, "0123456789bo$ \t\n") and "o" in runs and (end or "$" in runs or not whole):
        return "rle"
    line = data.lstrip(",; \t\n").partition("\n")[0]
    if holds_only(line, '0123456789.eE+-,;" \t') and regex.search(r"[0-9]", line):
        return NUMBERS
    return None


def _grid_or_refuse(head: str) -> str:
    start = head.lstrip(" \t\n")
    first = start.partition("\n")[0].rstrip(" \t")
    if not first:
        raise BoardError("there is no board in this file: it is empty")
    if holds_only(first, ".#"):
        return "grid"
    for words, kind in FOREIGN.items():
        if first[: len(words)].lower() == words:
            raise BoardError(f"this looks like {kind}, which is not supported")
    if not _data(head):
        raise BoardError("there is no board in this file, only comments")
    line = 1 + head.count("\n", 0, len(head) - len(start))
    raise BoardError(f"no known board format starts with {quote(first)}; --format can name one", line)


def _data(head: str) -> str:
    """The text from its first line that is neither blank nor a comment."""
    return without_comments(Block(head, 1)).text.lstrip(" \t\n")
