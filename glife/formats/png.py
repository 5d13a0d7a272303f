"""PNG pictures, decoded by Pillow. A pixel that is dark and opaque is live."""

import io
import struct
import zlib
from typing import BinaryIO

import numpy as np

from glife.cells import Cells, bands
from glife.errors import BoardError, needs_extra
from glife.formats.board import Board
from glife.formats.parsing.source import IDLE_BYTES, Source
from glife.formats.request import Request, in_words

with needs_extra("plot", "PNG"):
    from PIL import Image, PngImagePlugin

SIGNATURE = b"\x89PNG\r\n\x1a\n"
HEADER = struct.Struct(">8s4x4sIIBB")  # the signature, "IHDR", width, height, bits in a sample, colour type
SAMPLES = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}  # in a pixel of each colour type


def read(source: Source, request: Request) -> Board:
    signature, name, cols, rows, depth, colour = HEADER.unpack(source.peek(HEADER.size).ljust(HEADER.size))
    if (signature, name) != (SIGNATURE, b"IHDR") or colour not in SAMPLES or not (rows and cols):
        raise BoardError("this is no PNG file, or its header is damaged")
    request.check(rows, cols)
    try:
        file, unpacked = _read_chunks(source, 2 * rows * (1 + 8 * cols))
        if unpacked < rows * (1 + (cols * depth * SAMPLES[colour] + 7) // 8):
            raise BoardError(f"the file is cut short: it has too little data for {in_words(rows, cols)}")
        # `Image.open` would apply Pillow's own size limit in place of ours.
        with file, PngImagePlugin.PngImageFile(file) as image:
            if image.size != (cols, rows):
                raise ValueError("it has two sizes")
            image.load()
            cells = np.empty((rows, cols), np.uint8)
            for band in bands(rows, cols):
                cells[band] = _live(image.crop((0, band.start, cols, band.stop)), depth)
    except BoardError:
        raise
    except (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error, zlib.error) as error:
        raise BoardError(f"the PNG file is damaged ({error})") from None
    return Board(cells, format="png")


def write(board: Board, file: BinaryIO) -> None:
    """One bit to a pixel, a band at a time. Pillow would hold the whole picture, at a byte to a pixel."""
    rows, cols = board.cells.shape
    file.write(SIGNATURE + _chunk(b"IHDR", struct.pack(">IIB4x", cols, rows, 1)))
    stream = zlib.compressobj()
    for band in bands(rows, cols):
        lines = np.pad(~np.packbits(board.cells[band], axis=1), ((0, 0), (1, 0)))  # 0 in front: no filter
        if data := stream.compress(lines.tobytes()):
            file.write(_chunk(b"IDAT", data))
    file.write(_chunk(b"IDAT", stream.flush()) + _chunk(b"IEND", b""))


def _chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def _read_chunks(source: Source, most: int) -> tuple[io.BytesIO, int]:
    """Take the chunks that decide the pixels, and count the bytes that these unpack to.

    Pillow checks neither the pixels' checksums nor their number. Missing ones would be black, and so live.
    """
    file, stream = io.BytesIO(), zlib.decompressobj()
    file.write(source.read(len(SIGNATURE)))
    name, unpacked, skipped = b"", 0, 0
    while name != b"IEND":
        size, name = struct.unpack(">I4s", source.peek(8).ljust(8, b"\0"))
        if not name.isalpha() or size > most + IDLE_BYTES or len(chunk := source.read(size + 12)) < size + 12:
            raise ValueError("it is cut short")
        if chunk != _chunk(name, chunk[8:-4]):
            raise ValueError(f"wrong checksum in {name.decode()}")
        if name in (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"):
            file.write(chunk)
        data = chunk[8:-4] if name == b"IDAT" else b""
        before = unpacked
        while unpacked < most and (pixels := stream.decompress(data, IDLE_BYTES)):
            unpacked, data = unpacked + len(pixels), stream.unconsumed_tail
        if (skipped := skipped + size + 256 if unpacked == before else 0) > 8 * IDLE_BYTES:
            raise ValueError("it goes on and on, with no pixel in it")
    file.seek(0)
    return file, unpacked


def _live(image: Image.Image, depth: int) -> Cells:
    clear = image.info.get("transparency")  # in a picture with no alpha, the one colour that is transparent
    if image.mode in ("L", "I", "I;16"):
        # Pillow stretches 2 and 4 bits to 8, but not the transparent value, and it would clip 16 bits.
        white = 65535 if depth == 16 else 255
        grey = np.asarray(image)
        opaque = True if clear is None else grey != clear * (white // (2**depth - 1))
    else:
        if isinstance(clear, tuple) and depth == 16:  # of 16-bit colours it keeps the high bytes
            image.info["transparency"] = tuple(sample >> 8 for sample in clear)
        colours = image.convert("RGBA")
        white, grey = 255, np.asarray(colours.convert("L"))
        opaque = np.asarray(colours.getchannel("A")) > 127
    live: Cells = ((grey <= white // 2) & opaque).view(np.uint8)
    return live
