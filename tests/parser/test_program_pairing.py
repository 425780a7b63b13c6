"""A program's active directives are paired with the reprints, so that the right one is blamed."""

from types import SimpleNamespace

import pytest

from layers.evidence.reprints import Reprint
from layers.programs.preprocessing import ActiveDirective
from parser_tests.programs import check_program

SOURCE = {3: "parallel", 5: "single nowait", 9: "barrier"}


def judge(printed, has_places):
    active = [ActiveDirective(f"#pragma omp {text}", "a.c", line) for line, text in SOURCE.items()]
    reprints = [
        Reprint((f"#pragma omp {text}",), *(("a.c", line) if has_places else ()))
        for line, text in sorted(printed.items())
    ]
    context = SimpleNamespace(
        read_source=lambda program: SimpleNamespace(directives=active),
        compiler=SimpleNamespace(reprint_program=lambda program: reprints),
    )
    return [(finding.code, finding.line) for finding in check_program(None, context).findings]


@pytest.mark.parametrize("has_places", [True, False])
def test_lost_and_invented_directives(has_places):
    assert judge(SOURCE, has_places) == []
    assert judge({3: "parallel", 9: "barrier"}, has_places) == [("parser.directive-lost", 5)]
    assert judge({}, has_places) == [("parser.directive-lost", line) for line in SOURCE]
    invented = [("parser.directive-invented", 4 if has_places else None)]
    assert judge(SOURCE | {4: "flush"}, has_places) == invented
