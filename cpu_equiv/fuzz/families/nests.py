"""Canonical loop nests, and the iterations that they run.

OpenMP computes a trip count in the counter's type, and leaves a loop unspecified if an intermediate
result doesn't fit. So the distance between the bounds, plus a step, always does; and no counter
wraps, even after its last iteration.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from cpu_equiv.fuzz.arithmetic import INTEGERS, TYPES, CType, find_common_type
from cpu_equiv.fuzz.recipes import Chooser

_COUNTERS = "ijk"
_POINTER = "pointer"
_CELLS = 200  # In the array that a pointer counter walks.
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_TRIPS = {1: (4, 2, 7, 11, 17), 2: (3, 2, 5, 7), 3: (2, 3, 4)}


@dataclass
class Loop:
    counter: str
    ctype: CType  # For a pointer, the type of its offset.
    step: int  # Negative if it counts down.
    start: int
    stop: int  # As for `range`.
    slopes: tuple[int, int] = (0, 0)  # How `start` and `stop` follow the enclosing counter.
    is_pointer: bool = False
    header: str = ""

    @property
    def value(self) -> str:
        return f"({self.counter} - cells)" if self.is_pointer else self.counter

    def list_values(self, outer: int = 0) -> range:
        return range(
            self.start + self.slopes[0] * outer, self.stop + self.slopes[1] * outer, self.step
        )


@dataclass
class Nest:
    loops: list[Loop] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)  # Declarations that precede the directive.
    counters_outlive: bool = False
    openmp: str = "4.5"

    @property
    def is_rectangular(self) -> bool:
        return not any(any(loop.slopes) for loop in self.loops)

    def list_iterations(self) -> list[tuple[int, ...]]:
        points: list[tuple[int, ...]] = [()]
        for loop in self.loops:
            points = [(*p, v) for p in points for v in loop.list_values(p[-1] if p else 0)]
        return points


def build_nest(choose: Chooser, *, on_device: bool) -> Nest:
    depth = choose.pick("depth", (1, 2, 3))
    nest = Nest(counters_outlive=choose.flag("counters declared before"))
    if depth > 1 and choose.flag("non-rectangular"):
        nest.openmp = "5.0"
        ctype = TYPES[choose.pick("nest type", INTEGERS[:4])]
        for level in range(depth):
            _add_sloping_loop(choose, nest, level, ctype)
    else:
        for level in range(depth):
            _add_loop(choose, nest, level, depth, on_device=on_device)
    return nest


def _add_loop(choose: Chooser, nest: Nest, level: int, depth: int, *, on_device: bool) -> None:
    kind = choose.pick(f"counter.{level}", INTEGERS if on_device else (*INTEGERS, _POINTER))
    is_pointer = kind == _POINTER
    ctype = TYPES["long" if is_pointer else kind]
    sign = -1 if choose.flag(f"down.{level}") else 1
    stride = choose.size(f"stride.{level}", (2, 3, 5)) if choose.flag(f"strided.{level}") else 1
    extent = choose.pick(f"extent.{level}", ("several", "one", "none"))
    trips = choose.size(f"trips.{level}", _TRIPS[depth]) if extent == "several" else extent == "one"
    reach = trips * stride  # From the first value to the one that ends the loop.
    lows = {"small": 10}
    if not is_pointer:
        lows |= {"zero": 0, "top": ctype.highest - reach - (sign < 0) * stride}
        if ctype.is_signed:
            lows |= {"negative": -reach // 2 - 1, "bottom": ctype.lowest + stride}
        else:
            lows["middle"] = ctype.highest // 2 - reach // 2
    low = lows[choose.pick(f"range.{level}", tuple(lows))]
    start, end = (low, low + reach) if sign > 0 else (low + reach, low)
    # The bound may lie anywhere within the last step.
    slack = stride - 1 if stride > 1 and trips and choose.flag(f"uneven.{level}") else 0
    loop = Loop(
        _COUNTERS[level], ctype, sign * stride, start, end - sign * slack, is_pointer=is_pointer
    )

    strict = "<" if sign > 0 else ">"
    bounds = {"strict": (strict, loop.stop)}
    if ctype.holds(loop.stop - sign):
        bounds["inclusive"] = (f"{strict}=", loop.stop - sign)
    if stride == 1:
        bounds["unequal"] = ("!=", loop.stop)
    relation, bound = bounds[choose.pick(f"test.{level}", tuple(bounds))]
    if relation == "!=":
        nest.openmp = "5.0"
    if is_pointer:
        declaration = f"int cells[{_CELLS}];"
        nest.setup += [] if declaration in nest.setup else [declaration]
        first, last = f"cells + {start}", f"cells + {bound}"
    else:
        others = (t for t in INTEGERS if _compares(ctype, TYPES[t], bound, start, end))
        other = choose.pick(f"bound type.{level}", ("same", *(t for t in others if t != kind)))
        first = ctype.spell(start)
        last = _write_bound(choose, nest, level, TYPES.get(other, ctype), bound)
    _finish_loop(choose, nest, loop, first, relation, last)


def _compares(counter: CType, other: CType, bound: int, *values: int) -> bool:
    """Whether a bound of another type means what it would in the counter's own."""
    return other.holds(bound) and find_common_type(counter, other).holds(bound, *values)


def _write_bound(choose: Chooser, nest: Nest, level: int, ctype: CType, bound: int) -> str:
    form = choose.pick(f"bound.{level}", ("literal", "variable", "const"))
    if form == "literal":
        return ctype.spell(bound)
    name, qualifier = f"{_COUNTERS[level]}_bound", "const " if form == "const" else ""
    nest.setup.append(f"{qualifier}{ctype.name} {name} = {ctype.spell(bound)};")
    return name


def _add_sloping_loop(choose: Chooser, nest: Nest, level: int, ctype: CType) -> None:
    """Add a loop of a non-rectangular nest.

    An inner step of one meets OpenMP's rule that it divide the change in a row's length.
    """
    sign = -1 if choose.flag(f"down.{level}") else 1
    stride = 2 if not level and choose.flag(f"strided.{level}") else 1
    low, high = 1, 1 + stride * choose.size(f"trips.{level}", (3, 2, 4))
    slopes = (0, 0)
    if level:
        shapes = {"upper": (0, 1), "lower": (1, 0), "both": (1, 1), "widening": (1, 2)}
        shapes |= {"falling": (0, -1), "crossing": (2, -1)} if ctype.is_signed else {}
        slopes = shapes[choose.pick(f"slope.{level}", tuple(shapes))]
        if not choose.flag(f"empty rows.{level}") or not ctype.is_signed:
            outers = [point[-1] for point in nest.list_iterations()]
            high += max([0, *((slopes[0] - slopes[1]) * outer for outer in outers)])
    start, stop = low, high
    if sign < 0:
        start, stop, slopes = high, low, (slopes[1], slopes[0])
    loop = Loop(_COUNTERS[level], ctype, sign * stride, start, stop, slopes)
    is_inclusive = choose.pick(f"test.{level}", ("strict", "inclusive")) == "inclusive"
    is_variable = bool(level) and choose.flag(f"variable slope.{level}")

    def write(offset: int, slope: int, name: str) -> str:
        if not slope:
            return str(offset)
        outer = _COUNTERS[level - 1]
        if is_variable:
            nest.setup.append(f"{ctype.name} {loop.counter}_{name} = {slope};")
            return f"{loop.counter}_{name} * {outer} + {offset}"
        return f"{outer} + {offset}" if slope == 1 else f"{slope} * {outer} + {offset}"

    first = write(start, loop.slopes[0], "from")
    last = write(stop - sign * is_inclusive, loop.slopes[1], "to")
    strict = "<" if sign > 0 else ">"
    _finish_loop(choose, nest, loop, first, f"{strict}=" if is_inclusive else strict, last)


def _finish_loop(
    choose: Chooser, nest: Nest, loop: Loop, first: str, relation: str, last: str
) -> None:
    level, name = len(nest.loops), loop.counter
    test = f"{name} {relation} {last}"
    if choose.flag(f"counter on the right.{level}"):
        test = f"{last} {_FLIPPED[relation]} {name}"
    sign, opposite = "+-" if loop.step > 0 else "-+"
    step = str(abs(loop.step))
    if relation != "!=" and choose.flag(f"variable step.{level}"):
        nest.setup.append(f"int {name}_step = {step};")
        step = f"{name}_step"
    forms = {"compound": f"{name} {sign}= {step}", "assignment": f"{name} = {name} {sign} {step}"}
    if step == "1":
        forms |= {"postfix": f"{name}{sign}{sign}", "prefix": f"{sign}{sign}{name}"}
    if loop.step > 0:
        forms["commuted"] = f"{name} = {step} + {name}"
    if loop.ctype.is_signed:
        forms["negated"] = f"{name} {opposite}= -{step}"
    increment = forms[choose.pick(f"increment.{level}", tuple(forms))]
    declarator = f"int *{name}" if loop.is_pointer else f"{loop.ctype.name} {name}"
    if nest.counters_outlive:
        nest.setup.append(f"{declarator};")
        declarator = name
    loop.header = f"for ({declarator} = {first}; {test}; {increment})"
    nest.loops.append(loop)
