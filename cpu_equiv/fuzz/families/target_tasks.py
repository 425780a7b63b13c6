"""Deferred target constructs and host tasks, whose dependences put them in serial order."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, show
from cpu_equiv.fuzz.families.directives import KERNELS
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_LOOP = "for (int i = 0; i < 3; i++)"


def build(choose: Chooser) -> Sample:
    is_pointer = choose.flag("pointer")
    name = "p" if is_pointer else "a"
    item = f"{name}[0:3]"
    depend = f"depend(inout: {item if choose.flag('section dependence') else 'a'})"
    is_resident = choose.flag("enter and exit data")
    values, ticket = [1, 2, 3], 5

    def defer(directive: str, label: str) -> str:
        return pragma(directive, depend, "" if choose.flag(f"waits{label}") else "nowait")

    lines = [defer(f"target enter data map(to: {item})", " to enter")] if is_resident else []
    for step in range(choose.size("steps", (1, 2, 3))):
        update = f"{_LOOP} {name}[i] = 2 * {name}[i] + ticket;"
        if not choose.flag(f"host task.{step}"):
            kernel = choose.pick(f"kernel.{step}", KERNELS)
            lines += [defer(f"{kernel} map(tofrom: {item})", f".{step}"), update]
        else:
            task = [pragma("task", depend, f"shared({name}) firstprivate(ticket)"), update]
            fetch, send = (f"target update {way}({item})" for way in ("from", "to"))
            if is_resident:
                task = [defer(fetch, f" to fetch.{step}"), *task, defer(send, f" to send.{step}")]
            lines += task
        values = [2 * value + ticket for value in values]
        if choose.flag(f"captured value changes.{step}"):
            lines.append("ticket++;")
            ticket += 1
    if is_resident:
        lines.append(defer(f"target exit data map(from: {item})", " to exit"))

    join = choose.pick("join", ("taskwait", "taskgroup", "taskwait depend"))
    if join == "taskgroup":
        lines = [pragma(join), *block("", lines)]
    else:
        lines.append(pragma("taskwait", depend if "depend" in join else ""))
    statement, expected = show([(f"a[{i}]", TYPES["int"], v) for i, v in enumerate(values)])
    lines = ["int ticket = 5;", *lines, statement]
    if choose.flag("in a team"):
        lines = [pragma("parallel"), pragma("single"), *block("", lines)]
    return Sample((f"int a[] = {{1, 2, 3}}{', *p = a' if is_pointer else ''};", *lines), expected)
