"""Life 1.05: small pictures at given places."""

import regex

from glife.formats.board import Board
from glife.formats.parsing.plane import Runs, World, place, read_world
from glife.formats.parsing.source import Source
from glife.formats.parsing.text import Text, without_comments
from glife.formats.plaintext import live_runs
from glife.formats.request import Request

PAIR = r"[ \t]*+([+-]?[0-9]{1,18})[ \t,]++([+-]?[0-9]{1,18})"  # 18 digits fit in NumPy's integers


def read(source: Source, request: Request) -> Board:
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
