"""Nothing is dealt. Each worker takes the next tile from a shared counter, until none is left."""

from threading import Barrier, Lock

from glife.engine import Engine


def dynamic(engine: Engine, generations: int) -> None:
    taken, lock = 0, Lock()

    def take() -> int:
        nonlocal taken
        with lock:  # without it, two workers could read the same number before either had added to it
            taken += 1
            return taken - 1

    def next_generation() -> None:
        nonlocal taken
        taken = 0  # this needs no lock, since every other worker waits at the barrier
        engine.swap()

    barrier = Barrier(engine.workers, action=next_generation)

    def work() -> None:
        for _ in range(generations):
            while (number := take()) < len(engine.tiles):
                engine.compute(engine.tiles[number])
            barrier.wait()

    try:
        engine.wait([engine.submit(work) for _ in range(engine.workers)])
    finally:
        barrier.abort()  # if a worker failed or never started, the others would wait for it for ever
