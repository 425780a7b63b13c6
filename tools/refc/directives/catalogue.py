"""The table of directives: what each governs, and which clauses belong on it."""

from __future__ import annotations

from typing import NamedTuple

from refc.directives.clauses import CANCELLED, REQUIREMENTS, ClauseRule, make_rule
from refc.directives.groups import MEMORY_ORDERS
from refc.directives.model import Association

BLOCK, LOOP, STANDALONE, DECLARATIVE, SEPARATING, META = Association


class DirectiveRule(NamedTuple):
    association: Association
    clauses: frozenset[str]
    needs: tuple[str, ...]  # At least one of these clauses.
    argument: ClauseRule | None  # For its own parentheses.
    followers: frozenset[str]  # The leaves that may come next in a compound name.


def _define(
    association: Association,
    clauses: str = "",
    needs: str = "",
    argument: ClauseRule | None = None,
    then: str = "",
) -> DirectiveRule:
    names = frozenset(f"{clauses} {needs}".split())
    return DirectiveRule(association, names, (*needs.split(),), argument, frozenset(then.split()))


_ASSUMPTIONS = (
    "absent contains holds no_openmp no_openmp_constructs no_openmp_routines no_parallelism"
)
_PRIVATE = "private firstprivate allocate"
_TASK = f"{_PRIVATE} shared default if in_reduction mergeable priority transparent"
_DEVICE_TASK = "depend device if nowait priority replayable"
_WORKSHARING_LOOP = _define(
    LOOP,
    f"{_PRIVATE} lastprivate linear reduction induction collapse order ordered schedule nowait",
    then="simd",
)

DIRECTIVES = {
    # Parallelism
    "parallel": _define(
        BLOCK,
        f"{_PRIVATE} shared default copyin reduction if num_threads proc_bind safesync message"
        " severity",
        then="for do loop sections workshare single master masked",
    ),
    "teams": _define(
        BLOCK,
        f"{_PRIVATE} shared default reduction if num_teams thread_limit",
        then="distribute loop parallel workdistribute",
    ),
    "simd": _define(
        LOOP,
        "private lastprivate linear reduction induction aligned collapse if nontemporal order"
        " safelen simdlen",
    ),
    "masked": _define(BLOCK, "filter", then="taskloop task"),
    "master": _define(BLOCK, then="taskloop"),
    # Work distribution
    "for": _WORKSHARING_LOOP,
    "do": _WORKSHARING_LOOP,
    "distribute": _define(
        LOOP, f"{_PRIVATE} lastprivate induction collapse dist_schedule order", then="parallel simd"
    ),
    "loop": _define(LOOP, "private lastprivate reduction bind collapse order"),
    "single": _define(BLOCK, f"{_PRIVATE} copyprivate nowait", then="taskloop task"),
    "scope": _define(BLOCK, f"{_PRIVATE} reduction nowait"),
    "sections": _define(BLOCK, f"{_PRIVATE} lastprivate reduction nowait"),
    "section": _define(SEPARATING),
    "workshare": _define(BLOCK, "nowait"),
    "workdistribute": _define(BLOCK),
    "scan": _define(SEPARATING, needs="inclusive exclusive init_complete"),
    # Loop transformations
    "tile": _define(LOOP, "apply", needs="sizes"),
    "stripe": _define(LOOP, "apply", needs="sizes"),
    "unroll": _define(LOOP, "apply full partial"),
    "reverse": _define(LOOP, "apply"),
    "interchange": _define(LOOP, "apply permutation"),
    "split": _define(LOOP, "apply", needs="counts"),
    "fuse": _define(BLOCK, "apply looprange"),
    # Tasks
    "task": _define(BLOCK, f"{_TASK} affinity depend detach final replayable threadset untied"),
    "taskloop": _define(
        LOOP,
        f"{_TASK} lastprivate reduction induction collapse final grainsize nogroup num_tasks"
        " replayable threadset untied",
        then="simd",
    ),
    "task iteration": _define(STANDALONE, "if", needs="affinity depend"),
    "taskgraph": _define(BLOCK, "graph_id graph_reset if nogroup"),
    "taskgroup": _define(BLOCK, "allocate task_reduction"),
    "taskwait": _define(STANDALONE, "depend nowait replayable"),
    "taskyield": _define(STANDALONE),
    # Devices
    "target": _define(
        BLOCK,
        f"{_PRIVATE} {_DEVICE_TASK} default defaultmap device_type has_device_addr in_reduction"
        " is_device_ptr map thread_limit uses_allocators",
        then="teams parallel simd loop",
    ),
    "target data": _define(
        BLOCK,
        f"{_TASK} affinity depend detach device nogroup nowait",
        needs="map use_device_ptr use_device_addr",
    ),
    "target enter data": _define(STANDALONE, _DEVICE_TASK, needs="map"),
    "target exit data": _define(STANDALONE, _DEVICE_TASK, needs="map"),
    "target update": _define(STANDALONE, _DEVICE_TASK, needs="to from"),
    "interop": _define(STANDALONE, "depend device nowait", needs="init use destroy"),
    # Synchronisation
    "critical": _define(BLOCK, "hint", argument=make_rule("name", optional=True)),
    "barrier": _define(STANDALONE),
    "atomic": _define(
        BLOCK,
        f"read write update capture compare weak fail hint memscope {' '.join(MEMORY_ORDERS)}",
    ),
    "flush": _define(
        STANDALONE,
        "seq_cst acq_rel release acquire memscope",
        argument=make_rule("list", optional=True),
    ),
    "depobj": _define(
        STANDALONE, needs="depend destroy update init", argument=make_rule("item", optional=True)
    ),
    "ordered": _define(BLOCK, "threads simd depend doacross"),
    "cancel": _define(STANDALONE, "if", needs=CANCELLED),
    "cancellation point": _define(STANDALONE, needs=CANCELLED),
    # Data and memory
    "threadprivate": _define(DECLARATIVE, argument=make_rule("list")),
    "groupprivate": _define(DECLARATIVE, "device_type", argument=make_rule("list")),
    "allocate": _define(DECLARATIVE, "align allocator", argument=make_rule("list", optional=True)),
    "allocators": _define(BLOCK, "allocate"),
    "declare reduction": _define(
        DECLARATIVE, "combiner initializer", argument=make_rule("reduction")
    ),
    "declare induction": _define(
        DECLARATIVE, "collector", needs="inductor", argument=make_rule("induction")
    ),
    "declare mapper": _define(DECLARATIVE, needs="map", argument=make_rule("mapper")),
    # Variants
    "metadirective": _define(META, "when otherwise default"),
    "begin metadirective": _define(BLOCK, "when otherwise default"),
    "declare variant": _define(
        DECLARATIVE, "adjust_args append_args", needs="match", argument=make_rule("variant")
    ),
    "begin declare variant": _define(DECLARATIVE, needs="match"),
    "dispatch": _define(
        BLOCK, "depend device has_device_addr interop is_device_ptr nocontext novariants nowait"
    ),
    "declare simd": _define(
        DECLARATIVE,
        "aligned inbranch notinbranch linear simdlen uniform",
        argument=make_rule("name", optional=True),
    ),
    "declare target": _define(
        DECLARATIVE,
        "enter to link local device_type indirect",
        argument=make_rule("list", optional=True),
    ),
    "begin declare target": _define(DECLARATIVE, "device_type indirect"),
    # Information
    "requires": _define(DECLARATIVE, needs=REQUIREMENTS),
    "assume": _define(BLOCK, needs=_ASSUMPTIONS),
    "assumes": _define(DECLARATIVE, needs=_ASSUMPTIONS),
    "begin assumes": _define(DECLARATIVE, needs=_ASSUMPTIONS),
    "nothing": _define(STANDALONE, "apply"),
    "error": _define(STANDALONE, "at message severity"),
}

FORTRAN_ONLY = frozenset({"do", "workshare", "workdistribute", "allocators"})
C_ONLY = frozenset({"for", "begin declare target", "begin declare variant", "begin assumes"})

# With the key as a leaf, a compound directive refuses these clauses of the leaves after it.
_WITHHELD_BY = {
    "target": frozenset({"copyin"}),
    "parallel": frozenset({"nowait", "in_reduction"}),
    "distribute": frozenset({"ordered"}),
}


def list_clauses(leaves: tuple[str, ...], boundary: str | None) -> frozenset[str]:
    if boundary == "begin":
        return DIRECTIVES[f"begin {leaves[0]}"].clauses
    allowed, withheld = frozenset[str](), frozenset[str]()
    for leaf in leaves:
        allowed |= DIRECTIVES[leaf].clauses - withheld
        withheld |= _WITHHELD_BY.get(leaf, frozenset())
    return allowed & {"nowait", "copyprivate"} if boundary == "end" else allowed
