"""Check that the source printed from the tree keeps each directive, on its statement.

A compiler that edits the original text is settled without a preprocessor: its code is the same,
so its directives must stand at the same places. The output of one that reprints everything is
modelled as the original was, and the two models are compared.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ast_tests.directive_lines import (
    Layout,
    align,
    is_in_header,
    preprocess_instead,
    read_fortran,
    read_layout,
)
from ast_tests.structure import Structure
from layers.cases import Program
from layers.errors import UsageError
from layers.layer import Context
from layers.openmp.directives import Directive
from layers.openmp.sharing import find_rules
from layers.programs.model import Construct, read_model
from layers.programs.preprocessing import Source
from layers.results import Finding

_CODE = "ast.unparsed-differs"


def check_unparsed(
    program: Program, source: Source, structure: Structure, text: str, context: Context
) -> Iterator[Finding]:
    everywhere = structure.places.constructs
    own = [c for c in everywhere if structure.places.is_in(c, str(program.path))]
    if source.language == "fortran":
        is_settled = not align(_list_directives(own), read_fortran(text, program)).difference
    else:
        is_settled = _is_faithful(read_layout(source.text), read_layout(text))
    if is_settled:
        return
    try:
        printed = preprocess_instead(text, program, context)
        model = read_model(printed)
    except UsageError as error:
        yield Finding(_CODE, error.message.replace("the case", "the unparsed source"))
        return
    theirs = [c for c in model.constructs if not is_in_header(c.file, printed, program)]
    pairs, difference = align(_list_directives(own), _list_directives(theirs))
    if (
        difference
        and not (
            inlined := align(_list_directives(everywhere), _list_directives(theirs))
        ).difference
    ):
        own, (pairs, difference) = list(everywhere), inlined  # It printed the headers' text too.
    if difference:
        line = own[difference.position].line if difference.position < len(own) else None
        message = "the unparsed source doesn't keep the directives"
        yield Finding(_CODE, message, None, line, None, difference.expected, difference.found)
        return
    parts = {own[index]: theirs[found.start : found.stop] for index, found in pairs.items()}
    moved = _find_moved(source, printed, model.constructs, everywhere, parts)
    for construct in parts:
        if problem := moved.get(construct) or _compare_statements(construct, parts):
            message = f"in the unparsed source, '{construct.directive.name}' {problem}"
            yield Finding(_CODE, message, construct.file, construct.line)
            return


def _list_directives(constructs: Sequence[Construct]) -> list[Directive]:
    return [construct.directive for construct in constructs]


def _is_faithful(ours: Layout, theirs: Layout) -> bool:
    if ours.code != theirs.code:
        return False
    pairs, difference = align(ours.directives, theirs.directives)
    return not difference and all(
        ours.offsets[index] == theirs.offsets[part]
        for index, parts in pairs.items()
        for part in parts
    )


def _find_moved(
    source: Source,
    printed: Source,
    theirs: Sequence[Construct],
    ours: Sequence[Construct],
    parts: dict[Construct, list[Construct]],
) -> dict[Construct, str]:
    """Find the directives that have another place in the same preprocessed code."""
    before, after = (
        read_layout("\n".join(s.text for s in side.segments if not s.system))
        for side in (source, printed)
    )
    if before.code != after.code or source.language == "fortran":
        return {}
    offsets = dict(zip([*ours, *theirs], [*before.offsets, *after.offsets], strict=False))
    return {
        construct: "stands before other code"
        for construct, found in parts.items()
        if any(offsets.get(part) != offsets.get(construct) for part in found)
    }


def _compare_statements(
    construct: Construct, parts: dict[Construct, list[Construct]]
) -> str | None:
    """Say how the governed statements differ, apart from braces and respelled expressions."""
    first, last = parts[construct][0], parts[construct][-1]
    if construct.doubt or last.doubt or not (construct.readable and last.readable):
        return None
    outer = parts.get(construct.parent, [None]) if construct.parent else [None]
    if first.parent is not outer[-1] and (not construct.parent or construct.parent in parts):
        return "is nested differently"
    if not construct.statement or not last.statement:
        return None
    kinds = {construct.statement.kind, last.statement.kind}
    if len(kinds) > 1 and "block" not in kinds:
        return "governs another kind of statement"
    for one, other in ((construct, last), (last, construct)):
        known = {variable.name for variable in (*find_rules(other).references, *other.declared)}
        for variable, certain in find_rules(one).references.items():
            if certain and not variable.const and variable.name not in known:
                verb = "lacks" if one is construct else "gained"
                return f"governs a statement that {verb} '{variable.name}'"
    return None
