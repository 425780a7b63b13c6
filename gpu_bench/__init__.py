"""The gpu layer: in a real application, do both compilers agree, and why did the time move?"""

from __future__ import annotations

from layers.cases import Benchmark, Case
from layers.layer import Context, Layer
from layers.results import Verdict


class GpuLayer(Layer):
    name = "gpu"
    question = "In a real application, do both compilers agree, and why did the time move?"
    measures_time = True

    def takes(self, case: Case) -> bool:
        return isinstance(case, Benchmark)

    def check(self, case: Case, context: Context) -> Verdict | None:
        from gpu_bench.checks import check_case

        return check_case(case, context)


LAYER = GpuLayer()
