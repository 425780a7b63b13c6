import pytest

from cpu_equiv.instability import Pattern
from layers.execution.outputs import Mode, find_difference, spell_by_value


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


def test_rtol_scales_with_the_expected_number_or_with_the_smaller_of_equal_sides():
    assert find_difference(["100"], ["90.5"], Mode("numeric", 0.1)) is None
    assert find_difference(["100"], ["90.5"], Mode("numeric", 0.1, sides="equal"))
    assert find_difference(["node100"], ["node101"], Mode("numeric", 0.1, sides="equal"))


@pytest.mark.parametrize(
    ("gfortran", "flang", "is_same"),
    [
        ("           1   2.00000000     T", " 1 2. T", True),
        ("  0.100000001       1.00000005E-03", " .1 1.E-03", True),
        ("  0.10000000000000001     ", " .1", True),
        ("   3.14159274      -1.0000000000000000E+100", " 3.1415927 -1.E+100", True),
        ("             (1.00000000,-2.50000000)", " (1.,-2.5)", True),
        (" x=         Infinity", " x= Inf", True),
        ("  0.100000009", " .1", False),
        ("  0.10000000000000002", " .1", False),
        ("  1234567.12", " 1234567.13", False),
        ("   123456789", " 123456788", False),
        ("  1 2", " 12", False),
    ],
)
def test_fortran_output_is_compared_by_value(gfortran, flang, is_same):
    assert (spell_by_value(gfortran) == spell_by_value(flang)) == is_same
