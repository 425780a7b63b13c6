"""One file as refc holds it: tokens, types, names, syntax, and OpenMP's constructs.

These refer to each other in every direction. A type names its symbol, a symbol its declaration,
and a statement its construct. So they stand together here, and what works on them stands in
`frontend`, `analysis` and `lowering`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from refc.diagnostics import Location
from refc.directives import Clause, Directive, Expression, ListItem

# Tokens


@dataclass(frozen=True, slots=True)
class MacroUse:
    """Source text that became the tokens from `first` to `last`."""

    text: str
    first: int
    last: int
    is_library: bool  # Whether the names in `text` are all that it takes from the program.


@dataclass(eq=False, slots=True)
class Token:
    type: str
    value: str
    lineno: int
    column: int
    filename: str
    spaced: bool = False  # Whether white space preceded it after preprocessing.
    index: int = 0
    before: str = ""  # The source since the last token: comments, `#` lines, inactive branches.
    spelling: str | None = None  # As written. None if a macro or an `#include` made it.
    macro: MacroUse | None = None
    symbol: Symbol | None = None
    declares: bool = False  # Whether it introduces its symbol, and so is no use of it.
    construct: Construct | None = None

    @property
    def is_included(self) -> bool:
        """Whether an `#include` line that stays in the output stands for it."""
        return self.spelling is None and self.macro is None


def locate_in_directive(token: Token, offset: int) -> Location:
    """Locate an offset of a directive's text in the source.

    The preprocessor respaces a directive, so only characters that are no white space count.
    """
    spelled, wanted = token.spelling or "", "".join(token.value[: offset + 1].split())
    line, column, matched = token.lineno, token.column, 0
    for character in spelled.replace("\\\n", "\n"):
        if not character.isspace():
            if not wanted.startswith(character, matched):
                break  # A macro or a comment.
            matched += 1
            if matched == len(wanted):
                return Location(token.filename, line, column)
        line, column = (line + 1, 1) if character == "\n" else (line, column + 1)
    return Location(token.filename, token.lineno, token.column)


# Types


@dataclass(frozen=True)
class Scalar:
    """An arithmetic type or `void`, under one spelling: `unsigned long`, `double _Complex`."""

    name: str


@dataclass(frozen=True)
class Pointer:
    target: Type


@dataclass(frozen=True, eq=False)
class Array:
    """An array. Without a `length`, it is incomplete, or only the program can tell its size."""

    element: Type
    length: int | None
    complete: bool = True
    identity: object = field(default_factory=object, repr=False)  # Its qualified copies share it.

    @property
    def is_variable_length(self) -> bool:
        return self.length is None and self.complete


@dataclass(frozen=True)
class Function:
    result: Type
    parameters: tuple[Type, ...] | None  # None without a prototype.
    variadic: bool = False


@dataclass(frozen=True)
class Field:
    name: str | None  # None for an anonymous struct or union, and for padding bits.
    type: Type
    is_bit_field: bool


@dataclass(eq=False)
class Record:
    """A struct, union or enum."""

    keyword: str
    tag: str | None
    symbol: Symbol = field(repr=False)
    fields: list[Field] = field(default_factory=list, repr=False)
    definition: Node | None = field(default=None, repr=False)  # With its attributes.
    enclosing: Record | None = None  # The record inside whose braces it is defined.
    alias: str | None = None  # How to name a file-scope record that has no tag.


@dataclass(frozen=True)
class Named:
    """A use of a typedef."""

    symbol: Symbol


@dataclass(frozen=True)
class Qualified:
    base: Type
    qualifiers: tuple[str, ...]  # const, volatile or _Atomic. `restrict` is not kept.


@dataclass(frozen=True)
class Opaque:
    """A type that we can't look into. `spelling` is None if we can't even name it."""

    spelling: str | None = None


Type = Scalar | Pointer | Array | Function | Record | Named | Qualified | Opaque


# Names


SymbolKind = Literal["variable", "function", "typedef", "enumerator", "tag"]


@dataclass(eq=False)
class Symbol:
    """All declarations of one entity. An enumerator's type is its enum."""

    name: str
    kind: SymbolKind
    type: Type = field(repr=False)
    position: int = -1  # The index of the token that first names it; -1 outside the unit's tokens.
    storage: str | None = None  # static, extern or register.
    is_local: bool = False  # Declared in a function, as a parameter too.
    is_parameter: bool = False
    is_system: bool = False
    is_aligned: bool = False  # An attribute or `_Alignas` changes its layout.
    is_thread_local: bool = False
    value: int | None = None  # Of an enumerator, or of a const integer with a constant initialiser.
    declaration: Node | None = field(default=None, repr=False)  # The first, whole.
    definition: Node | None = field(default=None, repr=False)  # A `function` or `declarator` node.
    threadprivate: bool = False
    declare_target: str | None = None  # enter, link or local.
    device_type: str = "any"

    @property
    def is_static(self) -> bool:
        """Whether it has static storage duration."""
        return not self.is_local or self.storage in ("static", "extern")

    @property
    def is_per_thread(self) -> bool:
        return self.threadprivate or self.is_thread_local


class Scope:
    """Names by position, so that a clause can be bound after its function has been read.

    A tag's key is its name after `struct `, whatever its keyword.
    """

    def __init__(
        self, parent: Scope | None, fallback: Callable[[str], Symbol | None] | None = None
    ):
        self.parent = parent
        self.symbols: dict[str, Symbol] = {}
        self.reductions: list[tuple[int, str, DeclaredReduction]] = []  # Position and identifier.
        self._fallback = fallback

    def find(self, key: str, before: int | None = None) -> Symbol | None:
        scope = self
        while True:
            symbol = scope.symbols.get(key)
            if symbol and (before is None or symbol.position < before):
                return symbol
            if scope.parent is None:
                return scope._fallback(key) if scope._fallback else None
            scope = scope.parent


def make_tag_key(tag: str) -> str:
    return f"struct {tag}"


# Syntax


@dataclass(eq=False, slots=True)
class Node:
    """An expression, a statement or a declaration.

    | kind                      | operator         | children                                  |
    | name                      | the identifier   |                                           |
    | number, character, string | its spelling     |                                           |
    | unary, postfix            | `-`, `&`, `++`   | the operand                               |
    | sizeof                    | sizeof, _Alignof | an expression or a `type`                 |
    | binary, assignment        | `+`, `,`, `+=`   | left, right                               |
    | conditional               |                  | condition, then, otherwise                |
    | call, subscript           |                  | the callee or array, its arguments        |
    | member                    | `.` or `->`      | the object, a `field` (named by operator) |
    | cast, compound literal    |                  | a `type`, the operand or `braces`         |
    | type, record              |                  | the expressions in it, such as lengths    |
    | braces, designated        |                  | initialisers; designators, then the value |
    | generic                   |                  | the controlling expression, the choices   |
    | block                     |                  | items; also a statement expression        |
    | expression, return        |                  | the expression, if any                    |
    | for                       |                  | init, test, increment (or `empty`), body  |
    | while, switch, do, if     |                  | as written                                |
    | label, goto, case         | the label        | a case's value, the statements            |
    | break, continue, empty    |                  |                                           |
    | declaration               |                  | `declarator`s                             |
    | declarator                |                  | its `type`, then any initialiser          |
    | function                  |                  | its parameters' `declarator`s, the body   |
    | directive                 |                  | the statement that it governs, if any     |

    Parentheses make no node, but an expression's tokens include those around it.
    """

    kind: str
    operator: str
    children: Sequence[Node]
    tokens: Sequence[Token] = field(repr=False)  # The unit's, a clause's or a system header's.
    first: int
    last: int
    symbol: Symbol | None = None  # Of a name, declarator or function.
    type: Type | None = field(default=None, repr=False)  # Of a `type`; see also `find_type`.
    construct: Construct | None = field(default=None, repr=False)  # Of a directive.

    @property
    def token(self) -> Token:
        return self.tokens[self.first]

    @property
    def own_tokens(self) -> Sequence[Token]:
        return self.tokens[self.first : self.last + 1]

    @property
    def text(self) -> str:
        """Its tokens, with macros expanded, for messages and comparisons."""
        return " ".join(token.value for token in self.own_tokens)

    @property
    def is_dereference(self) -> bool:
        return self.kind == "unary" and self.operator == "*"

    @property
    def is_store(self) -> bool:
        """Whether it assigns, increments or decrements its first child."""
        return self.kind == "assignment" or self.operator in ("++", "--")

    def walk(self, *, into_directives: bool = True) -> Iterator[Node]:
        """Visit it and its descendants in source order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            if into_directives or node.construct is None:
                pending += reversed(node.children)

    def uses(self, symbol: Symbol) -> bool:
        return any(node.symbol is symbol for node in self.walk())

    def unwrap(self) -> Node:
        """Look through braces around a single statement."""
        node = self
        while node.kind == "block" and len(node.children) == 1:
            node = node.children[0]
        return node


# What analysis finds in the code that a directive governs


@dataclass(frozen=True, eq=False)
class CanonicalLoop:
    """`for (counter = lower; counter test upper; counter += step)`, or `-=` if it `subtracts`."""

    node: Node
    counter: Symbol
    lower: Node
    test: str
    upper: Node
    step: Node | None  # None stands for 1.
    subtracts: bool
    increases: bool

    @property
    def body(self) -> Node:
        return self.node.children[3]

    @property
    def operands(self) -> list[Node]:
        return [node for node in (self.lower, self.upper, self.step) if node]

    @property
    def is_inclusive(self) -> bool:
        return self.test in ("<=", ">=")


@dataclass(frozen=True, eq=False)
class Level:
    """A loop of the source, or the `grid` or `tile` part of another level."""

    loop: CanonicalLoop | None = None
    whole: Level | None = None
    size: Node | int = 1  # Of a tile.
    part: str = ""


@dataclass(eq=False)
class LoopNest:
    collapsed: int  # How many levels the directive shares out. The rest run in order.
    loops: list[CanonicalLoop] = field(default_factory=list)
    levels: list[Level] = field(default_factory=list)
    transformations: list[Construct] = field(default_factory=list)  # Those inside it.


@dataclass(frozen=True)
class Atomic:
    """The statement of an `atomic` construct, in the specification's letters.

    | kind    | what happens to x                                                          |
    | read    | nothing                                                                    |
    | write   | x = expr                                                                   |
    | update  | x = x operator expr, or expr operator x if `swapped`; no expr stands for 1 |
    | compare | x = expr if x operator e, or if e operator x if `swapped`                  |
    """

    kind: str
    x: Node
    expr: Node | None = None
    operator: str = ""
    swapped: bool = False
    e: Node | None = None  # The very node `expr` in a minimum or maximum.
    v: Node | None = None
    captures: str = "old"  # What v gets: the `old` value, the `new`, or the old if it `failed`.
    r: Node | None = None  # Gets the comparison's result.


@dataclass(frozen=True)
class DeclaredReduction:
    """One type's part of a `declare reduction`."""

    type: Type
    variables: dict[str, Symbol]  # omp_out, omp_in, omp_priv and omp_orig.
    combiner: list[Node]
    initial_value: Node | None  # From `omp_priv = …`.
    initial_call: Node | None

    @property
    def reads_original(self) -> bool:
        initialisers = filter(None, (self.initial_value, self.initial_call))
        return any(node.uses(self.variables["omp_orig"]) for node in initialisers)


# Constructs


@dataclass(frozen=True)
class Attribute:
    """A data-sharing attribute such as `private`, or a mapping: `map:to`, `map:pointer`."""

    kind: str
    origin: Literal["explicit", "predetermined", "implicit"]
    clause: Clause | None = None
    item: ListItem | None = None

    @property
    def is_whole(self) -> bool:
        """Whether it is for the variable itself, and not for a part or what it points to."""
        return self.item is None or self.item.is_name


@dataclass(frozen=True)
class Schedule:
    kind: str
    chunk: str | None = None
    modifiers: tuple[str, ...] = ()


@dataclass(eq=False)
class Leaf:
    """One of the constructs that a directive stands for: `parallel for` has two."""

    name: str
    construct: Construct = field(repr=False)
    clauses: tuple[Clause, ...]
    parent: Leaf | None = field(repr=False)  # In its own directive, or in the enclosing one.
    inner: Leaf | None = field(default=None, repr=False)  # The next of its own directive.
    # From analysis:
    attributes: dict[Symbol, list[Attribute]] = field(default_factory=dict)
    used: dict[Symbol, Token] = field(default_factory=dict)  # Outer variables, by their first use.
    schedule: Schedule | None = None

    @property
    def token(self) -> Token:
        return self.construct.token

    def find_all(self, name: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.name == name]

    def find(self, name: str) -> Clause | None:
        return next(iter(self.find_all(name)), None)

    def list_kinds(self, symbol: Symbol) -> set[str]:
        return {attribute.kind for attribute in self.attributes.get(symbol, ())}

    def list_attributes(self, kind: str) -> Iterator[tuple[Symbol, Attribute]]:
        for symbol, attributes in self.attributes.items():
            yield from ((symbol, found) for found in attributes if found.kind == kind)

    def list_enclosing(self) -> Iterator[Leaf]:
        """The leaves around it, from the innermost."""
        leaf = self.parent
        while leaf:
            yield leaf
            leaf = leaf.parent


# It binds a clause's expression in a scope, as if that stood at a position of the unit.
FragmentReader = Callable[[Expression, Location, Scope, int], Node]


@dataclass(eq=False)
class Construct:
    """A directive with the statement that it governs, if any."""

    directive: Directive
    node: Node = field(repr=False)
    scope: Scope = field(repr=False)
    function: Symbol | None
    parent: Construct | None = field(repr=False)
    read_fragment: FragmentReader = field(repr=False)
    children: list[Construct] = field(default_factory=list, repr=False)
    leaves: list[Leaf] = field(default_factory=list, repr=False)
    # From analysis:
    nest: LoopNest | None = field(default=None, repr=False)
    atomic: Atomic | None = field(default=None, repr=False)
    _bound: dict[tuple[str, Scope], Node] = field(default_factory=dict, repr=False)

    @property
    def name(self) -> str:
        return self.directive.name

    @property
    def token(self) -> Token:
        return self.node.token

    @property
    def body(self) -> Node | None:
        return self.node.children[0] if self.node.children else None

    @property
    def function_name(self) -> str:
        assert self.function  # Only a declarative directive stands outside one.
        return self.function.name

    @property
    def counters(self) -> list[Symbol]:
        return [loop.counter for loop in self.nest.loops] if self.nest else []

    def declares(self, symbol: Symbol) -> bool:
        """Whether the symbol is declared inside it."""
        return symbol.is_local and self.node.first < symbol.position <= self.node.last

    def find_symbol(self, name: str) -> Symbol | None:
        return self.scope.find(name, self.node.first)

    def bind(self, expression: Expression, scope: Scope | None = None) -> Node:
        """Read a clause's expression or type name, which must hold no array section.

        `scope` adds names of the directive's own, such as iterators.
        """
        key = (expression.text, scope or self.scope)
        if key not in self._bound:
            place = self.locate(expression)
            self._bound[key] = self.read_fragment(expression, place, key[1], self.node.first)
        return self._bound[key]

    def locate(self, part: Clause | Expression | ListItem) -> Location:
        return locate_in_directive(self.token, part.span.start)


@dataclass(eq=False)
class Unit:
    """A translation unit, without its system headers."""

    path: str
    tokens: list[Token] = field(repr=False)
    tail: str = field(repr=False)  # The source after the last token.
    scope: Scope = field(repr=False)
    tests_version: bool = False  # Whether the user's files mention `_OPENMP`.
    items: list[Node] = field(default_factory=list, repr=False)
    constructs: list[Construct] = field(default_factory=list, repr=False)  # All, in source order.

    @property
    def roots(self) -> list[Construct]:
        return [construct for construct in self.constructs if construct.parent is None]

    @property
    def functions(self) -> list[Node]:
        return [item for item in self.items if item.kind == "function"]
