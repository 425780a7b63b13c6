"""Check the restrictions that one kind of clause carries."""

from __future__ import annotations

from collections.abc import Callable

from refc.directives.catalogue import DIRECTIVES
from refc.directives.compound import find_leaves
from refc.directives.constants import evaluate_argument, evaluate_integer
from refc.directives.model import Association, Clause, Directive, Keyword, Problems

_GENERATED_LOOPS = {
    "tile": ("grid", "intratile"),
    "stripe": ("offsets", "grid"),
    "unroll": ("unrolled",),
    "reverse": ("reversed",),
    "interchange": ("interchanged",),
    "split": ("split",),
    "fuse": ("fused",),
    "nothing": ("identity",),
}
_MAP_TYPES = {
    "target": "to from tofrom alloc storage",
    "target data": "to from tofrom alloc storage",
    "target enter data": "to tofrom alloc storage",
    "target exit data": "from tofrom release delete storage",
    "declare mapper": "to from tofrom alloc storage release delete",
}


def _check_schedule(directive: Directive, clause: Clause) -> Problems:
    if clause.expression and clause.keyword in ("auto", "runtime"):
        yield f"the schedule '{clause.keyword}' takes no chunk size", clause.expression
    if clause.find_word("ordering") == "nonmonotonic" and directive.find("ordered"):
        yield "an ordered loop can't have a nonmonotonic schedule", clause


def _check_at_most(other: str) -> Callable[[Directive, Clause], Problems]:
    def check(directive: Directive, clause: Clause) -> Problems:
        value, limit = evaluate_argument(clause), evaluate_argument(directive.find(other))
        if value is not None and limit is not None and value > limit:
            yield f"'{clause.name}' can't be greater than '{other}'", clause

    return check


def _check_num_teams(directive: Directive, clause: Clause) -> Problems:
    lower, upper = evaluate_argument(clause.find_modifier("lower-bound")), evaluate_argument(clause)
    if lower is not None and upper is not None and lower > upper:
        yield "the lower bound of 'num_teams' is above its upper bound", clause


def _check_category(directive: Directive, clause: Clause) -> Problems:
    def find_category(clause: Clause) -> str:
        return clause.find_word("category") or "all"

    for earlier in directive.clauses:
        if earlier is clause:
            break
        if earlier.name == clause.name:
            categories = {find_category(earlier), find_category(clause)}
            if len(categories) == 1 or "all" in categories:
                yield f"'{clause.name}' may appear only once for a category of variables", clause
    if clause.keyword == "shared" and find_leaves(directive, clause) == ["target"]:
        yield "'target' can't share its variables by default", clause


def _check_map(directive: Directive, clause: Clause) -> Problems:
    allowed = _MAP_TYPES[directive.leaves[0]].split()
    for modifier in clause.modifiers:
        if modifier.kind in ("map-type", "delete") and modifier.name not in allowed:
            yield f"the map type '{modifier.name}' is not allowed on '{directive.name}'", modifier


def _check_depend(directive: Directive, clause: Clause) -> Problems:
    kind = clause.find_word("dependence-type")
    if (directive.name, kind) in (("taskwait", "mutexinoutset"), ("depobj", "depobj")):
        yield f"the dependence type '{kind}' is not allowed on '{directive.name}'", clause
    for item in clause.items:
        if item.text == "omp_all_memory" and kind not in ("out", "inout"):
            yield "'omp_all_memory' needs the dependence type 'out' or 'inout'", item
        if any(s.length and evaluate_integer(s.length) == 0 for s in item.subscripts):
            yield "a dependence can't be on an array section of length 0", item


def _check_reduction(directive: Directive, clause: Clause) -> Problems:
    modifier, leaves = clause.find_word("reduction-modifier"), set(directive.leaves)
    if modifier == "inscan":
        if not leaves & {"for", "do", "simd"} or leaves & {"distribute", "taskloop"}:
            yield f"an 'inscan' reduction is not allowed on '{directive.name}'", clause
        elif directive.find("ordered") or directive.find("schedule"):
            yield "an 'inscan' reduction excludes 'ordered' and 'schedule'", clause
    elif modifier == "task":
        if leaves & {"simd", "loop"} or not leaves & {"parallel", "for", "do", "sections", "scope"}:
            yield f"a 'task' reduction is not allowed on '{directive.name}'", clause
        elif "target" not in leaves and directive.find("nowait"):
            yield "a 'task' reduction excludes 'nowait'", clause


def _check_linear(directive: Directive, clause: Clause) -> Problems:
    word = clause.find_word("linear-modifier")
    if word in ("ref", "uval") and directive.name != "declare simd":
        yield f"only 'declare simd' takes the modifier '{word}'", clause


def _check_induction(directive: Directive, clause: Clause) -> Problems:
    if not clause.find_modifier("step"):
        yield "'induction' needs a 'step(...)'", clause


def _check_device(directive: Directive, clause: Clause) -> Problems:
    if clause.find_word("device-modifier") == "ancestor" and directive.leaves[0] != "target":
        yield "only 'target' takes the modifier 'ancestor'", clause


def _check_permutation(directive: Directive, clause: Clause) -> Problems:
    values = [evaluate_integer(expression) for expression in clause.expressions]
    if len(values) < 2 or (None not in values and {*values} != {*range(1, len(values) + 1)}):
        yield "a permutation lists each of 1 to n once, and n is at least 2", clause


def _check_looprange(directive: Directive, clause: Clause) -> Problems:
    if len(clause.arguments) != 2:
        yield "'looprange' takes the first loop and a count", clause


def _check_counts(directive: Directive, clause: Clause) -> Problems:
    if sum(expression.text.lower() == "omp_fill" for expression in clause.expressions) != 1:
        yield "exactly one of the counts must be 'omp_fill'", clause


def _check_apply(directive: Directive, clause: Clause) -> Problems:
    generated = _GENERATED_LOOPS[directive.name]
    if (word := clause.find_word("loop-modifier")) and word not in generated:
        yield f"'{directive.name}' generates no '{word}' loops", clause
    for applied in clause.arguments:
        if not isinstance(applied, Directive) or applied.name in _GENERATED_LOOPS:
            continue
        if applied.association is not Association.LOOP or applied.boundary:
            yield f"'{applied.name}' can't be applied to a generated loop", applied


def _check_variant(directive: Directive, clause: Clause) -> Problems:
    for variant in clause.arguments:
        if isinstance(variant, Directive) and "metadirective" in variant.leaves:
            yield "a variant can't be a metadirective", variant


def _check_listed_directives(directive: Directive, clause: Clause) -> Problems:
    for name in clause.arguments:
        assert isinstance(name, Keyword)
        rule = DIRECTIVES.get(name.text)
        if rule and rule.association in (Association.DECLARATIVE, Association.META):
            yield f"'{clause.name}' can't list '{name.text}', which is not executable", name


def _check_initializer(directive: Directive, clause: Clause) -> Problems:
    if not any("omp_priv" in expression.names for expression in clause.expressions):
        yield "an initializer must set 'omp_priv'", clause


def _check_uses_allocators(directive: Directive, clause: Clause) -> Problems:
    is_modified = clause.find_modifier("traits") or clause.find_modifier("memspace")
    if is_modified and (len(clause.items) > 1 or not clause.items[0].is_name):
        yield "with a modifier, 'uses_allocators' takes one name", clause


CLAUSE_CHECKS: dict[str, Callable[[Directive, Clause], Problems]] = {
    "absent": _check_listed_directives,
    "apply": _check_apply,
    "collapse": _check_at_most("ordered"),
    "contains": _check_listed_directives,
    "counts": _check_counts,
    "default": _check_category,
    "defaultmap": _check_category,
    "depend": _check_depend,
    "device": _check_device,
    "induction": _check_induction,
    "initializer": _check_initializer,
    "linear": _check_linear,
    "looprange": _check_looprange,
    "map": _check_map,
    "num_teams": _check_num_teams,
    "otherwise": _check_variant,
    "permutation": _check_permutation,
    "reduction": _check_reduction,
    "schedule": _check_schedule,
    "simdlen": _check_at_most("safelen"),
    "uses_allocators": _check_uses_allocators,
    "when": _check_variant,
}
