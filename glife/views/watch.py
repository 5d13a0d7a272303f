"""Running a game while somebody looks on."""

import time
from collections.abc import Callable, Sequence
from typing import TypeAlias

from glife.game import Game
from glife.views.progress import on_terminal, progress_bar

Viewer: TypeAlias = Callable[[Game], None]

STRIDE = 0.1  # seconds between two updates of the progress bar


def watch(
    game: Game, generations: int, every: int = 1, viewers: Sequence[Viewer] = (), progress: bool = False
) -> float:
    """Show the seed, each Nth generation and the last to the viewers. Return the seconds spent computing."""
    game.prepare(generations)
    every = every if viewers else max(generations, 1)
    stride = 1 if progress and on_terminal() else every
    done, seconds = 0, 0.0
    with progress_bar(generations if progress else 0, "generation") as advance:
        while True:
            if done % every == 0 or done == generations:
                for view in viewers:
                    view(game)
            if done == generations:
                return seconds
            count = min(stride, every - done % every, generations - done)
            start = time.perf_counter()
            game.run(count)
            took = time.perf_counter() - start
            done, seconds = done + count, seconds + took
            if took < STRIDE and stride < every:
                stride *= 2
            advance(count)
