"""The reference kernel: two loops and eight neighbours. Under the GIL, threads do not speed it up."""

from glife.cells import Cells
from glife.rule import Rule

NEIGHBOURS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def step(rule: Rule, wrap: bool, old: Cells, new: Cells, columns: range) -> None:
    """Compute one stripe. It reads a column beyond each side of the stripe, and writes only inside."""
    rows, cols = old.shape

    def alive(row: int, col: int) -> int:
        if wrap:
            return old.item(row % rows, col % cols)
        # Without this test, the index -1 would read the far edge.
        return old.item(row, col) if 0 <= row < rows and 0 <= col < cols else 0

    for row in range(rows):
        for col in columns:
            neighbours = sum(alive(row + down, col + right) for down, right in NEIGHBOURS)
            new[row, col] = neighbours in (rule.survive if alive(row, col) else rule.born)
