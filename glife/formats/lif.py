"""Life 1.05, which is small pictures at given places, and Life 1.06, which is a list of live cells."""

import regex

from glife.formats.board import Board
from glife.formats.pattern import Runs, World, place, read_world, whole_numbers
from glife.formats.plaintext import live_runs
from glife.formats.request import Request
from glife.formats.source import Source
from glife.formats.text import Text, without_comments

PAIR = r"[ \t]*+([+-]?[0-9]{1,18})[ \t,]++([+-]?[0-9]{1,18})"  # 18 digits fit in NumPy's integers


def read_105(source: Source, request: Request) -> Board:
    runs, world = Runs(), World()
    row = col = 0
    for block in Text(source, "*", comment="#").blocks():
        if runs.exceed(request):
            break
        line = block.line
        for text in regex.split(r"(?m)^(#[PRN].*)", block.text):
            part = block._replace(text=text, line=line)
            line += text.count("\n")
            if text.startswith("#P"):
                if not (found := regex.fullmatch(rf"#P(?:{PAIR})?", text)):
                    raise part.expected("#P, a column and a row")
                col, row = int(found[1] or 0), int(found[2] or 0)
            elif text.startswith(("#R", "#N")):
                world = read_world(text[2:].strip() if text[1] == "R" else "Life", part.line, request)
            elif text.strip("\n"):
                part = without_comments(part)
                part.allow(".*\n", "a cell is . (dead) or * (live)")
                rows = part.text.split()
                runs.add(*live_runs("\n".join(rows), row, col))
                row += len(rows)
    return place(runs.pattern(), world, request, "life105")


def read_106(source: Source, request: Request) -> Board:
    runs = Runs()
    for block in map(without_comments, Text(source, "0-9", comment="#").blocks()):
        if runs.exceed(request):
            break
        if fault := regex.search(rf"(?m)^(?!{PAIR}$).+", block.text):
            raise block.after(fault.start())._replace(text=fault[0]).expected("a column and a row")
        cols, rows = whole_numbers(block.text.replace(",", " ")).reshape(-1, 2).T
        runs.add(rows, cols)
    return place(runs.pattern(), World(), request, "life106")
