"""Rows of 0 and 1, run together or separated, as programs and spreadsheets write them."""

import codecs
import csv
from functools import lru_cache
from typing import BinaryIO

import regex

from glife.cells import draw
from glife.formats.board import Board
from glife.formats.parsing.text import Block, holds_only, quote

SEPARATORS = ",; \t"
ONE_OF_EACH = bytes.maketrans(b"1;", b"0,")
FLOAT = r"[+-]?(?:[0-9](?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"


def write(board: Board, file: BinaryIO) -> None:
    file.writelines(draw(board.cells, "0", "1"))


def write_csv(board: Board, file: BinaryIO) -> None:
    for band in draw(board.cells, "0", "1"):
        csv.writer(codecs.getwriter("ascii")(file), lineterminator="\n").writerows(band.decode().split())


def run_together(block: Block) -> Block:
    """Rewrite each line as bare digits, such as `010`. A spreadsheet's empty row becomes a blank line."""
    if holds_only(block.text, "01\n"):
        return block
    shape = block.text.encode(errors="replace").translate(ONE_OF_EACH)
    _refuse_empty_fields(block, shape)
    # Is every value a single 0 or 1? Commas beside semicolons or tabs could be decimal marks.
    mixed = "," in block.text and (";" in block.text or "\t" in block.text)
    if not shape.translate(None, b"0, \t\n") and b"00" not in shape and not mixed:
        return block._replace(text=block.text.encode().translate(None, SEPARATORS.encode()).decode())
    lines = enumerate(block.text.split("\n"), block.line)
    return block._replace(text="\n".join([_row(Block(text, line)) for line, text in lines]))


def _refuse_empty_fields(block: Block, shape: bytes) -> None:
    """Skipping one would shift the rest of its row."""
    squeezed = b"\n" + shape.translate(None, b" \t")
    # Tabs may just line the values up. With no 0 in sight, though, the gaps are the dead cells.
    marks = ",;" if "0" in block.text else ",;\t"
    if b",," in squeezed or b"\n," in squeezed or ("\t" in marks and "\t" in block.text):
        for found in regex.finditer(rf"(?m)^.*[^{SEPARATORS}\n]", block.text):  # each line, to its last value
            if empty := regex.search(rf"(?:^|[{marks}]) *+\K[{marks}]", found[0]):
                raise block.error(
                    "this field is empty: write 0 for a dead cell", found.start() + empty.start()
                )


def _row(line: Block) -> str:
    text = line.text.strip(SEPARATORS)
    if holds_only(text, "01"):
        return text
    text = line.text
    if ";" in text or "\t" in text:
        text = regex.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
    text = text.replace(",", " ").replace(";", " ")
    words = text.split()
    digits = "".join(map(_digit, words))
    if len(digits) == len(words):
        return digits
    found = next(word for word in regex.finditer(r"[^\s\x1c-\x1f]+", text) if not _digit(word[0]))
    if len(words) == 1 and found[0].startswith(("0", "1")) and not regex.match(r".\.", found[0]):
        line.allow("01" + SEPARATORS, "a cell is 0 (dead) or 1 (live)")
    word = quote(line.text[found.start() : found.end()])
    raise line.error(f"a cell is 0 (dead) or 1 (live), not {word}", found.start())


@lru_cache(maxsize=256)
def _digit(word: str) -> str:
    """`0` or `1` for any spelling of them, such as `1.000e+00`, and else nothing."""
    if len(word) > 2 and word[0] == word[-1] == '"':
        word = word[1:-1]
    if regex.fullmatch(FLOAT, word) and float(word) in (0, 1):
        return str(int(float(word)))
    return ""
