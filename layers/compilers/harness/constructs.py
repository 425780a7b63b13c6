"""What a directive needs around and after it, in any language."""

from __future__ import annotations

from collections.abc import Sequence

from layers.compilers.harness.shapes import CONSTANT_VALUE
from layers.openmp.directives import Directive, join_tokens, split_tokens
from layers.openmp.entries import Role
from layers.openmp.operands import evaluate_integer
from layers.openmp.specification import list_associated, list_directives

LOOP_LEAVES = list_associated("loop") | {"fuse"}
# Their lists may not name what is private in the enclosing context, as a function's locals are.
NEED_STATIC = list_directives(Role.WORKSHARING) | {
    *("loop", "distribute", "threadprivate", "groupprivate")
}
_DEEPEST_NEST = 64


def count_loops(directives: Sequence[Directive]) -> int:
    """How deep a loop nest these directives need, or 0 if they need none."""
    depth = 0
    for directive in directives:
        if LOOP_LEAVES.isdisjoint(directive.leaves):
            continue
        depth = max(depth, 2 if "interchange" in directive.leaves else 1)
        for clause in directive.clauses:
            if clause.tokens and clause.name in ("collapse", "ordered", "depth"):
                depth = max(depth, evaluate_integer(clause.tokens, CONSTANT_VALUE) or 8)
            elif clause.tokens and clause.name in ("sizes", "permutation"):
                depth = max(depth, len(split_tokens(clause.tokens, ",")))
    return min(depth, _DEEPEST_NEST)


def count_fused_loops(directive: Directive) -> int:
    """How many loops must follow one another in the block of a `fuse` directive."""
    clause = directive.find("looprange")
    bounds = split_tokens(clause.tokens or (), ",") if clause else []
    return min(_DEEPEST_NEST, max(2, sum(evaluate_integer(bound, 2) or 2 for bound in bounds)))


def list_scanned(directive: Directive) -> str:
    """The items of its `inscan` reductions, which a `scan` in its loop must name."""
    lists = (
        join_tokens(split_tokens(clause.tokens, ":")[-1])
        for clause in directive.find_all("reduction")
        if clause.tokens and clause.tokens[:2] == ("inscan", ",")
    )
    return ", ".join(lists)


def find_enclosing(directive: Directive, openmp: str) -> list[str]:
    """The constructs that it must be nested in, outermost first, without sentinels."""
    loop = "do" if directive.fortran else "for"
    words = [clause.name for clause in directive.clauses]
    match directive.leaves:
        case ("section",) if not directive.boundary:
            return ["sections"]
        case ("scan",):
            items = [token for c in directive.clauses for token in (",", *(c.tokens or ()))]
            roots = [
                item[0] for item in split_tokens(items, ",") if item and item[0].isidentifier()
            ]
            return [
                f"simd reduction(inscan, + : {', '.join(dict.fromkeys(roots)) or 'layers_sum'})"
            ]
        case ("ordered",) if "depend" in words or "doacross" in words:
            return [f"{loop} ordered({_count_sink_dimensions(directive)})"]
        case ("ordered",) if "simd" in words:
            return [f"{loop} simd ordered" if "threads" in words else "simd"]
        case ("ordered",):
            return [f"{loop} ordered"]
        case ("cancel",) | ("cancellation point",):
            if "taskgroup" in words:
                return ["taskgroup", "task"]
            return [next((word for word in words if word in (loop, "sections")), "parallel")]
        case ("loop",) if "bind" not in words:
            return ["parallel"]
        case ("workdistribute",):
            return ["teams"]
        case ("task iteration",):
            return ["taskloop"]
        case ("teams", *_) if openmp < "5.0":
            return ["target"]
    return []


def find_requirement(directive: Directive) -> str | None:
    """The clause of a `requires` directive that must come before it."""
    if directive.leaves[:1] != ("target",):
        return None
    if any((c.tokens or ())[:2] == ("ancestor", ":") for c in directive.find_all("device")):
        return "reverse_offload"
    if directive.find("allocate") and not directive.find("uses_allocators"):
        return "dynamic_allocators"
    return None


def _count_sink_dimensions(directive: Directive) -> int:
    for clause in directive.clauses:
        if clause.tokens and clause.tokens[0] == "sink":
            return len(split_tokens(clause.tokens, ","))
    return 1
