"""Check that no branch crosses the edge of a structured block."""

from __future__ import annotations

from typing import NamedTuple

from refc.diagnostics import Reporter
from refc.tree import Construct, Node


class _Position(NamedTuple):
    region: Construct | None = None
    may_break: bool = True
    may_continue: bool = True
    in_switch: bool = True


def check_branches(function: Node, errors: Reporter) -> None:
    labels: dict[str, set[Construct | None]] = {}
    jumps: list[tuple[Node, Construct | None]] = []
    governed: set[Node] = set()
    pending = [(function, _Position())]
    while pending:
        node, at = pending.pop()
        name = at.region.name if at.region else ""
        allowed = {"return": not at.region, "break": at.may_break, "continue": at.may_continue}
        if not allowed.get(node.kind, True):
            errors.report(f"'{node.kind}' can't branch out of '{name}'", node.token)
        match node.kind:
            case "case" if not at.in_switch:
                errors.report(f"a 'switch' can't branch into '{name}'", node.token)
            case "label":
                labels.setdefault(node.operator, set()).add(at.region)
            case "goto":
                jumps.append((node, at.region))
            case "for" | "while" | "do":
                at = at._replace(may_break=node not in governed, may_continue=True)
            case "switch":
                at = at._replace(may_break=True, in_switch=True)
            case "directive" if node.construct and node.construct.name != "metadirective":
                at = _Position(node.construct, may_break=False, may_continue=False, in_switch=False)
                if nest := node.construct.nest:
                    governed.update(loop.node for loop in nest.loops)
        pending += ((child, at) for child in node.children)
    for jump, region in jumps:
        if jump.operator in labels and region not in labels[jump.operator]:
            crossed = region or next(filter(None, labels[jump.operator]))
            errors.report(f"'goto' can't branch into or out of '{crossed.name}'", jump.token)
