"""Check printed directive lines: those of the unparsed source, and those that REX once saved.

Both may hold macros and inactive branches. Lines that match as they stand settle the matter; only
if they don't is the text preprocessed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ast_tests.structure import Structure
from layers.cases import Program
from layers.errors import UsageError
from layers.evidence.tree import Tree
from layers.files import read_text
from layers.layer import Context
from layers.results import Finding
from layers.source.directives import SENTINEL, Directive, join_tokens, read_directive
from layers.source.fortran import is_fixed_form, join_lines
from layers.source.matching import read_leaves
from layers.source.preprocessing import Segment, Source, preprocess
from layers.source.reported import find_differences

_COMMENT = re.compile(r"""(//[^\n]*|/\*.*?\*/)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
_PRAGMA = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+omp\b.*")
_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*if")


class _Difference(NamedTuple):
    index: int  # Into the expected directives; their count if all are there.
    expected: str
    found: str


def check_unparsed(
    program: Program, source: Source, structure: Structure, tree: Tree, context: Context
) -> Iterator[Finding]:
    text = tree.unparsed or ""
    constructs = structure.places.constructs
    own = [c for c in constructs if structure.places.is_in(c, str(program.path))]
    found = _read_pragmas(text, program)
    if source.language == "fortran":
        found = [directive for directive in found if directive.boundary != "end"]
    elif _CONDITIONAL.search(text) or _compare([c.directive for c in own], found):
        try:
            found = _preprocess(text, program, context)
        except UsageError as error:
            message = error.message.replace("the case", "the unparsed source")
            yield Finding("ast.unparsed-differs", message)
            return
    written = [read_directive(construct.text) for construct in own]
    whole = [construct.directive for construct in constructs]  # With the text of headers inlined.
    difference = _compare([construct.directive for construct in own], found)
    if difference and _compare(written, found) and _compare(whole, found):
        line = own[difference.index].line if difference.index < len(own) else None
        message = "the unparsed source doesn't keep the directives"
        yield Finding("ast.unparsed-differs", message, None, line, None, *difference[1:])


def check_reference(
    program: Program, source: Source, structure: Structure, tree: Tree, context: Context
) -> Iterator[Finding]:
    """A compiler that prints no source of its own is held to the saved lines through its tree."""
    path = program.reference_output
    saved = [(n, line) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    printed = None if context.compiler.native else tree.unparsed
    # REX copies comments and inactive branches, so their lines must be there word for word.
    copied = Counter(map(_squeeze, (source.text if printed is None else printed).split("\n")))
    inactive = _count_inactive(source, structure)
    active = []
    for number, line in saved:
        squeezed = _squeeze(line)
        if SENTINEL.match(line) and inactive[squeezed] <= 0:
            active.append((number, line))
            continue
        inactive[squeezed] -= 1
        if not any(squeezed in text for text in copied):
            message = "this saved line, which is no active directive, is not in the source"
            message += "" if printed is None else " that the compiler printed"
            yield _report_reference(message, path, number, line.strip(), "nothing")
    found = [
        node.directive
        for node in structure.list_nodes()
        if not node.file or structure.places.resolve(node.file) == program.path.resolve()
    ]
    expected = [read_directive(line) for _, line in active]
    if source.language == "fortran":
        active = [pair for pair in active if read_directive(pair[1]).boundary != "end"]
        expected = [directive for directive in expected if directive.boundary != "end"]
    elif printed is not None and not _CONDITIONAL.search(printed) and "_Pragma" not in printed:
        found = _read_pragmas(printed, program)
    difference = _compare(expected, found)
    if difference and source.language != "fortran":  # Either side may spell a macro.
        expected, found = (_expand(side, source, program, context) for side in (expected, found))
        difference = _compare(expected, found)
    if difference:
        number = active[min(difference.index, len(active) - 1)][0] if active else 1
        message = "the directives differ from REX's saved lines"
        yield _report_reference(message, path, number, *difference[1:])


def _report_reference(message: str, path: Path, line: int, expected: str, found: str) -> Finding:
    return Finding("ast.reference-differs", message, str(path), line, None, expected, found)


def _count_inactive(source: Source, structure: Structure) -> Counter[str]:
    lines = enumerate(source.text.split("\n"), 1)
    return Counter(
        _squeeze(line)
        for number, line in lines
        if SENTINEL.match(line) and not structure.places.find(str(source.path), number)
    )


def _squeeze(line: str) -> str:
    return "".join(line.split())


def _read_pragmas(text: str, program: Program) -> list[Directive]:
    if program.language == "fortran":
        lines = join_lines((Segment("", 1, text, False),), is_fixed_form(program.path.suffix))
        return [read_directive(f"!$omp {line.text}") for line in lines if line.is_directive]
    code = _COMMENT.sub(lambda match: " " if match[1] else match[0], text.replace("\\\n", ""))
    return [read_directive(line) for line in _PRAGMA.findall(code)]


def _preprocess(text: str, program: Program, context: Context) -> list[Directive]:
    """The active directives of a text that stands in for the program, without its headers'."""
    with context.workspace.scratch_folder() as folder:
        path = folder / program.path.name
        path.write_text(text, errors="replace")
        flags = ("-iquote", str(program.path.parent), *program.flags)
        tool = context.compiler.preprocessor(program.language)
        source = preprocess(
            replace(program, path=path, flags=flags), tool, context.workspace.timeout
        )
    own = (
        active
        for active in source.directives
        if active.file not in source.includes
        or not Path(active.file).exists()
        or active.file == str(program.path)
    )
    return [active.directive for active in own]


def _expand(
    directives: list[Directive], source: Source, program: Program, context: Context
) -> list[Directive]:
    """Expand macros as they are defined at the end of the program."""
    lines = [f"#pragma omp {_print(directive)}" for directive in directives]
    try:
        expanded = _preprocess("\n".join([source.text, "", *lines, ""]), program, context)
    except UsageError:
        return directives
    return expanded[len(expanded) - len(directives) :]


def _compare(expected: Sequence[Directive], found: Sequence[Directive]) -> _Difference | None:
    """Find the first difference. Either side may have split a compound directive."""
    index = position = 0
    while index < len(expected) and position < len(found):
        start, left, right = index, expected[index], found[position]
        index, position = index + 1, position + 1
        while _is_cut_short(left, right) and index < len(expected):
            left, index = _merge(left, expected[index]), index + 1
        while _is_cut_short(right, left) and position < len(found):
            right, position = _merge(right, found[position]), position + 1
        if read_leaves(left.name) != read_leaves(right.name) or any(find_differences(left, right)):
            return _Difference(start, _print(left), _print(right))
    if index < len(expected):
        return _Difference(index, _print(expected[index]), "nothing")
    return _Difference(index, "nothing", _print(found[position])) if found[position:] else None


def _is_cut_short(part: Directive, whole: Directive) -> bool:
    count = len(part.leaves)
    return count < len(whole.leaves) and whole.leaves[:count] == part.leaves


def _merge(outer: Directive, inner: Directive) -> Directive:
    return replace(outer, leaves=outer.leaves + inner.leaves, clauses=outer.clauses + inner.clauses)


def _print(directive: Directive) -> str:
    argument = "" if directive.argument is None else f"({join_tokens(directive.argument)})"
    clauses = (c.name if c.tokens is None else f"{c.name}({c.argument})" for c in directive.clauses)
    return " ".join([directive.name + argument, *clauses])
