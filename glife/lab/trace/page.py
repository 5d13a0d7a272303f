"""A trace as one HTML page that needs nothing else. `page.html` and `page.js` draw it."""

import base64
import json
import math
from importlib.resources import files

import numpy as np

from glife.errors import UsageError
from glife.game import Game
from glife.lab.trace.record import Trace, thread_name
from glife.views.picture import densities
from glife.views.text import settings_of

MOST_GENERATIONS = 500  # the page holds a picture of each
MOST_PIXELS = 8_000_000  # in all the pictures together
LONGEST_SIDE = 400


def check_length(generations: int) -> None:
    if generations > MOST_GENERATIONS:
        raise UsageError(
            f"a page holds at most {MOST_GENERATIONS} generations: trace fewer, or write a .json for Perfetto"
        )


def as_page(trace: Trace, replay: Game, title: str) -> str:
    """`replay` is the same game at its seed. It gives the pictures, which would have slowed the real run."""
    rows, cols = replay.shape
    side = min(LONGEST_SIDE, math.isqrt(MOST_PIXELS // len(trace.barriers)))
    scale = -(-max(rows, cols) // side)
    replay.prepare(len(trace.barriers))
    pictures = []
    for generation in range(len(trace.barriers) + 1):
        replay.run(min(generation, 1))
        shades = np.ceil(densities(replay.cells, scale, scale) * 255).astype(np.uint8)
        pictures.append(base64.b64encode(shades.tobytes()).decode())
    data = {
        "title": title,
        "settings": f"{rows}x{cols}, {replay.rule}, {replay.edges} edges; {settings_of(trace.game)}",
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
