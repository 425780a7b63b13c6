"""The lowering layer: do the generated files keep the offload invariants?

`invariants` lists the families, each of which is one module. They judge an `OffloadModel`, and
take what must hold from `source_file`, which reads the source. `offload_pairs` pairs the two.
"""

from __future__ import annotations

from layers.cases import Case
from layers.layer import Context, Layer
from layers.results import Verdict


class LoweringLayer(Layer):
    name = "lowering"
    question = "Do the generated files keep the offload invariants?"
    keys = frozenset({"kernels"})

    def check(self, case: Case, context: Context) -> Verdict | None:
        from lowering_tests.checks import check_case

        return check_case(case, context)


LAYER = LoweringLayer()
