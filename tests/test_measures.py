from bisect import bisect
from collections import Counter
from itertools import product
from math import log2

import numpy as np
import pytest

from glife.measures import block_entropy, entropy_rate, lz_by_row, lz_complexity, mutual_information

from support import soup

MEASURES = [block_entropy, entropy_rate, mutual_information, lz_complexity]


def plain_entropy(rows, offsets):
    words = Counter(
        tuple(row[(col + offset) % len(row)] for offset in offsets)
        for row in rows.tolist()
        for col in range(len(row))
    )
    return -sum(count / rows.size * log2(count / rows.size) for count in words.values())


def plain_lz(row):
    text, start, phrases = "".join(map(str, row)), 0, 0
    for end in range(1, len(text) + 1):
        if end == len(text) or text[start:end] not in text[: end - 1]:
            start, phrases = end, phrases + 1
    return phrases * log2(len(text)) / len(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0001101001000101", [0.954434002925, 2.655639062230, 0.868758408118, 0.085675594807, 1.5]),
        (
            "01000 00100 11100 00000 00000",
            [0.721928094887, 2.051346433249, 0.682062362664, 0.039865732223, 1.300279733137],
        ),
    ],
)
def test_numbers_are_those_of_pyca(text, expected):
    data = np.squeeze([list(map(int, row)) for row in text.split()]).tolist()
    found = [block_entropy(data), block_entropy(data, 3), *(measure(data) for measure in MEASURES[1:])]
    assert found == pytest.approx(expected, abs=1e-12)
    assert {type(number) for number in found} == {float}


@pytest.mark.parametrize("k", [1, 2, 3, 16, 17, 63, 64, 65, 150])
def test_entropy_of_words_of_any_length(k):
    rows = soup(6, 150, fill=0.01) | (np.arange(150) < 3)  # sparse, so that long words still recur
    longer, shorter = plain_entropy(rows, range(k)), plain_entropy(rows, range(k - 1))
    assert block_entropy(rows, k) == pytest.approx(longer, abs=1e-11)
    assert entropy_rate(rows, k) == pytest.approx(longer - shorter, abs=1e-11)


def test_entropy_of_more_cells_than_are_counted_at_once():
    rows = np.repeat(soup(3, 100), 1000, axis=0)
    assert block_entropy(rows, 4) == pytest.approx(plain_entropy(soup(3, 100), range(4)))


@pytest.mark.parametrize("distance", [0, 1, 2, -3, 20, 45])
def test_mutual_information_at_any_distance(distance):
    rows = soup(5, 20)
    apart = plain_entropy(rows, [0]) + plain_entropy(rows, [distance])
    assert mutual_information(rows, distance) == pytest.approx(apart - plain_entropy(rows, [0, distance]))


@pytest.mark.parametrize("n", [2, 3, 6, 11])
def test_phrases_of_every_short_row_alone_and_side_by_side(n):
    rows = np.array(list(product([0, 1], repeat=n)), np.uint8)
    expected = [plain_lz(row) for row in rows]
    assert [lz_complexity(row) for row in rows] == pytest.approx(expected)
    assert lz_by_row(np.tile(rows, (9, 1))).tolist() == pytest.approx(expected * 9)


@pytest.mark.parametrize("fill", [0, 0.03, 0.5])
def test_phrases_of_long_rows(fill):
    rows = soup(37, 300, fill=fill)
    expected = [plain_lz(row) for row in rows]
    assert lz_by_row(rows[:3]).tolist() == pytest.approx(expected[:3])
    assert np.allclose(lz_by_row(np.tile(rows, (400, 1))), expected * 400)  # more than one group


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("kind", [bool, np.uint8, int, float])
def test_a_history_pools_its_rows(measure, kind):
    rows = soup(12, 9)
    assert measure(np.asfortranarray(rows.reshape(3, 4, 9), kind)) == measure(rows)


@pytest.mark.parametrize("measure", MEASURES[:3])
def test_a_blank_board_gives_a_plain_zero(measure):
    assert str(measure(np.zeros((4, 4)))) == str(measure(np.ones(7))) == "0.0"


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("data", [1, [], [0, 2], [0, 0.5], [0, np.nan], ["0", "1"], np.ones((2, 2, 2, 2))])
def test_other_data_is_refused(measure, data):
    with pytest.raises(ValueError, match=r"0 or 1|a row, a board or a history"):
        measure(data)


@pytest.mark.parametrize("measure", [block_entropy, entropy_rate])
@pytest.mark.parametrize("k", [-1, 0, 4])
def test_a_word_must_fit_in_a_row(measure, k):
    with pytest.raises(ValueError, match="k must be from 1 to 3"):
        measure([0, 1, 1], k)


def test_one_cell_has_no_complexity():
    with pytest.raises(ValueError, match="two cells or more"):
        lz_complexity([1])


def test_phrases_of_a_row_too_long_to_count_side_by_side():
    row = np.tile(soup(1, 300)[0], 200)
    row[[20_000, 45_000]] ^= 1
    text, start, phrases = row.tobytes(), 0, 0
    while start < len(text):  # the longest copy, by bisection, and one cell more
        sizes = range(1, len(text) - start + 1)
        start += 1 + bisect(sizes, False, key=lambda n, at=start: text[at : at + n] not in text[: at + n - 1])
        phrases += 1
    assert lz_complexity(row) == pytest.approx(phrases * log2(len(row)) / len(row))
