"""Extend pycparser with GNU C and OpenMP's directives, and record each node's tokens.

What changes no type and names no variable (attributes, `__extension__`, other pragmas) is hidden
from the parser. It stays among the tokens, and so is printed again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from pycparser import c_ast, c_parser

from refc.brackets import MAX_DEPTH, match_bracket, track_depth
from refc.diagnostics import Location, Reporter, make_error, make_unsupported
from refc.directives import Association, Directive
from refc.frontend.pragmas import governs_statement, read_directive
from refc.frontend.tokens import OPENMP, OTHER_PRAGMA, STANDARD_SPELLINGS, classify
from refc.tree import Token

Syntax = Any  # A node of pycparser, which has no annotations for its fields.
_Parser: Any = c_parser.CParser
_SyntaxBase: Any = c_ast.Node

_SPELLINGS = {"SEMI": ";", "RPAREN": ")", "LPAREN": "(", "RBRACKET": "]", "RBRACE": "}"}
_SPELLINGS |= {"LBRACE": "{", "COLON": ":", "COMMA": ",", "EQUALS": "=", "WHILE": "while"}
_BUILT_INS_OF_TYPES = ("__builtin_types_compatible_p", "__builtin_convertvector")


class Pragma(_SyntaxBase):  # type: ignore[misc]
    """A directive, with the statement that it governs."""

    def __init__(self, token: Token):
        self.coord = token
        self.directive: Directive | None = None  # It stays None if it is malformed.
        self.statement: Syntax = None


class Declarators(_SyntaxBase):  # type: ignore[misc]
    """The declarators that share their specifiers."""

    def __init__(self, parts: list[Syntax], coord: Token):
        self.parts, self.coord = parts, coord


class Evaluation(_SyntaxBase):  # type: ignore[misc]
    """An expression statement, or a computed `goto`."""

    def __init__(self, expression: Syntax, coord: Token):
        self.expression, self.coord = expression, coord


def _record_span(name: str) -> Callable[..., Syntax]:
    rule = getattr(_Parser, name)

    def parse(parser: Parser, **options: Any) -> Syntax:
        start = parser.mark()
        return parser.span(rule(parser, **options), start)

    return parse


class Parser(_Parser):  # type: ignore[misc]
    def __init__(self, tokens: Sequence[Token], is_type: Callable[[str], bool], errors: Reporter):
        """`is_type` tells about names that are declared outside these tokens."""
        super().__init__()
        self.spans: dict[Syntax, tuple[int, int]] = {}
        self._all_tokens, self._is_outer_type, self._errors = tokens, is_type, errors
        self._visible = list(_list_visible(tokens))
        remaining = iter(self._visible)
        self._tokens = c_parser._TokenStream(lambda: next(remaining, None))

    def parse_items(self) -> Iterator[Syntax]:
        while self._peek():
            start = self.mark()
            if self._peek_type() == OPENMP:
                yield self._parse_directive()
            elif parts := self._parse_external_declaration():
                is_function = isinstance(parts[0], c_ast.FuncDef)
                item = parts[0] if is_function else Declarators(parts, self._visible[start])
                yield self._span_with_hidden(item, start)

    def parse_whole(self, *, as_type: bool) -> Syntax:
        """Parse all the tokens as a type name, an expression, or an initialiser in braces."""
        if as_type:
            node = self._parse_type_name()
        else:
            is_list = self._peek_type() == "LBRACE"
            node = self._parse_initializer() if is_list else self._parse_expression()
        if self._peek():
            self._parse_error("before: ", None)
        return node

    # Token ranges

    def mark(self) -> int:
        return int(self._tokens.mark())

    def span(self, node: Syntax, start: int) -> Syntax:
        self.spans[node] = self._visible[start].index, self._visible[self.mark() - 1].index
        return node

    def _span_with_hidden(self, node: Syntax, start: int) -> Syntax:
        """Take in the attributes and `asm` before the first token that the parser saw."""
        first, last = self._visible[start].index, self._visible[self.mark() - 1].index
        hidden = range(self._visible[start - 1].index + 1 if start else 0, first)
        first = next((i for i in hidden if self._all_tokens[i].type != OTHER_PRAGMA), first)
        self.spans[node] = first, last
        return node

    _parse_cast_expression = _record_span("_parse_cast_expression")
    _parse_compound_statement = _record_span("_parse_compound_statement")
    _parse_initializer = _record_span("_parse_initializer")
    _parse_type_name = _record_span("_parse_type_name")
    _parse_struct_or_union_specifier = _record_span("_parse_struct_or_union_specifier")
    _parse_enum_specifier = _record_span("_parse_enum_specifier")

    def _tok_coord(self, token: Token) -> Token:
        return token

    # Errors and names

    def _parse_error(self, message: str, place: object) -> NoReturn:
        upcoming = self._peek()
        if not isinstance(place, Token):
            place = upcoming or (self._visible[-1] if self._visible else None)
        if message.startswith("before: "):
            message = f"unexpected '{place.value}'" if place else "unexpected text"
        elif message == "At end of input" or not upcoming:
            message = "unexpected end of input"
        else:
            message = f"{message[0].lower()}{message[1:]} at '{place.value if place else ''}'"
        raise make_error(message, place or Location("refc"))

    def _expect(self, token_type: str) -> Token:
        token: Token = self._advance()
        if token.type == token_type:
            return token
        previous = self._visible[max(self.mark() - 2, 0)]
        if (previous.type, token.type) == ("RPAREN", "LBRACE") and self._is_in_declaration():
            raise make_unsupported("nested function", "a function inside a function", token)
        if previous.type == "ID" and token.type == "ID":
            raise make_error(f"unknown type name '{previous.value}'", previous)
        wanted = f"'{_SPELLINGS[token_type]}'" if token_type in _SPELLINGS else "an identifier"
        raise make_error(f"expected {wanted} before '{token.value}'", token)

    def _is_in_declaration(self) -> bool:
        """Whether the block item that holds the last token read starts with a type."""
        here = start = self.mark() - 1
        while start and self._visible[start - 1].type not in ("SEMI", "LBRACE", "RBRACE"):
            start -= 1
        self._reset(start)
        found = bool(self._starts_declaration())
        self._reset(here + 1)
        return found

    def _is_type_in_scope(self, name: str) -> bool:
        for scope in reversed(self._scope_stack):
            if name in scope:
                return bool(scope[name])
        return self._is_outer_type(name)

    # Declarations

    def _refuse_unknown_type(self) -> None:
        if self._peek_type() == "ID" and self._peek_type(2) in ("ID", "TIMES"):
            raise make_error(f"unknown type name '{self._peek().value}'", self._peek())

    def _parse_external_declaration(self) -> list[Syntax]:
        if self._peek_type() == "ID":
            self._refuse_unknown_type()
            # Old programs leave out `int`.
            implied = replace(self._peek(), type="INT", value="int")
            self._visible.insert(self.mark(), implied)
            start, remaining = self.mark(), iter(self._visible[self.mark() :])
            self._tokens._buffer[start:] = []
            self._tokens._read_token = lambda: next(remaining, None)
        return list(super()._parse_external_declaration())

    def _parse_declaration_specifiers(self, *, allow_no_type: bool = False) -> Syntax:
        specifiers, saw_type, place = super()._parse_declaration_specifiers(allow_no_type)
        if not saw_type:
            self._refuse_unknown_type()
            specifiers["type"].append(c_ast.IdentifierType(["int"], place))
        return specifiers, saw_type, place

    def _parse_pppragma_directive(self) -> Syntax:
        raise make_error("a directive can't stand inside a declaration", self._peek())

    def _parse_designator(self) -> Syntax:
        if opening := self._accept("LBRACKET"):
            index = self._parse_constant_expression()
            if self._accept("ELLIPSIS"):
                index = self._parse_constant_expression()
            self._expect("RBRACKET")
            return c_ast.ArrayDesignator(index, opening)
        return super()._parse_designator()

    # Statements

    def _parse_block_item(self) -> Syntax:
        start = self.mark()
        if self._peek_type() == OPENMP:
            return self._parse_directive()
        item = super()._parse_block_item()
        if isinstance(item, list):
            item = Declarators(item, self._visible[start])
        return self._span_with_hidden(item, start)

    def _parse_pragmacomp_or_statement(self) -> Syntax:
        is_labelled = self._visible[self.mark() - 1].type == "COLON"
        statement = self._parse_statement()
        if isinstance(statement, Pragma) and statement.directive and not statement.statement:
            name = statement.directive.name
            if not is_labelled and name not in ("error", "nothing", "metadirective"):
                message = f"'{name}' governs no statement, so it may only stand in a block"
                self._errors.report(message, statement.coord)
        return statement

    def _parse_statement(self) -> Syntax:
        start = self.mark()
        if self._peek_type() == OPENMP:
            return self._parse_directive()
        if self._peek_type() == "GOTO" and self._peek_type(2) == "TIMES":
            self._advance()
        return self._span_with_hidden(super()._parse_statement(), start)

    def _parse_expression_statement(self) -> Syntax:
        token = self._peek()
        expression = None if self._peek_type() == "SEMI" else self._parse_expression()
        self._expect("SEMI")
        return Evaluation(expression, token) if expression else c_ast.EmptyStatement(token)

    def _parse_labeled_statement(self) -> Syntax:
        if token := self._accept("CASE"):
            value = self._parse_constant_expression()
            if self._accept("ELLIPSIS"):
                self._parse_constant_expression()
            self._expect("COLON")
            statements = [self._parse_statement()] if self._starts_statement() else []
            return c_ast.Case(value, statements, token)
        return super()._parse_labeled_statement()

    def _parse_selection_statement(self) -> Syntax:
        # pycparser would regroup the statements of a switch under their cases.
        if token := self._accept("SWITCH"):
            self._expect("LPAREN")
            value = self._parse_expression()
            self._expect("RPAREN")
            return c_ast.Switch(value, self._parse_pragmacomp_or_statement(), token)
        return super()._parse_selection_statement()

    def _parse_directive(self) -> Syntax:
        start = self.mark()
        token = self._advance()
        pragma, has_statement = Pragma(token), False
        with self._errors.collect():
            pragma.directive = directive = read_directive(token)
            if directive.name == "section":
                pragma.statement = self._parse_section()
            elif governs_statement(directive):
                self._require_statement(directive, token)
                has_statement = True
        if has_statement:  # A syntax error in it ends the parse, so it is not collected.
            pragma.statement = self._parse_pragmacomp_or_statement()
        return self.span(pragma, start)

    def _require_statement(self, directive: Directive, token: Token) -> None:
        if len(self._scope_stack) == 1:
            raise make_error(f"'{directive.name}' may only stand in a function", token)
        if not self._starts_statement():
            wanted = "for loop" if directive.association == Association.LOOP else "statement"
            raise make_error(f"'{directive.name}' must be followed by a {wanted}", token)

    def _parse_section(self) -> Syntax:
        """Parse the statements of a section, which runs to the next one."""
        start = self.mark()
        items = []
        while (token := self._peek()) and token.type != "RBRACE":
            if token.type == OPENMP and token.value.split()[-1] == "section":
                break
            items.append(self._parse_block_item())
        if not items:
            raise make_error("'section' must be followed by a statement", self._visible[start - 1])
        return items[0] if len(items) == 1 else self.span(c_ast.Compound(items), start)

    # Expressions

    def _parse_conditional_expression(self) -> Syntax:
        condition = self._parse_binary_expression()
        if not self._accept("CONDOP"):
            return condition
        then = condition if self._peek_type() == "COLON" else self._parse_expression()
        self._expect("COLON")
        return c_ast.TernaryOp(condition, then, self._parse_conditional_expression())

    def _starts_expression(self, token: Token | None = None) -> bool:
        return bool(super()._starts_expression(token)) or self._peek_type() == "LAND"

    def _parse_unary_expression(self) -> Syntax:
        start = self.mark()
        if token := self._accept("LAND"):  # The address of a label.
            self._expect("ID")
            return self.span(c_ast.Constant("int", "&&", token), start)
        return self.span(super()._parse_unary_expression(), start)

    def _parse_primary_expression(self) -> Syntax:
        start = self.mark()
        token = self._peek()
        if token and token.value in _BUILT_INS_OF_TYPES:
            callee = self._parse_identifier()
            self._expect("LPAREN")
            operands = []
            for ending in ("COMMA", "RPAREN"):
                is_type = self._starts_declaration()
                parse = self._parse_type_name if is_type else self._parse_assignment_expression
                operands.append(parse())
                self._expect(ending)
            return self.span(c_ast.FuncCall(callee, c_ast.ExprList(operands)), start)
        return self.span(super()._parse_primary_expression(), start)

    def _parse_unified_string_literal(self) -> Syntax:
        # pycparser joins adjacent strings in quadratic time.
        first = self._advance()
        parts = [first.value[:-1]]
        while following := self._accept("STRING_LITERAL"):
            parts.append(following.value[following.value.index('"') + 1 : -1])
        return c_ast.Constant("string", f'{"".join(parts)}"', first)

    def _parse_constant(self) -> Syntax:
        token = self._advance()
        return c_ast.Constant("char" if token.type == "CHAR_CONST" else "int", token.value, token)


def _list_visible(tokens: Sequence[Token]) -> Iterator[Token]:
    for token, depth in zip(tokens, track_depth(token.value for token in tokens), strict=True):
        if depth > MAX_DEPTH:
            raise make_error(f"brackets are nested more than {MAX_DEPTH} deep", token)
    index = 0
    while index < len(tokens):
        token = tokens[index]
        index += 1
        if token.type == "STRAY":
            raise make_error(f"stray {token.value!r} in the program", token)
        if token.type == "ATTRIBUTE":
            index = find_closing(tokens, index) + 1
        elif token.type == "LBRACKET" and tokens[index : index + 1] and tokens[index].value == "[":
            index = find_closing(tokens, index - 1) + 1
        elif token.type == "LOCAL_LABEL":
            while index < len(tokens) and tokens[index].type != "SEMI":
                index += 1
        elif token.type == "ASM":
            while index < len(tokens) and tokens[index].type != "LPAREN":
                index += 1
            end = find_closing(tokens, index)
            yield from _list_asm_operands(token, tokens[index : end + 1])
            index = end + 1
        elif token.value in STANDARD_SPELLINGS:
            yield replace(token, value=STANDARD_SPELLINGS[token.value])
        elif token.type == "FLOAT" and _is_named_by_typedef(tokens, index):
            yield replace(token, type="ID")
        elif token.type not in ("EXTENSION", OTHER_PRAGMA):
            yield token


def _is_named_by_typedef(tokens: Sequence[Token], following: int) -> bool:
    """Whether this declares `_Float32` or its like, as glibc does for compilers that lack them."""
    return tokens[following - 1].value != "float" and (
        following < len(tokens) and tokens[following].type == "SEMI"
    )


def find_closing(tokens: Sequence[Token], opening: int) -> int:
    distance = match_bracket(tokens[index].value for index in range(opening, len(tokens)))
    if distance is None:
        raise make_error("this bracket is never closed", tokens[min(opening, len(tokens) - 1)])
    return opening + distance


def _list_asm_operands(keyword: Token, group: Sequence[Token]) -> Iterator[Token]:
    """Show `asm("" : "=r"(a) : "r"(b))` as `0, (a), (b)`, so that its variables are bound."""
    index = 1
    started = False
    while index < len(group) - 1:
        if group[index].type == "LPAREN":
            if not started:
                yield replace(keyword, type=classify("0"), value="0")
            started = True
            end = find_closing(group, index)
            yield replace(group[index], type="COMMA", value=",")
            yield from group[index : end + 1]
            index = end
        index += 1
