"""Compare a program's directives with `referenceResults/rose_X.c.output`, REX's saved lines.

REX's tests keep every output line that has a directive, in comments and inactive branches too, and
with macros expanded or not.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ast_tests.directive_lines import (
    align,
    preprocess_instead,
    print_directive,
    read_fortran,
    read_layout,
    squeeze,
)
from ast_tests.structure import Structure
from layers.cases import Program
from layers.errors import UsageError
from layers.evidence.tree import Tree
from layers.files import read_text
from layers.layer import Context
from layers.openmp.directives import SENTINEL, Directive, read_directive
from layers.programs.fortran import join_lines
from layers.programs.preprocessing import Segment, Source
from layers.results import Finding

_CONDITIONAL = re.compile(r"(?m)^[ \t]*#[ \t]*if")


def check_reference(
    program: Program, source: Source, structure: Structure, tree: Tree, context: Context
) -> Iterator[Finding]:
    """Compare the saved lines with the printed source, or with the tree if there is none."""
    path = program.reference_output
    text = read_text(path)
    saved = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    printed = None if context.compiler.native else tree.unparsed
    copied = "\n".join(map(squeeze, (source.text if printed is None else printed).split("\n")))
    for number, line in saved:  # REX copies comments, so they must be there word for word.
        if not SENTINEL.match(line) and squeeze(line) not in copied:
            message = "this saved line, which is no directive, is not in the source"
            message += "" if printed is None else " that the compiler printed"
            yield _report_reference(message, path, number, line.strip(), "nothing")
    found = [
        node.directive
        for node in structure.list_nodes()
        if not node.file or structure.places.resolve(node.file) == program.path.resolve()
    ]
    if source.language == "fortran":
        numbered = _read_saved_fortran(text)
        found = found if printed is None else read_fortran(printed, program)
    else:
        numbered = [(n, read_directive(line)) for n, line in saved if SENTINEL.match(line)]
        if printed is not None and not _CONDITIONAL.search(printed) and "_Pragma" not in printed:
            found = read_layout(printed).directives
    expected = [directive for _, directive in numbered]
    inactive = _list_inactive(source, structure)
    optional = {index for index, directive in enumerate(expected) if directive in inactive}
    difference = align(expected, found, optional, merged=True).difference
    if difference and source.language != "fortran":  # Either side may spell a macro.
        expected, found = (_expand(side, source, program, context) for side in (expected, found))
        difference = align(expected, found, optional, merged=True).difference
    if difference:
        number = numbered[min(difference.position, len(numbered) - 1)][0] if numbered else 1
        message = "the directives differ from REX's saved lines"
        yield _report_reference(message, path, number, difference.expected, difference.found)


def _read_saved_fortran(text: str) -> list[tuple[int, Directive]]:
    """Read the saved lines. Without statements, `end` ends the last construct of its name."""
    numbered: list[tuple[int, Directive]] = []
    unended: list[int] = []
    free_form = Segment("", 1, re.sub(r"(?im)^[c*]\$", "!$", text), system=False)
    for line in join_lines((free_form,), fixed=False):
        directive = read_directive(f"!$omp {line.text}")
        if line.is_directive and directive.boundary != "end":
            unended.append(len(numbered))
            numbered.append((line.line, directive))
        elif alike := [index for index in unended if numbered[index][1].leaves == directive.leaves]:
            number, begun = numbered[alike[-1]]
            numbered[alike[-1]] = number, replace(begun, clauses=begun.clauses + directive.clauses)
            unended.remove(alike[-1])
    return numbered


def _report_reference(message: str, path: Path, line: int, expected: str, found: str) -> Finding:
    return Finding("ast.reference-differs", message, str(path), line, None, expected, found)


def _list_inactive(source: Source, structure: Structure) -> set[Directive]:
    """Directive lines in inactive branches and in comments. Only some versions of REX keep them."""
    return {
        read_directive(line)
        for number, line in enumerate(source.text.split("\n"), 1)
        if SENTINEL.match(line) and not structure.places.find(str(source.path), number)
    }


def _expand(
    directives: list[Directive], source: Source, program: Program, context: Context
) -> list[Directive]:
    """Expand macros as they are defined at the end of the program."""
    lines = [f"#pragma omp {print_directive(directive)}" for directive in directives]
    try:
        expanded = preprocess_instead("\n".join([source.text, "", *lines, ""]), program, context)
    except UsageError:
        return directives
    last = expanded.directives[len(expanded.directives) - len(directives) :]
    return [active.directive for active in last]
