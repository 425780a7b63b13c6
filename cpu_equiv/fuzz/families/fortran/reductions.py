"""A reduction by one of Fortran's operators or intrinsics. Every order of combining is exact."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable

from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.families.fortran.variables import assemble, choose_storage, show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample

Combiners = dict[str, Callable[[int, int], int]]

_ARITHMETIC: Combiners = {"+": operator.add, "*": operator.mul}
_ORDERED: Combiners = {**_ARITHMETIC, "max": max, "min": min}
_INTEGRAL: Combiners = {
    **_ORDERED,
    "iand": operator.and_,
    "ior": operator.or_,
    "ieor": operator.xor,
}
_LOGICAL: Combiners = {
    ".and.": operator.and_,
    ".or.": operator.or_,
    ".eqv.": operator.eq,
    ".neqv.": operator.ne,
}
_TYPES = {
    **dict.fromkeys(("integer", "integer(1)", "integer(8)"), _INTEGRAL),
    **dict.fromkeys(("real", "real(8)"), _ORDERED),
    "complex": _ARITHMETIC,
    **dict.fromkeys(("logical", "logical(1)"), _LOGICAL),
}


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose, on_host=True)
    kind = choose.pick("type", tuple(_TYPES))
    name = choose.pick("operator", tuple(_TYPES[kind]))
    storage = choose_storage(choose, for_reduction=True)
    x, is_logical = storage.part, kind.startswith("logical")
    count = choose.size("trips", (3, 1, 4))
    if is_logical:
        phase = choose.size("phase", (0, 1))
        terms = [int((n + phase) % 3 > 0) for n in range(count + 1)]
        first, *rest = (".true." if term else ".false." for term in terms)
    else:  # Negative terms show an identity of zero for `max`.
        terms = [(-1 if name in ("max", "iand") else 1) * (2 + n % 2) for n in range(count + 1)]
        first, *rest = map(str, terms)
    update = f"{name}({x}, terms(i))" if name.isalpha() else f"{x} {name} terms(i)"
    directive.choose_schedule()
    directive.reduce(name, "x")
    loop = directive.write_fortran([f"do i = 1, {count}", f"  {x} = {update}", "end do"])
    total = int(functools.reduce(_TYPES[kind][name], terms))
    statement, expected = show([(f"merge(1, 0, {x})" if is_logical else f"int({x})", total)])
    lines = [f"x = {first}", f"terms = [{', '.join(rest)}]", *loop, statement]
    return assemble(storage, kind, f"integer :: i; {kind} :: terms({count})", lines, expected)
