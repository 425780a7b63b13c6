"""A reduction that tasks take part in."""

from __future__ import annotations

import math
from collections.abc import Callable

from cpu_equiv.fuzz.arithmetic import TYPES, show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, indent, pragma

_INITIAL = 2
_COMBINE: dict[str, Callable[[list[int]], int]] = {"+": sum, "*": math.prod, "max": max}
_ITEMS = {
    "scalar": "r",
    "array": "r",
    "variable-length": "r",
    "section": "r[1:2]",
    "element": "r[2]",
    "pointer section": "p[1:2]",
}
_SCOPES = ("taskgroup", "taskloop", "parallel", "parallel for", "for", "parallel sections")


def build(choose: Chooser) -> Sample:
    ctype = TYPES[choose.pick("type", ("int", "double", "short", "unsigned long"))]
    symbol = choose.pick("operator", tuple(_COMBINE))
    shape = choose.pick("item", tuple(_ITEMS))
    listed = f"{symbol}: {_ITEMS[shape]}"
    place = "r" if shape == "scalar" else f"{_ITEMS[shape][0]}[2]"
    update = f"{place} = {place} {symbol} (i + 2);"
    if symbol == "max":
        update = f"if (i + 2 > {place}) {place} = i + 2;"
    count = choose.size("tasks", (1, 3, 4))
    loop = f"for (int i = 0; i < {count}; i++)"

    scope = choose.pick("scope", _SCOPES)
    shares_loop = scope in ("taskloop", "parallel for", "for")
    kinds = ("task", "nested task", "undeferred task", *([] if shares_loop else ["taskloop"]))
    kind = choose.pick("participant", kinds)
    joins = f"in_reduction({listed})"
    task = [pragma("task", joins, "if(0)" if kind == "undeferred task" else ""), update]
    if kind == "nested task":
        task = [pragma("task", joins), *block("", [*task, pragma("taskwait")])]
    work = [pragma("taskloop", joins), loop, *indent([update])]
    lines = _enclose(scope, listed, work if kind == "taskloop" else block(loop, task))

    if shape == "scalar":
        setup = [f"{ctype.name} r = {_INITIAL};"]
    else:
        bound = "n" if shape == "variable-length" else "4"
        setup = ["int n = 4;", f"{ctype.name} r[{bound}], *p = r;"]
        setup.append(f"for (int i = 0; i < n; i++) r[i] = {_INITIAL};")
    total = _COMBINE[symbol]([_INITIAL, *range(2, count + 2)])
    cells = [] if shape == "scalar" else [(f"r[{n}]", ctype, _INITIAL) for n in (0, 1, 3)]
    statement, expected = show([(place, ctype, total), *cells])
    return Sample((*setup, *lines, statement), expected)


def _enclose(scope: str, listed: str, work: list[str]) -> list[str]:
    team, by_tasks = pragma("parallel num_threads(3)"), f"reduction(task, {listed})"
    match scope:
        case "taskgroup":
            return [team, pragma("single"), pragma(scope, f"task_reduction({listed})"), *work]
        case "taskloop":
            return [team, pragma("single"), pragma(scope, f"reduction({listed})"), *work]
        case "parallel":
            return [f"{team} {by_tasks}", pragma("single"), *work]
        case "for":
            return [team, pragma(scope, by_tasks), *work]
        case "parallel for":
            return [pragma(scope, by_tasks), *work]
    return [pragma(scope, by_tasks), *block("", work)]
