"""The reference kernel: two loops and eight neighbours. Under the GIL, threads do not speed it up."""

from glife.cells import Cells
from glife.rule import Rule
from glife.stripes import Tile

NEIGHBOURS = [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)]


def step(rule: Rule, wrap: bool, old: Cells, new: Cells, tile: Tile) -> None:
    """Compute one tile. It reads one cell beyond each side of the tile, and writes only inside."""
    rows, cols = old.shape

    def alive(row: int, col: int) -> int:
        if wrap:
            return old.item(row % rows, col % cols)
        # Without this test, the index -1 would read the far edge.
        return old.item(row, col) if 0 <= row < rows and 0 <= col < cols else 0

    for row in tile.rows:
        for col in tile.columns:
            neighbours = sum(alive(row + down, col + right) for down, right in NEIGHBOURS)
            new[row, col] = neighbours in (rule.survive if alive(row, col) else rule.born)
