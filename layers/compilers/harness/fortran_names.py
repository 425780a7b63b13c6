"""Work out from a Fortran directive's clauses what each of its names must be, and declare it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from layers.compilers.harness.names import CONSTANT_CLAUSES, KEYWORD_CLAUSES
from layers.compilers.harness.shapes import CONSTANT_VALUE, Tokens
from layers.openmp.brackets import find_closer
from layers.openmp.clause_parts import holds_variant, list_nested, split_clause
from layers.openmp.directives import Clause, Directive, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.operands import evaluate_integer
from layers.openmp.specification import INTRINSIC_REDUCTIONS, list_clauses, list_clauses_taking

CONSTANT = "integer, parameter"
MAPPED_TYPE = "layers_mapped"
_TRAITS = "type(omp_alloctrait)"
_LOGICAL = "logical"
_ALLOCATOR = "integer(omp_allocator_handle_kind)"
_MEMORY_SPACE = "integer(omp_memspace_handle_kind)"
INTEROP = "integer(omp_interop_kind)"
_TYPES = {
    **dict.fromkeys(CONSTANT_CLAUSES, CONSTANT),
    **dict.fromkeys(list_clauses_taking("condition") | {"nowait"}, _LOGICAL),
    **dict.fromkeys(list_clauses(Trait.POINTERS) | {"aligned"}, "type(c_ptr)"),
    **dict.fromkeys(("allocator", "uses_allocators"), _ALLOCATOR),
    **dict.fromkeys(("init", "use", "destroy", "interop"), INTEROP),
    "depobj": "integer(omp_depend_kind)",
    "detach": "integer(omp_event_handle_kind)",
    "message": "character(8)",
}
_INTRINSIC_FUNCTIONS = INTRINSIC_REDUCTIONS | frozenset(
    "abs huge int kind lbound len mod modulo size ubound".split()
)
_LOGICAL_OPERATORS = ("and", "or", "not", "eqv", "neqv")
_NAME = re.compile(r"(?!omp_)[a-z]\w*")


@dataclass
class Entity:
    type: str = "integer"
    rank: int = 0
    bounds: dict[int, str] = field(default_factory=dict)  # Dimensions that sections fill.
    components: dict[str, Entity] = field(default_factory=dict)
    allocatable: bool = False


class FortranNames:
    """Every name that goes undeclared here is an integer scalar, by an `implicit` statement."""

    def __init__(self, directive: Directive):
        self.entities: dict[str, Entity] = {}
        self.blocks: list[str] = []  # Common blocks.
        self.threadprivate: list[str] = []
        self.reductions: list[str] = []  # User-defined identifiers.
        self.mappers: list[str] = []
        self.allocated: list[str] = []  # By the statement of an `allocators` construct.
        self.counters: list[str] = []  # Loop counters that the directive names.
        self.directives: list[Directive] = []  # Itself, and the variants of a metadirective.
        self._read_directive(directive)

    def _read_directive(self, directive: Directive) -> None:
        self.directives.append(directive)
        names_no_variable = directive.leaves == ("critical",) or (
            directive.name.startswith("declare") and directive.name != "declare target"
        )
        if directive.argument and not names_no_variable:
            self._read_list(split_tokens(directive.argument, ","), _TYPES.get(directive.name))
        for clause in directive.clauses:
            if clause.name == "apply" or holds_variant(directive, clause):
                for nested in list_nested(directive, clause):
                    self._read_directive(nested)
            elif clause.tokens and clause.name not in (*KEYWORD_CLAUSES, "match", "initializer"):
                self._read_clause(directive, clause)

    def _read_clause(self, directive: Directive, clause: Clause) -> None:
        name = clause.name
        modifiers, items, *_ = split_clause(directive, clause)
        is_object = ("depobj",) in modifiers or (name, directive.name) == ("destroy", "depobj")
        kind = _TYPES.get("depobj" if is_object else name)
        if name.endswith("schedule"):
            items = items[1:]
        elif name.endswith("reduction") and modifiers:
            identifier = "".join(modifiers.pop())
            if identifier.strip(".") in _LOGICAL_OPERATORS:
                kind = _LOGICAL
            elif _NAME.fullmatch(identifier) and identifier not in INTRINSIC_REDUCTIONS:
                self.reductions.append(identifier)
        elif name == "uses_allocators":
            self._read_list([item[2:-1] for item in items], _TRAITS)
            items = [item[:1] for item in items]
        elif any(modifier[:2] == ("mapper", "(") for modifier in modifiers):
            kind = f"type({MAPPED_TYPE})"
        for modifier in modifiers:
            self._read_modifier(name, modifier)
        found = self._read_list(items, kind)
        if name == "copyin":
            self.threadprivate += found
        elif (directive.name, name) == ("allocators", "allocate"):
            self.allocated += (variable for variable in found if variable in self.entities)
            for variable in self.allocated:
                self.entities[variable].allocatable = True
        elif ("sink",) in modifiers or (name == "lastprivate" and "loop" in directive.leaves):
            self.counters = self.counters or found
        elif name == "linear" and "distribute" in directive.leaves:
            self.counters = found[:1]

    def _read_modifier(self, clause: str, modifier: tuple[str, ...]) -> None:
        word, inside = "".join(modifier[:1]), modifier[2:-1]
        if clause == "aligned" or word == "align":
            self._read_list([inside if word == "align" else modifier], CONSTANT)
        elif word == "mapper":
            self.mappers += inside[:1]
        elif word in ("traits", "memspace"):
            self._read_list([inside], _TRAITS if word == "traits" else _MEMORY_SPACE)
        elif clause == "allocate":
            self._read_list([inside if word == "allocator" else modifier], _ALLOCATOR)

    def _read_list(self, items: list[tuple[str, ...]], kind: str | None) -> list[str]:
        """Return the variable or common block of each item."""
        found = []
        for item in items:
            if len(item) == 3 and item[0] == item[2] == "/":
                self.blocks.append(item[1])
                found.append("".join(item))
            else:
                found += self._read_expression(item, kind)[:1]
        return found

    def _read_expression(self, tokens: Tokens, kind: str | None) -> list[str]:
        found = []
        index = 0
        while index < len(tokens):
            start, token = index, tokens[index]
            is_operator = index and tokens[index - 1] == "." and _is_operator(tokens, index)
            is_call = token in _INTRINSIC_FUNCTIONS and tuple(tokens[index + 1 :][:1]) == ("(",)
            if is_operator or is_call or not _NAME.fullmatch(token):
                index += 1
                continue
            entity, index = self._read_designator(tokens, index)
            if kind and (kind != _LOGICAL or _is_logical_operand(tokens, start, index)):
                entity.type = kind
            found.append(token)
        return found

    def _read_designator(self, tokens: Tokens, index: int) -> tuple[Entity, int]:
        """Read `a(i)%b(1:n)`. Return its last part, and the index after it."""
        scope = self.entities
        while True:
            entity, index = scope.setdefault(tokens[index], Entity()), index + 1
            if index < len(tokens) and tokens[index] == "(":
                end = find_closer(tokens, index)
                _fit_subscripts(entity, split_tokens(tokens[index + 1 : end], ",")[:7])
                self._read_expression(tokens[index + 1 : end], None)
                index = end + 1
            if index + 1 >= len(tokens) or tokens[index] != "%":
                return entity, index
            if not _NAME.fullmatch(tokens[index + 1]):
                return entity, index
            scope, index = entity.components, index + 1

    def declare(self, *, saved: bool) -> list[str]:
        lines = ["implicit integer (a-z)"]
        if self.mappers:
            lines += [f"type {MAPPED_TYPE}", "integer :: layers_member", "end type"]
        declarations = [
            _declare(name, entity, lines, saved=saved or name in self.threadprivate)
            for name, entity in self.entities.items()
        ]
        lines += declarations
        lines += (f"common /{block}/ layers_in_{block}" for block in dict.fromkeys(self.blocks))
        return lines


def _declare(name: str, entity: Entity, types: list[str], *, saved: bool) -> str:
    """Return a declaration, and add the derived types that it needs to `types`."""
    kind = entity.type
    if entity.components:
        components = [_declare(*pair, types, saved=False) for pair in entity.components.items()]
        kind = f"type(layers_type{len(types)})"
        types += [f"type layers_type{len(types)}", *components, "end type"]
    if kind == CONSTANT and not entity.rank:
        return f"{kind} :: {name} = {CONSTANT_VALUE}"
    if kind == _TRAITS:
        return f"{kind}, parameter :: {name}(1) = [omp_alloctrait(omp_atk_alignment, 64)]"
    if entity.allocatable:
        return f"{kind}, allocatable :: {name}"
    wide = "0:8192" if entity.rank < 3 else "0:128"
    bounds = ", ".join(entity.bounds.get(dimension, wide) for dimension in range(entity.rank))
    attributes = kind.removesuffix(", parameter") + (", save" if saved else "")
    return f"{attributes} :: {name}" + (f"({bounds})" if bounds else "")


def _fit_subscripts(array: Entity, subscripts: list[tuple[str, ...]]) -> None:
    """Give an array the rank and the bounds that its subscripts need.

    A mapped section must be contiguous, so its dimensions are no longer than it is.
    """
    array.rank = len(subscripts)
    ranges = [split_tokens(subscript, ":") for subscript in subscripts]
    for dimension, (first, *rest) in enumerate(ranges):
        if len(rest) == 1 and any(later[1:] for later in ranges[dimension + 1 :]):
            lower, upper = evaluate_integer(first), evaluate_integer(rest[0])
            array.bounds[dimension] = f"{1 if lower is None else lower}:{upper or 128}"


def _is_operator(tokens: Tokens, index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1] == "."


def _is_logical_operand(tokens: Tokens, start: int, end: int) -> bool:
    """Whether only parentheses and logical operators stand on both sides."""
    before, after = "".join(tokens[:start]).rstrip("("), "".join(tokens[end:]).lstrip(")")
    operators = tuple(f".{word}." for word in _LOGICAL_OPERATORS)
    return (not before or before.endswith(operators)) and (not after or after.startswith(operators))
