"""Whether mpiexec or Slurm started this process."""

import os

# Where a launcher puts a rank's number and the number of ranks: MPICH or Intel MPI, Open MPI, and Slurm.
LAUNCHERS = {
    "PMI_RANK": "PMI_SIZE",
    "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_SIZE",
    "SLURM_PROCID": "SLURM_STEP_NUM_TASKS",
}


def launched() -> tuple[int, int]:
    """This process's rank, and how many were started. It takes no MPI to find out."""
    for names in LAUNCHERS.items():
        rank, ranks = (os.environ.get(name, "") for name in names)
        if rank.isdecimal() and ranks.isdecimal():
            return int(rank), int(ranks)
    return 0, 1
