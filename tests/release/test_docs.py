"""The manual's commands run, and its links lead somewhere."""

import os
import shutil
import subprocess
import sys

import pytest
import regex

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = r"\b(make|pip|git|mpiexec|srun) |-m benchmarks"  # these install, or need more than a test has


def blocks(page, language):
    found = regex.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
    return [block for block in found if not regex.search(ELSEWHERE, block)]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.timeout(900)
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "(?:sh|python)")], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    for folder in ("boards", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    env = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}
    commands = [["bash", "-eo", "pipefail", "-c", block] for block in blocks(page, "sh")]
    commands += [[sys.executable, "-c", block] for block in blocks(page, "python")]
    for command in commands:
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, command[-1] + done.stderr
    if page.name == "lab.md":
        assert regex.fullmatch(r".*solution\S+ passed\n.*starter\S+ (?!passed).+\n", done.stdout)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in regex.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = regex.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [regex.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
