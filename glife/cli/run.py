"""Run Conway's Game of Life on threads, each computing stripes of the board.
A board is text, with . dead and # live. RLE, CSV and pictures work too.
  Rows:3
  Cols:3
  .#.
  .#.
  .#."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import AbstractContextManager, ExitStack, closing
from functools import partial

import glife
from glife.cli import boards
from glife.cli.exits import say
from glife.cli.local import Host, OneProcess
from glife.cli.options import (
    add_rule_flags,
    add_thread_flags,
    natural,
    positive,
    positive_float,
    thread_settings,
)
from glife.errors import Outgrown, UsageError
from glife.formats.catalog import WRITERS
from glife.tuning import Settings
from glife.views import text
from glife.views.watch import Viewer, watch

OTHER_COMMANDS = """\
glife new       print a ready board
glife bench     compare partitions and schedules, or time your own program
glife trace     show which thread computed which stripe, and when
glife demo      replay a classic threading mistake and its cure
glife check     test your own Life program
glife grade     build and check a folder of hand-ins
glife measure   compare rules by population and information"""

RARELY = 200  # from this --every on, stopping to count is cheaper than counting every generation

EXAMPLES = """
  glife new gosper-gun -o gun.txt
  glife 3 gun.txt
  glife 100 gun.txt --print last -w 8 -j 2 -v
  glife 500 gun.txt --play --fps 30 -o run.gif
  glife new soup --size 4096x4096 --seed 1 | glife 10000 - --print none -v
  mpiexec -n 4 glife 1000 gun.txt --mpi -o out.txt
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "glife GENERATIONS FILE [options]"
    parser.add_argument("generations", type=generations, metavar="GENERATIONS", help="0 prints the seed")
    parser.add_argument("file", metavar="FILE", help="the board; - is standard input")
    flag = parser.add_argument
    flag("-v", dest="verbose", action="store_true", help="say what ran, and how fast")
    flag("--print", choices=text.MODES, metavar="WHAT", help="all (the default), last, population or none")
    flag("-o", dest="output", metavar="FILE", help="write the last board here, or the run to a .gif")
    flag("--play", action="store_true", help="animate in the terminal")
    parser.add_argument_group("other commands (each has its own --help)", OTHER_COMMANDS)
    add_rule_flags(parser, endless=True)
    add_thread_flags(parser)
    flag = parser.add_argument_group("more about the output").add_argument
    flag("--every", type=positive, default=1, metavar="N", help="only the seed, each Nth and the last")
    flag("--fps", type=positive_float, metavar="N", help="frames a second, for --play or a GIF (default: 20)")
    flag("--to", metavar="FORMAT", help=f"for -o: one of {', '.join(WRITERS)} (default: by extension)")
    flag("--version", action="version", version=f"glife {glife.__version__}")
    boards.add_reading_flags(parser)
    flag = parser.add_argument_group("several machines").add_argument
    flag("--mpi", action="store_true", help="spread the columns over the ranks of mpiexec")
    flag("--halo", type=positive, metavar="K", help="exchange K columns every K generations (default: auto)")


def generations(text: str) -> int:
    if not text.lstrip("-").isdecimal():
        raise ArgumentTypeError(f"{text!r} is neither a number nor a command; try: glife 3 board.txt")
    return natural(text)


def main(args: Namespace) -> int:
    if args.mpi:
        from glife.cli import mpi

        return mpi.on_every_rank(args, partial(play, args))
    play(args, OneProcess(args))
    return 0


def play(args: Namespace, host: Host) -> None:
    settings = Settings(**thread_settings(args))
    mode = args.print or ("all" if args.output is None and not args.play else "none")
    gif = None
    if args.to is None and (args.output or "").lower().endswith(".gif"):
        gif, args.output = args.output, None  # it holds the whole run, in place of the last board
    animations = choose_animations(args, gif) if host.leads else []
    if host.leads:
        boards.check_output(args)
    if host.leads and (gif or args.output):
        from glife.views.export import check_apart

        # The last board may replace the seed, but a GIF may not.
        check_apart([gif or args.output], gif and args.file, [args.kernel])
    if not host.start(settings):
        return
    with closing(host):
        try:
            with ExitStack() as stack:
                viewers = [stack.enter_context(animation) for animation in animations]
                if args.edges == "open":
                    from glife.views.camera import following

                    viewers = list(map(following, viewers))
                seconds = run_and_show(args, host, mode, viewers if gif or args.play else None)
            if mode == "last":
                last = host.snapshot()
                if host.leads:
                    text.show_board(last.generation, last.cells)
            if args.output is not None:
                host.save()
        except KeyboardInterrupt:
            if saved := host.rescue():
                say(saved)
            raise
        except Outgrown as error:
            raise Outgrown("; ".join(filter(None, [str(error), host.rescue()]))) from None
    for line in host.report(seconds) if args.verbose else ():
        say(line)


def run_and_show(args: Namespace, host: Host, mode: str, viewers: list[Viewer] | None) -> float:
    """Run to the end, and return the seconds spent computing."""
    generations, every, printing = args.generations, args.every, mode in ("all", "population")
    if mode == "population" and viewers is None and every < RARELY and (census := host.census()):
        # Stopping after each generation costs far more than computing it, so the kernel counts as it goes.
        lines = text.PopulationLines(host.population()[1], generations, every)
        return watch(
            lambda count: lines.add(census(count)), generations, lines.show, every=None, progress=False
        )
    look = partial(show, host, mode, viewers) if printing or viewers is not None else None
    return watch(host.run, generations, look, every, progress=host.leads and not printing and not args.play)


def show(host: Host, mode: str, viewers: list[Viewer] | None) -> None:
    """Print the current generation, and hand it to the animations if there are any."""
    if mode == "population":
        counted = host.population()
        if host.leads:
            text.show_populations([counted])
    if mode == "all" or viewers is not None:
        snapshot = host.snapshot()
        if mode == "all" and host.leads:
            text.show_board(snapshot.generation, snapshot.cells, gap="\n")
        for view in viewers or ():
            view(snapshot)


def choose_animations(args: Namespace, gif: str | None) -> list[AbstractContextManager[Viewer]]:
    """A GIF, the terminal, both or neither."""
    animations: list[AbstractContextManager[Viewer]] = []
    fps = args.fps or 20
    if gif:
        from glife.views.gif import check_gif, recording

        check_gif(gif, fps)
        animations.append(recording(gif, fps, square=args.edges == "open"))
    if args.play:
        from glife.views import terminal

        if args.print in ("all", "population"):
            raise UsageError(f"--play and --print {args.print} cannot share the screen; try --print last")
        terminal.check_terminal()
        animations.append(terminal.playing(fps))
    if args.fps and not animations:
        raise UsageError("--fps needs --play, or -o with a .gif")
    return animations
