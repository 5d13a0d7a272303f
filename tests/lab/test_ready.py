"""Each ready board does what it is known for."""

import numpy as np
import pytest

import glife
from glife.lab import ready

from support import BOARDS, KERNELS


def load(name, **settings):
    return glife.load(BOARDS / f"{name}.txt", **settings)


def test_every_pattern_has_a_file_and_every_file_a_name():
    assert {path.stem for path in BOARDS.iterdir() if "soup" not in path.name} == set(ready.PATTERNS)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("name", "population", "period"),
    [
        ("block", 4, 1),
        ("beehive", 6, 1),
        ("loaf", 7, 1),
        ("boat", 5, 1),
        ("blinker", 3, 2),
        ("toad", 6, 2),
        ("beacon", 8, 2),
        ("pulsar", 48, 3),
        ("pentadecathlon", 12, 15),
    ],
)
def test_period(name, population, period, kernel):
    game = load(name, kernel=kernel)
    seed = game.cells
    assert game.population == population
    for generation in range(1, period + 1):
        game.tick()
        assert np.array_equal(game.cells, seed) == (generation == period)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(
    ("name", "population", "move"),
    [("glider", 5, (1, 1)), ("lwss", 9, (0, 2)), ("mwss", 11, (0, 2)), ("hwss", 13, (0, 2))],
)
def test_spaceship(name, population, move, kernel):
    game = load(name, kernel=kernel)
    seed = game.cells
    game.run(20)
    assert game.population == population
    assert np.array_equal(game.cells, np.roll(seed, np.multiply(move, 5), (0, 1)))


def test_the_gun_fires_a_glider_every_30_generations_and_outlives_them():
    game = load("gosper-gun")
    gun = game.cells[:11]
    for gliders in range(1, 4):
        game.run(30)
        assert game.population == 36 + 5 * gliders
    game.run(900)
    assert np.array_equal(game.cells[:11], gun)


@pytest.mark.parametrize(
    ("name", "populations"),
    [
        ("diehard", {0: 7, 129: 2, 130: 0}),
        ("r-pentomino", {0: 5, 1102: 118, 1103: 116}),
        ("acorn", {1000: 457}),
    ],
)
def test_methuselah(name, populations):
    game = load(name, kernel="simd")
    for generation, population in populations.items():
        game.run(generation - game.generation)
        assert game.population == population


@pytest.mark.parametrize(("shape", "fill", "seed"), [((32, 48), 0.5, 1), ((200, 300), 0.3, 2)])
def test_the_soups_are_seeded(shape, fill, seed):
    expected = np.random.default_rng(seed).random(shape) < fill
    assert np.array_equal(load("soup-{}x{}".format(*shape)).cells, expected)


def test_a_soup_of_several_bands_is_the_documented_one():
    assert np.array_equal(ready.soup((700, 900), 0.3, 5), np.random.default_rng(5).random((700, 900)) < 0.3)
