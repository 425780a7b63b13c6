"""The gpu layer: in a real application, do both compilers agree, and why did the time move?"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import Benchmark, Case
from layers.layer import Context, Layer
from layers.results import Verdict

if TYPE_CHECKING:
    from gpu_bench.report import BenchReport


class GpuLayer(Layer):
    name = "gpu"
    question = "In a real application, do both compilers agree, and why did the time move?"
    measures_time = True

    def takes(self, case: Case) -> bool:
        return isinstance(case, Benchmark)

    def prepare(self, context: Context) -> Sequence[Path]:
        from gpu_bench.checks import prepare_run

        prepare_run(context)
        return ()

    def check(self, case: Case, context: Context) -> Verdict | None:
        from gpu_bench.checks import check_case

        return check_case(case, context)

    def report_benchmarks(self, context: Context) -> BenchReport | None:
        from gpu_bench.checks import report_rows

        return report_rows(context)


LAYER = GpuLayer()
