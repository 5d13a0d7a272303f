"""What people put above their rows or pairs: comments, a title, and column names."""

from typing import NamedTuple

import regex

from glife.formats.parsing.fields import words_of
from glife.formats.parsing.text import SEPARATORS, Block, quote

OWN_TITLE = r"(?m)^(?:Seed board|Generation [0-9]++):[ \t]*+$\n?"  # as glife prints them
# A row may start with one of these marks too, but it has no word and no large number.
REMARK = r"(?:#|//|[%!])(?=.*?(?:(\p{L})(?!\1)\p{L}|[2-9]))[#/%!]*+ *+\w.*+"
DAMAGED_DIGITS = r'(?i).*(?:[,;\t]|\b[01] )[ "]*+[01]\b|[ "]*+(?:true|false|nan?|inf)\b'
NEARBY = 2**12  # characters of the rows with which a line above them is compared


class Heading(NamedTuple):
    rest: Block
    notes: list[str]  # for a reader to give as notices, once it has a board
    indexed: bool = False  # does each row start with a name of its own?


def first_line(block: Block) -> tuple[Block, Block]:
    """The first line that holds more than separators, and all that follows it."""
    if not (found := regex.search(rf"[^{SEPARATORS}\n].*+\n?", block.text)):
        return Block("", block.line), block
    line = block.after(block.text.rfind("\n", 0, found.start()) + 1)
    return line._replace(text=line.text.partition("\n")[0]), block.after(found.end())


def read_heading(head: Block) -> Heading:
    """Pass over comments, a title and column names."""
    line, rest = first_line(head := _without_remarks(head))
    if regex.match(OWN_TITLE, line.text):
        return Heading(rest, [])
    heading = _without_names(head)
    if heading.rest != head or not _is_title(line.text, rest):
        return heading
    note = f"line {line.line} is taken for a title, and skipped: {quote(line.text)}"
    return _without_names(_without_remarks(rest))._replace(notes=[note])


def _without_remarks(head: Block) -> Block:
    found = regex.match(rf"(?:\s*+{REMARK}\n?)*+", head.text)
    return head.after(found.end()) if found else head


def _is_title(line: str, rest: Block) -> bool:
    """Anything that could be a mistyped row, such as `n/a,1,0` or `XOOXP`, is not a title."""
    marks, row = set(line) - set(SEPARATORS), first_line(rest)[0].text
    strangers = marks - set(rest.text[:NEARBY])
    if not strangers or regex.match(DAMAGED_DIGITS, line):
        return False
    if regex.match(r'[ "]*+\p{L}{2}', line) and regex.match(rf'[{SEPARATORS}"+.-]*+[0-9]', row):
        return True
    return sum(map(str.isalpha, marks)) > 2 and (len(line) != len(row) or len(strangers) > 1)


def _without_names(head: Block) -> Heading:
    """Columns have different names with letters in them, or are numbered as by pandas."""
    line, rest = first_line(head)
    names, row = words_of(line.text), words_of(first_line(rest)[0].text)
    indexed = len(row) == len(names) + 1 and line.text.startswith((*',;\t"', "  "))
    if not names or len(row) != len(names) + indexed or names[:2] == names[1::-1] != names[:1]:
        return Heading(head, [])
    if all(regex.fullmatch(r"(?i)(?!true|false).*\p{L}.*+", name) for name in names):
        named = len(set(names) - set(words_of(rest.text[:NEARBY]))) == len(names) > 1 - indexed
    else:
        numbers = list(map(str, range(len(names) + 1)))
        named = names in (numbers[:-1], numbers[1:]) and (
            len(names) > 2 or (indexed and row[0] == names[0] == "0")
        )
    return Heading(rest, [], indexed) if named else Heading(head, [])
