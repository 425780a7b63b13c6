"""Find the OpenMP constructs in GCC's `original` and `gimple` tree dumps.

GCC splits a compound directive into its leaves, and turns some standalone ones into calls.
"""

from __future__ import annotations

import itertools
import re
from urllib.parse import unquote

from msgspec import Struct

from layers.compilers.printed import join_broken_pragmas
from layers.evidence.facts import VariableFact
from layers.evidence.tree import HIDDEN
from layers.openmp.specification import list_associated

_STRING = r'"(?:\\.|[^"\\])*"'
_CONSTRUCT = re.compile(
    rf"{_STRING}|#pragma omp (?P<pragma>.*)"
    r"|\b(?:__builtin_GOMP_(?=barrier|task(?:wait|yield)|cancel|warning|error)"
    r"|__(?=sync_synchronize|atomic_thread_fence))(?P<call>\w+) \((?P<arguments>.*)\)"
)
# A block that follows one of these is not its own. GCC gives `scan` the statements beside it.
_BLOCKLESS = "|".join(sorted(list_associated("standalone") - {"scan"}))
_HOLDS_NO_CONSTRUCT = re.compile(rf"(?:atomic|{_BLOCKLESS}|ordered (?:depend|doacross))\b")
_ANY_CONSTRUCT = re.compile("#pragma omp|GOMP_|__sync_synchronize|__atomic_thread_fence")
_SIGNATURE = re.compile(r"(?m)^(?!__attribute__)\S.*? ([\w.$]+) \(")
PLACE = re.compile(r"\[([^\[\]]+):(\d+):\d+(?: discrim \d+)?\] ?")
# Fortran's front end computes each operand and each section's address before the directive.
_TEMPORARY = re.compile(r"\b(?:D\.\d+|parm\.\d+\.data)\b")
_ASSIGNMENT = re.compile(rf"({_TEMPORARY.pattern}) = (.*);")
# The named variable that a function builds its result in has become that result.
_RESULT = re.compile(r"(\w+)(?:\[\w*\])* \[value-expr: \*?<retval>\]")
# The innermost statement or compound literal in a clause.
_STATEMENT = re.compile(r"<<< Unknown tree: (?:(?!<<<).)*? >>>|\{[^{}]*;[^{}]*\}")
_STATIC = re.compile(r"(?m)^(.+)/\d+ \((.*)\).*\n  Type: var.*\n(?:  .*\n)*?  Varpool flags:(.*)\n")
# C++ prints a whole declaration: `int S::table [4]`, or `void (* hook)(int)`.
_DECLARED_NAME = re.compile(r"[^\W\d]\w*(?= \[|\) ?[(\[]|$)")
_CANCELLED = {"1": "parallel", "2": "for", "4": "sections", "8": "taskgroup"}
_FENCES = {"2": "flush acquire", "3": "flush release", "4": "flush acq_rel"}


class DumpedLeaf(Struct):
    text: str  # Without the sentinel, in GCC's own spelling.
    file: str | None = None  # The original dumps of C and C++ have no places.
    line: int | None = None
    parent: int | None = None  # The index of the leaf that encloses it, in its function.


def read_original(dump: str) -> list[tuple[str, list[DumpedLeaf]]]:
    """Each function that has constructs: its name, and its leaves in order."""
    if "\n;; Function " in dump:
        pieces = (piece.partition("\n") for piece in dump.split("\n;; Function ")[1:])
        bodies = [(title.rpartition(" (")[0], body) for title, _, body in pieces]
    else:  # Fortran's has no titles.
        pieces_by_name = ((_SIGNATURE.search(piece), piece) for piece in dump.split("\n}\n"))
        bodies = [(name[1], body) for name, body in pieces_by_name if name]
    return [
        (name, _read_leaves(body, resolves=True))
        for name, body in bodies
        if _ANY_CONSTRUCT.search(body)
    ]


def read_gimple(dump: str) -> list[tuple[str, list[DumpedLeaf]]]:
    """Each function that has constructs: its signature, and its leaves in order."""
    bodies = (body for body in dump.split("\n}\n") if "#pragma omp" in body)
    return [(_find_signature(body), _read_leaves(body, resolves=False)) for body in bodies]


def read_statics(gimple: str, symbols: str) -> tuple[VariableFact, ...]:
    """How GCC stores each static variable that its functions with constructs refer to."""
    bodies = "".join(body for body in gimple.split("\n}\n") if "#pragma omp" in body)
    words = set(re.findall(r"\w+", bodies))
    stored = set()
    for symbol, declaration, flags in set(_STATIC.findall(symbols)):
        name = "".join(_DECLARED_NAME.findall(declaration)[:1])
        is_common_block = symbol in (f"{name}_", "__BLNK__")
        members = re.findall(rf"\b{name}\.([a-z]\w*)", bodies) if is_common_block else []
        attribute = "threadprivate" if " tls-" in flags else "shared"
        stored |= {(variable, attribute) for variable in members or words & {name}}
    return tuple(VariableFact(*pair) for pair in sorted(stored))


def _find_signature(body: str) -> str:
    return next((line for line in body.split("\n") if line and "__attribute__" not in line), "")


def _read_leaves(body: str, *, resolves: bool) -> list[DumpedLeaf]:
    """List the leaves in a function's body.

    With `resolves`, a temporary in a clause is replaced by its value.
    """
    leaves: list[DumpedLeaf] = []
    enclosing: list[tuple[int, int]] = []  # The indentation and index of each open construct.
    values: dict[str, str] = {}
    is_fortran = "(kind=" in body or "fn spec" in body
    result = _RESULT.search(body)
    follows_atomic, previous = False, ""
    for line in join_broken_pragmas(body.split("\n")):
        code = line.lstrip()
        # An atomic's operands are on its next line. C++ prints it again where its value is reused.
        is_repeat, follows_atomic = follows_atomic, "#pragma omp atomic " in code
        if is_repeat and follows_atomic and "SAVE_EXPR" in code:
            continue
        indent = len(line) - len(code)
        # A loop's header, or the block of a transformed loop, is not indented under its directive.
        is_under = code.startswith("for (") or (code == "{" and previous.startswith("#pragma"))
        previous = code
        if code and not is_under:
            while enclosing and indent <= enclosing[-1][0]:
                enclosing.pop()
        if resolves and is_fortran and (assignment := _ASSIGNMENT.fullmatch(PLACE.sub("", code))):
            values[assignment[1]] = assignment[2]
        if is_fortran and leaves and code.startswith("for (") and PLACE.search(code):
            # The loop has the directive's place, and the directive none or that of the loop's end.
            leaves[-1].file, leaves[-1].line = _find_place(code)
        if "#" not in code and "__" not in code:
            continue
        for found in _CONSTRUCT.finditer(code):
            if found["pragma"] or found["call"]:
                text = found["pragma"] or _spell_call(found["call"], found["arguments"])
                text = _TEMPORARY.sub(lambda name: values.get(name[0], name[0]), text)
                text = _hide_statements(text.replace("<retval>", result[1]) if result else text)
                parent = enclosing[-1][1] if enclosing else None
                leaves.append(DumpedLeaf(text.strip(), *_find_place(code[: found.start()]), parent))
                if found["pragma"] and not _HOLDS_NO_CONSTRUCT.match(text):
                    enclosing.append((indent, len(leaves) - 1))
    for outer, inner in reversed(list(itertools.pairwise(leaves))):
        if outer.line is None:  # Only the innermost leaf of a compound directive has the loop.
            outer.file, outer.line = inner.file, inner.line
    return leaves


def _hide_statements(text: str) -> str:
    while _STATEMENT.search(text):
        text = _STATEMENT.sub("D.0", text)
    return text


def _find_place(code: str) -> tuple[str | None, int | None]:
    places = PLACE.findall(code)
    return (unquote(places[-1][0]), int(places[-1][1])) if places else (None, None)


def _spell_call(function: str, arguments: str) -> str:
    first, _, second = PLACE.sub("", arguments).partition(", ")
    match function:
        case "cancel":
            condition = "" if second == "1" else f" if({HIDDEN})"
            return f"cancel {_CANCELLED.get(first, '')}{condition}"
        case "cancellation_point":
            return f"cancellation point {_CANCELLED.get(first, '')}"
        case "warning" | "error":
            severity = "warning" if function == "warning" else "fatal"
            message = "" if first == "0B" else f" message({HIDDEN})"
            return f"error at(execution) severity({severity}){message}"
        case "sync_synchronize" | "atomic_thread_fence":
            return _FENCES.get(first, "flush")
    return function
