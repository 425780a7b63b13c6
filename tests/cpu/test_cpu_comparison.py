import pytest

from cpu_equiv.comparison import find_difference
from cpu_equiv.instability import Pattern
from cpu_equiv.settings import Mode


@pytest.mark.parametrize(
    ("expected", "found", "is_close"),
    [
        ("x = 1.0", "x = 1.0000005", True),
        ("x =   10.0", "x = 9.999999", True),
        ("x = 1.0", "x = 1.00001", False),
        ("x = 1.0", "y = 1.0", False),
        ("x = 1.0", "x = nan", False),
        ("x = -nan", "x = 1.0", False),
        ("x = inf", "x = -inf", False),
        ("x = 1e999", "x = 2e999", False),
        ("x = 0", "x = 1e-30", False),
        ("1.0 2.0", "1.0", False),
    ],
)
def test_numbers(expected, found, is_close):
    assert (find_difference([expected], [found], Mode("numeric")) is None) == is_close


def test_sorted_lines_are_counted():
    assert find_difference(["a", "b", "a"], ["b", "a", "a"], Mode("sorted")) is None
    assert find_difference(["a", "b", "a"], ["b", "b", "a"], Mode("sorted")).found == "b"


RUNS = [
    ["start", "t0", "t1", "took 0.52 s for 8", "sum 1.0000001", "end"],
    ["start", "t1", "t0", "took 17.3 s for 8", "sum 1.0000002", "end"],
]


@pytest.mark.parametrize(
    ("lines", "is_excused"),
    [
        (["start", "t1", "t0", "took 99 s for 8", "sum 1.0000003", "end"], True),
        (["start", "t1", "t0", "took 99 s for 9", "sum 1.0000001", "end"], False),
        (["start", "t1", "t0", "took nan s for 8", "sum 1.0000001", "end"], False),
        (["start", "t1", "t0", "took 99 s for 8", "sum 1.5", "end"], False),
        (["start", "t1", "t1", "took 99 s for 8", "sum 1.0000001", "end"], False),
        (["t0", "start", "t1", "took 99 s for 8", "sum 1.0000001", "end"], False),
        (["start", "t0", "t1", "sum 1.0000001", "end"], False),
        (["start", "t0", "t1", "took 99 s for 8", "sum 1.0000001"], False),
    ],
)
def test_an_instability_excuses_only_itself(lines, is_excused):
    assert (Pattern(RUNS, Mode()).find_difference(lines) is None) == is_excused
