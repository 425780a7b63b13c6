"""Build the free-form Fortran context of a directive.

It knows less than the C one: a name is an integer scalar, array, constant or handle, a derived
type's object, or a common block.
"""

from __future__ import annotations

import re

from layers.compilers.contexts.constructs import count_loops, find_enclosing, list_scanned
from layers.compilers.contexts.files import OWN_NAME, DirectiveContext
from layers.compilers.contexts.shapes import CONSTANT_VALUE, Tokens, find_closer
from layers.source.directives import SENTINEL, Directive, read_directive, split_tokens

_OMP = "!$omp "
_BLOCKS = frozenset(
    "parallel target teams task taskgroup taskgraph single master masked critical sections "
    "workshare workdistribute scope ordered assume".split()
) | {"target data"}
_KEYWORD_CLAUSES = frozenset(
    "default proc_bind defaultmap order bind device_type at severity atomic_default_mem_order fail "
    "absent contains update match when otherwise initializer".split()
)
_LOGICAL_CLAUSES = ("if", "final", "holds", "novariants", "nocontext")
_CONSTANT_CLAUSES = (
    "collapse",
    "ordered",
    "safelen",
    "simdlen",
    "sizes",
    "partial",
    "align",
    "hint",
)
_TYPES = {
    "depobj": "integer(omp_depend_kind)",
    "detach": "integer(omp_event_handle_kind)",
    "allocator": "integer(omp_allocator_handle_kind)",
    "uses_allocators": "integer(omp_allocator_handle_kind)",
    "is_device_ptr": "type(c_ptr)",
    "use_device_ptr": "type(c_ptr)",
    "aligned": "type(c_ptr)",
}


def build_fortran_context(text: str) -> DirectiveContext:
    directive = read_directive(text)
    text = SENTINEL.sub("!$omp", text, count=1)
    leaf = directive.leaves[0] if directive.leaves else ""
    names = _Names(directive)
    parameters = ", ".join(names.ranks) if leaf == "declare simd" else ""
    named = directive.argument[0] if leaf == "declare simd" and directive.argument else OWN_NAME
    before = [f"subroutine {OWN_NAME}_start", "end subroutine"] if named != OWN_NAME else []
    before += [f"subroutine {named}({parameters})", "use omp_lib", "use iso_c_binding"]
    before += names.declare(saved=not parameters)
    after: list[str] = []
    for construct in find_enclosing(directive, "6.0"):
        opening, closing = _write_region(read_directive(_OMP + construct), "o", names.counters)
        before += [_OMP + construct, *opening]
        after = closing + after
    opening, closing = _write_region(directive, "i", [])
    if directive.boundary == "end":
        name = f"({directive.argument[0]})" if directive.argument else ""
        before += [_OMP + " ".join(directive.leaves) + name, *opening]
        before += (line for line in closing if not line.startswith(_OMP))
    else:
        after = opening + closing + after
    return DirectiveContext(
        tuple(before),
        text,
        (*after, "end subroutine"),
        "fortran",
        frozenset({named, *names.blocks} - {OWN_NAME}),
        alone=leaf in ("requires", "assumes"),
    )


def _write_region(
    directive: Directive, letter: str, counters: list[str]
) -> tuple[list[str], list[str]]:
    """The lines that open and close what a directive governs."""
    if depth := count_loops([directive]):
        counters = [*counters, *(f"layers_{letter}{level}" for level in range(depth))][:depth]
        scanned = list_scanned(directive)
        scan = [f"{_OMP}scan inclusive({scanned})", "layers_v = 1"] if scanned else []
        return [*(f"do {name} = 1, 64" for name in counters), "layers_x = 1", *scan], [
            "end do"
        ] * depth
    words = {clause.name for clause in directive.clauses}
    if directive.leaves == ("atomic",):
        update = "layers_x = 1" if "write" in words else "layers_x = layers_x + 1"
        update = "if (layers_x == 0) layers_x = 1" if "compare" in words else update
        if "capture" in words:
            return ["layers_v = layers_x", update], [f"{_OMP}end atomic"]
        return ["layers_v = layers_x" if "read" in words else update], []
    if directive.leaves == ("dispatch",):
        return ["call layers_work()"], []
    standalone = directive.leaves == ("ordered",) and words & {"depend", "doacross"}
    if not directive.leaves or directive.leaves[0] not in _BLOCKS or standalone:
        return [], []
    name = f"({directive.argument[0]})" if directive.argument else ""
    return [], [f"{_OMP}end {' '.join(directive.leaves)}{name}"]


class _Names:
    def __init__(self, directive: Directive):
        self.ranks: dict[str, int] = {}
        self.types: dict[str, str] = {}
        self.members: dict[str, dict[str, int]] = {}
        self.blocks: list[str] = []
        self.threadprivate: list[str] = []
        self.counters: list[str] = []
        if directive.argument and directive.leaves[0].split()[-1] not in (
            "critical", "simd", "variant", "reduction", "mapper",
        ):  # fmt: skip
            self._read(directive.argument, _TYPES.get(directive.name))
        for clause in directive.clauses:
            if clause.tokens and clause.name not in _KEYWORD_CLAUSES:
                self._read_clause(clause.name, clause.tokens)

    def _read_clause(self, name: str, tokens: Tokens) -> None:
        parts = split_tokens(tokens, ":")
        items = parts[0] if name in ("linear", "aligned") else parts[-1]
        if name in ("schedule", "dist_schedule") or (name == "linear" and items[:1] in (("val",), ("ref",), ("uval",))):
            items = items[1:]
        kind = _TYPES.get("depobj" if parts[0] == ("depobj",) else name)
        if name in _CONSTANT_CLAUSES:
            kind = "constant"
        elif (name in _LOGICAL_CLAUSES and len(items) == 1) or ("reduction" in name and "." in parts[0]):
            kind = "logical"
        found = self._read(items, kind) if items != ("source",) else []
        if name == "copyin":
            self.threadprivate += found
        elif parts[0] == ("sink",):
            self.counters = self.counters or found

    def _read(self, tokens: Tokens, kind: str | None) -> list[str]:
        found = []
        owner = ""
        for index, token in enumerate(tokens):
            previous, following = ("", *tokens)[index], (*tokens, "")[index + 1]
            if not re.fullmatch(r"(?!omp_)[a-z]\w*", token) or previous == following == ".":
                continue
            if previous == following == "/":
                self.blocks.append(token)
                found.append(f"/{token}/")
                continue
            inside = (
                tokens[index + 2 : find_closer(tokens, index + 1)] if following == "(" else None
            )
            rank = 0 if inside is None else len(split_tokens(inside, ","))
            if previous == "%":
                self.members.setdefault(owner, {})[token] = rank
                continue
            owner = token
            self.ranks[token] = max(rank, self.ranks.get(token, 0))
            if previous in ("", ","):
                found.append(token)
            if kind and (previous in ("", ",") or kind == "constant"):
                self.types[token] = kind
        return found

    def declare(self, saved: bool) -> list[str]:
        lines = ["implicit integer (l)"]
        for owner, members in self.members.items():
            lines.append(f"type layers_type_{owner}")
            lines += (f"integer :: {name}{_dimensions(rank)}" for name, rank in members.items())
            lines.append("end type")
        for name, rank in self.ranks.items():
            kind = f"type(layers_type_{name})" if name in self.members else self.types.get(name)
            if kind == "constant":
                lines.append(f"integer, parameter :: {name} = {CONSTANT_VALUE}")
            else:
                lines.append(f"{kind or 'integer'}{', save' * saved} :: {name}{_dimensions(rank)}")
        lines += (f"common /{block}/ layers_in_{block}" for block in dict.fromkeys(self.blocks))
        if self.threadprivate:
            lines.append(f"{_OMP}threadprivate({', '.join(dict.fromkeys(self.threadprivate))})")
        return lines


def _dimensions(rank: int) -> str:
    return f"({', '.join(['0:2048' if rank < 3 else '0:128'] * rank)})" if rank else ""
