"""The one constant evaluator."""

import pytest

from layers.openmp.directives import tokenise
from layers.openmp.operands import evaluate_integer


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(1 + 2) * 3u", 9),
        ("0x10 + 010 + 0b11", 27),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("1 << 4 > 3 ? 2 : 5", 2),
        ("1 / 0", None),
        ("1 << 200", None),
        ("1.5", None),
        ("n + 1", None),
        ("", None),
    ],
)
def test_constants_are_folded_as_in_c(text, value):
    assert evaluate_integer(tokenise(text)) == value


def test_names_may_be_given_a_value():
    assert evaluate_integer(tokenise("n * m + 1"), names=2) == 5
