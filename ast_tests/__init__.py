"""The ast layer: does each directive become the right node, on the right statement?"""

from __future__ import annotations

from layers.cases import Case
from layers.layer import Context, Layer
from layers.results import Verdict


class AstLayer(Layer):
    name = "ast"
    question = "Does each directive become the right node, on the right statement?"
    checks_each_file = True

    def check(self, case: Case, context: Context) -> Verdict | None:
        from ast_tests.checks import check_case

        return check_case(case, context)


LAYER = AstLayer()
