"""A progress bar for long work, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

DELAY = 1.0  # seconds; shorter work shows no bar, and never pays to import tqdm


def on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def progress_bar(total: int, unit: str) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts work as done. A total of 0 shows nothing."""
    due, done, bar = time.monotonic() + DELAY, 0, None
    wanted = total > 0 and on_terminal()

    def advance(count: int) -> None:
        nonlocal done, bar
        done += count
        if bar is not None:
            bar.update(count)
        elif wanted and time.monotonic() > due:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # or it would start a thread of its own
            bar = stack.enter_context(tqdm(total=total, initial=done, unit=unit, leave=False, miniters=1))

    with ExitStack() as stack:
        yield advance
