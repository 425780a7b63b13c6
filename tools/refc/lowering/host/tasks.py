"""Lower `task`, `taskloop`, `taskgroup`, `taskwait` and `taskyield`.

A task's firstprivate variables are copied into its `shareds` when it is made, whatever their type
or size. Untied tasks stay tied, which the specification allows.
"""

from __future__ import annotations

from collections.abc import Callable

from refc.analysis.leaves import list_variables
from refc.frontend import types
from refc.lowering.c_text import (
    join_lines,
    spell_call,
    write_block,
    write_call,
    write_if,
    write_under,
)
from refc.lowering.context import Context
from refc.lowering.frame import LOCATION
from refc.lowering.host.cancellation import offer_exit
from refc.lowering.host.dependences import read_dependences, wait_for_dependences
from refc.lowering.host.libomp import ask, enclose, tell
from refc.lowering.host.loop_bodies import run_iterations
from refc.lowering.host.outlines import OutlinedFrame
from refc.lowering.host.privates import Privates, merge_attributes
from refc.lowering.host.reductions import (
    join_task_reductions,
    list_reductions,
    register_task_reductions,
)
from refc.lowering.host.worksharing import refuse_conditional
from refc.lowering.iterations import NUMBER, IterationSpace
from refc.tree import Attribute, Leaf, Symbol

_TIED, _FINAL, _PRIORITY, _DETACHABLE = 0x1, 0x2, 0x20, 0x40
_TASKS_PER_THREAD = 10  # Of a taskloop that doesn't say, as in libomp.


def lower_task(leaf: Leaf, context: Context) -> str:
    frame = _outline(leaf, context, lambda _, inner: inner.lower_inner(leaf))
    return write_block(
        frame.salvage(), _create(leaf, context, frame, _evaluate_clauses(leaf, context))
    )


def lower_taskloop(leaf: Leaf, context: Context) -> str:
    space = IterationSpace(leaf.construct, context)
    first, stop = context.make_temporary("first", NUMBER), context.make_temporary("stop", NUMBER)

    def write_body(privates: Privates, inner: Context) -> str:
        refuse_conditional(leaf, privates)
        end = inner.locate(stop)
        loop = run_iterations(leaf, space, privates, inner, inner.locate(first), end)
        results = join_lines(privates.copy_out, space.finish(inner, privates.counters))
        return join_lines(
            loop, results and write_if(f"{end} == {inner.locate(space.count)}", results)
        )

    frame = _outline(leaf, context, write_body)
    count, tasks, number = space.count.name, context.make_name("tasks"), context.make_name("number")
    setup, size = _divide(leaf, context, count, tasks, number)
    clauses = _evaluate_clauses(leaf, context)
    values = {name: context.make_name(name) for name in clauses}
    creation = join_lines(
        (f"int {values[name]} = {value};" for name, value in clauses.items()),
        setup,
        context.define(stop, "0"),
        write_under(
            f"for ({NUMBER.name} {number} = 0; {stop.name} < {count}; {number}++)",
            context.define(first, stop.name),
            f"{stop.name} += {size};",
            _create(leaf, context, frame, values),
        ),
    )
    if not leaf.find("nogroup"):
        registration = register_task_reductions(list_reductions(leaf, "reduction"), context)
        creation = enclose(context, "taskgroup", join_lines(registration, creation))
    return write_block(frame.salvage(), space.setup, creation)


def _divide(leaf: Leaf, context: Context, count: str, tasks: str, number: str) -> tuple[str, str]:
    """Declare `tasks`, and spell how many iterations the task with this `number` gets."""
    wanted = context.spell_clause(leaf, "num_tasks")
    grain, clause = context.spell_clause(leaf, "grainsize"), leaf.find("grainsize")
    if clause and clause.find_modifier("strict"):
        size = spell_call("rex_min", tasks, f"{count} - {number} * {tasks}")
        return f"{NUMBER.name} {tasks} = rex_max({grain}, 1);", size
    if grain:
        wanted = f"{count} / rex_max({grain}, 1)"
    wanted = wanted or f"{_TASKS_PER_THREAD} * __kmpc_bound_num_threads({LOCATION})"
    declaration = f"{NUMBER.name} {tasks} = rex_max(rex_min({wanted}, {count}), 1);"
    return declaration, f"{count} / {tasks} + ({number} < {count} % {tasks})"


def _evaluate_clauses(leaf: Leaf, context: Context) -> dict[str, str]:
    values = {name: context.spell_clause(leaf, name) for name in ("if", "final", "priority")}
    return {name: v if name == "priority" else f"!!{v}" for name, v in values.items() if v}


def _is_copied(attributes: dict[Symbol, list[Attribute]], symbol: Symbol) -> bool:
    """Whether a task takes a copy of a variable when it is made.

    One without an attribute is named only by generated code, and may be gone when the task runs.
    """
    found = attributes.get(symbol, ())
    if symbol.kind != "variable" or symbol.threadprivate:
        return False
    if any(attribute.kind.endswith("reduction") for attribute in found):
        is_whole = any(attribute.is_whole for attribute in found)
        return types.is_pointer(symbol.type) and not is_whole
    kinds = {attribute.kind for attribute in found}
    if symbol.is_static or types.is_array(symbol.type):
        return not kinds.isdisjoint({"firstprivate", "linear"})
    return "shared" not in kinds or "firstprivate" in kinds


def _outline(
    leaf: Leaf, outer: Context, write: Callable[[Privates, Context], str]
) -> OutlinedFrame:
    attributes = merge_attributes(leaf)
    frame = OutlinedFrame(leaf, outer, "__thread_id", lambda s: _is_copied(attributes, s))
    joining, context = join_task_reductions(
        list_reductions(leaf, "in_reduction", "reduction"), frame.context
    )
    copies, results = {}, {}
    for symbol, found in attributes.items():
        kinds = {attribute.kind for attribute in found}
        if kinds & {"lastprivate", "linear"}:
            results[symbol] = frame.pass_variable(symbol)
        is_in_place = kinds == {"firstprivate"} and not (leaf.find("allocate") or symbol.is_aligned)
        if not is_in_place and not kinds & {"reduction", "in_reduction"}:
            copies[symbol] = found
    privates = Privates(leaf, context, copies, results)
    label, inner = offer_exit(leaf, "taskgroup", privates.context)
    body = write(privates, inner)
    body = join_lines(write_block(body), f"{label}:;") if label else body
    frame.define(
        f"static int32_t {frame.name}(int32_t __thread_id, struct rex_task *__task)",
        joining,
        privates.surround(body),
        start="void **__shared = __task->shareds;" if frame.slots else "",
        end="return 0;",
    )
    return frame


def _create(leaf: Leaf, context: Context, frame: OutlinedFrame, clauses: dict[str, str]) -> str:
    task, captures = context.make_name("task"), context.make_name("captures")
    entries = [
        f"{{{s.address}, sizeof {s.copied}, __alignof__({s.copied})}}"
        if s.copied
        else f"{{{s.address}, 0, 0}}"
        for s in frame.slots
    ]
    event = next(iter(list_variables(leaf, "detach")), None)
    flags = str(_TIED | (_PRIORITY if "priority" in clauses else 0) | (_DETACHABLE if event else 0))
    flags += f" | {clauses['final']} * {_FINAL}" if "final" in clauses else ""
    arguments = (context.frame.thread, flags, frame.name, len(entries), captures if entries else 0)
    pieces = [
        f"struct rex_capture {captures}[] = {{{', '.join(entries)}}};" if entries else "",
        f"struct rex_task *{task} = {spell_call('rex_create_task', *arguments)};",
        f"{task}->data2.priority = {clauses['priority']};" if "priority" in clauses else "",
    ]
    if event:
        handle = context.access(event)
        pieces.append(f"*(void **)&{handle} = {ask(context, 'task_allow_completion_event', task)};")
        if (slot := frame.find_slot(event)) is not None:
            pieces.append(f"*(__typeof__({handle}) *){task}->shareds[{slot}] = {handle};")
    return join_lines(pieces, _start(leaf, context, task, frame.name, clauses.get("if")))


def _start(leaf: Leaf, context: Context, task: str, function: str, condition: str | None) -> str:
    dependences = read_dependences(leaf, context)
    setup = dependences.setup if dependences else ""
    deferred = tell(context, "omp_task", task)
    if dependences:
        deferred = tell(context, "omp_task_with_deps", task, *dependences.arguments)
    if condition is None:
        return join_lines(setup, deferred)
    undeferred = write_block(
        dependences.wait(context) if dependences else "",
        tell(context, "omp_task_begin_if0", task),
        write_call(function, context.frame.thread, task),
        tell(context, "omp_task_complete_if0", task),
    )
    return join_lines(setup, f"{write_under(f'if ({condition})', deferred)} else {undeferred}")


def lower_taskgroup(leaf: Leaf, context: Context) -> str:
    registration = register_task_reductions(list_reductions(leaf, "task_reduction"), context)
    return write_block(
        enclose(context, "taskgroup", join_lines(registration, context.lower_inner(leaf)))
    )


def lower_taskwait(leaf: Leaf, context: Context) -> str:
    return wait_for_dependences(leaf, context) or tell(context, "omp_taskwait")


def lower_taskyield(leaf: Leaf, context: Context) -> str:
    return tell(context, "omp_taskyield", 0)
