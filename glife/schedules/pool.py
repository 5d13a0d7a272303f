"""One task for each tile of each generation. Whichever worker is free takes the next."""

from glife.engine import Engine


def pool(engine: Engine, generations: int) -> None:
    for _ in range(generations):
        tasks = [engine.submit(engine.compute, tile) for tile in engine.tiles]
        # This is the barrier. Without it, the grids would be swapped under the workers' hands.
        engine.wait(tasks)
        engine.swap()
