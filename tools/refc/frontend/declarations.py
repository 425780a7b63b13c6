"""Turn pycparser's declarations into types and symbols."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from pycparser import c_ast

from refc.frontend import types
from refc.frontend.environment import Environment
from refc.frontend.expressions import evaluate, find_type
from refc.frontend.parser import Syntax, find_closing
from refc.frontend.tokens import has_pack_pragma
from refc.frontend.types import UNKNOWN
from refc.tree import (
    Array,
    Field,
    Function,
    Named,
    Node,
    Opaque,
    Pointer,
    Qualified,
    Record,
    Symbol,
    SymbolKind,
    Token,
    Type,
    make_tag_key,
)

_LAYOUT_WORDS = {"aligned", "packed", "_Alignas", "alignas"}
_RETYPING_WORDS = {"vector_size", "ext_vector_type", "mode"}
_INFERRED = Opaque("__auto_type")


class DeclarationBinder:
    def __init__(self, environment: Environment, bind: Callable[[Syntax], Node]):
        """`bind` binds the expressions in a declaration."""
        self._env, self._bind = environment, bind
        self._records: dict[Syntax, Record] = {}  # Declarators share their specifiers.
        self._open_records: list[Record] = []
        self._operands: list[Node] = []  # The expressions of the type being read.
        self._packs = has_pack_pragma(environment.tokens)

    # Declarations

    def bind_declaration(self, syntax: Syntax, parts: list[Syntax]) -> Node:
        node = self._env.make_node("declaration", syntax)
        node.children = [self.bind_declarator(part, node) for part in parts]
        if syntax not in self._env.spans:
            node.last = max(child.last for child in node.children)
        return node

    def bind_declarator(self, part: Syntax, whole: Node, *, is_parameter: bool = False) -> Node:
        if isinstance(part, c_ast.StaticAssert):
            return self._env.make_node("expression", part, [self._bind(part.cond)])
        written = self.bind_type(part.type, is_forward=not part.name)
        if not part.name:
            return self._env.make_node("declarator", part, [written])
        token = _find_name(part.type)
        written.first = written.last = token.index
        node = Node("declarator", "", [written], self._env.tokens, token.index, token.index)
        type = types.decay(find_type(written)) if is_parameter else find_type(written)
        node.symbol = symbol = self._declare(part, type, token, whole)
        symbol.is_parameter = is_parameter
        if initialiser := getattr(part, "init", None):
            value = self._bind(initialiser)
            node.children, node.last = [written, value], value.last
            self._complete(symbol, value)
        is_definition = initialiser or not (symbol.definition or "extern" in part.storage)
        if symbol.kind == "variable" and is_definition:
            symbol.definition = node
        return node

    def _declare(self, part: Syntax, type: Type, token: Token, whole: Node) -> Symbol:
        kind: SymbolKind = "function" if isinstance(types.strip(type), Function) else "variable"
        kind = "typedef" if isinstance(part, c_ast.Typedef) else kind
        attributes = set() if kind == "function" else self._read_attributes(whole)
        if attributes & _RETYPING_WORDS:
            type = UNKNOWN
        symbol = self._env.scope.symbols.get(token.value)
        has_linkage = not self._env.scope.parent or kind != "variable" or "extern" in part.storage
        if symbol and symbol.kind == kind and has_linkage:
            self._env.mark_declaration(token, symbol)
            lacks_prototype = isinstance(type, Function) and type.parameters is None
            is_incomplete = isinstance(type, Array) and not type.complete
            if kind != "typedef" and not (lacks_prototype or is_incomplete):
                symbol.type = type
        else:
            if symbol and not self._env.is_system:
                self._env.errors.report(f"'{token.value}' is declared twice in this scope", token)
            symbol = self._env.add_symbol(token.value, kind, type, token)
            symbol.declaration = whole
        stated = [word for word in part.storage if word in ("static", "extern", "register")]
        if symbol.storage != "static":
            symbol.storage = stated[0] if stated else None
        symbol.is_thread_local = "_Thread_local" in part.storage
        symbol.is_aligned |= bool(attributes & _LAYOUT_WORDS)
        if not symbol.is_local:
            _name_anonymous_record(symbol)
        return symbol

    def _read_attributes(self, node: Node) -> set[str]:
        """Read the words of a declaration's attributes. Those in braces belong to a record."""
        words: set[str] = set()
        index = node.first
        while index <= node.last:
            token = self._env.tokens[index]
            if token.type == "LBRACE" and node.kind != "record":
                index = find_closing(self._env.tokens, index)
            elif token.type in ("ATTRIBUTE", "_ALIGNAS"):
                end = find_closing(self._env.tokens, index + 1)
                words.update(inner.value for inner in self._env.tokens[index:end])
            index += 1
        return words | {word.strip("_") for word in words}

    def _complete(self, symbol: Symbol, value: Node) -> None:
        """Take from an initialiser what the declarator leaves open."""
        plain = types.strip(symbol.type)
        if plain == _INFERRED:
            symbol.type = types.decay(find_type(value))
        elif isinstance(plain, Array) and not plain.complete:
            symbol.type = replace(plain, length=_count_elements(plain, value), complete=True)
        elif types.is_const(symbol.type) and types.is_integer(plain):
            symbol.value = evaluate(value, through_const=True)

    # Types

    def bind_type(self, syntax: Syntax, *, is_forward: bool = False) -> Node:
        outer, self._operands = self._operands, []
        is_record = isinstance(syntax, c_ast.Struct | c_ast.Union)
        type = (
            self._read_record(syntax, is_forward=is_forward)
            if is_record
            else self._read_type(syntax)
        )
        node = self._env.make_node("type", syntax, self._operands)
        node.type, self._operands = type, outer
        return node

    def _bind_operand(self, syntax: Syntax) -> Node:
        node = self._bind(syntax)
        self._operands.append(node)
        return node

    def _read_type(self, syntax: Syntax) -> Type:
        match syntax:
            case c_ast.Typename():
                return self._read_type(syntax.type)
            case c_ast.TypeDecl():
                return types.qualify(self._read_type(syntax.type), syntax.quals or [])
            case c_ast.PtrDecl():
                return types.qualify(Pointer(self._read_type(syntax.type)), syntax.quals)
            case c_ast.ArrayDecl():
                element = self._read_type(syntax.type)
                if syntax.dim is None or getattr(syntax.dim, "name", "") == "*":
                    return Array(element, None, complete=False)
                return Array(element, evaluate(self._bind_operand(syntax.dim)))
            case c_ast.FuncDecl():
                return self._read_function(syntax)
            case c_ast.TypeOf():
                return find_type(self._bind_operand(syntax.expr))
            case c_ast.IdentifierType():
                return self._read_specifiers(syntax)
        assert isinstance(syntax, c_ast.Struct | c_ast.Union | c_ast.Enum)
        return self._read_record(syntax)

    def _read_specifiers(self, syntax: Syntax) -> Type:
        name = syntax.names[0]
        if name in ("__auto_type", "__builtin_va_list"):
            return Opaque(name)
        if syntax.coord and self._env.tokens[syntax.coord.index].type == "TYPEID":
            symbol = self._env.find(name, syntax.coord)
            return Named(symbol) if symbol else UNKNOWN
        return types.make_scalar(syntax.names)

    def _read_function(self, syntax: Syntax) -> Function:
        result = self._read_type(syntax.type)
        listed = syntax.args.params if syntax.args else []
        if not listed or isinstance(listed[0], c_ast.ID):
            return Function(result, None)
        with self._env.enter_scope():
            parameters = tuple(
                node.symbol.type if node.symbol else types.decay(find_type(node.children[0]))
                for node in self.bind_parameters(listed)
            )
        variadic = isinstance(listed[-1], c_ast.EllipsisParam)
        return Function(result, () if parameters == (types.VOID,) else parameters, variadic)

    def bind_parameters(self, listed: list[Syntax]) -> list[Node]:
        return [
            self.bind_declarator(part, self._env.make_node("declaration", part), is_parameter=True)
            for part in listed
            if isinstance(part, c_ast.Decl | c_ast.Typename)
        ]

    def _read_record(self, syntax: Syntax, *, is_forward: bool = False) -> Record:
        if syntax in self._records:
            return self._records[syntax]
        is_enum = isinstance(syntax, c_ast.Enum)
        members = syntax.values if is_enum else syntax.decls
        first, last = self._env.spans.get(syntax, (syntax.coord.index, syntax.coord.index))
        token = next(
            (t for t in self._env.tokens[first : last + 1] if t.value == syntax.name), None
        )
        key = make_tag_key(syntax.name) if token else None
        symbol = None
        if token and key:
            declares = members is not None or (is_forward and self._env.scope.parent)
            symbol = self._env.scope.symbols.get(key) if declares else self._env.find(key, token)
            token.symbol = symbol
        if symbol is None:
            symbol = self._env.add_symbol(key, "tag", UNKNOWN, token or self._env.tokens[first])
            symbol.type = Record(type(syntax).__name__.lower(), syntax.name, symbol)
        record = symbol.type
        assert isinstance(record, Record)
        self._records[syntax] = record
        if members is not None:
            self._define_record(record, members, first, last)
        return record

    def _define_record(self, record: Record, members: Syntax, first: int, last: int) -> None:
        if record.definition and not self._env.is_system:
            self._env.errors.report(
                f"'{record.keyword} {record.tag}' is defined twice", self._env.tokens[first]
            )
            return
        while last + 1 < len(self._env.tokens) and self._env.tokens[last + 1].type == "ATTRIBUTE":
            last = find_closing(self._env.tokens, last + 2)
        record.enclosing = self._open_records[-1] if self._open_records else None
        self._open_records.append(record)
        start = len(self._operands)
        if record.keyword == "enum":
            self._read_enumerators(record, members.enumerators)
        else:
            record.fields = [self._read_field(m) for m in members if isinstance(m, c_ast.Decl)]
        self._open_records.pop()
        node = Node(
            "record", "", self._operands[start:], self._env.tokens, first, last, record.symbol
        )
        record.definition = record.symbol.declaration = node
        attributes = self._read_attributes(node)
        record.symbol.is_aligned = self._packs or bool(
            attributes & (_LAYOUT_WORDS | _RETYPING_WORDS)
        )

    def _read_field(self, member: Syntax) -> Field:
        if member.bitsize:
            self._bind_operand(member.bitsize)
        return Field(member.name, self._read_type(member.type), member.bitsize is not None)

    def _read_enumerators(self, record: Record, enumerators: list[Syntax]) -> None:
        value: int | None = 0
        for enumerator in enumerators:
            if enumerator.value:
                value = evaluate(self._bind_operand(enumerator.value))
            symbol = self._env.add_symbol(enumerator.name, "enumerator", record, enumerator.coord)
            symbol.value = value
            value = None if value is None else value + 1


def _find_name(declarator: Syntax) -> Token:
    while not isinstance(declarator, c_ast.TypeDecl):
        declarator = declarator.type
    token: Token = declarator.coord
    return token


def _name_anonymous_record(symbol: Symbol) -> None:
    """Give each record without a tag in a symbol's type an alias, made from that symbol."""
    if symbol.kind == "typedef":
        _name_records_in(symbol.type, f"(*({symbol.name} *)0)", symbol.name)
    else:
        _name_records_in(symbol.type, symbol.name, None)


def _name_records_in(type: Type, lvalue: str, name: str | None) -> None:
    if isinstance(type, Qualified):
        _name_records_in(type.base, lvalue, name)
    elif isinstance(type, Array | Pointer):
        _name_records_in(types.dereference(type), f"{lvalue}[0]", None)
    elif isinstance(type, Record) and not type.alias:
        type.alias = name or f"__typeof__({lvalue})"
        for member in type.fields:
            if member.name:
                _name_records_in(member.type, f"{lvalue}.{member.name}", None)


def _count_elements(array: Array, value: Node) -> int | None:
    """Count an initialiser's elements, unless designators or left-out braces take more care."""
    if value.kind == "string":
        text = find_type(value)
        return text.length if isinstance(text, Array) else None
    if types.is_integer(array.element) and value.children and value.children[0].kind == "string":
        return _count_elements(array, value.children[0])
    if types.is_scalar(array.element):
        plain = all(child.kind != "designated" for child in value.children)
    else:
        whole = ("braces", "string") if types.is_array(array.element) else ("braces",)
        plain = all(child.kind in whole for child in value.children)
    return len(value.children) if plain else None
