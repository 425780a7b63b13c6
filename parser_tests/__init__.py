"""The parser layer: is each directive accepted or rejected rightly, and reprinted whole?"""

from __future__ import annotations

from collections.abc import Sequence

from layers.cases import Case, DirectiveCase
from layers.errors import CompilerFailure
from layers.layer import Context, Layer
from layers.results import Verdict


class ParserLayer(Layer):
    name = "parser"
    question = "Is each directive accepted or rejected rightly, and reprinted whole?"
    checks_each_file = True

    def takes(self, case: Case) -> bool:
        return isinstance(case, DirectiveCase) or super().takes(case)

    def check(self, case: Case, context: Context) -> Verdict | None:
        from parser_tests.checks import check_case

        return check_case(case, context)

    def check_directives(
        self, cases: Sequence[DirectiveCase], context: Context
    ) -> Sequence[Verdict | CompilerFailure]:
        from parser_tests.checks import check_directives

        return check_directives(cases, context)


LAYER = ParserLayer()
