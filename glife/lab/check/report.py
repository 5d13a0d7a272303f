"""A verdict in words for the student, and as JSON for the teacher."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from glife.errors import counted
from glife.lab.check.boards import board_file, rows_of
from glife.lab.check.quoting import shell_line
from glife.lab.check.survey import size
from glife.lab.check.trial import Trial, WrongCell
from glife.lab.check.verdict import Verdict

HINTS = {
    "in-place": "Read from one grid and write to another. Swap them only when every cell is done.",
    "wrong-edges": "Check a neighbour's row and its column against both bounds, each on its own. "
    "Beyond a dead edge nothing lives; on a torus the index wraps. In Python, index -1 is the far side.",
    "border-skipped": "Loop over every row and column, and test the bounds of each neighbour instead.",
    "stripe-seam": "A worker writes only its own stripe, all of it, but reads one line into the stripes "
    "on either side, as they were in the generation before.",
    "remainder": "Integer division rounds down. Let the last stripe run to the end of the board.",
    "counts-self": "A cell has eight neighbours. Leave out the middle of the 3x3 block.",
    "wrong-rule": "B lists the neighbour counts at which a cell is born, and S those at which it survives. "
    "Compare your conditions with both lists.",
    "transposed": "The file gives Rows, then Cols. Check each loop bound and index: "
    "in a flat array a cell is at row * cols + col.",
    "off-by-one": "Print the seed. Then, GENERATIONS times, compute a generation and print it.",
    "race": "Every worker must finish a generation before the grids are swapped, printed or read again. "
    "Look for a missing join or barrier, a shared variable, or memory that was never set.",
    "hang": "Look for a loop that never ends, or a barrier that waits for more threads than come. "
    "If the program is only slow, raise --timeout.",
    "crash": "Run the command below to see the whole error. A right program exits with status 0.",
    "bad-output": "Print each row on a line of its own, in . and # or in 0 and 1: "
    "the seed and every generation, or the last board alone.",
    "unknown": "Work out the first wrong cell by hand, then print what your program counts for it.",
}
PICTURE_ROWS, PICTURE_COLS = 12, 24
STATES = ("dead", "live")


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    command: Sequence[str]
    file: Path | None  # where the failing board was saved

    @property
    def repeat(self) -> list[str] | None:
        """The command that repeats the failure."""
        failure = self.verdict.failure
        return [*self.command, str(failure.generations), str(self.file)] if failure and self.file else None

    def __str__(self) -> str:
        runs, finding, failure = self.verdict
        if not (finding and failure):
            return f"PASSED: all {runs} runs were right."
        parts = [
            f"FAILED: {finding.cause}",
            paragraph(finding.evidence),
            paragraph(f"Hint: {HINTS[finding.cause]}"),
            "\n".join(show_failure(failure, finding.evidence)),
        ]
        if self.repeat:
            chance = " (a race may need several tries)" if finding.cause == "race" else ""
            saved = f"The board is saved as {shell_line(self.repeat[-1:])}. To repeat the failure{chance}:"
            parts.append(f"{saved}\n  {shell_line(self.repeat)}")
        else:
            parts.append(
                f"The board could not be saved. It is:\n{board_file(failure.board).decode().strip()}"
            )
        return "\n\n".join(parts)

    def as_json(self) -> str:
        runs, finding, failure = self.verdict
        fields = {
            "format": 1,
            "passed": self.verdict.passed,
            "cause": finding and finding.cause,
            "evidence": finding and finding.evidence,
            "runs": runs,
            "failure": failure
            and {
                "board": rows_of(failure.board),
                "generations": failure.generations,
                "wrong_cell": failure.wrong_cell and failure.wrong_cell._asdict(),
                "file": self.file and str(self.file),
                "repeat": self.repeat,
            },
        }
        return json.dumps(fields, indent=2) + "\n"


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False, break_long_words=False)


def show_failure(failure: Trial, evidence: str) -> Iterator[str]:
    generations = counted(failure.generations, "generation")
    yield f"The smallest failing board found is {size(failure.board.shape)}, run for {generations}."
    if failure.answer.detail not in evidence:
        yield failure.answer.detail
    if cell := failure.wrong_cell:
        yield (
            f"First wrong cell: generation {cell.generation}, row {cell.row}, column {cell.column} "
            f"(counting from 0) should be {STATES[cell.expected]}, but is {STATES[cell.found]}."
        )
        yield ""
        yield from side_by_side(failure, cell)


def side_by_side(failure: Trial, cell: WrongCell) -> Iterator[str]:
    """The boards before, expected and found, or their part around the wrong cell."""
    boards = {"expected": failure.expected[cell.generation], "found": failure.found[cell.generation]}
    if cell.generation > 0:
        boards = {"before": failure.expected[cell.generation - 1]} | boards
    rows, cols = failure.board.shape
    top = max(0, min(cell.row - PICTURE_ROWS // 2, rows - PICTURE_ROWS))
    left = max(0, min(cell.column - PICTURE_COLS // 2, cols - PICTURE_COLS))
    pictures = [
        [title, *rows_of(board[top : top + PICTURE_ROWS, left : left + PICTURE_COLS])]
        for title, board in boards.items()
    ]
    width = max(len("expected"), min(cols, PICTURE_COLS))
    for row, lines in enumerate(zip(*pictures, strict=True), start=top - 1):
        pointer = f"<- row {row}" if row == cell.row else ""
        yield f"  {'   '.join(line.ljust(width) for line in lines)} {pointer}".rstrip()
    if rows > PICTURE_ROWS or cols > PICTURE_COLS:
        yield f"  (part of the board, from row {top}, column {left})"
