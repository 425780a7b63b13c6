"""Decide whether generated code computes what a clause of the source says."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from layers.evidence.offload import Argument, MapBits
from layers.evidence.values import Value, combine


class Scope(Struct, frozen=True):
    """The source's variables at a directive. Formulas are compared in terms of these."""

    variables: frozenset[str]
    constants: frozenset[str] = frozenset()  # Those that a compiler may fold.
    copied: frozenset[str] = frozenset()  # Those that may appear under another name, or as a value.
    moved: bool = False  # The code now lies in another function, where names may not be traced.
    cplusplus: bool = False
    references: frozenset[str] = frozenset()  # A compiler may name what these refer to instead.

    def move(self) -> Scope:
        return replace(self, moved=True)

    def show(self, value: Value) -> str:
        spelled, number = value.resolve(self.variables), value.constant
        return str(spelled) if number in (None, spelled.constant) else f"{spelled}, here {number}"


def agree(expected: Value, found: Value, scope: Scope) -> bool | None:
    """Say whether the two compute the same, or return None if that can't be decided."""
    verdict = _compare(expected, found, scope)
    return verdict if verdict or scope.copied.isdisjoint(expected.list_variables()) else None


def agree_with_any(choices: Sequence[Value], found: Value, scope: Scope) -> bool | None:
    return holds_for_any({agree(choice, found, scope) for choice in choices})


def holds_for_any(verdicts: Container[bool | None]) -> bool | None:
    """Say whether one of them holds, or return None if only an undecided one may."""
    if True in verdicts:
        return True
    return None if None in verdicts else False


def _compare(expected: Value, found: Value, scope: Scope) -> bool | None:
    wanted, given = expected.resolve(scope.variables), found.resolve(scope.variables)
    if wanted.equals(given):
        return not _is_overwritten(expected, found, given)
    if given.op == "constant" and given.number == expected.constant:
        return True
    changing = scope.variables - scope.constants
    if expected.resolve(changing).equals(found.resolve(changing)):
        return True
    if list_names(wanted, "missing") != list_names(given, "missing") or wanted.holds("unknown"):
        return None
    if scope.cplusplus and wanted.holds("call"):  # It may be a cast, or be folded.
        return None
    lacking = set(wanted.list_variables()).difference(given.list_variables())
    if given.op != "constant" and not scope.references.isdisjoint(lacking):
        return None
    strangers = given.holds("unknown") or set(given.list_variables()) - scope.variables
    return None if strangers and (scope.moved or scope.cplusplus) else False


def find_variable(argument: Argument, variables: Container[str]) -> str | None:
    """Return the source's variable that a row of the arrays carries."""
    if argument.variable:
        return argument.variable
    for value in (argument.begin, argument.base):
        for name in _list_carried(value.resolve(variables)):
            if name in variables:
                return name
    return None


def is_computed_literal(row: Argument, scope: Scope) -> bool:
    """Whether it is a literal of the compiler's own, which no variable holds as it is."""
    return bool(row.bits & MapBits.LITERAL) and row.begin.resolve(scope.variables).op != "load"


def _list_carried(value: Value) -> Iterator[str]:
    """Yield its variables, but not the arguments of a call such as `malloc`."""
    if value.op == "address":
        yield value.name
    elif value.op != "call":
        for operand in value.operands:
            yield from _list_carried(operand)


def _is_overwritten(expected: Value, found: Value, spelled: Value) -> bool:
    """Whether the clause's own variables hold something else in the generated code."""
    wanted, given = _name_unknowns(expected.resolve()), _name_unknowns(found.resolve())
    if (
        given.equals(spelled)
        or wanted.holds("unknown", "missing")
        or given.holds("unknown", "missing")
    ):
        return False
    is_vaguer = list_names(given, "address") - list_names(wanted, "address")
    return not is_vaguer and not wanted.equals(given)


def _name_unknowns(value: Value) -> Value:
    """Let what a variable held at some earlier point stand for that variable."""
    if value.op == "unknown" and value.name:
        return combine("load", Value("address", name=value.name))
    if not value.operands:
        return value
    operands = map(_name_unknowns, value.operands)
    return combine(value.op, *operands, number=value.number, name=value.name)


def list_names(value: Value, op: str) -> set[str]:
    return {part.name for part in value.walk() if part.op == op}
