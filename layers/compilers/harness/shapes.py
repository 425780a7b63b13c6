"""What a C or C++ name must be, judged by the expressions that it appears in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from layers.openmp.brackets import find_closer
from layers.openmp.directives import split_tokens
from layers.openmp.operands import evaluate_integer

Tokens = Sequence[str]

CONSTANT_VALUE = 2  # Serves as a loop count, a length, an alignment and a hint alike.

TYPE_WORDS = frozenset(
    "void char short int long float double signed unsigned _Bool _Complex const volatile restrict "
    "struct union enum __int128".split()
)
_C_WORDS = TYPE_WORDS | frozenset(
    "auto break case continue default do else extern for goto if inline register return sizeof "
    "static switch typedef while _Alignof _Generic _Atomic asm typeof".split()
)
_CPP_WORDS = _C_WORDS | frozenset(
    "alignof and bool catch class const_cast constexpr decltype delete dynamic_cast false mutable "
    "namespace new noexcept not nullptr operator or private protected public reinterpret_cast "
    "static_cast template this throw true try typename using virtual wchar_t xor".split()
)


@dataclass
class InferredType:
    """A type, as far as its uses tell. With nothing set it is an `int`."""

    base: str | None = None  # A type that a clause demands, such as `omp_depend_t`.
    element: InferredType | None = None  # It is an array, or with `pointer` a pointer.
    pointer: bool = False
    reach: int = 0  # The array must be at least this long.
    length: int | None = None  # An inner dimension that a section must cover whole.
    members: dict[str, InferredType] = field(default_factory=dict)
    result: InferredType | None = None  # It is a function.

    def index(self, *, pointer: bool = False) -> InferredType:
        self.element = self.element or InferredType()
        self.pointer |= pointer
        return self.element

    def innermost(self) -> InferredType:
        return self.element.innermost() if self.element else self


class InferredNames:
    """The names of one directive."""

    def __init__(self, *, cpp: bool):
        self.cpp = cpp
        self.shapes: dict[str, InferredType] = {}  # By name; a C++ name may be qualified.
        self.types: dict[str, InferredType] = {}  # By `T` or `struct T`.
        self.templates: set[str] = set()
        self.globals: set[str] = set()  # Written as `::x`.
        self.constants: set[str] = set()  # Used where a constant is required.
        self.listed: set[str] = set()  # Used as a list item, so no constant.
        self.bound: set[str] = set()  # Declared by the directive itself, as an iterator is.
        self._reserved = _CPP_WORDS if cpp else _C_WORDS

    def is_name(self, token: str) -> bool:
        return token.isidentifier() and token not in self._reserved

    def read_item(self, tokens: Tokens) -> InferredType:
        """Read a list item, and return the shape of what it designates."""
        found = self.read_expression(tokens)
        if not found:
            return InferredType()
        self.listed.add(found[0][0])
        return found[0][1]

    def read_constant(self, tokens: Tokens) -> None:
        if "sizeof" not in tokens:
            self.constants.update(name for name, _ in self.read_expression(tokens))
        else:
            self.read_expression(tokens)

    def read_type(self, tokens: Tokens) -> InferredType:
        """Read a type's name, and return its shape if it has to be defined."""
        for index, token in enumerate(tokens):
            if self.is_name(token):
                name, end = self._read_name(tokens, index)
                if index and tokens[index - 1] in ("struct", "union", "enum", "class"):
                    name = f"{tokens[index - 1]} {name}"
                if end < len(tokens) and tokens[end] == "<":
                    self.templates.add(name)
                    self.read_type(tokens[end + 1 :])
                return self.types.setdefault(name, InferredType())
        return InferredType()

    def read_expression(self, tokens: Tokens) -> list[tuple[str, InferredType]]:
        """Return each outermost operand's name, and the shape that its suffixes lead to."""
        operands = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token in ("struct", "union", "enum"):
                self.read_type(tokens[index : index + 2])
                index += 2
            elif token == "(" and _is_dereference(tokens, index):
                end = find_closer(tokens, index)
                inner = self.read_expression(tokens[index + 1 : end])
                shape, index = self._read_suffixes(
                    inner[0][1] if inner else InferredType(), tokens, end + 1
                )
                operands += [(name, shape) for name, _ in inner[:1]]
            elif token == "(" and tokens[index + 1 : index + 2] in (["["], ("[",)):
                end = find_closer(tokens, index)  # Array shaping: `([n][2])p`.
                self.read_expression(tokens[index + 1 : end])
                if end + 1 < len(tokens) and self.is_name(tokens[end + 1]):
                    self.shapes.setdefault(tokens[end + 1], InferredType()).index(pointer=True)
                return operands + [
                    (name, InferredType()) for name in self._list_names(tokens[end + 1 :])
                ]
            elif self.is_name(token) or (token == "this" and self.cpp):
                index = self._read_operand(tokens, index, operands)
            else:
                index += 1
        return operands

    def _list_names(self, tokens: Tokens) -> list[str]:
        """Read what follows a shape, whose subscripts apply to the shaped array."""
        names = [token for token in tokens if self.is_name(token)]
        for name in names:
            self.shapes.setdefault(name, InferredType())
        return names

    def _read_operand(
        self, tokens: Tokens, start: int, operands: list[tuple[str, InferredType]]
    ) -> int:
        name, index = self._read_name(tokens, start)
        if self.cpp and tuple(tokens[max(0, start - 2) : start]) == (":", ":"):
            self.globals.add(name)
        if name in self.types or _is_cast(tokens, start, index):
            self.read_type(tokens[start : index + 1])
            return index
        if self.cpp and (end := _find_template_end(tokens, index)):
            self.templates.add(name)
            index = end
        shape, index = self._read_suffixes(
            self.shapes.setdefault(name, InferredType()), tokens, index
        )
        while start and tokens[start - 1] == "*" and _is_unary(tokens, start - 1):
            shape, start = shape.index(pointer=True), start - 1
        operands.append((name, shape))
        return index

    def _read_name(self, tokens: Tokens, index: int) -> tuple[str, int]:
        name, index = tokens[index], index + 1
        while self.cpp and (width := _scope_operator_width(tokens, index)):
            name, index = f"{name}::{tokens[index + width]}", index + width + 1
        return name, index

    def _read_suffixes(
        self, shape: InferredType, tokens: Tokens, index: int
    ) -> tuple[InferredType, int]:
        within_section = False
        while index < len(tokens):
            token = tokens[index]
            if token in ("[", "("):
                end = find_closer(tokens, index)
                inside, index = tokens[index + 1 : end], end + 1
                self.read_expression(inside)
                if token == "(":
                    shape.result = shape.result or InferredType()
                    shape = shape.result
                else:
                    within_section = _fit_subscript(shape, inside, within_section=within_section)
                    shape = shape.index()
            elif token in (".", "->") and index + 1 < len(tokens):
                shape = shape.index(pointer=True) if token == "->" else shape
                if self.is_name(tokens[index + 1]):
                    shape = shape.members.setdefault(tokens[index + 1], InferredType())
                index, within_section = index + 2, False
            else:
                break
        return shape, index


def _fit_subscript(array: InferredType, inside: Tokens, *, within_section: bool) -> bool:
    """Size an array for a subscript or section. Say whether later dimensions are in a section."""
    parts = split_tokens(inside, ":")
    lower, length, stride = (*(evaluate_integer(part) for part in parts), None, None)[:3]
    array.reach = max(array.reach, (lower or 0) + (length or 1) * (stride or 1))
    if within_section and length and not lower and not stride:
        array.length = length
    return within_section or len(parts) > 1


def _is_unary(tokens: Tokens, index: int) -> bool:
    return index == 0 or not (tokens[index - 1][-1].isalnum() or tokens[index - 1][-1] in "_)]'")


def _is_dereference(tokens: Tokens, index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1] == "*"


def _is_cast(tokens: Tokens, start: int, end: int) -> bool:
    """Whether the name in `tokens[start:end]` is the type in `(T) x` or `(T *)`."""
    if not start or tokens[start - 1] not in ("(", "const", "<"):
        return False
    first, second = (*tokens[end : end + 2], "", "")[:2]
    if tokens[start - 1] == "<":
        return start > 1 and tokens[start - 2].endswith("_cast")
    return (first, second) == ("*", ")") or (first == ")" and second[:1].isalnum())


def _scope_operator_width(tokens: Tokens, index: int) -> int:
    following = tuple(tokens[index : index + 3])
    if following[:1] == ("::",) and following[1:] and following[1].isidentifier():
        return 1
    return 2 if following[:2] == (":", ":") and following[2:] and following[2].isidentifier() else 0


def _find_template_end(tokens: Tokens, index: int) -> int | None:
    """Recognise `<int>` after a name, but not a comparison."""
    following = tuple(tokens[index : index + 6])
    if following[:1] == ("<",) and ">" in following and following[1] in TYPE_WORDS:
        return index + following.index(">") + 1
    return None
