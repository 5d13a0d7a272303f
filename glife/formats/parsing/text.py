"""A file as text, in blocks of many lines: enough for NumPy to be quick, too few to cost memory."""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex
import webencodings

from glife.errors import BoardError, counted
from glife.formats.parsing.source import IDLE_BYTES, Source

BLOCK = 2**18  # characters
HEADER_LINE = 2**12
LONGEST_LINE = 2**26  # where no header says what to expect
LINE_COST = 64  # reading a line takes about as long as this many more characters
BLANK = " \t\n"
SEPARATORS = ",; \t"
SPACE = " \t\n\f\v"
NUMBER = r"[0-9]{1,100}"  # `int` refuses thousands of digits


class Block(NamedTuple):
    """Some text, and where it starts in the file."""

    text: str
    line: int
    column: int = 1

    def after(self, index: int) -> "Block":
        """The part from this index on."""
        start = self.text.rfind("\n", 0, index) + 1
        column = index - start + (1 if start else self.column)
        return Block(self.text[index:], self.line + self.text.count("\n", 0, index), column)

    def lines(self) -> Iterator["Block"]:
        """The lines that are not blank."""
        return (Block(text, line) for line, text in enumerate(self.text.split("\n"), self.line) if text)

    def error(self, cause: str, index: int) -> BoardError:
        _, line, column = self.after(index)
        return BoardError(cause, line, column)

    def expected(self, what: str) -> BoardError:
        return BoardError(f"expected {what}, but found {quote(self.text)}", self.line)

    def allow(self, marks: str, advice: str) -> None:
        """Refuse the first character that is not one of these."""
        if not holds_only(self.text, marks):
            index = len(self.text) - len(self.text.lstrip(marks))
            raise self.error(f"unexpected character {quote(self.text[index])}: {advice}", index)


class Text:
    """Reads on through a source. Every line end becomes LF.

    Input that goes on and on without adding to the board is refused. A line adds to it if it has one of the
    `marks` before any `comment`, but not if the text just repeats itself and has `place` in it.
    """

    def __init__(self, source: Source, marks: str, comment: str = "", place: str | None = None) -> None:
        self._source, self._decoder = source, decoder()
        self._ahead, self._start = "", 0  # decoded text, and how much of it has been taken
        self._line, self._column, self._idle = 1, 1, 0
        self.longest_line = LONGEST_LINE
        self.cuts_lines = False  # may a block end in the middle of a long line?
        self.expect(marks, comment, place)

    def expect(self, marks: str, comment: str = "", place: str | None = None) -> None:
        self._progress, self.place = regex.compile(rf"(?m)^[^{comment}{marks}\n]*+[{marks}]"), place

    def lines(self) -> Iterator[Block]:
        """The lines that are not blank, one at a time, for a header. `blocks` goes on from there."""
        while (line := self._take(0)).text:
            if text := line.text.rstrip(BLANK):
                yield line._replace(text=text)

    def blocks(self) -> Iterator[Block]:
        """The rest, less the spaces at the ends of lines, and the blank lines at its start and end."""
        return trimmed(self.untrimmed(), BLANK)

    def untrimmed(self) -> Iterator[Block]:
        while (block := self._take(BLOCK)).text:
            yield block

    def _take(self, size: int) -> Block:
        """About this many characters, and the rest of their last line."""
        if self._idle > IDLE_BYTES:
            raise BoardError("the file goes on and on without adding to the board", self._line)
        while not (end := self._ahead.find("\n", self._start + size) + 1):
            self._ahead, self._start = self._ahead[self._start :], 0
            end, last = len(self._ahead), self._ahead.rpartition("\n")[2]
            if self.cuts_lines and len(last) > (size or HEADER_LINE) and "#" not in last:
                break
            if len(last) > self.longest_line:
                cause = f"this line is too long: it has over {self.longest_line} characters"
                raise BoardError(cause, self._line + self._ahead.count("\n"))
            data = self._source.read(max(BLOCK, len(last) // 2))
            self._ahead += self._decoder.decode(data, final=not data)
            if not data and len(self._ahead) == end:
                break
        text, self._start = self._ahead[self._start : end], end
        block = Block(text, self._line, self._column)
        _, self._line, self._column = block.after(len(text))
        cost = len(text) + LINE_COST * (self._line - block.line)
        repeats = (
            size and self.place is not None and self.place in text and text[: len(text) // 2] in text[1:-1]
        )
        self._idle = 0 if not repeats and self._progress.search(text) else self._idle + cost
        return block


def decoder() -> io.IncrementalNewlineDecoder:
    """From bytes to text. A stray byte, as in a Latin-1 comment, becomes U+FFFD."""
    return io.IncrementalNewlineDecoder(webencodings.IncrementalDecoder("utf-8"), translate=True)


def trimmed(blocks: Iterable[Block], blank: str) -> Iterator[Block]:
    """Drop these characters from the ends of lines, and then the empty lines at the start and the end."""
    next_line = None  # the one after the last block
    for block in blocks:
        if not (text := block.text.rstrip(blank)):
            continue
        if any(mark in text and f"{mark}\n" in text for mark in blank.strip("\n")):  # one is quicker to find
            text = "\n".join([line.rstrip(blank) for line in text.split("\n")])
        block = block._replace(text=text)
        if next_line is None:
            block = block.after(len(text) - len(text.lstrip("\n")))
        elif next_line < block.line:  # the blank lines held back were not the last after all
            block = Block("\n" * (block.line - next_line) + text, next_line)
        next_line = block.line + block.text.count("\n") + 1
        yield block


def check_width(lines: list[str], line: int, cols: int, reason: str, blank_lines: bool = False) -> None:
    """Refuse the first row of another length. The reason says where `cols` came from."""
    lengths = list(map(len, lines))
    if wrong := set(lengths) - {cols, 0 if blank_lines else cols}:
        index = min(map(lengths.index, wrong))
        raise BoardError(f"this row has {counted(lengths[index], 'cell')}, but {reason}", line + index)


def without_comments(block: Block) -> Block:
    """Blank the lines that start with `#`. The rest keep their numbers."""
    if "#" not in block.text:
        return block
    return block._replace(text=regex.sub(r"(?m)^[ \t]*+#.*", "", block.text, pos=int(block.column > 1)))


def holds_only(text: str, marks: str) -> bool:
    return text.isascii() and not text.encode().translate(None, marks.encode())


def quote(text: str) -> str:
    """Show a piece of the file in a message."""
    return repr(text[:40] + "..." * (len(text) > 40))
