"""The semantic layer: are data sharing, implicit maps and defaults right?"""

from __future__ import annotations

from layers.cases import Case, Program
from layers.layer import Context, Layer
from layers.results import Verdict


class SemanticLayer(Layer):
    name = "semantic"
    question = "Are data sharing, implicit maps and defaults right?"
    checks_each_file = True
    keys = frozenset({"error", "facts"})

    def takes(self, case: Case) -> bool:
        return isinstance(case, Program)

    def check(self, case: Case, context: Context) -> Verdict | None:
        from semantic_tests.checks import check_case

        return check_case(case, context)


LAYER = SemanticLayer()
