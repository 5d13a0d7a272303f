"""One long task for each worker, with a fixed block of tiles, and a barrier after every generation."""

from threading import Barrier

from glife.engine import Engine
from glife.stripes import Tile, deal_blocks


def static(engine: Engine, generations: int) -> None:
    run_hands(engine, generations, deal_blocks(engine.tiles, engine.workers))


def run_hands(engine: Engine, generations: int, hands: list[list[Tile]]) -> None:
    """A hand is the tiles that were dealt to one worker. It computes the same ones in every generation."""
    # The last worker to arrive swaps the grids, and only then are the others let go.
    barrier = Barrier(engine.workers, action=engine.swap)

    def work(hand: list[Tile]) -> None:
        for _ in range(generations):
            for tile in hand:
                engine.compute(tile)
            # Without this wait a fast worker would overwrite cells that a slow one is still reading.
            barrier.wait()

    try:
        engine.wait([engine.submit(work, hand) for hand in hands])
    finally:
        barrier.abort()  # if a worker failed or never started, the others would wait for it for ever
