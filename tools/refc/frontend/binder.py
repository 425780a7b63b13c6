"""Turn pycparser's statements and expressions into `Node`s whose names are bound to symbols."""

from __future__ import annotations

from collections.abc import Callable

from pycparser import c_ast

from refc.frontend import types
from refc.frontend.declarations import DeclarationBinder
from refc.frontend.environment import Environment
from refc.frontend.expressions import find_field, find_type
from refc.frontend.parser import Declarators, Evaluation, Pragma, Syntax
from refc.frontend.tokens import classify
from refc.tree import Node, Record, Symbol

FUNCTION_NAMES = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")
# The back end may know more of these than the preprocessor's headers do.
_RESERVED_PREFIXES = ("__builtin_", "__atomic_", "__sync_", "omp_", "ompx_", "kmp_", "llvm_omp_")
_JUMPS = {c_ast.Break: "break", c_ast.Continue: "continue"}


def is_predeclared(name: str) -> bool:
    return name in FUNCTION_NAMES or name.startswith(_RESERVED_PREFIXES)


class Binder:
    def __init__(
        self, environment: Environment, bind_pragma: Callable[[Pragma], Node] | None = None
    ):
        """`bind_pragma` makes the node of a directive. A fragment holds none."""
        self._env, self._bind_pragma = environment, bind_pragma
        self._declarations = DeclarationBinder(environment, self.bind)
        self.function: Symbol | None = None

    def bind(self, syntax: Syntax) -> Node:
        match syntax:
            case c_ast.ID():
                return self._bind_name(syntax)
            case c_ast.Constant():
                kind = {"int": "number", "char": "character"}.get(syntax.type, "string")
                return self._env.make_node(kind, syntax, (), syntax.value)
            case c_ast.BinaryOp():
                return self._bind_binary(syntax)
            case c_ast.Assignment():
                return self._bind_all("assignment", syntax, syntax.lvalue, syntax.rvalue)
            case c_ast.ArrayRef():
                node = self._bind_all("subscript", syntax, syntax.name, syntax.subscript)
                return self._end_postfix(node, syntax, 1)
            case c_ast.UnaryOp() if syntax.op in ("p++", "p--"):
                node = self._env.make_node(
                    "postfix", syntax, [self.bind(syntax.expr)], syntax.op[1:]
                )
                return self._end_postfix(node, syntax, 1)
            case c_ast.UnaryOp():
                kind = "sizeof" if classify(syntax.op) == "SIZEOF" else "unary"
                return self._bind_all(kind, syntax, syntax.expr)
            case c_ast.FuncCall():
                return self._bind_call(syntax)
            case c_ast.StructRef():
                return self._bind_member(syntax)
            case c_ast.Cast():
                return self._bind_all("cast", syntax, syntax.to_type, syntax.expr)
            case c_ast.Typename():
                return self._declarations.bind_type(syntax)
            case c_ast.TernaryOp():
                return self._bind_all(
                    "conditional", syntax, syntax.cond, syntax.iftrue, syntax.iffalse
                )
            case c_ast.ExprList():
                return self._bind_commas(syntax)
            case c_ast.InitList():
                return self._bind_all("braces", syntax, *syntax.exprs)
            case c_ast.NamedInitializer():
                indices = [d.expr for d in syntax.name if isinstance(d, c_ast.ArrayDesignator)]
                return self._bind_all("designated", syntax, *indices, syntax.expr)
            case c_ast.CompoundLiteral():
                return self._bind_all("compound literal", syntax, syntax.type, syntax.init)
            case c_ast.GenericSelection():
                choices = (
                    part for choice in syntax.associations for part in (choice.type, choice.expr)
                )
                return self._bind_all("generic", syntax, syntax.expr, *choices)
        return self._bind_statement(syntax)

    def _bind_all(self, kind: str, syntax: Syntax, *parts: Syntax) -> Node:
        children = [self.bind(part) for part in parts if part is not None]
        return self._env.make_node(kind, syntax, children, getattr(syntax, "op", ""))

    def _end_postfix(self, node: Node, syntax: Syntax, closing_tokens: int) -> Node:
        """Extend a node over its closing tokens. The parser spans only the whole of `a[i]++`."""
        if syntax not in self._env.spans:
            node.last += closing_tokens
        return node

    def _bind_name(self, syntax: Syntax, *, is_called: bool = False) -> Node:
        node = self._env.make_node("name", syntax, (), syntax.name)
        node.symbol = self._env.find(syntax.name, syntax.coord)
        if not (node.symbol or is_called or is_predeclared(syntax.name) or self._env.is_system):
            self._env.errors.report(f"'{syntax.name}' is not declared", syntax.coord)
        return node

    def _bind_binary(self, syntax: Syntax) -> Node:
        chain = []  # Without recursion, since generated code has very long sums.
        while isinstance(syntax, c_ast.BinaryOp):
            chain.append(syntax)
            syntax = syntax.left
        node = self.bind(syntax)
        for link in reversed(chain):
            node = self._env.make_node("binary", link, [node, self.bind(link.right)], link.op)
        return node

    def _bind_commas(self, syntax: Syntax) -> Node:
        node, *rest = map(self.bind, syntax.exprs)
        for right in rest:
            node = Node("binary", ",", [node, right], self._env.tokens, node.first, right.last)
        node.first, node.last = self._env.spans.get(syntax, (node.first, node.last))
        return node

    def _bind_call(self, syntax: Syntax) -> Node:
        is_name = isinstance(syntax.name, c_ast.ID)
        callee = self._bind_name(syntax.name, is_called=True) if is_name else self.bind(syntax.name)
        arguments = syntax.args.exprs if syntax.args else []
        if callee.operator == "__builtin_offsetof":
            arguments = [arguments[0], *_list_indices(arguments[1])]
        node = self._env.make_node("call", syntax, [callee, *map(self.bind, arguments)])
        if callee.operator == "__builtin_offsetof":
            node.type = types.SIZE
        elif callee.operator == "__builtin_va_arg":
            node.type = node.children[-1].type
        return self._end_postfix(node, syntax, 1 if arguments else 2)

    def _bind_member(self, syntax: Syntax) -> Node:
        field = self._env.make_node("field", syntax.field, (), syntax.field.name)
        node = self._env.make_node("member", syntax, [self.bind(syntax.name), field], syntax.type)
        owner = find_type(node.children[0])
        record = types.strip(types.find_element(owner) or owner)
        if isinstance(record, Record) and record.definition and not find_field(node):
            message = f"'{node.children[0].text}' has no member '{syntax.type}{field.operator}'"
            self._env.errors.report(message, field.token)
        return node

    def _bind_statement(self, syntax: Syntax) -> Node:
        match syntax:
            case Evaluation():
                return self._bind_all("expression", syntax, syntax.expression)
            case Declarators():
                return self._declarations.bind_declaration(syntax, syntax.parts)
            case c_ast.DeclList():
                return self._declarations.bind_declaration(syntax, syntax.decls)
            case c_ast.Compound():
                with self._env.enter_scope():
                    return self._bind_all("block", syntax, *syntax.block_items or ())
            case c_ast.For():
                with self._env.enter_scope():
                    empty = self._env.make_node("empty", syntax)
                    parts = (syntax.init, syntax.cond, syntax.next, syntax.stmt)
                    children = [self.bind(part) if part else empty for part in parts]
                    return self._env.make_node("for", syntax, children)
            case c_ast.If():
                return self._bind_all("if", syntax, syntax.cond, syntax.iftrue, syntax.iffalse)
            case c_ast.While() | c_ast.Switch():
                return self._bind_all(
                    type(syntax).__name__.lower(), syntax, syntax.cond, syntax.stmt
                )
            case c_ast.DoWhile():
                return self._bind_all("do", syntax, syntax.stmt, syntax.cond)
            case c_ast.Return():
                return self._bind_all("return", syntax, syntax.expr)
            case c_ast.Case() | c_ast.Default():
                return self._bind_all("case", syntax, getattr(syntax, "expr", None), *syntax.stmts)
            case c_ast.Label():
                return self._env.make_node("label", syntax, [self.bind(syntax.stmt)], syntax.name)
            case c_ast.Goto():
                return self._env.make_node("goto", syntax, (), syntax.name)
            case c_ast.StaticAssert():
                return self._declarations.bind_declaration(syntax, [syntax])
            case c_ast.FuncDef():
                return self._bind_function(syntax)
            case Pragma() if self._bind_pragma:
                return self._bind_pragma(syntax)
        return self._env.make_node(_JUMPS.get(type(syntax), "empty"), syntax)

    def _bind_function(self, syntax: Syntax) -> Node:
        node = self._env.make_node("function", syntax)
        name = self._declarations.bind_declarator(syntax.decl, node)
        node.symbol = symbol = name.symbol
        if symbol is None or not isinstance(syntax.decl.type, c_ast.FuncDecl):
            self._env.errors.report("a function's definition needs a parameter list", name.token)
            return self._env.make_node("empty", syntax)
        # `extern inline` and `begin declare variant` allow a second definition.
        symbol.definition, self.function = node, symbol
        listed = syntax.decl.type.args.params if syntax.decl.type.args else []
        with self._env.enter_scope():
            parameters = self._declarations.bind_parameters([*listed, *(syntax.param_decls or ())])
            for old_style in listed:
                if (
                    isinstance(old_style, c_ast.ID)
                    and old_style.name not in self._env.scope.symbols
                ):
                    implied = self._env.add_symbol(
                        old_style.name, "variable", types.INT, old_style.coord
                    )
                    implied.is_parameter = True
            node.children = [*parameters, self.bind(syntax.body)]
        self.function = None
        return node


def _list_indices(designator: Syntax) -> list[Syntax]:
    """List the subscripts in the second argument of `offsetof`, whose other names are members."""
    indices = []
    while not isinstance(designator, c_ast.ID):
        if isinstance(designator, c_ast.ArrayRef):
            indices.append(designator.subscript)
        designator = designator.name
    return indices[::-1]
