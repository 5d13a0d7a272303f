"""How near the live cells are to the edges. Nothing travels more than one cell in a generation."""

from glife.engine import Engine
from glife.errors import notice
from glife.kernels.grids import Occupied
from glife.stripes import Tile

EXACT_LOOKS = 300  # after these, the looks grow ever rarer, since each costs as much as many generations


def live_box(occupied: Occupied) -> Tile | None:
    """The smallest box round the live cells, if there are any."""
    rows, columns = (lines.nonzero()[0] for lines in occupied)
    return Tile(*(range(lines[0], lines[-1] + 1) for lines in (rows, columns))) if rows.size else None


def gap(occupied: Occupied) -> int | None:
    """The fewest dead lines between a live cell and an edge. None if nothing lives."""
    if not (box := live_box(occupied)):
        return None
    return min(min(part.start, len(lines) - part.stop) for part, lines in zip(box, occupied, strict=True))


class EdgeWatch:
    """Padding stands in for an endless plane. This says so, once, when the pattern has used it up."""

    def __init__(self) -> None:
        self._due: int | None = 0  # the generation of the next look
        self._looks = 0

    def room_for(self, generations: int, engine: Engine) -> int:
        """How many of these generations may run before the next look."""
        if self._due is not None and engine.generation >= self._due:
            room, self._looks = gap(engine.grids.occupied()), self._looks + 1
            least = 1.02 ** min(self._looks - EXACT_LOOKS, 2000)
            self._due = engine.generation + max(room, int(least)) if room else None
            if room == 0:
                notice(
                    f"the pattern has reached the edge by generation {engine.generation}, so from there "
                    "on the answer is not that of the endless plane; --edges open gives that"
                )
        return generations if self._due is None else min(generations, self._due - engine.generation)
