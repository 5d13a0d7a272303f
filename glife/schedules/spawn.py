"""A new thread for each stripe of each generation, as in the C original."""

from contextlib import suppress
from threading import Thread

from glife.schedules.job import Job, Stopped


def spawn(job: Job) -> None:
    def work(stripe: range) -> None:
        with suppress(Stopped):
            job.compute(stripe)

    for _ in range(job.generations):
        threads = []
        try:
            for stripe in job.stripes:
                job.check()
                threads.append(Thread(target=work, args=(stripe,), name="glife"))
                threads[-1].start()
        finally:
            for thread in filter(Thread.is_alive, threads):
                thread.join()  # joining them all is the barrier
        job.check()
        job.grids.swap()
