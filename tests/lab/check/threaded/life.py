"""A right Life on threads: life.py GENERATIONS FILE THREADS MODE. The modes differ in who does the work."""

import sys
import threading

generations, threads, mode = int(sys.argv[1]), int(sys.argv[3]), sys.argv[4]
with open(sys.argv[2]) as file:
    old = file.read().split()[2:]


def compute(first, end):
    for row in range(first, end):
        near = old[max(row - 1, 0) : row + 2]
        nines = (
            sum(line[max(col - 1, 0) : col + 2].count("#") for line in near) for col in range(len(old[0]))
        )
        new[row] = "".join(
            ".#"[nine == 3 or (nine, mark) == (4, "#")] for nine, mark in zip(nines, old[row], strict=True)
        )


for _ in range(generations):
    new = list(old)
    cuts = [len(old) * k // threads for k in range(threads + 1)]
    workers = [threading.Thread(target=compute, args=cuts[k : k + 2]) for k in range(threads)]
    for worker in workers:
        worker.run() if mode == "run" else worker.start()
        if mode == "joins-early":
            worker.join()
    for worker in workers if mode == "spawn" else []:
        worker.join()
    old = new
print(*old, sep="\n")
