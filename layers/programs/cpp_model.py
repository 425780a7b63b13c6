"""Build the model of a C++ program from libclang's tree: constructs, and the variables they use.

libclang resolves every name and type, and knows nothing of OpenMP here. As in `c_model`, the walk
keeps its own stack: a visitor is a generator of the cursors to visit next. Outside constructs, it
enters only what holds a directive.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from clang.cindex import Cursor

from layers.evidence.tree import Statement, StatementKind
from layers.openmp.associations import TRANSFORMATIONS, find_association
from layers.openmp.constructs import Construct, Model, Variable
from layers.programs.cpp_text import ParsedText, name_kind, walk
from layers.programs.cpp_variables import CLASSES, FUNCTIONS, CppVariables, find_variable_named
from layers.programs.declarative import mark_listed, step_device_blocks
from layers.programs.loop_nests import assign_counters
from layers.programs.source import Source

_STATEMENT_KINDS: dict[str, StatementKind] = {
    "COMPOUND_STMT": "block",
    "FOR_STMT": "for",
    "CXX_FOR_RANGE_STMT": "for",
    "WHILE_STMT": "while",
    "DO_STMT": "do",
    "IF_STMT": "if",
    "SWITCH_STMT": "switch",
}
_WRAPPERS = ("UNEXPOSED_EXPR", "PAREN_EXPR")
_UNEVALUATED = ("CXX_UNARY_EXPR", "CXX_TYPEID_EXPR", "ASM_STMT", "STATIC_ASSERT", "TYPE_ALIAS_DECL")
_MAIN = re.compile(r"^int\s+main\s*\([^;{}]*\{", re.M)
_TYPE_OF = re.compile(r"\b(?:decltype|_*typeof_*|noexcept)\s*\(")
_DISCARDS = re.compile(r"\(\s*void\s*\)|static_cast\s*<\s*void\s*>")


@dataclass(frozen=True)
class _Lambda:
    start: int  # The offset of its body. A variable declared before that is captured.
    construct: Construct | None
    views: dict[Variable, Variable] = field(default_factory=dict)
    parameters: set[Variable] = field(default_factory=set)


@dataclass(frozen=True)
class _CppPlace:
    """Where the walk is."""

    function: str | None = None
    this: Variable | None = None
    construct: Construct | None = None
    outside: Construct | None = None  # The construct around the innermost function or lambda.
    closures: tuple[_Lambda, ...] = ()  # Outermost first.
    evaluated: bool = True
    in_template: bool = False
    readable: bool = True
    doubt: str | None = None


def read_cpp_model(source: Source) -> Model:
    return _CppReader(source).read()


class _CppReader:
    def __init__(self, source: Source):
        self._source = source
        self._text = ParsedText(source)
        self._variables = CppVariables(self._text)
        self._constructs = [
            Construct(
                active.directive, active.text, active.file, active.line, last_line=active.line
            )
            for active in source.directives
        ]
        self._by_row = dict(zip(self._text.directive_rows, self._constructs, strict=True))
        self._unplaced = set(self._constructs)
        self._place = _CppPlace()
        self._counters: dict[int, Variable] = {}  # By the offset of their loop.
        self._visitors: dict[str, Callable[[Cursor], Iterable[Cursor]]] = {
            **dict.fromkeys(FUNCTIONS, self._visit_function),
            **dict.fromkeys(_UNEVALUATED, self._visit_unevaluated),
            **dict.fromkeys(("CSTYLE_CAST_EXPR", "CXX_STATIC_CAST_EXPR"), self._visit_cast),
            **dict.fromkeys(("DECL_REF_EXPR", "VARIABLE_REF"), self._visit_name),
            **dict.fromkeys(("FOR_STMT", "CXX_FOR_RANGE_STMT"), self._visit_for),
            "MEMBER_REF_EXPR": self._visit_member,
            "CXX_THIS_EXPR": self._visit_this,
            "VAR_DECL": self._visit_declaration,
            "TYPEDEF_DECL": self._visit_typedef,
            "LAMBDA_EXPR": self._visit_lambda,
            "IF_STMT": self._visit_if,
            "CONDITIONAL_OPERATOR": self._visit_choice,
            "BINARY_OPERATOR": self._visit_binary,
            "COMPOUND_STMT": self._visit_block,
        }

    def read(self) -> Model:
        top = list(self._text.unit.cursor.get_children())
        stack: list[Iterator[Cursor]] = [iter(top if self._constructs else ())]
        while stack:
            if (cursor := next(stack[-1], None)) is None:
                stack.pop()
            elif self._place.construct or self._text.holds_directive(cursor):
                visitor = self._visitors.get(name_kind(cursor), Cursor.get_children)
                stack.append(iter(visitor(cursor)))
        for construct in self._unplaced:
            if find_association(construct.directive) != "declarative":
                construct.readable, construct.doubt = False, "the code around it can't be parsed"
        self._apply_declaratives()
        if any(map(_lacks_types, self._constructs)):
            self._variables.learn_from_instances()
        has_main = any(map(_defines_main, top))
        if self._text.has_errors and not has_main:  # libclang may have given up before it.
            own = (segment.text for segment in self._source.segments if not segment.system)
            has_main = any(map(_MAIN.search, own))
        return Model(tuple(self._constructs), has_main)

    def _apply_declaratives(self) -> None:
        device_rows: list[range] = []
        depth = start = 0
        for row, construct in self._by_row.items():
            mark_listed(construct)
            before, depth = depth, step_device_blocks(depth, construct.directive)
            start = start if before else row
            if before and not depth:
                device_rows.append(range(start, row))
        for variable, rows in self._variables.list_rows():
            if variable.static and any(row in block for row in rows for block in device_rows):
                variable.declare_target = "enter"

    @contextmanager
    def _moved(self, **changes: Any) -> Iterator[None]:
        before, self._place = self._place, replace(self._place, **changes)
        yield
        self._place = before

    # Names

    def _resolve(self, declaration: Cursor) -> Variable:
        """The variable as it is seen here. Each lambda that captures it has a view of its own."""
        variable = self._variables.find(declaration)
        for closure in self._place.closures:
            is_outside = declaration.location.offset < closure.start
            is_automatic = not (variable.static or variable.is_member)
            if is_outside and is_automatic and variable not in closure.parameters:
                if closure.construct:
                    closure.construct.uses.setdefault(variable, False)
                view = replace(variable, is_captured=True, owner=closure.construct)
                variable = closure.views.setdefault(variable, view)
        return variable

    def _use(self, variable: Variable | None) -> None:
        if variable and (construct := self._place.construct):
            certain = self._place.evaluated and variable not in self._variables.foldable
            construct.uses[variable] = certain or construct.uses.get(variable, False)

    def _visit_name(self, cursor: Cursor) -> Iterable[Cursor]:
        if declaration := find_variable_named(cursor):
            self._use(self._resolve(declaration))
        return ()

    def _visit_member(self, cursor: Cursor) -> Iterable[Cursor]:
        base = _find_object(cursor)
        declaration = find_variable_named(cursor)
        if declaration and name_kind(declaration) == "VAR_DECL":  # A static member.
            self._visit_name(cursor)
            return self._visit_unevaluated(cursor)
        if base is None or name_kind(base) == "CXX_THIS_EXPR":
            self._use(self._place.this)
            return self._visit_name(cursor)
        return (base,)

    def _visit_this(self, _: Cursor) -> Iterable[Cursor]:
        self._use(self._place.this)
        return ()

    # Uses that a compiler may overlook

    def _visit_unevaluated(self, cursor: Cursor) -> Iterator[Cursor]:
        with self._moved(evaluated=False):
            yield from cursor.get_children()

    def _visit_cast(self, cursor: Cursor) -> Iterable[Cursor]:
        text = self._text.read(cursor)
        is_idle = _DISCARDS.match(text) or _TYPE_OF.search(text)
        return self._visit_unevaluated(cursor) if is_idle else list(cursor.get_children())

    def _visit_binary(self, cursor: Cursor) -> Iterable[Cursor]:
        """Visit the operands. Compilers drop the `x` of `0 && x` and of `x * 0` early."""
        operands = list(cursor.get_children())
        operator = self._text.read_between(*operands) if len(operands) == 2 else ""
        if operator in ("&&", "||", "and", "or") and any(map(self._may_be_constant, operands)):
            return self._visit_unevaluated(cursor)
        if operator in ("*", "&") and "0" in map(self._text.read, operands):
            return self._visit_unevaluated(cursor)
        return operands

    def _visit_choice(self, cursor: Cursor) -> Iterable[Cursor]:
        children = list(cursor.get_children())
        is_decided = self._place.construct and children and self._may_be_constant(children[0])
        return self._visit_unevaluated(cursor) if is_decided else children

    def _may_be_constant(self, expression: Cursor) -> bool:
        waiting = [expression]
        while waiting:
            cursor = waiting.pop()
            if declaration := find_variable_named(cursor):
                if not self._variables.find(declaration).const:
                    return False
            elif name_kind(cursor) not in _UNEVALUATED:
                waiting += cursor.get_children()
        return True

    def _visit_block(self, cursor: Cursor) -> Iterator[Cursor]:
        for statement in cursor.get_children():
            is_idle = name_kind(_unwrap(statement)) == "DECL_REF_EXPR"  # As in `x;`.
            with self._moved(evaluated=self._place.evaluated and not is_idle):
                yield statement

    # Declarations

    def _visit_function(self, cursor: Cursor) -> Iterator[Cursor]:
        is_broken = self._text.holds_error(cursor)
        this = None
        if name_kind(cursor.semantic_parent) in CLASSES:
            this = Variable("this", "pointer", const=cursor.is_const_method(), is_member=True)
        with self._moved(
            function=cursor.spelling,
            this=this,
            outside=self._place.construct,
            # The methods of a class that is declared in a construct are no part of it.
            evaluated=not self._place.construct,
            in_template=self._place.in_template or _is_templated(cursor),
            readable=not is_broken,
            doubt="its function can't be parsed" if is_broken else self._place.doubt,
        ):
            yield from cursor.get_children()

    def _visit_lambda(self, cursor: Cursor) -> Iterator[Cursor]:
        *heading, body = cursor.get_children()
        parameters = [child for child in heading if name_kind(child) == "PARM_DECL"]
        with self._moved(evaluated=False):
            yield from (child for child in heading if child not in parameters)
        closure = _Lambda(body.extent.start.offset, self._place.construct)
        closure.parameters.update(map(self._declare, parameters))
        is_generic = any(
            "auto" in self._text.read(parameter).split("&")[0] for parameter in parameters
        )
        is_broken = self._text.holds_error(cursor)
        with self._moved(
            function=self._place.function or "operator()",
            outside=self._place.construct,
            closures=(*self._place.closures, closure),
            evaluated=False,
            in_template=self._place.in_template or is_generic,
            readable=self._place.readable and not is_broken,
            doubt="its function can't be parsed" if is_broken else self._place.doubt,
        ):
            yield body

    def _declare(self, declaration: Cursor) -> Variable:
        variable = self._variables.find(declaration)
        is_extern = self._text.read(declaration).startswith("extern")
        if self._place.construct and not variable.owner and not is_extern:
            variable.owner = self._place.construct
            variable.owner.declared.append(variable)
        return variable

    def _visit_declaration(self, cursor: Cursor) -> Iterable[Cursor]:
        variable = self._declare(cursor)
        is_idle = variable.static or _TYPE_OF.search(self._text.read(cursor))
        return self._visit_unevaluated(cursor) if is_idle else list(cursor.get_children())

    def _visit_typedef(self, cursor: Cursor) -> Iterable[Cursor]:
        name = self._text.probed.get(cursor.spelling)
        if name is None:
            return self._visit_unevaluated(cursor)
        construct = self._by_row[cursor.location.line]
        self._enter(construct)
        named = next(map(_unwrap, cursor.get_children()), None)
        declaration = find_variable_named(named) if named is not None else None
        variable = self._resolve(declaration) if declaration else None
        construct.visible[name] = self._place.this if name == "this" else variable
        if variable and construct.parent:
            construct.parent.uses.setdefault(variable, False)
        return ()

    # Statements

    def _visit_for(self, cursor: Cursor) -> Iterator[Cursor]:
        *header, body = cursor.get_children()
        counter = self._find_counter(header[0]) if header else None
        if counter:
            self._counters[cursor.extent.start.offset] = counter
        # The ends of a range, and the bounds of an iterator, may be computed before the construct.
        construct = self._place.construct
        is_early = (
            (construct is not None and construct.computes_bounds_early)
            or name_kind(cursor) == "CXX_FOR_RANGE_STMT"
            or (counter is not None and counter.shape not in ("scalar", "pointer"))
        )
        with self._moved(evaluated=self._place.evaluated and not is_early):
            yield from header
        yield body

    def _find_counter(self, start: Cursor) -> Variable | None:
        for cursor in walk(start):
            if name_kind(cursor) == "VAR_DECL":
                return self._variables.find(cursor)
            if declaration := find_variable_named(cursor):
                return self._resolve(declaration)
        return None

    def _visit_if(self, cursor: Cursor) -> Iterator[Cursor]:
        if not (construct := self._find_marked(cursor)):
            yield from self._visit_choice(cursor)
            return
        _, probes, *rest = cursor.get_children()
        self._enter(construct)
        yield probes
        association = find_association(construct.directive)
        if association == "standalone":
            return
        if not rest or (name_kind(rest[0]) == "NULL_STMT" and self._text.read(rest[0]) != ";"):
            construct.readable, construct.doubt = False, "its statement can't be parsed"
            return
        statement = rest[0]
        construct.statement = self._describe(statement)
        construct.last_line = max(self._text.find_line(statement.extent.end.line), construct.line)
        doubt = self._place.doubt
        if construct.directive.name == "metadirective":
            construct.doubt = doubt = "a metadirective's choice isn't known"
        # What a lambda's body uses is unsure only to a construct around the lambda.
        evaluated = self._place.evaluated or self._place.construct is self._place.outside
        with self._moved(construct=construct, doubt=doubt, evaluated=evaluated):
            yield statement
        if association == "loop":
            assign_counters(construct, self._walk_nest(statement))

    def _describe(self, statement: Cursor) -> Statement:
        line = self._text.find_line(statement.extent.start.line)
        kind = name_kind(statement)
        if self._find_marked(statement):
            return Statement("directive", line)
        is_expression = not kind.endswith("_STMT")
        return Statement(
            "expression" if is_expression else _STATEMENT_KINDS.get(kind, "other"), line
        )

    def _walk_nest(self, statement: Cursor) -> Iterator[Variable | Construct]:
        cursor: Cursor | None = statement
        while cursor is not None:
            children = list(cursor.get_children())
            if name_kind(cursor) == "COMPOUND_STMT":
                cursor = next(filter(self._starts_nest, children), None)
                continue
            if level := self._find_marked(cursor) or self._counters.get(cursor.extent.start.offset):
                yield level
            cursor = children[-1] if self._starts_nest(cursor) else None

    def _starts_nest(self, cursor: Cursor) -> bool:
        if marked := self._find_marked(cursor):
            return marked.directive.name in TRANSFORMATIONS
        return _STATEMENT_KINDS.get(name_kind(cursor)) in ("for", "block")

    # Directives

    def _find_marked(self, cursor: Cursor) -> Construct | None:
        return self._by_row.get(cursor.location.line) if name_kind(cursor) == "IF_STMT" else None

    def _enter(self, construct: Construct) -> None:
        if construct in self._unplaced:
            self._unplaced.remove(construct)
            place = self._place
            construct.nest_in(place.construct)
            construct.function, construct.in_template = place.function, place.in_template
            construct.readable, construct.doubt = place.readable, place.doubt
            construct.is_apart = place.outside is not None and place.construct is place.outside
            construct.visible["this"] = place.this


def _unwrap(expression: Cursor) -> Cursor:
    """Step through parentheses and implicit conversions."""
    while name_kind(expression) in _WRAPPERS and len(inner := list(expression.get_children())) == 1:
        expression = inner[0]
    return expression


def _find_object(access: Cursor) -> Cursor | None:
    """The object of a member access. libclang shows none for an implicit `this`."""
    operands = (c for c in access.get_children() if not name_kind(c).endswith("_REF"))
    return next(map(_unwrap, operands), None)


def _is_templated(cursor: Cursor | None) -> bool:
    while cursor is not None and "TEMPLATE" not in name_kind(cursor):
        cursor = cursor.semantic_parent
    return cursor is not None


def _lacks_types(construct: Construct) -> bool:
    """Whether a target region in a template has a variable whose type decides its map."""
    if not (construct.in_template and construct.is_target_region):
        return False
    return any(used.shape == "unknown" for inner in construct.walk() for used in inner.uses)


def _defines_main(cursor: Cursor) -> bool:
    kind = name_kind(cursor)
    if kind == "LINKAGE_SPEC":
        return any(map(_defines_main, cursor.get_children()))
    return kind == "FUNCTION_DECL" and cursor.spelling == "main" and bool(cursor.is_definition())
