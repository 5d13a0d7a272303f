"""A game as plain text, in the C original's form."""

import sys

from glife.cells import draw
from glife.errors import counted
from glife.game import Game

MODES = ("all", "last", "population", "none")


def show(mode: str, game: Game) -> None:
    """Print the current generation to standard output, in one of the `MODES`."""
    out, generation = sys.stdout.buffer, game.generation
    if mode == "population":
        heading = "" if generation else "generation,population\n"
        out.write(f"{heading}{generation},{game.population}\n".encode())
    else:
        gap = "\n" if mode == "all" else ""
        out.write((f"{gap}Generation {generation}:\n" if generation else "Seed board:\n").encode())
        out.writelines(draw(game.cells))
    out.flush()


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("us", 1e6)
    return f"{figures(seconds * scale)} {unit}"


def amount(number: float) -> str:
    for word, scale in (("billion", 1e9), ("million", 1e6)):
        if number >= scale:
            return f"{figures(number / scale)} {word}"
    return f"{number:,.0f}"


def figures(number: float) -> str:
    """About three significant figures, and never an exponent."""
    return f"{number:.{0 if number >= 99.95 else 1 if number >= 9.995 else 2}f}"


def settings_of(game: Game) -> str:
    return (
        f"kernel {game.kernel}, slice width {game.slice_width}, {counted(len(game.stripes), 'stripe')}, "
        f"{counted(game.workers, 'worker')}, schedule {game.schedule}"
    )


def speed_of(game: Game, seconds: float) -> str:
    rows, cols = game.shape
    rate = rows * cols * game.generation / seconds if seconds else 0
    return (
        f"{counted(game.generation, 'generation')} of {rows}x{cols} ({game.rule}, {game.edges} edges) "
        f"in {duration(seconds)}, {amount(rate)} cells per second"
    )
