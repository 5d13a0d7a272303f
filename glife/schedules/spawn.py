"""A new thread for each tile of each generation, as in the C original."""

from threading import Thread

from glife.engine import Engine
from glife.stripes import Tile


def spawn(engine: Engine, generations: int) -> None:
    errors: list[BaseException] = []

    def work(tile: Tile) -> None:
        try:
            engine.compute(tile)
        except BaseException as error:  # unlike a task, a thread hands its error to nobody
            errors.append(error)

    for _ in range(generations):
        threads = []
        try:
            for tile in engine.tiles:
                if not errors:
                    threads.append(Thread(target=work, args=(tile,), name="glife"))
                    threads[-1].start()
        finally:
            for thread in filter(Thread.is_alive, threads):
                thread.join()  # joining them all is the barrier
        if errors:
            raise errors[0]
        engine.swap()
