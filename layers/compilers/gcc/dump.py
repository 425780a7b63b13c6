"""Find the OpenMP constructs in GCC's `original` and `gimple` tree dumps.

GCC splits a compound directive into its leaves, and turns some standalone ones into calls.
"""

from __future__ import annotations

import re

from msgspec import Struct

from layers.evidence.tree import HIDDEN

_STRING = r'"(?:\\.|[^"\\])*"'
_CONSTRUCT = re.compile(
    rf"{_STRING}|(?:\[(?P<file>[^\[\]]+):(?P<line>\d+):\d+\] )?(?:#pragma omp (?P<pragma>.*)"
    r"|\b(?:__builtin_GOMP_(?=barrier|task(?:wait|yield)|cancel|warning|error)"
    r"|__(?=sync_synchronize|atomic_thread_fence))(?P<call>\w+) \((?P<arguments>.*)\))"
)
_CANCELLED = {"1": "parallel", "2": "for", "4": "sections", "8": "taskgroup"}
_FENCES = {"2": "flush acquire", "3": "flush release", "4": "flush acq_rel"}


class Leaf(Struct):
    text: str  # Without the sentinel, in GCC's own spelling.
    file: str | None = None  # Only the gimple dump has places.
    line: int | None = None
    parent: int | None = None  # The index of the leaf that encloses it, in its function.


def read_original(dump: str) -> list[tuple[str, list[Leaf]]]:
    """Each function that has constructs: its name, and its leaves in order."""
    functions = []
    for piece in dump.split("\n;; Function ")[1:]:
        title, _, body = piece.partition("\n")
        if re.search("#pragma omp|GOMP_|__sync_synchronize|__atomic_thread_fence", body):
            functions.append((title.rpartition(" (")[0], _read_leaves(body)))
    return functions


def read_gimple(dump: str) -> list[list[Leaf]]:
    return [_read_leaves(body) for body in dump.split("\n}\n") if "#pragma omp" in body]


def _read_leaves(body: str) -> list[Leaf]:
    leaves: list[Leaf] = []
    enclosing: list[tuple[int, int]] = []  # The indentation and index of each open construct.
    for line in body.split("\n"):
        code = line.lstrip()
        indent = len(line) - len(code)
        # A loop's header stands under its directive, but is not indented.
        if code and not code.startswith("for ("):
            while enclosing and indent <= enclosing[-1][0]:
                enclosing.pop()
        if "#" not in code and "__" not in code:
            continue
        for found in _CONSTRUCT.finditer(code):
            if found["pragma"] or found["call"]:
                text = found["pragma"] or _spell_call(found["call"], found["arguments"])
                parent = enclosing[-1][1] if enclosing else None
                number = int(found["line"]) if found["line"] else None
                leaves.append(Leaf(text.strip(), found["file"], number, parent))
                if found["pragma"] and not text.startswith("atomic"):
                    enclosing.append((indent, len(leaves) - 1))
    return leaves


def _spell_call(function: str, arguments: str) -> str:
    first, _, second = arguments.partition(", ")
    match function:
        case "cancel":
            return f"cancel {_CANCELLED.get(first, '')}" + f" if({HIDDEN})" * (second != "1")
        case "cancellation_point":
            return f"cancellation point {_CANCELLED.get(first, '')}"
        case "warning" | "error":
            severity = "warning" if function == "warning" else "fatal"
            message = "" if first == "0B" else f" message({HIDDEN})"
            return f"error at(execution) severity({severity}){message}"
        case "sync_synchronize" | "atomic_thread_fence":
            return _FENCES.get(first, "flush")
    return function
