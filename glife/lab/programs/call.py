"""One call of a program: its words, its files, and how to type it into a shell."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from glife.lab.programs.quoting import shell_line


class Call(NamedTuple):
    words: list[str]
    files: Mapping[Path, bytes | None]  # what must exist beforehand; None stands for a folder
    board: Path  # the file that holds the board
    scratch: Path | None = None  # the working folder, if the program needs one of its own
    stdin: Path | None = None
    environment: Mapping[str, str] = {}
    answer: tuple[Path, str] | None = None  # a folder and a pattern, if the answer is in a file

    def write(self, root: Path = Path()) -> None:
        """Make the files, none of which may exist yet. Relative names start from `root`."""
        for path, content in self.files.items():
            if content is None:
                (root / path).mkdir(parents=True, exist_ok=path != self.scratch)
            else:
                with (root / path).open("xb") as file:
                    file.write(content)

    def answer_files(self) -> list[Path]:
        """A wildcard never stands for a file that the program was given."""
        if not self.answer:
            return []
        folder, pattern = self.answer
        if (folder / pattern).is_file():
            return [folder / pattern]
        return sorted(path for path in folder.glob(pattern) if path.is_file() and path not in self.files)

    def __str__(self) -> str:
        line = shell_line(self.words)
        for name, value in self.environment.items():
            # OpenMP's variable is set for every threaded program, but few that take a number need it.
            if name != "OMP_NUM_THREADS" or value not in self.words:
                setting = f'set "{name}={value}" &&' if os.name == "nt" else f"{name}={shell_line([value])}"
                line = f"{setting} {line}"
        if self.stdin:
            line += f" < {shell_line([self.stdin.name if self.scratch else str(self.stdin)])}"
        return f"(cd {shell_line([str(self.scratch)])} && {line})" if self.scratch else line
