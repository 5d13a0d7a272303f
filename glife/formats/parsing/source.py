"""A file's bytes, unpacked if need be. They may come from a pipe, so they are read once, in order."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO, cast

from glife.errors import BoardError
from glife.system.files import Path, is_regular

IDLE_BYTES = 2**23  # bytes that may pass without adding to the board, before the input counts as endless


class Source:
    """A stream in which one can look ahead any distance."""

    def __init__(self, file: BinaryIO | io.BufferedIOBase, length: int | None = None) -> None:
        self.length = length  # in bytes, if this is a plain file, in which one could also seek
        self._file = file
        self._ahead = bytearray()
        self._ended = False

    def peek(self, size: int) -> bytes:
        """The next bytes, left to be read again. There are fewer than `size` only at the end."""
        self.look_ahead(size)
        return bytes(memoryview(self._ahead)[:size])

    def look_ahead(self, size: int) -> int:
        """Fetch this many bytes, or all that are left, and say how many are waiting."""
        while len(self._ahead) < size and not self._ended:
            wanted = min(size - len(self._ahead), IDLE_BYTES)  # a header may claim more than there is
            more = self._file.read(wanted)
            self._ahead += more
            self._ended = len(more) < wanted
        return len(self._ahead)

    def read(self, size: int) -> bytes:
        data = self.peek(size)
        del self._ahead[: len(data)]
        return data


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    if path == "-" and sys.stdin is None:
        raise OSError(errno.EBADF, "standard input is closed", path)
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
        source = Source(file, os.path.getsize(path) if is_regular(path) else None)
        with _unpacked(source) if source.peek(2) == b"\x1f\x8b" else nullcontext(source) as source:
            yield source


@contextmanager
def _unpacked(packed: Source) -> Iterator[Source]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=cast(BinaryIO, packed), mode="rb") as file:
            yield Source(file)
            file.read(IDLE_BYTES)  # the checksum is at the very end, and a reader may stop short of it
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BoardError(f"the gzip data is damaged or cut short ({error})") from None
