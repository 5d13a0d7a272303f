"""Telling a file's format from how it begins."""

import regex

from glife.errors import BoardError
from glife.formats.catalog import NUMBERS
from glife.formats.parsing.source import Source
from glife.formats.parsing.text import (
    BLANK,
    LONGEST_LINE,
    TITLE,
    Block,
    decoder,
    holds_only,
    quote,
    without_comments,
)

FIRST_PEEK_BYTES = 2**16  # bytes that settle it for nearly every file
LONGEST_PREAMBLE = 2**22
MAGIC = {b"\x89PNG": "png", b"\x93NUMPY": "npy"}
FIRST_WORDS = {"[m2]": "macrocell", "#life 1.05": "life105", "#life 1.06": "life106"}
FOREIGN = {
    "#mcell": "an MCell file",
    "pk\x03\x04": "a zip archive or a spreadsheet (unpack it, or save it as CSV)",
    "<": "a web page or XML (download the raw file)",
    "gif8": "a GIF (save it as PNG)",
    "\ufffd\ufffd\ufffd": "a JPEG (save it as PNG)",
}


def format_of(source: Source, max_cells: int) -> str:
    size = FIRST_PEEK_BYTES
    while True:
        start = source.peek(size)
        for magic, name in MAGIC.items():
            if start.startswith(magic):
                return name
        head, whole = decoder().decode(start, final=True), len(start) < size
        data = without_comments(Block(head.lstrip(BLANK), 1)).text.lstrip(BLANK)
        if format := _by_header(head) or _by_marks(head, data, whole):
            return format
        # Only dots so far may be `grid` or `cells`. Only comments so far may be anything.
        dots = holds_only(head, ". \t\n") and "." in head
        if dots and (whole or size >= min(4 * max_cells, LONGEST_LINE // 4)):
            return "grid"
        if not dots and (whole or size >= LONGEST_PREAMBLE or data):
            return _grid_or_refuse(head, data, whole)
        size *= 4


def _by_header(head: str) -> str | None:
    head = head.lstrip(BLANK)
    if found := regex.match(r"P([1245])\s++[0-9#]", head):
        return "pbm" if found[1] in "14" else "pgm"
    for words, format in FIRST_WORDS.items():
        if head[: len(words)].lower() == words:
            return format
    if regex.match(r"(?i)(?:.*+\n\s*+)?(?:rows|cols)[ \t]*+:", head):
        return "native"
    return None


def _by_marks(head: str, data: str, whole: bool) -> str | None:
    if regex.match(r"(?i)x[ \t]*+=", data):
        return "rle"
    if head.lstrip().startswith("!") or (holds_only(head, ".O* \t\n") and ("O" in head or "*" in head)):
        return "cells"
    runs, end, _ = data.partition("!")
    if holds_only(runs, "0123456789bo$ \t\n") and "o" in runs and (end or "$" in runs or not whole):
        return "rle"
    if title := regex.match(TITLE, data):
        data = data[title.end() :]
    line = data.lstrip(",; \t\n").partition("\n")[0]
    if holds_only(line, '0123456789.eE+-,;" \t') and regex.search(r"[0-9]", line):
        return NUMBERS
    return None


def _grid_or_refuse(head: str, data: str, whole: bool) -> str:
    start = head.lstrip(BLANK)
    first = start.partition("\n")[0].rstrip(" \t")
    if first and holds_only(first, ".#"):
        return "grid"
    for words, kind in FOREIGN.items():
        if first[: len(words)].lower() == words:
            raise BoardError(f"this looks like {kind}, which is not supported")
    if "\0" in head:
        raise BoardError("this is a binary file of no known board format, or UTF-16 with no byte-order mark")
    if not data:
        where = "this file" if whole else f"this file's first {LONGEST_PREAMBLE} bytes"
        raise BoardError(f"there is no board in {where}" + (", only comments" if first else ": it is empty"))
    line = 1 + head.count("\n", 0, len(head) - len(start))
    raise BoardError(f"no known board format starts with {quote(first)}; --format can name one", line)
