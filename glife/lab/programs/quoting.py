"""Make text from outside safe to show on a terminal, and a command safe to paste into a shell."""

import os
import shlex
import subprocess
from collections.abc import Sequence


def excerpt(line: str, length: int = 120) -> str:
    """The start of a line in quotes, with whatever is not printable escaped."""
    return repr(line[:length]) + ("..." if len(line) > length else "")


def shell_line(words: Sequence[str]) -> str:
    if os.name == "nt":
        return subprocess.list2cmdline(word if word.isprintable() else ascii(word) for word in words)
    return " ".join(map(shell_word, words))


def shell_word(word: str) -> str:
    if word.isprintable():
        return shlex.quote(word)
    # Inside $'...' a shell turns octal escapes back into the bytes that a terminal must not be sent.
    plain = set(range(32, 127)) - set(b"'\\")
    return "$'" + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word)) + "'"
