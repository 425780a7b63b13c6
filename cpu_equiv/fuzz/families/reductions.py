"""A reduction over a table. Its terms are so small that every order of combining them is exact."""

from __future__ import annotations

from typing import Any

import numpy

from cpu_equiv.fuzz.arithmetic import INTEGERS, REALS, TYPES, CType, Number, show
from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_COMBINERS: dict[str, Any] = {
    "+": numpy.add,
    "*": numpy.multiply,
    "max": numpy.maximum,
    "min": numpy.minimum,
    "&&": numpy.logical_and,
    "||": numpy.logical_or,
    "&": numpy.bitwise_and,
    "|": numpy.bitwise_or,
    "^": numpy.bitwise_xor,
}
_LENGTH = 4
# For each shape of list item: its spelling, and the elements of `r` that it covers.
_SHAPES = {
    "scalar": ("r", range(1)),
    "array": ("r", range(_LENGTH)),
    "section": ("r[1:2]", range(1, 3)),
    "element": ("r[2]", range(2, 3)),
    "pointer section": ("p[1:3]", range(1, 4)),
}


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose)
    ctype = TYPES[choose.pick("type", (*INTEGERS, *REALS, "_Bool"))]
    symbol = choose.pick("operator", tuple(_COMBINERS)[: 6 if ctype.is_real else None])
    shape = choose.pick("item", tuple(_SHAPES))
    item, covered = _SHAPES[shape]
    count = choose.size("trips", (3, 1, 6, 12))
    initial, *terms = _list_terms(symbol, ctype, count + 1, choose.size("terms", (0, 1, 2)))
    if symbol in ("&&", "||"):  # Merely being combined makes an element 0 or 1.
        initial = int(bool(initial))
    start, table = numpy.array(initial, ctype.dtype), numpy.array(terms, ctype.dtype)

    def combine(values: Any) -> Any:
        """The running results, in the item's own type."""
        return _COMBINERS[symbol].accumulate(numpy.append(start, values)).astype(ctype.dtype)

    spelt = ctype.spell(initial)
    setup = [f"{ctype.name} terms[] = {{{', '.join(map(ctype.spell, terms))}}};"]
    results: list[tuple[str, CType, Number]]
    if shape == "scalar":
        setup.append(f"{ctype.name} r = {spelt};")
        place, results = "r", [("r", ctype, combine(table)[-1].item())]
    else:
        pointer = ", *p = r" if item.startswith("p") else ""
        setup.append(f"{ctype.name} r[] = {{{', '.join([spelt] * _LENGTH)}}}{pointer};")
        place = f"{item[0]}[{covered.start} + i % {len(covered)}]" if len(covered) > 1 else item
        shares = {cell: table[n :: len(covered)] for n, cell in enumerate(covered)}
        finals = (combine(shares.get(cell, table[:0]))[-1].item() for cell in range(_LENGTH))
        results = [(f"r[{cell}]", ctype, final) for cell, final in enumerate(finals)]
    body = [_write_update(symbol, place)]

    can_scan = shape == "scalar" and directive.has("for", "simd") and not directive.has("target")
    if can_scan and not directive.has("teams") and (scan := _choose_scan(choose)):
        setup.append(f"{ctype.name} prefix[{count}];")
        body = [body[0], pragma(f"scan {scan}(r)"), "prefix[i] = r;"]
        body = body if scan == "inclusive" else body[::-1]
        running = combine(table)[scan == "inclusive" :]
        # Whether an exclusive scan's total takes in the last term is left unchecked.
        results = results if scan == "inclusive" else []
        results += [(f"prefix[{n}]", ctype, running[n].item()) for n in (0, count - 1)]
        directive.reduce(f"inscan, {symbol}", item)
    else:
        directive.choose_schedule()
        directive.reduce(symbol, item)
    statement, expected = show(results)
    loop = block(f"for (int i = 0; i < {count}; i++)", body)
    return Sample((*setup, *directive.write(loop), statement), expected, openmp=directive.openmp)


def _choose_scan(choose: Chooser) -> str:
    return choose.pick("scan", ("", "inclusive", "exclusive"))


def _write_update(symbol: str, place: str) -> str:
    if symbol in ("max", "min"):
        return f"if (terms[i] {'>' if symbol == 'max' else '<'} {place}) {place} = terms[i];"
    return f"{place} = {place} {symbol} terms[i];"


def _list_terms(symbol: str, ctype: CType, count: int, variant: int) -> list[Number]:
    """Values that a wrong identity would show up against. No subset of them overflows."""
    digits = [(5 * n + 3 * variant) % 7 + 1 for n in range(count)]
    if ctype.name == "_Bool" or symbol in ("&&", "||"):
        usual = symbol in ("&&", "&", "*", "min")
        truths = [usual != (variant > 0 and digit < 2 * variant) for digit in digits]
        return [ctype.convert(truth * digit) for truth, digit in zip(truths, digits, strict=True)]
    if symbol == "*":
        return [2 if n < 5 else -1 if ctype.is_signed and n % 2 else 1 for n in range(count)]
    if ctype.is_real:
        return [digit / 4 * (-1 if symbol == "max" else 1) for digit in digits]
    if symbol == "max":
        return [ctype.lowest + digit for digit in digits]
    if symbol == "min":
        return [ctype.highest - digit for digit in digits]
    if symbol == "&":
        return [ctype.convert(~(1 << digit - 1)) for digit in digits]
    return [digit if symbol == "+" else digit << variant for digit in digits]
