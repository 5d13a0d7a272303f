"""The examples in docs/automata.md run, and print what the page says."""

import doctest
import gc
import re
import shlex
import shutil

import pytest

from support import BOARDS, ROOT, call

PAGE = (ROOT / "docs" / "automata.md").read_text(encoding="utf-8")


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL))


@pytest.mark.filterwarnings("ignore:.*non-interactive", "ignore:Animation was deleted")
def test_python_examples():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    examples = doctest.DocTestParser().get_doctest(blocks("pycon"), {}, "automata.md", None, 0)
    failed, tried = doctest.DocTestRunner().run(examples)
    pyplot.close("all")
    gc.collect()  # the animation warns as it goes, because no window showed it
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize(
    "example", blocks("console").split("$ glife ")[1:], ids=lambda text: text.split("\n")[0]
)
def test_commands(example, tmp_path):
    command, _, output = example.partition("\n")
    args = shlex.split(command)
    shutil.copytree(BOARDS, tmp_path / "boards")
    if "--play" in args:  # that takes a terminal and a while, so only its flags are tried here
        assert "--play needs a terminal" in call(*args, cwd=tmp_path).stderr
        return
    done = call(*args, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, output, "")
