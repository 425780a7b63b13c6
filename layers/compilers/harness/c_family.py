"""Build the C or C++ context of a directive: its place, its enclosing constructs, its statement."""

from __future__ import annotations

import re

from layers.compilers.harness.constructs import (
    NEED_STATIC,
    count_fused_loops,
    count_loops,
    find_enclosing,
    find_requirement,
    list_scanned,
)
from layers.compilers.harness.declarations import (
    ANY_PARAMETERS_LINES,
    PREDEFINED,
    ContextDeclarations,
)
from layers.compilers.harness.files import OWN_NAME, DirectiveContext
from layers.compilers.harness.names import INTEROP, MAPPED_TYPE, Names
from layers.openmp.directives import Directive, read_directive, split_tokens
from layers.openmp.entries import Role
from layers.openmp.operands import evaluate_integer
from layers.openmp.specification import list_directives

_PRAGMA = "#pragma omp "
_FILE_SCOPE = list_directives(Role.FILE_SCOPE)
_OPENERS = {
    "declare target": "declare target",
    "declare variant": "begin declare variant match(user = {condition(1)})",
    "assumes": "begin assumes no_openmp",
    "metadirective": "begin metadirective when(user = {condition(1)} : parallel)",
}
_NEEDS_HEADER = re.compile(r"\bomp_(?!(?:in|out|priv|orig)\b)|\bNULL\b")


def build_c_context(text: str, openmp: str, *, cpp: bool) -> DirectiveContext:
    try:
        return _Builder(read_directive(text), openmp, cpp=cpp).build(text)
    except RecursionError:  # Brackets nested beyond reason: the compiler will say what it lacks.
        return _Builder(read_directive(text.partition("(")[0]), openmp, cpp=cpp).build(text)


class _Builder:
    def __init__(self, directive: Directive, openmp: str, *, cpp: bool):
        self._directive = directive
        self._leaf = directive.leaves[0] if directive.leaves else ""
        self._openmp = openmp
        self._names = Names(directive, cpp=cpp)
        if self._leaf == "declare simd":  # A step is a constant unless it is a uniform parameter.
            self._names.constants |= self._names.steps
        self._declared = ContextDeclarations(self._names)
        macro = ANY_PARAMETERS_LINES if self._declared.needs_any_parameters else ()
        self._before = [f"extern int {OWN_NAME}_start;", *macro, *self._declared.outer]
        self._after: list[str] = []
        self._claims: set[str] = set()
        self._alone = bool(self._declared.outer)

    def build(self, text: str) -> DirectiveContext:
        if self._leaf in _FILE_SCOPE or self._declares_several_reductions():
            self._place_at_file_scope()
        else:
            self._place_in_function()
        needs_header = _NEEDS_HEADER.search(" ".join((text, *self._before, *self._after)))
        return DirectiveContext(
            tuple(self._before),
            text,
            tuple(self._after),
            "c++" if self._names.cpp else "c",
            frozenset(self._claims),
            # An unclosed comment would swallow the neighbours.
            self._alone or text.count("/*") > text.count("*/"),
            ("stddef.h", "omp.h") if needs_header else (),
        )

    def _declares_several_reductions(self) -> bool:
        """Whether it is a `declare reduction` for several types.

        In a block, Clang prints only the first of their types.
        """
        types = split_tokens(self._directive.argument or (), ":")[1:2]
        return self._leaf == "declare reduction" and any("," in part for part in types)

    def _place_at_file_scope(self) -> None:
        directive, leaf, variables = self._directive, self._leaf, self._declared.variables
        self._before += self._declared.types
        self._claims = {*self._names.shapes, *self._names.types} - variables.keys()
        opens = directive.boundary == "begin" or (
            leaf == "declare target" and directive.argument is None and not directive.clauses
        )
        if directive.boundary or opens:
            self._alone = True
            self._before += (f"{variable};" for variable in variables.values())
            inside = f"int {OWN_NAME}(void) {{ return 0; }}"
            if directive.boundary != "end":
                self._after += [inside, f"{_PRAGMA}end {leaf}"]
            elif leaf in _OPENERS:
                self._before += [_PRAGMA + _OPENERS[leaf], inside]
        elif leaf == "declare simd":
            self._after.append(self._define_function(self._name_function(), variables))
        elif leaf == "declare variant":
            self._declare_variant()
        elif leaf == "declare target":
            self._claims |= variables.keys()
            functions = directive.find("indirect") is not None
            self._before += (
                f"void {name}(void);" if functions else f"{variable};"
                for name, variable in variables.items()
            )
            # A compiler that doesn't understand the clauses takes it for the start of a region.
            self._alone |= directive.argument is None and not self._names.listed
        else:
            self._alone = True
            self._before += (f"{variable};" for variable in variables.values())
            self._after.append(f"void {OWN_NAME}(void) {{}}")

    def _name_function(self) -> str:
        argument = self._directive.argument or ()
        named = len(argument) == 1 or (argument[1:2] == (":",) and argument[2:3] != (":",))
        if not named or not self._names.is_name(argument[0]):
            return OWN_NAME
        self._claims.add(argument[0])
        return argument[0]

    def _define_function(self, name: str, parameters: dict[str, str]) -> str:
        return f"void {name}({', '.join(parameters.values()) or 'void'}) {{}}"

    def _declare_variant(self) -> None:
        parts = split_tokens(self._directive.argument or (), ":")
        parameters = dict(self._declared.variables)
        for clause in self._directive.find_all("adjust_args"):  # They may be given by position.
            last = max((evaluate_integer([token]) or 0 for token in clause.tokens or ()), default=0)
            parameters |= {
                str(n): f"int *layers_{n}" for n in range(len(parameters), min(last, 64))
            }
        appended = sum(
            (c.tokens or ()).count("interop") for c in self._directive.find_all("append_args")
        )
        extra = {f"+{n}": f"{INTEROP} layers_interop{n}" for n in range(appended)}
        words = [token for token in parts[-1] if self._names.is_name(token)]
        if words:
            variant = self._define_function(words[-1], parameters | extra)
            if "<" in parts[-1]:
                variant = f"template <class...> {variant}"
            for namespace in reversed(words[:-1] if self._names.cpp else ()):
                variant = f"namespace {namespace} {{ {variant} }}"
            self._before.append(variant)
            self._claims.update(words)
        base = self._name_function() if parts[1:] else OWN_NAME
        self._after.append(self._define_function(base, parameters))

    def _place_in_function(self) -> None:
        directive, names = self._directive, self._names
        if requirement := find_requirement(directive):
            self._before.append(f"{_PRAGMA}requires {requirement}")
            self._alone = True
        if self._leaf == "critical":  # All constructs of one name must have the same hint.
            hinted = directive.find("hint")
            self._claims |= {f"critical {directive.argument}"} if hinted else set()
        if members := self._declared.members:
            self._before.append(f"struct {OWN_NAME}_class {{ {' '.join(members)} void run(); }};")
        self._before.append(f"void {OWN_NAME}{'_class::run' if members else ''}(void) {{")
        self._before += self._declared.types
        self._declare_variables()
        for identifier in dict.fromkeys(names.reductions):
            self._before.append(
                f"{_PRAGMA}declare reduction({identifier} : int : omp_out += omp_in)"
            )
        for identifier in filter(str.isidentifier, dict.fromkeys(names.mappers)):
            mapper = f"declare mapper({identifier} : {MAPPED_TYPE} v) map(v.layers_member)"
            self._before.append(_PRAGMA + mapper)
        closers = ["}"]
        for construct in find_enclosing(directive, self._openmp):
            if "layers_sum" in construct:
                self._before.append("int layers_sum;")
            depth = count_loops([read_directive(construct)])
            self._before += [_PRAGMA + construct, *self._write_loops(depth, "o")]
            if self._leaf != "teams":  # Nothing may stand between `target` and `teams`.
                direct = self._leaf in ("scan", "section")  # These allow no block between.
                self._before.append("{ {}" if direct else "{ {")
                closers.append("}" if direct else "} }")
        if directive.boundary == "end" and self._leaf in _OPENERS:
            self._before += [_PRAGMA + _OPENERS[self._leaf], "{}"]
        else:
            self._after += self._write_statement()
        if directive.boundary == "begin" and self._leaf in _OPENERS:
            self._after.append(f"{_PRAGMA}end {self._leaf}")
        self._after += closers

    def _declare_variables(self) -> None:
        names, variables = self._names, self._declared.variables
        threadprivate = [name for name in dict.fromkeys(names.threadprivate) if name in variables]
        static = set(threadprivate)
        if any(d.leaves and d.leaves[0] in NEED_STATIC for d in names.directives):
            broadcast = {t for c in self._directive.find_all("copyprivate") for t in c.tokens or ()}
            static = variables.keys() - broadcast
        declarations = []
        for name, variable in variables.items():
            value = " = *(int *)8" if name in names.references else ""
            storage = "static " if name in static else ""
            declarations.append(f"{storage}{variable}{value};")
        self._before.append(" ".join(declarations))
        if threadprivate:
            self._before.append(f"{_PRAGMA}threadprivate({', '.join(threadprivate)})")

    def _write_statement(self) -> list[str]:
        directives = self._names.directives
        leaves = {leaf for directive in directives for leaf in directive.leaves}
        if "atomic" in leaves:
            self._before.insert(1, "extern int layers_x, layers_v, layers_e, layers_d;")
            return [_write_atomic({c.name for d in directives for c in d.clauses})]
        if "dispatch" in leaves:
            self._before.insert(1, "void layers_work(void);")
            return ["layers_work();"]
        loops = self._write_loops(count_loops(directives), "i")
        if "fuse" in leaves:
            return ["{", *[f"{' '.join(loops)} {{}}"] * count_fused_loops(self._directive), "}"]
        if loops and (scanned := list_scanned(self._directive)):
            return [*loops, "{ {}", f"{_PRAGMA}scan inclusive({scanned})", "{} }"]
        return [*loops, "{ {} }" if "sections" in leaves else "{}"]

    def _write_loops(self, depth: int, letter: str) -> list[str]:
        named = [name for name in self._names.counters if not PREDEFINED.fullmatch(name)]
        loops = []
        for level in range(depth):
            own = level >= len(named) or named[level] in named[:level]
            counter = f"layers_{letter}{level}" if own else named[level]
            declared = f"int {counter}" if own else counter
            loops.append(f"for ({declared} = 0; {counter} < 64; {counter}++)")
        return loops


def _write_atomic(clauses: set[str]) -> str:
    if "compare" in clauses:
        update = "if (layers_x == layers_e) { layers_x = layers_d; }"
        return f"{{ layers_v = layers_x; {update} }}" if "capture" in clauses else update
    if "capture" in clauses:
        return "layers_v = layers_x++;"
    if "read" in clauses:
        return "layers_v = layers_x;"
    return "layers_x = layers_e;" if "write" in clauses else "layers_x++;"
