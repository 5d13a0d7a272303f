"""The loops over the patches of one stripe. This code runs once, under `jit`, to be compiled."""

import operator
from collections.abc import Iterator
from functools import reduce

from glife.kernels.jit import Memory, Value, Variables, choose, constant, span, when
from glife.kernels.lazy.layout import HEIGHT, LINE, SCAN, WIDTH, Patchwork
from glife.kernels.simd.gates import Sum, add, gates_for
from glife.kernels.simd.layout import LANES
from glife.rule import Rule


def stripe(
    rule: Rule,
    layout: Patchwork,
    counting: bool,
    old: Value,
    new: Value,
    top: Value,
    bottom: Value,
    start: Value,
    stop: Value,
    count_at: Value,
) -> None:
    """Compute what is awake in the columns from `start` up to `stop`, in their full height."""
    first, end = layout.patch_of(start), layout.patch_of(stop - 1) + 1
    sums = Variables(constant(0), constant(0))  # the cells computed, and the gain in population
    for number in awake(Memory(old + 8 * layout.flags_at, bits=8), first * layout.bands, end * layout.bands):
        Patch(rule, layout, old, new, number).compute(sums, counting)
    computed, gain = sums.get()
    grid, flags = Memory(new), Memory(new + 8 * layout.flags_at, bits=8)
    grid[first + layout.tallies_at] += computed
    if counting:
        Memory(count_at).atomic("add", 0, gain)
    for edge, beyond in ((0, layout.cols), (layout.cols - 1, -1)) if layout.wrap else ():
        with when((start < edge + 1) & (stop >= edge + 1)):
            for band in span(0, layout.bands):
                with when(flags[band + layout.patch_of(edge) * layout.bands].equals(1)):
                    line = band * layout.band_words + LINE
                    grid[line + beyond] = grid[line + edge]


def awake(flags: Memory, first: Value, end: Value) -> Iterator[Value]:
    """The number of each patch whose flag is up. The flag is lowered, ready for two generations later."""
    for scanned in span(first, end, SCAN):
        ours = choose(end - scanned < SCAN, (constant(1) << end - scanned) - 1, -1)
        for bit in (flags.vector(scanned, SCAN).equals(1).as_word() & ours).set_bits():
            flags[number := scanned + bit] = 0
            yield number


class Patch:
    def __init__(self, rule: Rule, layout: Patchwork, old: Value, new: Value, number: Value) -> None:
        self.gates, self.layout, self.old, self.new = gates_for(rule), layout, Memory(old), Memory(new)
        self.flags, self.number = Memory(new + 8 * layout.flags_at, bits=8), number
        self.across = number // layout.bands
        self.band = number - self.across * layout.bands
        inset = self.across % layout.in_period * WIDTH
        self.left = self.across // layout.in_period * layout.period + inset
        self.width = (layout.period - inset).at_most(layout.cols - self.left).at_most(WIDTH)
        self.height = self.height_of(self.band)

    def height_of(self, band: Value) -> Value:
        return choose(band < self.layout.bands - 1, HEIGHT, self.layout.last_height)

    def compute(self, sums: Variables, counting: bool) -> None:
        computed, gain = sums.get()
        sums.set(computed + self.width * self.height, gain)
        with when(self.width.equals(WIDTH)):
            self.columns(self.left, LANES, WIDTH // LANES, sums if counting else None)
        with when(self.width < WIDTH):
            for col in span(self.left, self.left + self.width):
                self.columns(col, 1, 1, sums if counting else None)

    def columns(self, left: Value, lanes: int, vectors: int, sums: Variables | None) -> None:
        """Compute so many vectors of columns. Where they change, mend the ghosts and wake the neighbours."""
        layout, band, changes = self.layout, self.band, []
        last_row = constant(1) << self.height
        real = ((last_row << 1) - 2).spread(lanes)
        places = [left + (LINE + k * lanes) for k in range(vectors)]
        for at in (band * layout.band_words + place for place in places):
            west, alive, east = (self.old.vector(at + offset, lanes) for offset in (-1, 0, 1))
            own, before = add(west, alive, east), self.new.vector(at, lanes)
            above, below = Sum(*(bits << 1 for bits in own)), Sum(*(bits >> 1 for bits in own))
            changes.append((self.gates(own, above, below, alive) ^ before) & real)
            self.new[at] = before ^ changes[-1]
            if sums:
                computed, gain = sums.get()
                gains = (changes[-1] & ~before).bit_count() - (changes[-1] & before).bit_count()
                sums.set(computed, gain + gains.fold("add"))
        changed = reduce(operator.or_, changes).fold("or")
        at_left = choose(left.equals(self.left), changes[0].lane(0), 0)
        at_right = choose(
            (left + lanes * vectors).equals(self.left + self.width), changes[-1].lane(lanes - 1), 0
        )

        with when(~changed.equals(0)):
            self.wake(self.number, at_left, at_right)
            is_top, is_bottom = band.equals(0), band.equals(layout.bands - 1)
            up, down = choose(is_top, layout.bands - 1, band - 1), choose(is_bottom, 0, band + 1)
            for other, row, at_edge in ((up, constant(2), is_top), (down, last_row, is_bottom)):
                touched = ~(changed & row).equals(0)
                with when(touched if layout.wrap else touched & ~at_edge):
                    for place, change in zip(places, changes, strict=True):
                        at = other * layout.band_words + place
                        if other is up:
                            flips = (change & 2) << self.height_of(up).spread(lanes)
                        else:
                            flips = change >> self.height.spread(lanes)
                        self.new[at] = self.new.vector(at, lanes) ^ flips
                    self.wake(self.number - band + other, at_left & row, at_right & row)

    def wake(self, number: Value, at_left: Value, at_right: Value) -> None:
        """Wake a patch, and those beside it if cells changed there. Those at the edges wake the far side."""
        bands, last = self.layout.bands, self.layout.across - 1
        west = choose(self.across.equals(0), last * bands, -bands)
        east = choose(self.across.equals(last), -last * bands, bands)
        # A flag is only ever raised here, so it needs no lock, although a neighbour may be another worker's.
        self.flags[number] = 1
        self.flags[number + choose(at_left.equals(0), 0, west)] = 1
        self.flags[number + choose(at_right.equals(0), 0, east)] = 1
