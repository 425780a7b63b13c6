"""The cpu layer: does the compiled program compute the same answer?

`checks` builds and runs a case, `witnesses` holds the builds that it is compared with, and `votes`
decides whom a difference blames. `comparison` and `instability` say what a difference is.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from layers.cases import Case, Program
from layers.layer import Context, Layer
from layers.results import Verdict


class CpuLayer(Layer):
    name = "cpu"
    question = "Does the compiled program compute the same answer?"
    keys = frozenset({"args", "compare", "rtol", "atol", "threads"})

    def prepare(self, context: Context) -> Sequence[Path]:
        from cpu_equiv.toolchain import list_toolchain_files

        return list_toolchain_files(context.compiler)

    def check(self, case: Case, context: Context) -> Verdict | None:
        from cpu_equiv.checks import check_program

        return check_program(case, context) if isinstance(case, Program) else None


LAYER = CpuLayer()
