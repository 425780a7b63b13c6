"""Treat each file of a program's `sources` as a case, and merge the verdicts on them."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from layers import registry
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.cases.annotations import ENGINE_KEYS, read_annotations
from layers.files import read_text
from layers.results import Outcome, Verdict


def split_program(program: Program, own_keys: Collection[str] = ()) -> list[Program]:
    """The program, then each of its other files. `own_keys` are read from each file anew."""
    files = [program]
    shared = tuple(found for found in program.annotations if found.key not in own_keys)
    for path in program.sources:
        if language := LANGUAGE_BY_SUFFIX.get(path.suffix):
            written = read_annotations(read_text(path), path, language, _list_keys())
            annotations = (*shared, *(found for found in written if found.key in own_keys))
            others = tuple(other for other in (*program.sources, program.path) if other != path)
            files.append(
                replace(
                    program, path=path, language=language, sources=others, annotations=annotations
                )
            )
    return files


def merge_verdicts(verdicts: Sequence[tuple[Program, Verdict | None]]) -> Verdict | None:
    """One verdict for all files. The notes on each but the first begin with its name."""
    merged = verdicts[0][1]
    for file, verdict in verdicts[1:]:
        if verdict is None:
            continue
        merged = merged or Verdict()
        notes = [*verdict.notes, *filter(None, [verdict.unsupported])]
        findings = (replace(found, file=found.file or str(file.path)) for found in verdict.findings)
        merged = replace(
            merged,
            findings=(*merged.findings, *findings),
            notes=(*merged.notes, *(f"{file.path.name}: {note}" for note in notes)),
            failure=verdict.failure if merged.failure is Outcome.FAILED else merged.failure,
            checked=merged.checked + verdict.checked,
            unchecked=merged.unchecked + verdict.unchecked + bool(verdict.unsupported),
        )
    return merged


def _list_keys() -> frozenset[str]:
    return ENGINE_KEYS.union(
        *(registry.list_annotation_keys(name) for name in registry.LAYER_NAMES)
    )
