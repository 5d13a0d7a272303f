"""A comparison's findings as one figure, with those panels that its results can fill."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from glife.lab.bench import panels
from glife.lab.bench.lines import lines_of
from glife.lab.bench.report import heading
from glife.lab.bench.results import Record, doubt_of
from glife.views.figure import new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANEL_INCHES = 4.8
CHARACTERS_AN_INCH = 11  # of the title


def plot(found: Record) -> Figure:
    drawings = panels_of(found)
    across = 2 if len(drawings) == 4 else min(3, len(drawings))
    down, width = -(-len(drawings) // across), max(across, 1.5) * PANEL_INCHES
    figure = new_figure((width, (down + 0.2) * PANEL_INCHES))
    room = int(width * CHARACTERS_AN_INCH)
    title = [textwrap.fill(line, room, max_lines=2) for line in heading(found).splitlines()]
    figure.suptitle("\n".join(title), fontsize=10, parse_math=False)
    for place, draw in enumerate(drawings, 1):
        draw(figure.add_subplot(down, across, place))
    if doubt := doubt_of(found):
        box = {"facecolor": "#b00020", "edgecolor": "none", "pad": 5}
        warning = textwrap.fill(f"{doubt}.", room * 7 // 10)
        figure.supxlabel(warning, color="white", fontsize=13, fontweight="bold", bbox=box)
    return figure


def panels_of(found: Record) -> list[Callable[[Axes], None]]:
    lines, program = lines_of(found), "program" in found
    tiled = [line for line in lines if line.results[0].get("partition") == "tiles"]
    sliced = [line for line in lines if line not in tiled and line.results[0]["slice_width"]]
    drawings: list[Callable[[Axes], None]] = []
    if program:
        drawings.append(partial(panels.time_against_threads, found=found))
        if len({result["workers"] for result in found["results"]}) > 1:
            drawings.append(partial(panels.speedup_against_workers, found=found, lines=lines))
    if any(len(line.results) > 1 or not program for line in sliced):
        drawings.append(partial(panels.time_against_size, found=found, lines=sliced))
        drawings.append(partial(panels.speedup_against_size, found=found, lines=sliced))
    drawings += [partial(panels.heat_map, found=found, line=line) for line in tiled]
    if not program:
        drawings.append(partial(panels.speedup_against_workers, found=found, lines=lines))
    return drawings
