"""Try many samples in one compile, and say which of them fail."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from cpu_equiv.builds import build_under_test
from cpu_equiv.fuzz.samples import END_MARK, Sample, write_pack
from cpu_equiv.runs import Runner
from cpu_equiv.settings import THREAD_COUNTS, Settings
from layers.cases import USUAL_SUFFIXES, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Crashed, Declined
from layers.execution.executable import Executable
from layers.openmp.directives import read_directive
from layers.openmp.features import find_version, list_features

Symptom = Literal["wrong answer", "compiler crash", "build failure", "declined"]

_PACK_FILE = re.compile(r"(?:^|/)pack\.\w+$")
_NAMED_SAMPLE = re.compile(r"(?:function|declaration) '(?:@|void )?sample_(\d+)")
_NAMED_LINE = re.compile(r"/pack\.\w+\"?:(\d+):\d+\)?:(?: internal| Generating| error|$)", re.M)


def is_supported(sample: Sample, compiler: Compiler) -> bool:
    directives = list(map(read_directive, sample.directives))
    needed = max(sample.openmp, *map(find_version, directives), "3.0")
    features = {sample.language}.union(*map(list_features, directives))
    return needed <= compiler.openmp and not compiler.find_lacking(features, sample.language)


def try_samples(samples: Sequence[Sample], compiler: Compiler) -> dict[int, Symptom]:
    """The symptom of each sample that fails, by its index."""
    symptoms: dict[int, Symptom] = {}
    # Offloading doubles a compile's cost, so such samples get a pack of their own.
    kinds = [(sample.language, sample.offloads) for sample in samples]
    groups = [[n for n, own in enumerate(kinds) if own == kind] for kind in dict.fromkeys(kinds)]
    while groups:
        group = groups.pop()
        members = [samples[index] for index in group]
        text, spans = write_pack(members)
        with compiler.workspace.scratch_folder() as folder:
            language, offloads = kinds[group[0]]
            (path := folder / f"pack{USUAL_SUFFIXES[language]}").write_text(text)
            try:
                program = Program(path.name, path, language)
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
    if compiler.find_admitted_lack(failure):
        return "declined"
    return "compiler crash" if isinstance(failure, Crashed) else "build failure"


def _find_suspects(failure: CompilerFailure, spans: Sequence[range]) -> set[int]:
    """The samples that the compiler's complaint points to."""
    lines = {d.line for d in failure.diagnostics if d.file and _PACK_FILE.search(d.file)}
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
