"""Lower `cancel` and `cancellation point`, and the barriers that they affect."""

from __future__ import annotations

from refc.analysis.leaves import name_cancelled
from refc.directives.groups import TRANSPARENT
from refc.lowering.c_text import join_lines, spell_call, write_block, write_call, write_if
from refc.lowering.context import Context
from refc.lowering.host.libomp import ask, tell
from refc.tree import Construct, Leaf

_CODES = {"parallel": 1, "for": 2, "sections": 3, "taskgroup": 4}


def is_cancellable(construct: Construct, kind: str) -> bool:
    """Whether a construct holds a point at which it is cancelled, perhaps in a `section`."""
    for child in construct.children:
        if child.name in ("cancel", "cancellation point"):
            if name_cancelled(child.leaves[0]) == kind:
                return True
        elif child.name in ("section", *TRANSPARENT) and is_cancellable(child, kind):
            return True
    return False


def offer_exit(leaf: Leaf, kind: str, context: Context) -> tuple[str | None, Context]:
    """Name the label at which a cancelled region goes on, if it can be cancelled."""
    if not is_cancellable(leaf.construct, kind):
        return None, context
    label = context.make_name("cancelled")
    return label, context.note((context.frame, kind), label)


def lower_cancel(leaf: Leaf, context: Context) -> str:
    kind = name_cancelled(leaf)
    test = ask(context, "cancellationpoint", _CODES[kind])
    if leaf.name == "cancel":
        request, condition = ask(context, "cancel", _CODES[kind]), context.spell_clause(leaf, "if")
        test = f"{condition} ? {request} : {test}" if condition else request
    # The others learn at their next barrier that the team is cancelled, so meet them there.
    meeting = (
        write_call("rex_is_team_cancelled", context.frame.thread) if kind == "parallel" else ""
    )
    return write_block(write_if(test, meeting, f"goto {context.notes[context.frame, kind]};"))


def wait_for_team(context: Context) -> str:
    if label := context.notes.get((context.frame, "parallel")):
        return write_if(spell_call("rex_is_team_cancelled", context.frame.thread), f"goto {label};")
    return tell(context, "barrier")


def end_parallel(body: str, label: str | None, context: Context) -> str:
    if label is None:
        return body
    return join_lines(
        write_block(body), write_call("rex_is_team_cancelled", context.frame.thread), f"{label}:;"
    )
