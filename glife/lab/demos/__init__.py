"""Classic mistakes, really run, beside their cures. Each demo yields paragraphs of text."""

from collections.abc import Callable, Iterator

from glife.lab.demos import one_thread, speed, two_threads

DEMOS: dict[str, Callable[[], Iterator[str]]] = {
    "in-place": one_thread.in_place,
    "two-bit": one_thread.two_bit,
    "negative-index": one_thread.negative_index,
    "no-barrier": two_threads.no_barrier,
    "lost-update": two_threads.lost_update,
    "deadlock": two_threads.deadlock,
    "false-sharing": speed.false_sharing,
    "imbalance": speed.imbalance,
}
