"""Read the name of a directive: `begin` or `end`, then its leaves."""

from __future__ import annotations

import re

from refc.directives.catalogue import BLOCK, C_ONLY, DIRECTIVES, FORTRAN_ONLY, LOOP
from refc.directives.clauses import CLAUSES
from refc.directives.model import Boundary, Language, join_name
from refc.directives.tokens import Lexeme, Run, suggest

LEAVES = [name for name in DIRECTIVES if not name.startswith("begin ")]
# OpenMP 6.0 writes `target_data` for `target data`.
_SPELLINGS = {leaf.replace(" ", "_"): leaf for leaf in LEAVES}
_BOUNDARIES: dict[str, Boundary] = {"begin": "begin", "end": "end"}
_WORDS = {"end", *_SPELLINGS, *(word for name in DIRECTIVES for word in name.split())}


def read_leaves(run: Run, start: int = 0) -> tuple[tuple[str, ...], int]:
    """Read as long a name as there is, and return where it ends."""
    for stop in range(min(start + 3, len(run)), start, -1):
        if leaf := _SPELLINGS.get("_".join(token.text for token in run.tokens[start:stop])):
            leaves = [leaf]
            while run.peek(stop) in DIRECTIVES[leaves[-1]].followers:
                leaves.append(run.peek(stop))
                stop += 1
            return tuple(leaves), stop
    return (), start


def read_name(run: Run) -> tuple[Boundary | None, tuple[str, ...], int]:
    """Read a directive's boundary and leaves, and return where they end."""
    boundary = _BOUNDARIES.get(run.peek(0))
    start = 1 if boundary else 0
    leaves, stop = read_leaves(run, start)
    if not leaves:
        rest = run[start:]
        if not rest:
            raise rest.refuse("the name of a directive is missing")
        two_words = rest.peek(0) in ("declare", "cancellation") and rest.is_word(1)
        word = rest[:2].words if two_words else rest.peek(0)
        raise rest.refuse(f"unknown directive '{word}'", suggest(word, LEAVES))
    name = join_name(boundary, leaves)
    for index, leaf in enumerate(leaves, start):
        check_language(leaf, run[index:])
    check_language(name, run)
    if "distribute parallel" in name and DIRECTIVES[leaves[-1]].association is not LOOP:
        raise run.refuse("'distribute parallel' must be followed by a loop directive")
    is_distributed_task = "distribute" in leaves and "taskloop" in leaves
    if is_distributed_task or (boundary == "begin" and name not in DIRECTIVES):
        raise run.refuse(f"there is no directive '{name}'")
    if boundary == "end" and not _has_end(leaves, run.language):
        raise run.refuse(f"there is no directive '{name}' in {_describe(run.language)}")
    return boundary, leaves, stop


def check_language(name: str, run: Run) -> None:
    if name in (C_ONLY if run.language == "fortran" else FORTRAN_ONLY):
        other = {"for": "do", "do": "for"}.get(name)
        raise run.refuse(f"'{name}' does not exist in {_describe(run.language)}", other)


def part_fortran_words(run: Run, *, fixed_form: bool) -> Run:
    """Split `endparalleldo` into words. In fixed form, clauses need no blanks either."""
    tokens: list[Lexeme] = []
    index = 0
    while index < len(run):
        stop = index + 1
        if not run.is_word(index):
            stop = run.find_closer(index) + 1
            tokens += run.tokens[index:stop]
        elif fixed_form:
            while run.is_word(stop):
                stop += 1
            tokens += _part(run.tokens[index:stop], _WORDS | CLAUSES.keys())
        elif run.peek(index) in _WORDS or run.peek(index) in CLAUSES:
            tokens.append(run.tokens[index])
        else:
            tokens += _part(run.tokens[index:stop], _WORDS)
        index = stop
    return Run(tokens, run.source, run.language, run.end)


def _part(tokens: list[Lexeme], vocabulary: set[str]) -> list[Lexeme]:
    text = "".join(token.text for token in tokens)
    columns = [token.start + offset for token in tokens for offset in range(len(token.text))]
    words = list(re.finditer("|".join(sorted(vocabulary, key=lambda w: (-len(w), w))), text))
    if sum(len(word[0]) for word in words) != len(text):
        return tokens
    return [Lexeme("word", w[0], columns[w.start()], columns[w.end() - 1] + 1) for w in words]


def _has_end(leaves: tuple[str, ...], language: Language) -> bool:
    opening = f"begin {leaves[0]}"
    if language != "fortran":
        return opening in DIRECTIVES
    return leaves[0] == "metadirective" or DIRECTIVES[leaves[0]].association in (BLOCK, LOOP)


def _describe(language: Language) -> str:
    return "Fortran" if language == "fortran" else "C and C++"
