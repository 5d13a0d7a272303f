"""A file's bytes, unpacked if need be. They may come from a pipe, so they are read once, in order."""

import errno
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO

from glife.errors import BoardError
from glife.system.files import Path

IDLE_BYTES = 2**23  # bytes that may pass without adding to the board, before the input counts as endless


class Source(io.BufferedIOBase):
    """A stream in which one can look ahead any distance."""

    def __init__(self, file: BinaryIO | io.BufferedIOBase) -> None:
        self._file = file
        self._ahead = bytearray()
        self._ended = False

    def peek(self, size: int) -> bytes:
        """The next bytes, left to be read again. There are fewer than `size` only at the end."""
        while len(self._ahead) < size and not self._ended:
            wanted = min(size - len(self._ahead), IDLE_BYTES)  # a header may claim more than there is
            more = self._file.read(wanted)
            self._ahead += more
            self._ended = len(more) < wanted
        return bytes(memoryview(self._ahead)[:size])

    def read(self, size: int | None = -1) -> bytes:
        data = self.peek(sys.maxsize if size is None or size < 0 else size)
        del self._ahead[: len(data)]
        return data

    read1 = read

    def readable(self) -> bool:
        return True


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    if path == "-" and sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed", path)
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        source = Source(file)
        with _unpacked(source) if source.peek(2) == b"\x1f\x8b" else nullcontext(source) as source:
            yield source


@contextmanager
def _unpacked(packed: Source) -> Iterator[Source]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=packed, mode="rb") as file:
            yield Source(file)
            file.read(IDLE_BYTES)  # the checksum is at the very end, and a reader may stop short of it
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BoardError(f"the gzip data is damaged or cut short ({error})") from None
