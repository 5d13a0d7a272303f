"""Full disks, closed pipes, scarce threads and memory, odd names and odd terminals."""

import ctypes
import os
import shutil
import subprocess
import sys

import pytest

from support import BOARDS, refusal, run

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full or Linux's limits")

GLIDER = BOARDS / "glider.txt"
BENCH = ["bench", GLIDER, "--kernel", "numpy", "-w", 8, "--runs", 1, "--generations", 1]
PRINTERS = [
    [3, GLIDER],
    [3, GLIDER, "-o", "-"],
    ["new"],
    ["new", "glider"],
    ["demo", "in-place"],
    ["trace", 1, GLIDER],
    ["measure", 2, GLIDER],
    ["check", "--", sys.executable, "-c", "exit(1)"],
    BENCH,
]
WRITERS = [
    ([3, GLIDER, "-o"], "out.txt"),
    ([3, GLIDER, "-o"], "out.gif"),
    (["new", "acorn", "-o"], "out.png"),
    (["trace", 1, GLIDER, "-o"], "out.html"),
    (["measure", 2, GLIDER, "--csv"], "out.csv"),
    ([*BENCH, "--json"], "out.json"),
]


@pytest.fixture(autouse=True)
def leave_the_bytecode_cache_alone(monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")


def name(args):
    return " ".join(os.path.basename(str(arg)) for arg in args[:5]) if isinstance(args, list) else None


def limited(**limits):
    import resource

    def apply():
        for kind, most in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (most, most))

    return apply


@pytest.mark.parametrize("args", PRINTERS, ids=name)
def test_a_closed_pipe_is_silent(args, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(*args, stdout=writer, cwd=tmp_path)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("args", PRINTERS, ids=name)
@linux
def test_a_full_disk_is_one_line(args, tmp_path):
    with open("/dev/full", "w") as full:
        assert "No space left" in refusal(run(*args, stdout=full, cwd=tmp_path), 1)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@linux
def test_output_cut_short_by_a_size_limit_is_an_error(unbuffered, tmp_path):
    with open(tmp_path / "out", "w") as out:
        done = run(0, GLIDER, stdout=out, preexec_fn=limited(FSIZE=100), env={"PYTHONUNBUFFERED": unbuffered})
    assert "too large" in refusal(done, 1)


@pytest.mark.parametrize(("args", "target"), WRITERS, ids=name)
@linux
def test_a_size_limit_leaves_the_old_file_whole(args, target, tmp_path):
    (tmp_path / target).write_text("precious")
    done = run(*args, target, cwd=tmp_path, preexec_fn=limited(FSIZE=50))
    assert (done.returncode, done.stderr) == (1, f"glife: {target}: File too large\n")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["precious"]


@linux
def test_a_size_limit_does_not_break_later_runs(tmp_path):
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(tmp_path)}
    assert run(0, GLIDER, env=cached).returncode == 0
    for limit in (limited(FSIZE=50), None):
        assert run(0, GLIDER, "-o", "-", "--to", "rle", env=cached, preexec_fn=limit).stderr == ""


@linux
def test_a_read_only_home_and_working_directory(tmp_path):
    def as_an_ordinary_user():
        if os.geteuid() == 0:
            ctypes.CDLL(None).prctl(24, 1, 0, 0, 0)  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE

    tmp_path.chmod(0o555)
    place = {"cwd": tmp_path, "env": {"HOME": str(tmp_path)}, "preexec_fn": as_an_ordinary_user}
    done = run(3, GLIDER, "--kernel", "simd", **place)
    assert (done.stdout, done.stderr) == (run(3, GLIDER).stdout, "")
    assert "out.txt: Permission denied" in refusal(run(10**30, GLIDER, "-o", "out.txt", **place), 1)


@pytest.mark.parametrize("flags", ["--kernel numpy", "--kernel simd", "--kernel python --schedule pool"])
@linux
def test_a_limit_on_threads_is_one_line(flags):
    few_stacks = limited(STACK=2**30, AS=3 * 2**30)
    done = run(5, BOARDS / "acorn.txt", "-j", 16, "--print", "none", *flags.split(), preexec_fn=few_stacks)
    assert "fewer workers" in refusal(done, 1)


@pytest.mark.parametrize(
    "args",
    [
        [1, GLIDER, "--pad", 30000],
        [1, GLIDER, "--pad", 11000, "--kernel", "numpy"],
        ["new", "soup", "--size", "60000x60000"],
        ["bench", "--size", "60000x60000"],
        ["measure", 1, "--size", "60000x60000"],
    ],
    ids=name,
)
@linux
def test_a_cap_on_memory_is_one_line(args):
    assert "memory" in refusal(run(*args, preexec_fn=limited(AS=2**30)), 1)


@linux
def test_llvm_is_not_left_to_run_out_of_memory():
    program = """
import resource, glife, glife.kernels.simd
Game, used = glife.Game, int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**19,) * 2)
try:
    Game([[1]], kernel="simd")
except MemoryError as error:
    print(error)
"""
    assert "to compile" in subprocess.check_output([sys.executable, "-c", program], text=True)


@pytest.mark.parametrize("odd", ["a b", "new\nline", "\x1b[31m", "$(x);'\"", "%s{0}", "é板", "\udcff"])
def test_odd_file_names_on_an_ascii_terminal(odd, tmp_path):
    if sys.platform != "linux" and not (odd.isprintable() and '"' not in odd):
        pytest.skip("only Linux allows every name")
    place = {"cwd": tmp_path, "env": {"PYTHONIOENCODING": "ascii"}}
    assert "\x1b" not in refusal(run(1, odd, **place), 2)
    shutil.copy(GLIDER, tmp_path / odd)
    assert run(0, odd, "-o", f"{odd}.txt", **place).stderr == ""
    assert (tmp_path / f"{odd}.txt").read_text() == GLIDER.read_text()
    assert run("trace", 1, odd, "-o", f"{odd}.html", **place).stderr == ""


@pytest.mark.parametrize("args", [PRINTERS[k] for k in (0, 4, 5, 6, 8)], ids=name)
def test_the_output_is_plain_ascii(args):
    done = run(*args, env={"PYTHONIOENCODING": "utf-8"}, text=False)
    assert done.returncode == 0
    assert done.stdout.isascii()


@pytest.mark.parametrize("stream", [0, 1, 2])
@linux
def test_a_closed_standard_stream(stream, tmp_path):
    done = run(0, GLIDER, "-v", "-o", "out.txt", cwd=tmp_path, preexec_fn=lambda: os.close(stream))
    assert done.returncode == 0
    assert (tmp_path / "out.txt").read_text() == GLIDER.read_text()
