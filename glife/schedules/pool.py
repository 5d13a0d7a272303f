"""One task for each stripe of each generation. Whichever worker is free takes the next."""

from concurrent.futures import ThreadPoolExecutor

from glife.schedules.job import Job


def pool(job: Job, executor: ThreadPoolExecutor) -> None:
    for _ in range(job.generations):
        tasks = []
        for stripe in job.stripes:
            job.check()
            tasks.append(executor.submit(job.compute, stripe))
        # This is the barrier. Without it, the grids would be swapped under the workers' hands.
        job.wait(tasks)
        job.grids.swap()
