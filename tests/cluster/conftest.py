"""Starting ranks, on this machine only. Tests that need them are skipped where there is no MPI."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import pytest
import regex

DRIVER = [sys.executable, Path(__file__).with_name("driver.py")]
# Open MPI must be told that root, and more ranks than cores, are meant. It must not add words of its own.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_orte_execute_quiet": "1",
    "PRTE_MCA_prte_execute_quiet": "1",
    "OMPI_MCA_pml": "ob1",  # shared memory only
    "OMPI_MCA_btl": "^tcp,ofi,uct,openib,usnic",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}
# Open MPI 5 at times prints this one all the same.
BANNER = regex.compile(r"-{20,}\nprterun detected .*?-{20,}\n", regex.DOTALL)


@pytest.fixture(scope="session")
def start():
    """`with start(ranks, *command) as job`. However the block ends, the job does too."""
    program = shutil.which("mpiexec", path=os.path.dirname(sys.executable)) or shutil.which("mpiexec")
    if not program or not find_spec("mpi4py"):
        pytest.skip("needs mpi4py and mpiexec: see docs/mpi.md")

    @contextmanager
    def start(ranks, *command, env=None):
        words = [program, "-n", str(ranks), *map(str, command)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(words, env=os.environ | OPEN_MPI | (env or {}), text=True, **pipes) as job:
            try:
                yield job
            finally:
                job.terminate()  # the launcher then ends the ranks
                with suppress(subprocess.TimeoutExpired):
                    job.wait(5)
                job.kill()

    return start


@pytest.fixture(scope="session")
def mpiexec(start):
    """Run one job to its end."""

    def mpiexec(ranks, *command, input=None, env=None):
        if input is not None and "(Open MPI) 5." in mpiexec(1, "--version").stdout:
            pytest.skip("this mpiexec never passes on the end of standard input")
        with start(ranks, *command, env=env) as job:
            out, err = job.communicate(input, timeout=150)
        return subprocess.CompletedProcess(command, job.returncode, out, BANNER.sub("", err))

    return mpiexec


@pytest.fixture(scope="session")
def batch(mpiexec, tmp_path_factory):
    """Run many commands with --mpi in one job, or with `ranks=None` without it, in one plain process.

    A command is a list of arguments, or those with a fault (see driver.py).
    """

    def batch(ranks, commands):
        folder = tmp_path_factory.mktemp("batch")
        jobs = [command if isinstance(command, dict) else {"args": command} for command in commands]
        jobs = [job | {"args": [*map(str, job["args"]), *["--mpi"] * bool(ranks)]} for job in jobs]
        (folder / "jobs.json").write_text(json.dumps(jobs))
        if ranks:
            done = mpiexec(ranks, *DRIVER, folder)
        else:
            done = subprocess.run([*DRIVER, folder], capture_output=True, text=True, timeout=150)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        by_rank = [json.loads((folder / f"{rank}.json").read_text()) for rank in range(ranks or 1)]
        return [
            subprocess.CompletedProcess(job["args"], max(statuses), "".join(out), "".join(err))
            for job, *results in zip(jobs, *by_rank, strict=True)
            for statuses, out, err in [zip(*results, strict=True)]
        ]

    return batch
