"""A loop nest under a loop directive. It prints how many iterations ran, and a sum over them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy
from numpy.typing import NDArray

from cpu_equiv.fuzz.arithmetic import WORD, CType, Number, show
from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.families.nests import Nest, build_nest
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, indent, pragma

_RUNAWAY = 100_000  # More iterations than any nest has.
_OFFSETS = (3, 5, 7)


@dataclass
class _Draft:
    directive: LoopDirective
    nest: Nest
    points: list[tuple[int, ...]]
    key: str  # An expression that tells the iterations apart.
    keys: NDArray[numpy.uint64]  # Its values, in order.
    body: list[str] = field(default_factory=list)
    results: list[tuple[str, CType, Number]] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    reduced: list[str] = field(default_factory=list)

    def add_result(self, name: str, value: int | numpy.uint64, initial: int = 0) -> None:
        self.variables.append(f"{name} = {initial}")
        self.results.append((name, WORD, int(value)))

    def add_sum(self, name: str, weights: NDArray[numpy.uint64] | int) -> None:
        self.reduced.append(name)
        self.add_result(name, (self.keys * numpy.asarray(weights, numpy.uint64)).sum())


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose)
    nest = build_nest(choose, on_device=directive.has("target"))
    if len(nest.loops) > 1:
        directive.clauses.append(f"collapse({len(nest.loops)})")
    if nest.is_rectangular:
        directive.choose_schedule()
    points = nest.list_iterations()
    wrapped = numpy.array([[WORD.convert(v) for v in point] for point in points], numpy.uint64)
    offsets = _OFFSETS[: len(nest.loops)]
    keys = (wrapped.reshape(-1, len(offsets)) + numpy.array(offsets, numpy.uint64)).prod(axis=1)
    factors = (f"({loop.value} + {n}UL)" for loop, n in zip(nest.loops, offsets, strict=True))
    draft = _Draft(directive, nest, points, " * ".join(factors), keys)

    can_abort = not directive.has("target", "simd")
    draft.body.append(f"if (++count > {_RUNAWAY}) abort();" if can_abort else "count++;")
    draft.body.append(f"sum += {draft.key};")
    draft.reduced.append("count")
    draft.add_result("count", len(points))
    draft.add_sum("sum", 1)
    extras = _list_extras(draft)
    if extra := choose.pick("clause", ("", *extras)):
        extras[extra](draft)
    directive.reduce("+", ", ".join(draft.reduced))

    loop = block(nest.loops[-1].header, draft.body)
    for outer in reversed(nest.loops[:-1]):
        loop = [outer.header, *indent(loop)]
    statement, expected = show(draft.results)
    setup = [f"unsigned long {', '.join(draft.variables)};", *filter(None, [" ".join(nest.setup)])]
    # Before 5.0, a combined target construct didn't map its lastprivate items.
    maps_implicitly = directive.has("target") and extra.startswith("last")
    openmp = max(nest.openmp, directive.openmp, "5.0" if maps_implicitly else "")
    return Sample((*setup, *directive.write(loop), statement), expected, openmp=openmp)


def _list_extras(draft: _Draft) -> dict[str, Callable[[_Draft], None]]:
    """The further clauses that are allowed here, and whose effect OpenMP defines."""
    directive, nest, runs = draft.directive, draft.nest, bool(draft.points)
    is_host_loop = directive.has("for", "simd") and not directive.has("target", "teams")
    offers = {
        "lastprivate": (_add_lastprivate, runs and not directive.has("loop")),
        "lastprivate counters": (
            _add_last_counters,
            runs and nest.counters_outlive and nest.is_rectangular,
        ),
        "lastprivate conditional": (_add_conditional, runs and is_host_loop),
        "linear": (_add_linear, runs and is_host_loop and len(nest.loops) == 1),
        "ordered": (_add_ordered, directive.is_host_worksharing and nest.is_rectangular),
        "thread numbers": (
            _add_owners,
            directive.is_host_worksharing and directive.threads * directive.static_chunk > 0,
        ),
    }
    return {name: add for name, (add, is_allowed) in offers.items() if is_allowed}


def _add_lastprivate(draft: _Draft) -> None:
    draft.directive.clauses.append("lastprivate(last)")
    draft.body.append(f"last = {draft.key};")
    draft.add_result("last", draft.keys[-1])


def _add_last_counters(draft: _Draft) -> None:
    loops = draft.nest.loops
    draft.directive.clauses.append(f"lastprivate({', '.join(loop.counter for loop in loops)})")
    for loop, value in zip(loops, draft.points[-1], strict=True):
        draft.results.append((loop.value, loop.ctype, value + loop.step))


def _add_conditional(draft: _Draft) -> None:
    outer, chosen = draft.nest.loops[0], draft.points[len(draft.points) // 3][0]
    draft.directive.clauses.append("lastprivate(conditional: found)")
    draft.body.append(f"if ({outer.value} == {outer.ctype.spell(chosen)}) found = {draft.key};")
    draft.add_result("found", draft.keys[[point[0] == chosen for point in draft.points]][-1])


def _add_linear(draft: _Draft) -> None:
    draft.directive.clauses.append("linear(position: 2)")
    draft.body.append(f"weighted += position * {draft.key}, position += 2;")
    draft.add_sum("weighted", 5 + 2 * numpy.arange(len(draft.points), dtype=numpy.uint64))
    draft.add_result("position", 5 + 2 * len(draft.points), initial=5)


def _add_ordered(draft: _Draft) -> None:
    draft.directive.clauses.append("ordered")
    draft.body += [pragma("ordered"), f"trace = 31 * trace + {draft.key};"]
    powers = numpy.uint64(31) ** numpy.arange(len(draft.points), dtype=numpy.uint64)[::-1]
    draft.add_result("trace", (draft.keys * powers).sum())


def _add_owners(draft: _Draft) -> None:
    draft.body.append(f"owners += omp_get_thread_num() * {draft.key};")
    chunks = numpy.arange(len(draft.points), dtype=numpy.uint64) // draft.directive.static_chunk
    draft.add_sum("owners", chunks % draft.directive.threads)
