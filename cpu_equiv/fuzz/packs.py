"""Try many samples in one compile, and say which of them fail."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from cpu_equiv.checks import build_under_test
from cpu_equiv.fuzz.samples import END_MARK, Sample, write_pack
from cpu_equiv.runs import Runner
from cpu_equiv.settings import THREAD_COUNTS, Settings
from layers.cases import Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Crashed, Declined
from layers.execution.executable import Executable
from layers.openmp.directives import read_directive
from layers.openmp.features import find_version, list_features

Symptom = Literal["wrong answer", "compiler crash", "build failure", "declined"]

_PACK_NAME = "pack.c"
_NAMED_SAMPLE = re.compile(r"(?:function|declaration) '@?sample_(\d+)")
_NAMED_LINE = re.compile(rf"/{re.escape(_PACK_NAME)}:(\d+):\d+: (?:internal|Generating)")


def is_supported(sample: Sample, compiler: Compiler) -> bool:
    directives = list(map(read_directive, sample.directives))
    needed = max(sample.openmp, *map(find_version, directives), "3.0")
    lacking = compiler.list_unsupported()
    return needed <= compiler.openmp and not any(list_features(d) & lacking for d in directives)


def try_samples(samples: Sequence[Sample], compiler: Compiler) -> dict[int, Symptom]:
    """The symptom of each sample that fails, by its index."""
    symptoms: dict[int, Symptom] = {}
    groups = [list(range(len(samples)))] if samples else []
    while groups:
        group = groups.pop()
        members = [samples[index] for index in group]
        text, spans = write_pack(members)
        with compiler.workspace.scratch_folder() as folder:
            (path := folder / _PACK_NAME).write_text(text)
            offloads = any(sample.offloads for sample in members)
            try:
                program = Program(_PACK_NAME, path)
                executable = build_under_test(program, compiler, folder / "build", offload=offloads)
            except CompilerFailure as failure:
                if len(group) == 1:
                    symptoms[group[0]] = _name_symptom(failure, compiler)
                else:
                    groups += _divide(group, _find_suspects(failure, spans))
                continue
            runner = Runner(Settings(), folder, compiler.workspace.timeout)
            symptoms |= {group[n]: "wrong answer" for n in _run_pack(runner, executable, members)}
    return dict(sorted(symptoms.items()))


def _name_symptom(failure: CompilerFailure, compiler: Compiler) -> Symptom:
    if isinstance(failure, Declined) and compiler.declares_unsupported(failure.message):
        return "declined"
    return "compiler crash" if isinstance(failure, Crashed) else "build failure"


def _find_suspects(failure: CompilerFailure, spans: Sequence[range]) -> set[int]:
    """The samples that the compiler's complaint points to."""
    lines = {d.line for d in failure.diagnostics if d.file and d.file.endswith(f"/{_PACK_NAME}")}
    lines |= set(map(int, _NAMED_LINE.findall(failure.output)))
    named = set(map(int, _NAMED_SAMPLE.findall(failure.output)))
    return {n for n, span in enumerate(spans) if n in named or lines.intersection(span)}


def _divide(group: list[int], suspects: set[int]) -> list[list[int]]:
    """Try suspects alone. Halving the rest keeps each further failure cheaper than the last."""
    rest = [index for position, index in enumerate(group) if position not in suspects]
    halves = [rest[: len(rest) // 2], rest[len(rest) // 2 :]]
    parts = [rest] if suspects and len(rest) < 16 else halves
    return [part for part in (*parts, *([group[position]] for position in suspects)) if part]


def _run_pack(runner: Runner, executable: Executable, samples: Sequence[Sample]) -> set[int]:
    wrong: set[int] = set()
    for repeat, threads in enumerate(THREAD_COUNTS):
        skipped = ",".join(map(str, sorted(wrong)))
        start = 0
        while start < len(samples):
            run = runner.run(executable, threads, repeat, arguments=(str(start), f",{skipped},"))
            *outputs, _ = run.completed.out.split(f"{END_MARK}\n")
            for index, output in zip(range(start, len(samples)), outputs, strict=False):
                if output != samples[index].expected:
                    wrong.add(index)
            start += len(outputs)
            if start < len(samples) or not run.completed.ok:
                wrong.add(min(start, len(samples) - 1))
                start += 1
    return wrong
