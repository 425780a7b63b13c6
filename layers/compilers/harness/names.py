"""Work out from a C or C++ directive's clauses what each of its names must be.

Every name where an expression may stand is declared, and no word where a keyword must stand is.
So if a compiler finds something undeclared, it has misread the directive or rightly refused it.
"""

from __future__ import annotations

from collections.abc import Callable

from layers.compilers.harness.shapes import InferredNames, InferredType, Tokens
from layers.openmp.brackets import find_closer
from layers.openmp.directives import Directive, read_directive, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.specification import (
    LINEAR_KINDS,
    LIST_CLAUSES,
    list_clauses,
    list_clauses_taking,
)

MAPPED_TYPE = "struct layers_mapped"
ALLOCATOR = "omp_allocator_handle_t"
TRAITS = "omp_alloctrait_t"
INTEROP = "omp_interop_t"

# Their parentheses hold no name of a variable.
KEYWORD_CLAUSES = list_clauses_taking("keyword") - {"schedule", "dist_schedule"} | {
    *("absent", "contains", "update", "append_args")
}
# The condition of `nowait` and its like on tasks may be a variable.
CONSTANT_CLAUSES = list_clauses_taking("constant") | {
    *("full", "inbranch", "notinbranch", "nogroup", "untied", "mergeable")
}
_POINTER_CLAUSES = list_clauses(Trait.POINTERS)
_HANDLE_CLAUSES = {"detach": "omp_event_handle_t", "allocator": ALLOCATOR, "use": INTEROP}
_MAX_VARIANTS = 32


class Names(InferredNames):
    """The names of a directive, and the declarative directives that its clauses rely on."""

    def __init__(self, directive: Directive, *, cpp: bool):
        super().__init__(cpp=cpp)
        self.threadprivate: list[str] = []
        self.reductions: list[str] = []  # User-defined identifiers.
        self.mappers: list[str] = []
        self.references: set[str] = set()
        self.steps: set[str] = set()  # Of `linear`.
        self.counters: list[str] = []  # Loop counters that the directive names.
        self.directives: list[Directive] = []  # Itself, and the variants of a metadirective.
        self._read_directive(directive)

    def _read_directive(self, directive: Directive) -> None:
        self.directives.append(directive)
        self._current = directive
        if directive.argument:
            self._read_argument(directive.name, directive.argument)
        for clause in directive.clauses:
            self._current = directive
            if clause.tokens:
                self._read_clause(clause.name, clause.tokens)

    def _read_argument(self, name: str, tokens: Tokens) -> None:
        parts = split_tokens(tokens, ":")
        if name == "declare reduction":
            self._read_declared_types(parts[1] if parts[1:] else ())
            for part in parts[2:]:
                self.read_expression(part)
        elif name == "declare induction":
            self._read_declared_types([t for t in parts[-1] if t not in ("(", ")")])
        elif name == "declare mapper":
            *type_tokens, variable = parts[-1] or ("",)
            self.bound.add(variable)
            self.shapes[variable] = self.read_type(type_tokens or [variable])
            self.shapes[variable].members.setdefault("layers_member", InferredType())
        elif name == "depobj":
            self._read_items(tokens, "omp_depend_t")
        elif name not in ("critical", "declare variant", "declare simd"):
            self._read_items(tokens)

    def _read_declared_types(self, tokens: Tokens) -> None:
        """Read the types of a `declare reduction` or a `declare induction`.

        All the types get the members that the combiner and the initializer use.
        """
        common = InferredType()
        for name in ("omp_in", "omp_out", "omp_priv", "omp_orig", "omp_var"):
            self.shapes[name] = common
        for type_tokens in split_tokens(tokens, ","):
            self.read_type(type_tokens).members = common.members

    def _read_clause(self, name: str, tokens: Tokens) -> None:
        if name in ("default", "otherwise") and "metadirective" in self._current.leaves:
            self._read_variant(tokens)
        elif reader := _READERS.get(name):
            reader(self, split_tokens(tokens, ":"))
        elif name in CONSTANT_CLAUSES:
            self.read_constant(tokens)
        elif name not in KEYWORD_CLAUSES:
            *modifiers, last = split_tokens(tokens, ":")
            self._read_modifiers(modifiers)
            if name in _POINTER_CLAUSES:
                for shape in self._read_items(last):
                    shape.index(pointer=True)
            elif name in LIST_CLAUSES or name in _HANDLE_CLAUSES:
                self._read_items(last, _HANDLE_CLAUSES.get(name))
            else:
                self.read_expression(last)
            if name == "copyin":
                self.threadprivate += self._list_roots(last)
            elif name == "lastprivate" and "loop" in self._current.leaves:
                self.counters += self._list_roots(last)  # There only counters may be listed.

    def _read_items(self, tokens: Tokens, base: str | None = None) -> list[InferredType]:
        shapes = [self.read_item(item) for item in split_tokens(tokens, ",")]
        for shape in shapes if base else ():
            shape.innermost().base = base
        return shapes

    def _list_roots(self, tokens: Tokens) -> list[str]:
        return [item[0] for item in split_tokens(tokens, ",") if item and self.is_name(item[0])]

    def _read_modifiers(self, parts: list[tuple[str, ...]]) -> None:
        """Read the names in a clause's modifiers.

        A bare word here is a keyword. Only what a modifier's parentheses hold has names.
        """
        for tokens in parts:
            index = 1
            while index < len(tokens):
                if tokens[index] == "(":
                    end = find_closer(tokens, index)
                    self._read_modifier(tokens[index - 1], tokens[index + 1 : end])
                    index = end
                index += 1

    def _read_modifier(self, word: str, inside: Tokens) -> None:
        if word == "iterator":
            for definition in split_tokens(inside, ","):
                equals = definition.index("=") if "=" in definition else len(definition)
                self.read_type(definition[: max(0, equals - 1)])
                self.bound.update(definition[:equals][-1:])
                self.read_expression(definition[equals + 1 :])
        elif word == "mapper":
            self.mappers += inside[:1]
        elif word in ("allocator", "memspace", "traits"):
            bases = {"allocator": ALLOCATOR, "memspace": "omp_memspace_handle_t", "traits": TRAITS}
            self._read_items(inside, bases[word])
        elif word in ("align", "prefer_type"):
            self.read_constant([token for token in inside if token not in ("fr", "attr")])
        elif word != "fallback":
            self.read_expression(inside)

    def _read_reduction(self, parts: list[tuple[str, ...]]) -> None:
        self._read_items(parts[-1])
        identifier = split_tokens(parts[0], ",")[-1] if parts[1:] else ()
        if len(identifier) == 1 and self.is_name(identifier[0]):
            self.reductions += {identifier[0]} - {"min", "max"}

    def _read_mapping(self, parts: list[tuple[str, ...]]) -> None:
        self._read_modifiers(parts[:-1])
        mapped = any("mapper" in part for part in parts[:-1])
        self._read_items(parts[-1], MAPPED_TYPE if mapped else None)

    def _read_depend(self, parts: list[tuple[str, ...]]) -> None:
        self._read_modifiers(parts[:-1])
        if parts[0] == ("sink",):
            self.counters = self.counters or self._list_roots(parts[-1])
            for item in split_tokens(parts[-1], ","):
                self.read_item(item[:1])
                self.read_constant(item[1:])
        elif parts != [("source",)]:
            self._read_items(parts[-1], "omp_depend_t" if parts[0][-1:] == ("depobj",) else None)

    def _read_schedule(self, parts: list[tuple[str, ...]]) -> None:
        for chunk in split_tokens(parts[-1], ",")[1:]:
            self.read_expression(chunk)

    def _read_bounds(self, parts: list[tuple[str, ...]]) -> None:
        for part in parts:
            self.read_expression(part)

    def _read_linear(self, parts: list[tuple[str, ...]]) -> None:
        items, words = parts[0], {token for part in parts[1:] for token in part}
        if items[1:2] == ("(",) and items[0] in LINEAR_KINDS:
            words.add(items[0])
            items = items[2:-1]
        self._read_items(items)
        if self.cpp and words & {"ref", "uval"}:
            self.references.update(self._list_roots(items))
        if "distribute" in self._current.leaves:  # There only the loop's counter may be linear.
            self.counters = self._list_roots(items)[:1]
        for modifier in (piece for part in parts[1:] for piece in split_tokens(part, ",")):
            if len(modifier) != 1 or modifier[0] not in LINEAR_KINDS:
                step = modifier[1:] if modifier[:2] == ("step", "(") else modifier
                self.steps.update(name for name, _ in self.read_expression(step))

    def _read_aligned(self, parts: list[tuple[str, ...]]) -> None:
        for shape in self._read_items(parts[0]):
            shape.index(pointer=True)
        for part in parts[1:]:
            self.read_constant(part)

    def _read_allocate(self, parts: list[tuple[str, ...]]) -> None:
        self._read_items(parts[-1])
        for modifier in (piece for part in parts[:-1] for piece in split_tokens(part, ",")):
            if modifier[:2] in (("allocator", "("), ("align", "(")):
                self._read_modifiers([modifier])
            else:
                self._read_items(modifier, ALLOCATOR)

    def _read_uses_allocators(self, parts: list[tuple[str, ...]]) -> None:
        self._read_modifiers(parts[:-1])
        for item in split_tokens(["," if t == ";" else t for t in parts[-1]], ","):
            self._read_items(item[:1], ALLOCATOR)
            self._read_items(item[2:-1], TRAITS)

    def _read_handle(self, parts: list[tuple[str, ...]]) -> None:
        self._read_modifiers(parts[:-1])
        self._read_items(parts[-1], "omp_depend_t" if "depobj" in self._current.leaves else INTEROP)

    def _read_update(self, parts: list[tuple[str, ...]]) -> None:
        if parts[1:]:
            self._read_handle(parts)

    def _read_when(self, parts: list[tuple[str, ...]]) -> None:
        self._read_selector(parts[:1])
        self._read_variant([token for part in parts[1:] for token in (":", *part)][1:])

    def _read_apply(self, parts: list[tuple[str, ...]]) -> None:
        for variant in split_tokens(parts[-1], ","):
            self._read_variant(variant)

    def _read_variant(self, tokens: Tokens) -> None:
        if tokens and len(self.directives) < _MAX_VARIANTS:
            self._read_directive(read_directive(" ".join(tokens)))

    def _read_selector(self, parts: list[tuple[str, ...]]) -> None:
        tokens = parts[0]
        dynamic = "metadirective" in self._current.leaves
        for index, word in enumerate(tokens[:-1]):
            if tokens[index + 1] == "(" and word in ("condition", "device_num", "score", "simdlen"):
                value = split_tokens(tokens[index + 2 : find_closer(tokens, index + 1)], ":")[-1]
                if word == "device_num" or (dynamic and word == "condition"):
                    self.read_expression(value)
                else:
                    self.read_constant(value)

    def _read_message(self, parts: list[tuple[str, ...]]) -> None:
        for _, shape in self.read_expression(parts[-1]):
            shape.index(pointer=True).base = "const char"


_READERS: dict[str, Callable[[Names, list[tuple[str, ...]]], None]] = {
    **dict.fromkeys(list_clauses(Trait.REDUCES), Names._read_reduction),
    **dict.fromkeys(list_clauses(Trait.MOVES_DATA), Names._read_mapping),
    **dict.fromkeys(("depend", "doacross"), Names._read_depend),
    **dict.fromkeys(("schedule", "dist_schedule"), Names._read_schedule),
    **dict.fromkeys(("init", "destroy", "interop"), Names._read_handle),
    "update": Names._read_update,
    "num_teams": Names._read_bounds,
    "linear": Names._read_linear,
    "aligned": Names._read_aligned,
    "allocate": Names._read_allocate,
    "uses_allocators": Names._read_uses_allocators,
    "when": Names._read_when,
    "apply": Names._read_apply,
    "match": Names._read_selector,
    "message": Names._read_message,
}
