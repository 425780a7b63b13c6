"""Faults of the directive parser, of the tree's builder and of the analysis."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from layers.calibration.fault import Fault, misreading
from layers.errors import CompilerFailure, Rejected
from layers.evidence.facts import ConstructFacts, Facts, VariableFact
from layers.evidence.reprints import Reprint
from layers.evidence.tree import DirectiveNode, Statement, Tree

Answer = tuple[str, Reprint | CompilerFailure]


def _accepting(name: str, pattern: str) -> Fault:
    def spoil(answer: Answer) -> Answer:
        text, reply = answer
        is_missed = isinstance(reply, Rejected) and re.search(pattern, text)
        return (text, Reprint((text,))) if is_missed else answer

    return Fault(name, "parser", "parser", spoil=spoil)


def _rejecting(name: str, pattern: str) -> Fault:
    def spoil(answer: Answer) -> Answer:
        return (answer[0], Rejected("syntax error")) if re.search(pattern, answer[0]) else answer

    return Fault(name, "parser", "parser", spoil=spoil)


def _reshaping(name: str, change: Callable[[DirectiveNode], Iterable[DirectiveNode]]) -> Fault:
    """Make a fault that replaces each node of the tree by those that `change` gives."""

    def walk(nodes: Iterable[DirectiveNode]) -> tuple[DirectiveNode, ...]:
        inner_first = (replace(node, children=walk(node.children)) for node in nodes)
        return tuple(new for node in inner_first for new in change(node))

    def spoil(tree: Tree) -> Tree:
        return replace(tree, roots=walk(tree.roots))

    return Fault(name, "ast", "ast", spoil=spoil)


def _govern_next(node: DirectiveNode) -> list[DirectiveNode]:
    if node.statement and node.statement.kind == "expression" and node.statement.line:
        return [replace(node, statement=Statement("expression", node.statement.line + 1))]
    return [node]


def _govern_after_standalone(node: DirectiveNode) -> list[DirectiveNode]:
    if node.name == "barrier" and node.line:
        return [replace(node, statement=Statement("expression", node.line + 1))]
    return [node]


def _deciding(name: str, change: Callable[[ConstructFacts], ConstructFacts]) -> Fault:
    def spoil(facts: Facts) -> Facts:
        return replace(facts, constructs=tuple(map(change, facts.constructs)))

    return Fault(name, "semantic", "semantic", spoil=spoil)


def _confusing(name: str, construct: str, old: str, new: str | None) -> Fault:
    def change(facts: ConstructFacts) -> ConstructFacts:
        if facts.name != construct:
            return facts
        pairs = ((v.name, new if v.attribute == old else v.attribute) for v in facts.variables)
        return replace(facts, variables=tuple(VariableFact(n, a) for n, a in pairs if a))

    return _deciding(name, change)


def _forget_default_chunk(facts: ConstructFacts) -> ConstructFacts:
    if facts.schedule and facts.schedule.chunk == "1":
        return replace(facts, schedule=replace(facts.schedule, chunk=None))
    return facts


def _adding(name: str, directive: str, clause: str) -> Fault:
    """Make a fault by which the analysis acts as if each such directive had this clause."""
    pattern = rf"^(?!.*\b{clause.partition('(')[0]}\b).*\bomp\s+{directive}.*"
    return misreading(name, "semantic", "semantic", pattern, rf"\g<0> {clause}")


_TARGET = r"target\b(?!\s+(data|enter|exit|update))"

FAULTS = (
    misreading("parser drops a nowait clause", "parser", "parser", r" nowait\b(?!\s*\()", ""),
    misreading(
        "parser drops a list's last item", "parser", "parser", r"(\bprivate\(\w+), \w+\)", r"\1)"
    ),
    misreading("parser drops a map's modifier", "parser", "parser", r"map\(always, ", "map("),
    misreading("parser reads max as min", "parser", "parser", r"reduction\(max\b", "reduction(min"),
    misreading(
        "parser drops a schedule's chunk", "parser", "parser", r"(schedule\(\w+), \w+\)", r"\1)"
    ),
    misreading(
        "parser swaps a section's bounds", "parser", "parser", r"\[(\w+) ?: ?(\w+)\]", r"[\2:\1]"
    ),
    misreading(
        "parser drops the last leaf of a compound", "parser", "parser", r"\bfor simd\b", "for"
    ),
    misreading(
        "parser drops a critical's name", "parser", "parser", r"critical ?\(\w+\)$", "critical"
    ),
    misreading(
        "parser drops grouping parentheses",
        "parser",
        "parser",
        r"\((\w+ [-+] \w+)\)( ?[*/])",
        r"\1\2",
    ),
    _accepting("parser accepts a repeated unique clause", r"(num_threads|collapse)\(.*\1\("),
    _accepting("parser accepts a clause on the wrong directive", r"omp parallel nowait$"),
    _accepting("parser accepts clauses that exclude each other", r"grainsize\(.*num_tasks\("),
    _rejecting(
        "parser rejects OpenMP's words as names", r"private\((parallel|for|shared|private)\b"
    ),
    _rejecting("parser rejects Fortran in capitals", r"^!\$OMP"),
    # The tree's builder
    misreading("tree loses a collapse clause", "ast", "ast", r"collapse\(\w+\)", ""),
    misreading(
        "tree holds private for firstprivate", "ast", "ast", r"\bfirstprivate\(", "private("
    ),
    misreading("tree holds to for from", "ast", "ast", r"\bmap\(from\b", "map(to"),
    misreading("tree holds master for single", "ast", "ast", r"\bsingle\s*$", "master"),
    misreading("tree loses an if clause's modifier", "ast", "ast", r"\bif ?\(\w+ ?:", "if("),
    _reshaping("tree puts a directive on the wrong statement", _govern_next),
    _reshaping("tree gives a barrier the next statement", _govern_after_standalone),
    _reshaping("tree loses a taskwait", lambda n: [] if n.name == "taskwait" else [n]),
    _reshaping("tree holds a flush twice", lambda n: [n, n] if n.name == "flush" else [n]),
    _reshaping("tree makes children siblings", lambda n: [replace(n, children=()), *n.children]),
    _reshaping("tree reverses children", lambda n: [replace(n, children=n.children[::-1])]),
    # The analysis
    _adding("analysis maps arrays to, and not tofrom", _TARGET, "defaultmap(to: aggregate)"),
    _adding("analysis maps scalars tofrom", _TARGET, "defaultmap(tofrom: scalar)"),
    _adding("analysis shares a task's private variables", r"task\b", "default(shared)"),
    _adding("analysis privatises a region's variables", r"parallel\b", "default(firstprivate)"),
    _adding(
        "analysis makes an absent schedule dynamic", r"(parallel\s+)?for\b", "schedule(dynamic)"
    ),
    misreading("analysis ignores default(none)", "semantic", "semantic", r"default\(none\)", ""),
    misreading("analysis ignores defaultmap", "semantic", "semantic", r"defaultmap\([^)]*\)", ""),
    _confusing("analysis shares a loop's counter", "for", "private", "shared"),
    _confusing("analysis makes a simd counter private", "simd", "linear", "private"),
    _confusing("analysis maps a pointer, not its target", "target", "map:pointer", "map:tofrom"),
    _confusing("analysis forgets a task's captures", "task", "firstprivate", None),
    _deciding("analysis gives dynamic no default chunk", _forget_default_chunk),
)
