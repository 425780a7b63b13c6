"""Read the directives in Clang's `-ast-print` output, and undo its internal spellings."""

from __future__ import annotations

import re
from collections.abc import Sequence

from layers.compilers.printed import join_broken_pragmas
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import join_tokens, read_directive, split_tokens

PRINT = ("-fsyntax-only", "-Xclang", "-ast-print")

# Why Clang can't print these directives: it keeps no node for them.
_UNPRINTED = {
    "metadirective": "Clang keeps only the variant that a metadirective selects",
    "nothing": "Clang keeps no trace of a nothing directive",
    "assumes": "Clang turns an assumes directive into attributes of functions",
    "declare target": "Clang turns a declare target directive into attributes of declarations",
}
# Clang qualifies a name in full, even by scopes that no source can name: `f(int)::x`.
_UNWRITABLE_SCOPE = re.compile(
    r"(?:\w+::)*(?:\w+\([^()]*\)(?: const)?|\((?:anonymous|unnamed|lambda)\b[^()]*\))::"
)
_BROKEN = re.compile(r"(?m)#pragma omp .*\{$")
# Clang prints a statement in a style of its own, and fills in the length of a literal array.
_RESTYLED = re.compile(r";.*\}|\]\s*\)\s*\{")
_PRAGMA = re.compile(r"(?m)^[ \t]*(#pragma omp .*)")


def explain_unprinted(text: str, major: int | None) -> str | None:
    """Say why Clang's tree has no node for a directive of the source, if it never has one."""
    directive = read_directive(text)
    leaf = " ".join(directive.leaves)
    if leaf == "declare variant" and directive.boundary:
        return "Clang turns a declare variant region into attributes of its functions"
    if leaf == "error" and "execution" not in {c.argument for c in directive.find_all("at")}:
        return "Clang obeys an error directive at compile time, and keeps no node"
    if leaf == "loop" and major in (18, 19):
        return "Clang replaces a loop directive with for, distribute or simd as it parses"
    return _UNPRINTED.get(leaf)


def join_pragmas(printed: str) -> str:
    return (
        "\n".join(join_broken_pragmas(printed.split("\n"))) if _BROKEN.search(printed) else printed
    )


def find_pragmas(printed: str) -> list[str]:
    """The directives, but for those that Clang makes up for a `begin declare variant` region."""
    # In a block, the types of one `declare reduction` are printed as one declaration.
    printed = join_pragmas(printed).replace(", #pragma omp ", "\n#pragma omp ")
    lines = map(_tidy, _PRAGMA.findall(printed))
    return [line for line in lines if not re.match(r"#pragma omp declare variant\([\w:]+\[", line)]


def _tidy(line: str) -> str:
    """Undo Clang's own spellings, such as the semicolon after a declaration in a block."""
    line = line.rstrip().removesuffix(";")
    if _RESTYLED.search(line):
        line = _hide_restyled(line)
    if "::" not in line:
        return line
    line = _UNWRITABLE_SCOPE.sub("", line)
    if mapper := re.match(r"#pragma omp declare mapper \((\w+) :", line):
        line = re.sub(rf"(?:\w+::)*\b{mapper[1]}::", "", line)
    return line


def _hide_restyled(line: str) -> str:
    def spell(tokens: Sequence[str] | None) -> str:
        if tokens is None:
            return ""
        parts = [list(map(join_tokens, split_tokens(p, ","))) for p in split_tokens(tokens, ":")]
        shown = (", ".join(HIDDEN if _RESTYLED.search(i) else i for i in part) for part in parts)
        return f"({': '.join(shown)})"

    directive = read_directive(line)
    clauses = (clause.name + spell(clause.tokens) for clause in directive.clauses)
    return " ".join((f"#pragma omp {directive.name}{spell(directive.argument)}", *clauses))


def merge_reductions(lines: Sequence[str]) -> str:
    """Join a `declare reduction` that Clang printed once for each type, in a block unnamed."""
    lines = [re.sub(r"^([^:]*) :  : ", rf"\1 : {HIDDEN} : ", line) for line in lines]
    if len(lines) == 1:
        return lines[0]
    parts = [split_tokens(read_directive(line).argument or (), ":") for line in lines]
    if any(len(part) != 3 for part in parts):
        return lines[0]
    types = ", ".join(join_tokens(part[1]) for part in parts)
    argument = f"{join_tokens(parts[0][0])} : {types} : {join_tokens(parts[0][2])}"
    clauses = "".join(f" {c.name}({c.argument})" for c in read_directive(lines[0]).clauses)
    return f"#pragma omp declare reduction({argument}){clauses}"
