"""A graph of tasks. Each declares what it reads and writes, so serial order gives the answer."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_ITEMS = {"variables": ("a", "b", "c"), "elements": ("d[0]", "d[1]", "d[2]")}
_SETUP = {"variables": "a = 1, b = 2, c = 3", "elements": "d[] = {1, 2, 3}"}
_CLAUSES = ("", "if(0)", "final(1)", "untied", "mergeable", "priority(1)")


def build(choose: Chooser) -> Sample:
    kind = choose.pick("items", tuple(_ITEMS))
    names, values = _ITEMS[kind], [1, 2, 3]
    is_team = not choose.flag("outside parallel")
    shared = "" if is_team else f"shared({'d' if kind == 'elements' else 'a, b, c'})"
    lines = ["unsigned ticket = 5;"]
    ticket = 5
    for task in range(choose.size("tasks", (1, 2, 3, 5))):
        written = choose.size(f"written.{task}", range(3))
        read = (written + choose.size(f"read.{task}", (1, 2))) % 3
        target, term = names[written], f"{names[read]} + ticket"
        update = [f"{target} = 3 * {target} + {term};"]
        match choose.pick(f"body.{task}", ("plain", "variable-length array", "child", "yield")):
            case "variable-length array":
                update = [f"unsigned t[ticket]; t[4] = {term}; {target} = 3 * {target} + t[4];"]
            case "child":
                update = [pragma("task", shared), *update, pragma("taskwait")]
            case "yield":
                update = [f"{target} *= 3;", pragma("taskyield"), f"{target} += {term};"]
        values[written] = 3 * values[written] + values[read] + ticket
        mode = choose.pick(f"dependence.{task}", ("inout", "out"))
        depends = f"depend({mode}: {target}) depend(in: {names[read]})"
        lines += [pragma("task", depends, shared, choose.pick(f"clause.{task}", _CLAUSES))]
        lines += block("", update) if len(update) > 1 else [f"{{ {update[0]} }}"]
        if choose.flag(f"captured value changes.{task}"):
            lines.append("ticket++;")
            ticket += 1

    statement, expected = show(
        [(n, TYPES["unsigned"], v) for n, v in zip(names, values, strict=True)]
    )
    joins = ("taskwait", "taskgroup", "barrier")
    join = choose.pick("join", joins if is_team else joins[:2])
    if join == "taskgroup":
        lines = [pragma("taskgroup"), *block("", lines), statement]
    elif join == "taskwait":
        lines += [pragma("taskwait"), statement]
    if is_team:
        lines = [pragma("parallel"), pragma("single"), *block("", lines)]
    last = [statement] if join == "barrier" else []
    return Sample((f"unsigned {_SETUP[kind]};", *lines, *last), expected)
