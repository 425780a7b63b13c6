"""The ways in which Fortran stores a variable, for the families to put under clauses."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, indent


class Storage(Struct, frozen=True):
    """How `x` is declared. `{}` stands for its intrinsic type."""

    declaration: tuple[str, ...]
    part: str = "x"  # The element of it that is used.
    setup: str = ""
    actual: str = ""  # If `x` is a dummy argument: the declaration of `y`, which is passed.
    passed: str = "y"
    extent: tuple[str, int] = ("0", 0)  # An inquiry about its bounds, and the answer.
    is_reducible: bool = True

    @property
    def is_text(self) -> bool:
        return self.declaration[0].startswith("character")


_BOUNDS = "100 * lbound(x, 1) + size(x)"
_PAIR = ("type :: pair", "  integer :: label", "  {} :: cells(2)", "end type")
_BAG = ("type :: bag", "  {}, allocatable :: cells(:)", "end type")
_STORAGES = {
    "scalar": Storage(("{} :: x",)),
    "array": Storage(("{} :: x(-1:2)",), "x(2)"),
    "allocatable": Storage(
        ("{}, allocatable :: x(:)",), "x(5)", "allocate(x(3:5))", extent=(_BOUNDS, 303)
    ),
    "allocatable matrix": Storage(
        ("{}, allocatable :: x(:, :)",), "x(1, 3)", "allocate(x(0:1, 3))", extent=(_BOUNDS, 6)
    ),
    "allocatable scalar": Storage(("{}, allocatable :: x",), setup="allocate(x)"),
    "assumed shape": Storage(
        ("{} :: x(2:)",), "x(4)", actual="{} :: y(3)", extent=(_BOUNDS, 203)
    ),
    "strided argument": Storage(
        ("{} :: x(:)",), "x(3)", actual="{} :: y(6)", passed="y(6:1:-2)", extent=(_BOUNDS, 103)
    ),
    "adjustable": Storage(("{} :: x(2:n)",), "x(4)", actual="{} :: y(3)", extent=(_BOUNDS, 203)),
    "allocatable argument": Storage(
        ("{}, allocatable :: x(:)",), "x(2)", "allocate(x(2))", "{}, allocatable :: y(:)"
    ),
    "optional argument": Storage(("{}, optional :: x",), actual="{} :: y"),
    "value argument": Storage(("{}, value :: x",), actual="{} :: y"),
    "derived": Storage((*_PAIR, "type(pair) :: x"), "x%cells(2)", is_reducible=False),
    "allocatable component": Storage(
        (*_BAG, "type(bag) :: x"), "x%cells(2)", "allocate(x%cells(2))", is_reducible=False
    ),
    "array with allocatable components": Storage(
        (*_BAG, "type(bag) :: x(2)"), "x(2)%cells(2)", "allocate(x(2)%cells(2))", is_reducible=False
    ),
    "assumed length": Storage(
        ("character(*) :: x",), "x(3:3)", actual="character(3) :: y", extent=("len(x)", 3),
        is_reducible=False,
    ),
    "deferred length": Storage(
        ("character(:), allocatable :: x",), "x(3:3)", "x = 'abc'", extent=("len(x)", 3),
        is_reducible=False,
    ),
    "array of strings": Storage(
        ("character(n) :: x(2)",), "x(2)(3:3)", actual="character(4) :: y(2)", extent=("len(x)", 4),
        is_reducible=False,
    ),
}  # fmt: skip


def choose_storage(choose: Chooser, *, for_reduction: bool = False) -> Storage:
    names = [name for name, one in _STORAGES.items() if one.is_reducible or not for_reduction]
    return _STORAGES[choose.pick("storage", names)]


def assemble(
    storage: Storage, kind: str, locals_: str, statements: Sequence[str], expected: str
) -> Sample:
    """Put `statements` where `x` is stored in this way, and has the intrinsic type `kind`."""
    declarations = [line.format(kind) for line in storage.declaration]
    body = [*declarations, locals_, *filter(None, [storage.setup]), *statements]
    if storage.actual:
        work = ["subroutine work(x, n)", *indent(["integer :: n", *body]), "end subroutine"]
        body = [storage.actual.format(kind), f"call work({storage.passed}, 4)", "contains", *work]
    return Sample(tuple(body), expected, language="fortran")


def show(items: Sequence[tuple[str, int]]) -> tuple[str, str]:
    """A statement that prints these integer expressions, and what it must print."""
    expressions, values = zip(*items, strict=True)
    statement = f"print '(*(i0, :, 1x))', {', '.join(expressions)}"
    return statement, " ".join(map(str, values)) + "\n"
