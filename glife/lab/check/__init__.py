"""Test a Life program in any language, and say why it is wrong. `verdict.py` is the place to read on."""

from collections.abc import Sequence

from glife.errors import UsageError
from glife.lab.check.process import TIMEOUT, Command
from glife.lab.check.report import Report
from glife.lab.check.saving import save_board
from glife.lab.check.verdict import check
from glife.rule import EDGES, parse_rule

__all__ = ["TIMEOUT", "check_command"]


def check_command(
    command: Sequence[str], *, rule: str | None = None, edges: str | None = None, timeout: float = TIMEOUT
) -> Report:
    """Check the program that `command` starts. If it fails, save the smallest failing board."""
    if edges not in (None, *EDGES):
        raise UsageError(f"edges are {' or '.join(EDGES)}, not {edges!r}")
    right_rule = parse_rule("life" if rule is None else rule)
    verdict = check(Command(command, timeout), right_rule, wrap=edges == "wrap")
    return Report(verdict, command, save_board(verdict.failure.board) if verdict.failure else None)
