"""The cpu layer: does the compiled program compute the same answer?

`checks` builds a case, and `trial` runs it and judges it by the best evidence that it offers:
`expected_output`, then `own_checks`, then `votes` among the other builds in `witnesses`.
`instability` says which differences a program makes by itself.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from cpu_equiv.keys import KEYS
from layers.cases import Case, Program
from layers.layer import Context, Layer, Probe
from layers.results import Finding, Verdict


class CpuLayer(Layer):
    name = "cpu"
    question = "Does the compiled program compute the same answer?"
    keys = KEYS

    def prepare(self, context: Context) -> Sequence[Path]:
        from cpu_equiv.toolchain import list_toolchain_files

        if context.options.get("device") == "cuda":
            from cpu_equiv.real_device.device import prepare_device

            prepare_device(context)
        return list_toolchain_files(context.compiler)

    def check(self, case: Case, context: Context) -> Verdict | None:
        from cpu_equiv.checks import check_program

        return check_program(case, context) if isinstance(case, Program) else None

    def open_probe(self, program: Program, context: Context, finding: Finding) -> Probe | None:
        from cpu_equiv.probe import open_probe

        return open_probe(program, context, finding)


LAYER = CpuLayer()
