"""One long task for each worker, with a fixed block of stripes, and a barrier after every generation."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from glife.schedules.job import Job
from glife.stripes import deal


def static(job: Job, executor: ThreadPoolExecutor) -> None:
    # The last worker to arrive swaps the grids, and only then are the others let go.
    barrier = Barrier(job.workers, action=job.grids.swap)

    def work(block: list[range]) -> None:
        for _ in range(job.generations):
            for stripe in block:
                job.compute(stripe)
            # Without this wait a fast worker would overwrite cells that a slow one is still reading.
            barrier.wait()

    try:
        job.wait([executor.submit(work, block) for block in deal(job.stripes, job.workers)])
    finally:
        barrier.abort()  # if a worker failed or never started, the others would wait for it for ever
