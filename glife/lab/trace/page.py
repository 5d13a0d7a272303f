"""A trace as one HTML page that needs nothing else. `page.html` and `page.js` draw it."""

import base64
import json
import math
from contextlib import closing
from importlib.resources import files

import numpy as np

from glife.errors import UsageError
from glife.formats import Board
from glife.lab.trace.record import Trace, thread_name
from glife.rule import parse_rule
from glife.views.picture import densities

MOST_GENERATIONS = 500  # the page holds a picture of each
MOST_PIXELS = 8_000_000  # in all the pictures together
LONGEST_SIDE = 400


def check_length(generations: int) -> None:
    if generations > MOST_GENERATIONS:
        raise UsageError(
            f"a page holds at most {MOST_GENERATIONS} generations: trace fewer, or write a .json for Perfetto"
        )


def as_page(trace: Trace, board: Board, title: str) -> str:
    """The pictures come from a second run of the board, since taking them would have slowed the real run."""
    rows, cols = trace.plan.shape
    side = min(LONGEST_SIDE, math.isqrt(MOST_PIXELS // len(trace.barriers)))
    scale = -(-max(rows, cols) // side)
    kernel, grids = trace.plan.build(parse_rule(board.rule), board.edges)
    grids.write(range(cols), board.cells)
    pictures = []
    with closing(trace.plan.engine(kernel, grids)) as replay:
        for generation in range(len(trace.barriers) + 1):
            replay.run(min(generation, 1))
            shades = np.ceil(densities(grids.read(range(cols)), scale, scale) * 255).astype(np.uint8)
            pictures.append(base64.b64encode(shades.tobytes()).decode())
    data = {
        "title": title,
        "settings": f"{rows}x{cols}, {board.rule}, {board.edges} edges; {trace.plan}",
        "caveat": trace.caveat,
        "atOnce": trace.at_once,
        "rows": rows,
        "cols": cols,
        "scale": scale,
        "pictures": pictures,
        "threads": [thread_name(thread) for thread in range(trace.threads)],
        "spans": [
            [s.generation, s.thread, *microseconds(s.start, s.end, s.cpu), s.columns.start, s.columns.stop]
            for s in trace.spans
        ],
        "waits": [[w.generation, w.thread, *microseconds(w.start, w.end)] for w in trace.waits],
        "barriers": microseconds(*trace.barriers),
    }
    page, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html", "page.js"))
    # With every < escaped, a file's name cannot end the script and start a tag of its own.
    return page.replace("/*SCRIPT*/", script).replace("/*DATA*/", json.dumps(data).replace("<", "\\u003c"))


def microseconds(*seconds: float) -> list[float]:
    return [round(value * 1e6, 1) for value in seconds]
