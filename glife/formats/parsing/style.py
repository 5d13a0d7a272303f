"""How the rows of a picture in two marks are written. The top of the file settles it."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import regex

from glife.formats.parsing.fields import empty_field, fill_in, mark_of, run_together, words_of
from glife.formats.parsing.heading import OWN_TITLE, first_line, read_heading
from glife.formats.parsing.size import Size, read_size
from glife.formats.parsing.text import SEPARATORS, Block, without_comments

DEAD_MARKS = ".-_ ░·⬜"
SAMPLE = 2**16  # characters


def _stripped(block: Block) -> list[str]:
    return [row.strip(" \t") for row in block.text.split("\n")]


class Style(NamedTuple):
    top: Block  # the first rows
    notes: list[str]
    size: Size | None
    indexed: bool  # does each row start with a name of its own?
    kind: str = "marks"  # or "digits"; "spaces" or "fields" if a dead cell is left blank
    split: Callable[[Block], list[str]] = _stripped  # gives the rows, with one character to a cell


def style_of(head: Block, marks: str | None, sized: bool) -> Style:
    """Among digits every `#` starts a comment. Elsewhere it may be a cell."""
    style = _style(without_comments(head), marks, sized)
    if style.kind != "digits":
        return _style(head, marks, sized)
    # The reader gets the comments after all, so that it can point out one that looks like a row.
    rows = head.text.split("\n", style.top.line - head.line)[-1] if style.top.text else ""
    return style._replace(top=Block(rows, style.top.line))


def without_index(block: Block) -> Block:
    index = regex.compile(rf"\A[ \t]*+[^{SEPARATORS}]++[{SEPARATORS}]")
    rows = [index.sub(lambda found: " " * len(found[0]), row, count=1) for row in block.text.split("\n")]
    return block._replace(text="\n".join(rows))


def _style(head: Block, marks: str | None, sized: bool) -> Style:
    rest, notes, indexed = read_heading(head)
    size, top = read_size(rest) if sized else (None, rest)
    rows = regex.split(OWN_TITLE, top.text, maxsplit=1)[0].split("\n")
    rows = rows[: top.text.count("\n", 0, SAMPLE) + 4]
    indexed = indexed or [row[0] for row in map(words_of, rows[:4]) if len(row) > 3] == list("0123")
    style, sample = Style(top, notes, size, indexed), Block("\n".join(rows), 1)
    return _with_kind(style, without_index(sample) if indexed else sample, marks or "")


def _with_kind(style: Style, sample: Block, marks: str) -> Style:
    words, counts = Counter(words_of(sample.text)), Counter[str]()
    for word, count in words.items():
        counts.update((mark_of(word) or word) * count)
    found, row = "".join(mark for mark, _ in counts.most_common()), first_line(sample)[0].text
    lines = set(sample.text.split("\n")) - {""}
    if set(marks) & set(',;\t"'):
        return style
    if " " in marks if marks else _blank_is_dead(sample, found):
        if not (separators := [mark for mark in ",;\t" if mark in sample.text.rstrip()]):
            return style._replace(kind="spaces", split=lambda block: block.text.split("\n"))
        if not all(map(mark_of, words)) and len(set(map(len, lines))) == 1:
            return style  # a separator between runs of marks is itself a mark
        one = next((word for word in words if mark_of(word) == "1"), "1")
        return style._replace(kind="fields", split=partial(fill_in, separator=separators[0], one=one))
    if (
        found in ("1", "#")
        and not marks
        and (",," in sample.text or len(set(map(len, lines))) == 1 < len(lines))
    ):
        style.notes.append(f"blanks are skipped: if they are dead cells, give --marks ' {found}'")
    split = partial(run_together, separators=",;\t" if _tabs_part_fields(sample) else ",;")
    if found and set(marks or found[:2]) <= {"0", "1"}:
        return style._replace(kind="digits", split=split)
    return style._replace(split=split) if len(words_of(row)) > 1 else style


def _blank_is_dead(sample: Block, found: str) -> bool:
    """Are the spaces or empty fields cells, or do they just part the marks? The commonest mark is first."""
    text = sample.text
    if not (found and set(text) & set(SEPARATORS)) or found[0] in "23456789":
        return not found
    even = len({len("".join(words_of(row))) for row in text.split("\n")} - {0}) == 1
    wide = regex.search(r"(?m)^[ ,;\t]++\S|\"\"|\S  ++\S|[,;\t](?:[,;\t]|$)", text)
    gaps = wide or (found[0] * 2 in text and f"{found[0]} {found[0]}" in text)
    if len(found) > 1:  # then the second is a typing mistake
        return bool(gaps) and not even and not set(found[:2]) & {*DEAD_MARKS, "0"}
    if found == "1":
        if set(text) & set("0."):  # as in 1.0
            return bool(empty_field(sample, ",;"))
        return bool(gaps and (not even or empty_field(sample, ",;\t")))
    if found in DEAD_MARKS + "0":
        return bool(gaps) and not even and not set(text) & set(",;\t")
    return not (found == "#" and even and not regex.search(r"[,;]|[ \t]#", text))


def _tabs_part_fields(sample: Block) -> bool:
    """Spare tabs only line the values up if they stand in each row as they do in the first."""
    if not regex.search(r"\S *+\t[ \t]*+\S", sample.text) or regex.search(r"[,;]|\S ++\S", sample.text):
        return False
    spare = {
        tuple(regex.findall(r"^\t++|\t\t++", row.rstrip())) for row in sample.text.split("\n") if row.strip()
    }
    return len(spare) > 1 or spare == {()}
