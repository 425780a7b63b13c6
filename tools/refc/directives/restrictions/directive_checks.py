"""Check the restrictions that one directive carries."""

from __future__ import annotations

from collections.abc import Callable

from refc.directives.constants import evaluate_argument
from refc.directives.groups import MEMORY_ORDERS
from refc.directives.model import Declaration, Directive, Keyword, Problems, TraitSet


def _check_atomic(directive: Directive) -> Problems:
    for name in ("weak", "fail"):
        if (clause := directive.find(name)) and not directive.find("compare"):
            yield f"'{name}' needs 'compare'", clause
    for access, order in (("read", "release"), ("write", "acquire")):
        if directive.find(access) and (clause := directive.find(order)):
            yield f"an atomic {access} can't be '{order}'", clause


def _check_flush(directive: Directive) -> Problems:
    for clause in directive.clauses:
        if directive.argument and clause.name in MEMORY_ORDERS:
            yield f"a flush with '{clause.name}' takes no list", clause


def _check_critical(directive: Directive) -> Problems:
    if not directive.argument and (hint := directive.find("hint")) and evaluate_argument(hint):
        yield "a critical construct with a hint needs a name", hint


def _check_ordered(directive: Directive) -> Problems:
    dependences = [c for c in directive.clauses if c.name in ("depend", "doacross")]
    if dependences and len(dependences) < len(directive.clauses):
        yield "a stand-alone 'ordered' takes neither 'threads' nor 'simd'", directive
    if len(dependences) > 1 and any(
        c.find_word("dependence-type") == "source" for c in dependences
    ):
        yield "a 'source' dependence must be the only one", dependences[1]


def _check_depobj(directive: Directive) -> Problems:
    if directive.argument and len(directive.clauses) > 1:
        yield "'depobj' takes one clause", directive.clauses[1]
    for clause in directive.clauses:
        if not directive.argument and (clause.name == "depend" or not clause.items):
            yield "'depobj' needs its depend object in parentheses", directive


def _check_scan(directive: Directive) -> Problems:
    if len(directive.clauses) > 1:
        yield "'scan' takes one clause", directive.clauses[1]


def _check_taskwait(directive: Directive) -> Problems:
    if (nowait := directive.find("nowait")) and not directive.find("depend"):
        yield "'nowait' on 'taskwait' needs 'depend'", nowait


def _check_interop(directive: Directive) -> Problems:
    actions = [c for c in directive.clauses if c.name in ("init", "use", "destroy")]
    objects = [item.text for clause in actions for item in clause.items]
    if len(set(objects)) < len(objects):
        yield "an interop object may appear in only one clause", actions[-1]
    may_synchronise = any(c.name != "init" or c.find_modifier("targetsync") for c in actions)
    if (depend := directive.find("depend")) and not may_synchronise:
        yield "'depend' needs an interop object of type 'targetsync'", depend


def _check_assumptions(directive: Directive) -> Problems:
    contained = {name for clause in directive.find_all("contains") for name in clause.arguments}
    for clause in directive.find_all("absent"):
        for name in clause.arguments:
            if isinstance(name, Keyword) and name in contained:
                yield f"'{name.text}' can't be both absent and contained", name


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
    needs_list = directive.language != "fortran" and not directive.boundary
    if directive.clauses and not lists and needs_list:
        yield "'declare target' needs a clause: enter or to or link or local", directive
    names = [item.text for clause in lists for item in clause.items]
    if len(set(names)) < len(names):
        yield "a name may appear only once in 'declare target'", lists[-1]
    device_type, indirect = directive.find("device_type"), directive.find("indirect")
    is_restricted = device_type and device_type.keyword != "any"
    if is_restricted and indirect and (not indirect.arguments or evaluate_argument(indirect)):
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


def _check_declare_variant(directive: Directive) -> Problems:
    selectors = (each for match in directive.find_all("match") for each in match.arguments)
    sets = (each for each in selectors if isinstance(each, TraitSet))
    if not any(trait.name == "dispatch" for each in sets for trait in each.traits):
        for clause in directive.clauses:
            if clause.name in ("adjust_args", "append_args"):
                yield f"'{clause.name}' needs 'dispatch' among the matched constructs", clause


def _check_names_only(directive: Directive) -> Problems:
    for item in directive.argument_items:
        if item.expression.kind in ("subscript", "member"):
            yield f"'{directive.name}' takes whole variables, not '{item.text}'", item


DIRECTIVE_CHECKS: dict[str, Callable[[Directive], Problems]] = {
    "allocate": _check_allocate,
    "assume": _check_assumptions,
    "assumes": _check_assumptions,
    "atomic": _check_atomic,
    "critical": _check_critical,
    "declare induction": _check_declare_induction,
    "declare mapper": _check_declare_mapper,
    "declare reduction": _check_declare_reduction,
    "declare simd": _check_declare_simd,
    "declare target": _check_declare_target,
    "declare variant": _check_declare_variant,
    "depobj": _check_depobj,
    "flush": _check_flush,
    "groupprivate": _check_names_only,
    "interop": _check_interop,
    "ordered": _check_ordered,
    "scan": _check_scan,
    "taskwait": _check_taskwait,
    "threadprivate": _check_names_only,
}
