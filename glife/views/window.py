"""A live matplotlib figure, in a window or a notebook."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from glife.cells import Cells
from glife.system.extras import needs_extra
from glife.system.interrupts import postponed
from glife.views.picture import COLOURS, shrink, shrinkage

if TYPE_CHECKING:
    from matplotlib.animation import FuncAnimation
    from matplotlib.artist import Artist

RECORDED = 100  # frames in an animation that is saved or embedded; a live one has no end


def animate(seed: Cells, step: Callable[[], Cells], title: str, interval: float) -> FuncAnimation:
    """Show the seed, and then what `step` returns every `interval` milliseconds."""
    with needs_extra("plot", "play()"):
        from matplotlib import pyplot
        from matplotlib.animation import FuncAnimation
        from matplotlib.colors import ListedColormap

    figure = pyplot.figure(figsize=(5.5, 5.5))
    if figure.canvas.manager:
        figure.canvas.manager.set_window_title(title)
    axes = figure.add_axes((0.02, 0.02, 0.96, 0.96))
    axes.set_axis_off()
    factor = shrinkage(seed.shape)
    board = axes.imshow(
        shrink(seed, factor), ListedColormap(COLOURS), vmin=0, vmax=1, interpolation="nearest"
    )

    def draw(frame: int) -> list[Artist]:
        board.set_data(shrink(step(), factor))
        return [board]

    # Without an `init_func`, matplotlib would take a step just to set the figure up.
    animation = FuncAnimation(
        figure,
        draw,
        init_func=lambda: [board],
        save_count=RECORDED,
        interval=interval,
        cache_frame_data=False,
    )
    # Where `show` returns at once, an animation that the caller dropped would stop. The figure holds it.
    figure.canvas.mpl_connect("close_event", lambda event: animation)
    if "inline" in pyplot.get_backend():
        pyplot.close(figure)  # or the notebook would add a still picture
        player = animation.to_jshtml(fps=1000 / max(interval, 1))  # type: ignore[arg-type]
        import_module("IPython.display").display_html(player, raw=True)
    elif widget := getattr(figure.canvas, "get_tk_widget", None):
        # Tk would print a Ctrl-C that strikes while it draws, and carry on.
        with postponed(hurry=lambda interrupt: widget().after(0, widget().quit)):
            pyplot.show()
    else:
        pyplot.show()
    return animation
