"""The cpu layer: does the compiled program compute the same answer?"""

from __future__ import annotations

from layers.cases import Case
from layers.layer import Context, Layer
from layers.results import Verdict


class CpuLayer(Layer):
    name = "cpu"
    question = "Does the compiled program compute the same answer?"
    keys = frozenset({"args", "compare", "rtol", "atol"})

    def check(self, case: Case, context: Context) -> Verdict | None:
        from cpu_equiv.checks import check_case

        return check_case(case, context)


LAYER = CpuLayer()
