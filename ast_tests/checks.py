"""Judge one program's tree: against its source, its snapshot and REX's saved directive lines."""

from __future__ import annotations

import re

from ast_tests import snapshots
from ast_tests.directive_lines import stand_in_for
from ast_tests.dump import dump_tree
from ast_tests.ordinary_code import check_ordinary_code
from ast_tests.references import check_reference
from ast_tests.round_trip import check_round_trip
from ast_tests.structure import Structure
from ast_tests.unparsed import check_unparsed
from layers.cases import Case, Program
from layers.errors import UsageError
from layers.evidence.tree import Gap
from layers.layer import Context
from layers.programs.model import read_model
from layers.programs.preprocessing import Source
from layers.results import Verdict

# An inactive or commented-out directive gives the layer something to check: it must get no node.
_MENTION = re.compile(r"pragma\W+omp\b|\$omp\b", re.I)


def check_case(case: Case, context: Context) -> Verdict | None:
    if not isinstance(case, Program):
        return None
    source = context.read_source(case)
    model = read_model(source)
    if context.bless and not model.constructs:
        raise UsageError("it has no active directive, so its snapshot would be empty", case.path)
    snapshot = snapshots.read_snapshot(case, replacing=context.bless)
    has_reference = case.reference_output.exists()
    if not (model.constructs or snapshot or has_reference or _MENTION.search(source.text)):
        return None
    tree = context.compiler.build_tree(case)
    structure = Structure(model, tree, source.language)
    findings, notes = list(structure.findings), [*tree.limits, *structure.notes]
    if gaps := [gap for gap in Gap if gap in tree.gaps]:
        notes.append(f"the compiler doesn't show {'; '.join(gaps)}")
    if tree.unparsed is not None:
        findings += check_unparsed(case, source, structure, tree.unparsed, context)
    verdicts = []
    if tree.unparsed is not None and not findings and not context.compiler.native:
        verdicts = _check_output(case, source, tree.unparsed, context)
        findings += (finding for verdict in verdicts for finding in verdict.findings)
        notes += (note for verdict in verdicts for note in verdict.notes)
    if has_reference:
        findings += check_reference(case, source, structure, tree, context)
    if not context.bless:
        if snapshot:
            findings += snapshots.compare(case, snapshot, dump_tree(structure.roots))
    elif findings:
        notes.append("no snapshot was written, because the tree has faults")
    else:
        notes += snapshots.bless(case, snapshot, dump_tree(structure.roots))
    saved_files = has_reference + bool(snapshot and not context.bless)
    return Verdict(
        tuple(findings),
        tuple(notes),
        checked=structure.checked + saved_files + sum(verdict.checked for verdict in verdicts),
        unchecked=structure.unchecked + sum(verdict.unchecked for verdict in verdicts),
    )


def _check_output(program: Program, source: Source, text: str, context: Context) -> list[Verdict]:
    """Check that the unparsed text is the same program, and that the compiler accepts it."""
    if text == source.text:
        return []
    with stand_in_for(program, text, context) as stand_in:
        code = check_ordinary_code(program, stand_in, context)
        return [code] if code.findings else [code, check_round_trip(stand_in, context.compiler)]
