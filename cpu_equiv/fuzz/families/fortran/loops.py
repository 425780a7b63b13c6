"""A nest of `do` loops. It prints how many iterations ran, and a sum over them."""

from __future__ import annotations

from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.families.fortran.variables import show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, indent

_COUNTERS = "ijk"


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose)
    depth = choose.size("depth", (1, 2, 3))
    is_triangular = depth > 1 and choose.flag("non-rectangular")
    # The number of iterations, and a non-rectangular bound, must fit the counters' kind.
    kinds = ("integer", "integer(8)", "integer(2)", "integer(1)")
    kind = choose.pick("counter", kinds[: 4 if depth == 1 else 2 if is_triangular else 3])
    declarations = ["integer(8) :: count, total, last, position", f"{kind} :: i, j, k, bounds(9)"]
    setup = ["count = 0; total = 0; last = 0; position = 5"]
    headers, steps = [], []
    points: list[tuple[int, ...]] = [()]
    for level in range(depth):
        is_skewed = is_triangular and level == 1
        step = 1 if is_triangular else choose.pick(f"step.{level}", (1, -1, 3, -2))
        first = choose.size(f"first.{level}", (1, 0, -4, 20))
        last = first + step * (choose.size(f"trips.{level}", (3, 0, 1, 7)) - 1)
        words = [str(first), str(last), str(step)]
        if is_skewed:
            words[:2] = (f"i + ({first})", f"2 * i + ({last + 45})")
        elif not is_triangular and choose.flag(f"variable bounds.{level}"):
            setup.append(f"bounds({3 * level + 1}:{3 * level + 3}) = [{', '.join(words)}]")
            words = [f"bounds({3 * level + n})" for n in (1, 2, 3)]
        headers.append(f"do {_COUNTERS[level]} = {', '.join(words[: 2 if step == 1 else 3])}")
        steps.append(step)
        points = [
            (*point, value)
            for point in points
            for value in (
                range(point[0] + first, 2 * point[0] + last + 46)
                if is_skewed
                else range(first, last + (1 if step > 0 else -1), step)
            )
        ]

    key = " + ".join(f"{200**level}_8 * {_COUNTERS[level]}" for level in range(depth))
    keys = [sum(200**level * value for level, value in enumerate(point)) for point in points]
    loop = ["count = count + 1", f"total = total + {key}"]
    results = [("count", len(points)), ("total", sum(keys))]
    extras = [""]
    if points and not directive.has("loop", "target") and not is_triangular:
        extras += ["lastprivate", "lastprivate counters"]
        extras += ["linear"] if directive.name in ("for", "parallel for", "simd") else []
    match choose.pick("clause", extras):
        case "lastprivate":
            directive.clauses.append("lastprivate(last)")
            loop.append(f"last = {key}")
            results.append(("last", keys[-1]))
        case "lastprivate counters":
            directive.clauses.append(f"lastprivate({', '.join(_COUNTERS[:depth])})")
            results += [(_COUNTERS[n], points[-1][n] + steps[n]) for n in range(depth)]
        case "linear":
            directive.clauses.append("linear(position: 2)")
            loop += ["total = total + position", "position = position + 2"]
            positions = range(5, 5 + 2 * len(points), 2)
            results[1:] = [("total", sum(keys) + sum(positions)), ("position", positions.stop)]
    for header in reversed(headers):
        loop = [header, *indent(loop), "end do"]
    if depth > 1:
        directive.clauses.append(f"collapse({depth})")
    if not is_triangular:
        directive.choose_schedule()
    directive.reduce("+", "count, total")
    statement, expected = show(results)
    body = (*declarations, *setup, *directive.write_fortran(loop), statement)
    openmp = "5.0" if is_triangular else directive.openmp
    return Sample(body, expected, openmp=openmp, language="fortran")
