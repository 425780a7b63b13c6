"""Read the directive lines of a text that a compiler printed, and line them up with others."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ast_tests.clauses import join_parts
from layers.cases import Program
from layers.layer import Context
from layers.openmp.directives import Directive, join_tokens, read_directive
from layers.openmp.equivalence import compare_directives
from layers.programs.c_lexemes import COMMENT_OR_LITERAL
from layers.programs.fortran import is_fixed_form
from layers.programs.fortran_model import read_constructs
from layers.programs.matching import read_leaves
from layers.programs.preprocessing import Segment, Source, preprocess

_PRAGMA = re.compile(r"(?m)^[ \t]*(#[ \t]*pragma[ \t]+omp\b.*)")
_MOST_LEAVES = 8


class Layout(NamedTuple):
    """A C or C++ text, without its comments and spacing."""

    code: str  # All but its directives.
    directives: list[Directive]
    offsets: list[int]  # Where in `code` each directive stands.


class Mismatch(NamedTuple):
    position: int  # Among the expected directives; their count if all are there.
    expected: str
    found: str


class Alignment(NamedTuple):
    pairs: dict[int, range]  # For each expected directive, those found for it.
    difference: Mismatch | None  # The first, which ends the pairs.


def squeeze(text: str) -> str:
    return "".join(text.split())


def read_layout(text: str) -> Layout:
    spliced = text.replace("\\\n", "")
    text = COMMENT_OR_LITERAL.sub(lambda match: " " if match["comment"] else match[0], spliced)
    pieces = _PRAGMA.split(text)
    code = [squeeze(piece) for piece in pieces[::2]]
    offsets = list(accumulate(map(len, code[:-1])))
    return Layout("".join(code), [read_directive(line) for line in pieces[1::2]], offsets)


def read_fortran(text: str, program: Program) -> list[Directive]:
    segment = Segment(str(program.path), 1, text, system=False)
    constructs = read_constructs(
        (segment,), fixed=is_fixed_form(program.path.suffix, program.flags)
    )
    return [construct.directive for construct in constructs]


@contextmanager
def stand_in_for(program: Program, text: str, context: Context) -> Iterator[Program]:
    """The program with another text, in a file of the same name that finds the same headers."""
    with context.workspace.scratch_folder() as folder:
        path = folder / program.path.name
        path.write_text(text, encoding="utf-8", errors="replace")
        yield replace(program, path=path, flags=(f"-I{program.path.parent}", *program.flags))


def preprocess_instead(text: str, program: Program, context: Context) -> Source:
    with stand_in_for(program, text, context) as stand_in:
        tool = context.compiler.preprocessor(program.language)
        return preprocess(stand_in, tool, context.workspace.timeout)


def is_in_header(file: str, source: Source, program: Program) -> bool:
    """Whether it is a real header, and not only a name that a `#line` directive gives."""
    return file in source.includes and file != str(program.path) and Path(file).exists()


def align(
    expected: Sequence[Directive],
    found: Sequence[Directive],
    optional: Container[int] = (),
    *,
    merged: bool = False,
) -> Alignment:
    """Pair the directives in order, though either side may have split a compound one.

    The `optional` ones need not be found. If the expected lists are `merged`, they name once what
    the found ones may repeat.
    """
    pairs: dict[int, range] = {}
    index = position = 0
    while index < len(expected):
        left, right = _take_whole(
            expected[index : index + _MOST_LEAVES], found[position : position + _MOST_LEAVES]
        )
        whole = join_parts(left)
        if len(left) > 1:  # A clause that several parts take may stand on each.
            whole = replace(whole, clauses=tuple(dict.fromkeys(whole.clauses)))
        if right and _is_same(whole, right, merged=merged):
            if len(left) == 1:
                pairs[index] = range(position, position + len(right))
            index, position = index + len(left), position + len(right)
        elif index in optional:
            index += 1
        else:
            shown = print_directive(join_parts(right)) if right else "nothing"
            return Alignment(pairs, Mismatch(index, print_directive(whole), shown))
    if position < len(found):
        return Alignment(pairs, Mismatch(index, "nothing", print_directive(found[position])))
    return Alignment(pairs, None)


def _is_same(whole: Directive, parts: Sequence[Directive], *, merged: bool) -> bool:
    if not compare_directives(whole, parts):
        return True
    return merged and not compare_directives(join_parts(parts), [whole])


def _take_whole(
    expected: Sequence[Directive], found: Sequence[Directive]
) -> tuple[Sequence[Directive], Sequence[Directive]]:
    """The first directive of each side, with the parts that make it as long as the other's."""
    left = right = 1
    while found:
        ours, theirs = join_parts(expected[:left]), join_parts(found[:right])
        if _is_cut_short(ours, theirs) and left < len(expected):
            left += 1
        elif _is_cut_short(theirs, ours) and right < len(found):
            right += 1
        else:
            break
    return expected[:left], found[:right]


def _is_cut_short(part: Directive, whole: Directive) -> bool:
    some, every = read_leaves(part.name), read_leaves(whole.name)
    return len(some) < len(every) and every[: len(some)] == some


def print_directive(directive: Directive) -> str:
    argument = "" if directive.argument is None else f"({join_tokens(directive.argument)})"
    clauses = (c.name if c.tokens is None else f"{c.name}({c.argument})" for c in directive.clauses)
    return " ".join([directive.name + argument, *clauses])
