"""End a process together with its children."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def end(process: "subprocess.Popen[bytes]") -> None:
    """The process must lead a session of its own, where the system has sessions."""
    running = process.returncode is None
    if sys.platform == "win32":
        if running:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        strays = family(process.pid) if running and sys.platform == "linux" else set()
        for target in (-process.pid, *strays):  # a negative number stands for a whole process group
            with suppress(ProcessLookupError, PermissionError):  # macOS raises the second if all have ended
                os.kill(target, signal.SIGKILL)


def family(leader: int) -> set[int]:
    """The leader's session and all who descend from it, though they may have left its process group."""
    ties = {}
    for file in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):  # the process has just ended
            _state, parent, _group, session = (file / "stat").read_bytes().rpartition(b")")[2].split()[:4]
            ties[int(file.name)] = {int(parent), int(session)}
    members = {leader}
    while more := {pid for pid in ties.keys() - members if ties[pid] & members}:
        members |= more
    return members
