"""The specification's restrictions that can be checked without knowing any scope."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from refc.directives.catalogue import DIRECTIVES, MEMORY_ORDERS, TRANSFORMATIONS
from refc.directives.clauses import EXCLUSIVE, find_rule
from refc.directives.compound import find_leaves
from refc.directives.constants import evaluate_integer
from refc.directives.model import (
    Argument,
    Association,
    Clause,
    Declaration,
    Directive,
    DirectiveError,
    Expression,
    Modifier,
)

# What is wrong, and the part of the directive to point at.
Problems = Iterator[tuple[str, Argument | Modifier]]

_MAP_TYPES = {
    "target": "to from tofrom alloc storage",
    "target data": "to from tofrom alloc storage",
    "target enter data": "to tofrom alloc storage",
    "target exit data": "from tofrom release delete storage",
    "declare mapper": "to from tofrom alloc storage release delete",
}
_DATA_SHARING = ("private", "shared", "firstprivate", "lastprivate", "linear", "reduction")


def check_restrictions(directive: Directive) -> None:
    for message, part in find_problems(directive):
        raise DirectiveError(message, part.span.start + 1)


def find_problems(directive: Directive) -> Problems:
    if directive.boundary != "end":
        yield from _check_required(directive)
        if check_directive := _DIRECTIVE_CHECKS.get(directive.leaves[0]):
            yield from check_directive(directive)
    yield from _check_combinations(directive)
    for clause in directive.clauses:
        yield from _check_modifiers(directive, clause)
        yield from _check_constants(directive, clause)
        if check_clause := _CLAUSE_CHECKS.get(clause.name):
            yield from check_clause(directive, clause)
    yield from _check_data_sharing(directive)


def _evaluate(holder: Clause | Modifier | None) -> int | None:
    return evaluate_integer(holder.expression) if holder and holder.expression else None


# Rules for every directive


def _check_required(directive: Directive) -> Problems:
    needs = DIRECTIVES.get(directive.name, DIRECTIVES[directive.leaves[0]]).needs
    if needs and not any(c.name in needs or c.name[:4] == "ext_" for c in directive.clauses):
        yield f"'{directive.name}' needs a clause: {' or '.join(needs)}", directive


def _check_combinations(directive: Directive) -> Problems:
    first: dict[str, Clause] = {}
    places: set[tuple[str, str]] = set()
    for clause in directive.clauses:
        name = clause.name
        leaves = find_leaves(directive, clause)
        if not leaves:
            yield f"'{name}' does not apply to '{clause.find_word('directive-name')}'", clause
        if name == "if" or not find_rule(directive.leaves[0], name).repeats:
            if any((name, leaf) in places for leaf in leaves):
                yield f"'{name}' may appear only once", clause
            places.update((name, leaf) for leaf in leaves)
        first.setdefault(name, clause)
    # A condition can switch a clause off, and then it excludes nothing.
    active = [n for n, c in first.items() if not c.arguments or not _is_switch(directive, c)]
    for group in EXCLUSIVE:
        if len(present := [name for name in active if name in group]) > 1:
            yield f"'{present[0]}' and '{present[1]}' exclude each other", first[present[1]]


def _is_switch(directive: Directive, clause: Clause) -> bool:
    rule = find_rule(directive.leaves[0], clause.name)
    return rule.optional and rule.least is None and not _evaluate(clause)


def _check_modifiers(directive: Directive, clause: Clause) -> Problems:
    seen: dict[str, Modifier] = {}
    for modifier in clause.modifiers:
        if earlier := seen.get(modifier.kind):
            both = f"'{earlier.name}' and '{modifier.name}' exclude each other"
            yield f"'{earlier.name}' is repeated" if earlier.name == modifier.name else both, modifier
        seen[modifier.kind] = modifier
        if modifier.name == "allocatable" and directive.language != "fortran":
            yield "only Fortran has the category 'allocatable'", modifier
        names = [a.name for a in modifier.arguments if isinstance(a, Declaration)]
        if len(set(names)) < len(names):
            yield "an iterator is defined twice", modifier
        for iterator in modifier.arguments:
            if isinstance(iterator, Declaration) and 0 in map(evaluate_integer, iterator.range[2:]):
                yield "the step of an iterator can't be 0", iterator


def _check_constants(directive: Directive, clause: Clause) -> Problems:
    least = find_rule(directive.leaves[0], clause.name).least
    operands = [(expression, least) for expression in clause.expressions]
    for kind in ("lower-bound", "alignment", "align"):
        if (modifier := clause.find_modifier(kind)) and modifier.expression:
            operands.append((modifier.expression, 1))
    for expression, bound in operands:
        if bound is not None and _is_too_small_or_no_integer(expression, bound):
            wanted = "positive" if bound else "non-negative"
            yield f"'{clause.name}' needs a {wanted} integer, not {expression.text}", expression
    alignment = _evaluate(clause if clause.name == "align" else clause.find_modifier("align"))
    if alignment and alignment & (alignment - 1):
        yield "an alignment must be a power of two", clause
    for item in clause.items:
        for subscript in item.subscripts:
            for part, bound in ((subscript.length, 0), (subscript.stride, 1)):
                if part and _is_too_small_or_no_integer(part, bound):
                    yield f"an array section can't have the length or stride {part.text}", part


def _is_too_small_or_no_integer(expression: Expression, least: int) -> bool:
    value = evaluate_integer(expression)
    if value is None and expression.kind == "literal":
        text = expression.operator
        return text.endswith('"') or (text[0] in ".0123456789" and "." in text)
    return value is not None and value < least


def _check_data_sharing(directive: Directive) -> Problems:
    """A variable has one attribute, except that it may be both firstprivate and lastprivate."""
    seen: dict[tuple[str, str | None], set[str]] = {}
    for clause in directive.clauses:
        if clause.name in _DATA_SHARING:
            for item in (item for item in clause.items if item.is_name):
                earlier = seen.setdefault((item.base, clause.find_word("directive-name")), set())
                if clause.name in earlier:
                    yield f"'{item.text}' is listed twice in '{clause.name}'", item
                elif earlier and earlier | {clause.name} != {"firstprivate", "lastprivate"}:
                    yield f"'{item.text}' can't be both {min(earlier)} and {clause.name}", item
                earlier.add(clause.name)


# Rules for one clause


def _check_schedule(directive: Directive, clause: Clause) -> Problems:
    if clause.expression and clause.keyword in ("auto", "runtime"):
        yield f"the schedule '{clause.keyword}' takes no chunk size", clause.expression
    if clause.find_word("ordering") == "nonmonotonic" and directive.find("ordered"):
        yield "an ordered loop can't have a nonmonotonic schedule", clause


def _check_at_most(other: str) -> Callable[[Directive, Clause], Problems]:
    def check(directive: Directive, clause: Clause) -> Problems:
        value, limit = _evaluate(clause), _evaluate(directive.find(other))
        if value is not None and limit is not None and value > limit:
            yield f"'{clause.name}' can't be greater than '{other}'", clause

    return check


def _check_num_teams(directive: Directive, clause: Clause) -> Problems:
    lower, upper = _evaluate(clause.find_modifier("lower-bound")), _evaluate(clause)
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
    if directive.leaves[0] == "target" and clause.keyword == "shared":
        if find_leaves(directive, clause) == ["target"]:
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
        elif any(c.find_word("reduction-modifier") != modifier for c in directive.find_all("reduction")):
            yield "if one reduction is 'inscan', all must be", clause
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
    if clause.find_word("device-modifier") == "ancestor":
        if directive.leaves[0] != "target":
            yield "only 'target' takes the modifier 'ancestor'", clause
        elif _evaluate(clause) not in (None, 1):
            yield "the only ancestor of a device is 1", clause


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
    generated = {
        "tile": "grid intratile",
        "stripe": "offsets grid",
        "unroll": "unrolled",
        "reverse": "reversed",
        "interchange": "interchanged",
        "split": "split",
        "fuse": "fused",
        "nothing": "identity",
    }[directive.name]
    if (word := clause.find_word("loop-modifier")) and word not in generated.split():
        yield f"'{directive.name}' generates no '{word}' loops", clause
    for applied in clause.arguments:
        if isinstance(applied, Directive) and applied.name not in TRANSFORMATIONS:
            if applied.association is not Association.LOOP or applied.boundary:
                yield f"'{applied.name}' can't be applied to a generated loop", applied


def _check_variant(directive: Directive, clause: Clause) -> Problems:
    for variant in clause.arguments:
        if isinstance(variant, Directive) and "metadirective" in variant.leaves:
            yield "a variant can't be a metadirective", variant


def _check_listed_directives(directive: Directive, clause: Clause) -> Problems:
    for name in clause.arguments:
        text = getattr(name, "text", "")
        if text in DIRECTIVES and DIRECTIVES[text].association in ("declarative", "meta"):
            yield f"'{clause.name}' can't list '{text}', which is not executable", name
        if clause.name == "absent" and any(name in c.arguments for c in directive.find_all("contains")):
            yield f"'{text}' can't be both absent and contained", name


def _check_initializer(directive: Directive, clause: Clause) -> Problems:
    if not any("omp_priv" in expression.names for expression in clause.expressions):
        yield "an initializer must set 'omp_priv'", clause


def _check_uses_allocators(directive: Directive, clause: Clause) -> Problems:
    if clause.find_modifier("traits") or clause.find_modifier("memspace"):
        if len(clause.items) > 1 or not clause.items[0].is_name:
            yield "with a modifier, 'uses_allocators' takes one name", clause


_CLAUSE_CHECKS: dict[str, Callable[[Directive, Clause], Problems]] = {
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


# Rules for one directive


def _check_atomic(directive: Directive) -> Problems:
    for name in ("weak", "fail"):
        if (clause := directive.find(name)) and not directive.find("compare"):
            yield f"'{name}' needs 'compare'", clause
    for access, order in (("read", "release"), ("write", "acquire")):
        if directive.find(access) and (clause := directive.find(order)):
            yield f"an atomic {access} can't be '{order}'", clause


def _check_flush(directive: Directive) -> Problems:
    for clause in directive.clauses:
        if directive.argument and clause.name in MEMORY_ORDERS.split():
            yield f"a flush with '{clause.name}' takes no list", clause


def _check_critical(directive: Directive) -> Problems:
    if not directive.argument and (hint := directive.find("hint")) and _evaluate(hint):
        yield "a critical construct with a hint needs a name", hint


def _check_ordered(directive: Directive) -> Problems:
    dependences = [c for c in directive.clauses if c.name in ("depend", "doacross")]
    if dependences and len(dependences) < len(directive.clauses):
        yield "a stand-alone 'ordered' takes neither 'threads' nor 'simd'", directive
    if len(dependences) > 1 and any(c.find_word("dependence-type") == "source" for c in dependences):
        yield "a 'source' dependence must be the only one", dependences[1]


def _check_depobj(directive: Directive) -> Problems:
    if directive.argument and len(directive.clauses) > 1:
        yield "'depobj' takes one clause", directive.clauses[1]
    for clause in directive.clauses:
        if not directive.argument and (clause.name == "depend" or not clause.items):
            yield "'depobj' needs its depend object in parentheses", directive


def _check_taskwait(directive: Directive) -> Problems:
    if (nowait := directive.find("nowait")) and not directive.find("depend"):
        yield "'nowait' on 'taskwait' needs 'depend'", nowait


def _check_interop(directive: Directive) -> Problems:
    actions = [c for c in directive.clauses if c.name in ("init", "use", "destroy")]
    objects = [item.text for clause in actions for item in clause.items]
    if len(set(objects)) < len(objects):
        yield "an interop object may appear in only one clause", actions[-1]
    if (depend := directive.find("depend")) and actions:
        if all(c.name == "init" and not c.find_modifier("targetsync") for c in actions):
            yield "'depend' needs an interop object of type 'targetsync'", depend


def _check_allocate(directive: Directive) -> Problems:
    # In Fortran, the list may come from the ALLOCATE statement that follows.
    if not directive.argument and directive.language != "fortran":
        yield "'allocate' needs a list in parentheses", directive


def _check_declare_simd(directive: Directive) -> Problems:
    if directive.argument and directive.language != "fortran":
        yield "only Fortran names the procedure", directive.argument


def _check_declare_target(directive: Directive) -> Problems:
    lists = [clause for clause in directive.clauses if clause.items]
    if directive.argument and directive.clauses:
        yield "'declare target' takes a list or clauses, not both", directive.clauses[0]
    if directive.clauses and not lists and directive.language != "fortran":
        if not directive.boundary:
            yield "'declare target' needs a clause: enter or to or link or local", directive
    names = [item.text for clause in lists for item in clause.items]
    if len(set(names)) < len(names):
        yield "a name may appear only once in 'declare target'", lists[-1]
    device_type, indirect = directive.find("device_type"), directive.find("indirect")
    if device_type and device_type.keyword != "any" and indirect:
        if not indirect.arguments or _evaluate(indirect):
            yield "'indirect' needs the device type 'any'", indirect


def _check_declare_reduction(directive: Directive) -> Problems:
    is_inline = directive.argument and directive.argument.find_modifier("combiner")
    if bool(is_inline) == bool(directive.find("combiner")):
        yield "'declare reduction' needs exactly one combiner", directive


def _check_declare_induction(directive: Directive) -> Problems:
    if not directive.find("collector"):
        yield "'declare induction' needs a clause: collector", directive


def _check_declare_mapper(directive: Directive) -> Problems:
    declared = directive.argument.arguments[0] if directive.argument else None
    mapped = {n for c in directive.clauses for item in c.items for n in item.expression.names}
    if isinstance(declared, Declaration) and declared.name not in mapped:
        yield f"the mapper must map '{declared.name}' or a part of it", directive


def _check_names_only(directive: Directive) -> Problems:
    for item in directive.argument.items if directive.argument else ():
        if item.expression.kind in ("subscript", "member"):
            yield f"'{directive.name}' takes whole variables, not '{item.text}'", item


_DIRECTIVE_CHECKS: dict[str, Callable[[Directive], Problems]] = {
    "allocate": _check_allocate,
    "atomic": _check_atomic,
    "critical": _check_critical,
    "declare induction": _check_declare_induction,
    "declare mapper": _check_declare_mapper,
    "declare reduction": _check_declare_reduction,
    "declare simd": _check_declare_simd,
    "declare target": _check_declare_target,
    "depobj": _check_depobj,
    "flush": _check_flush,
    "groupprivate": _check_names_only,
    "interop": _check_interop,
    "ordered": _check_ordered,
    "taskwait": _check_taskwait,
    "threadprivate": _check_names_only,
}
