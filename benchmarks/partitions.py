"""Rows against columns, and the schedules against each other."""

import shutil
import subprocess
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.race import race, rate, show

SHAPE = 4096, 4096


def partitions(args: Namespace) -> None:
    """Billions of cell updates a second on 4096x4096, with two workers and one byte to a cell."""
    cuts = {
        "rows, in two halves": {"partition": "rows"},
        "columns, in two halves": {},
        "64x64 tiles": {"slice_width": 64, "slice_height": 64},
        **{f"width {width}": {"slice_width": width} for width in (256, 64, 8, 1)},
    }
    contenders = {
        name: rate(SHAPE, 2**29 if "halves" in name else 2**25, kernel="bytes", workers=2, **cut)
        for name, cut in cuts.items()
    }
    contenders["rows, numpy kernel"] = rate(SHAPE, 2**26, kernel="numpy", workers=2, partition="rows")
    with TemporaryDirectory() as folder:
        if shutil.which("cc"):
            source, program = Path(__file__).with_name("bytes.c"), Path(folder, "bytes")
            subprocess.run(["cc", "-O3", "-march=native", "-pthread", source, "-o", program], check=True)
            contenders["rows, in C"] = lambda: float(subprocess.check_output([program, "4096", "32", "2"]))
        rates = race(contenders, rounds=7)
    rows = [[name, speed / 1e9, rates["rows, in two halves"] / speed] for name, speed in rates.items()]
    show(["partition", "rate", "bytes on rows is faster by"], rows)


def schedules(args: Namespace) -> None:
    """Speed over that of static, with two workers on eight wide tiles of 4096x4096."""

    def row(kernel: str, work: int, **cut: int) -> list[object]:
        names = ("static", "cyclic", "dynamic")
        rates = race(
            {name: rate(SHAPE, work, kernel=kernel, workers=2, schedule=name, **cut) for name in names}, 15
        )
        return [kernel, rates["cyclic"] / rates["static"], rates["dynamic"] / rates["static"]]

    show(
        ["kernel", "cyclic", "dynamic"],
        [row("simd", 2**32, slice_width=512), row("bytes", 2**29, slice_height=512)],
    )
