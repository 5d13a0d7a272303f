"""Like `static`, but the tiles are dealt like cards. So a busy part of the board is shared by all workers."""

from glife.engine import Engine
from glife.schedules.static import run_hands
from glife.stripes import Tile


def deal_cards(tiles: list[Tile], workers: int) -> list[list[Tile]]:
    """One tile to each worker in turn, and round again."""
    return [tiles[k::workers] for k in range(workers)]


def cyclic(engine: Engine, generations: int) -> None:
    run_hands(engine, generations, deal_cards(engine.tiles, engine.workers))
