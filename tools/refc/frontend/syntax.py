"""The one node type for C's expressions, statements and declarations.

| kind                         | operator          | children                                  |
| name                         | the identifier    |                                           |
| number, character, string    | its spelling      |                                           |
| unary, postfix               | `-`, `&`, `++`    | the operand                               |
| sizeof                       | sizeof, _Alignof  | an expression or a `type`                 |
| binary, assignment           | `+`, `,`, `+=`    | left, right                               |
| conditional                  |                   | condition, then, otherwise                |
| call, subscript              |                   | the callee or array, its arguments        |
| member                       | `.` or `->`       | the object, a `field` (named by operator) |
| cast, compound literal       |                   | a `type`, the operand or `braces`         |
| type, record                 |                   | the expressions in it, such as lengths    |
| braces, designated           |                   | initialisers; designators, then the value |
| generic                      |                   | the controlling expression, the choices   |
| block                        |                   | items; also a statement expression        |
| expression, return           |                   | the expression, if any                    |
| for                          |                   | init, test, increment (or `empty`), body  |
| while, switch, do, if        |                   | as written                                |
| label, goto, case            | the label         | a case's value, the statements            |
| break, continue, empty       |                   |                                           |
| declaration                  |                   | `declarator`s                             |
| declarator                   |                   | its `type`, then any initialiser          |
| function                     |                   | its parameters' `declarator`s, the body   |
| directive                    |                   | the statement that it governs, if any     |

Parentheses make no node, but an expression's tokens include those around it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from refc.frontend.symbols import Symbol
from refc.frontend.tokens import Token
from refc.frontend.types import Type

if TYPE_CHECKING:
    from refc.tree import Construct


@dataclass(eq=False, slots=True)
class Node:
    kind: str
    operator: str
    children: Sequence[Node]
    tokens: Sequence[Token] = field(repr=False)  # The unit's, a clause's or a system header's.
    first: int
    last: int
    symbol: Symbol | None = None  # Of a name, declarator or function.
    type: Type | None = field(default=None, repr=False)  # Of a `type`; see also `type_of`.
    construct: Construct | None = field(default=None, repr=False)  # Of a directive.

    @property
    def token(self) -> Token:
        return self.tokens[self.first]

    @property
    def text(self) -> str:
        """Its tokens, with macros expanded, for messages and comparisons."""
        return " ".join(token.value for token in self.tokens[self.first : self.last + 1])

    def walk(self, into_directives: bool = True) -> Iterator[Node]:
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


def is_same_expression(left: Node, right: Node) -> bool:
    """Compare as written, parentheses aside."""
    if left.kind == "type" or right.kind == "type":
        return left.text == right.text
    return (
        (left.kind, left.operator, len(left.children))
        == (right.kind, right.operator, len(right.children))
    ) and all(map(is_same_expression, left.children, right.children))
