"""The table of directives: what each governs, and which clauses belong on it."""

from __future__ import annotations

from typing import NamedTuple

from refc.directives.model import Association

BLOCK, LOOP, STANDALONE, DECLARATIVE, SEPARATING, META = Association


class DirectiveRule(NamedTuple):
    association: Association
    clauses: frozenset[str]
    needs: tuple[str, ...]  # At least one of these clauses.
    argument: str | None  # The form of its own parentheses, ending in `?` if they are optional.
    followers: frozenset[str]  # The leaves that may come next in a compound name.


def _rule(
    association: Association,
    clauses: str = "",
    needs: str = "",
    argument: str | None = None,
    then: str = "",
) -> DirectiveRule:
    names = frozenset(f"{clauses} {needs}".split())
    return DirectiveRule(association, names, (*needs.split(),), argument, frozenset(then.split()))


MEMORY_ORDERS = "seq_cst acq_rel release acquire relaxed"
REQUIREMENTS = (
    "reverse_offload unified_address unified_shared_memory dynamic_allocators self_maps"
    " device_safesync atomic_default_mem_order"
)
_ASSUMPTIONS = (
    "absent contains holds no_openmp no_openmp_constructs no_openmp_routines no_parallelism"
)
_PRIVATE = "private firstprivate allocate"
_TASK = f"{_PRIVATE} shared default if in_reduction mergeable priority transparent"
_DEVICE_TASK = "depend device if nowait priority replayable"
_CANCELLED = "parallel sections for do taskgroup"
_WORKSHARING_LOOP = _rule(
    LOOP,
    f"{_PRIVATE} lastprivate linear reduction induction collapse order ordered schedule nowait",
    then="simd",
)

DIRECTIVES = {
    # Parallelism
    "parallel": _rule(
        BLOCK,
        f"{_PRIVATE} shared default copyin reduction if num_threads proc_bind safesync message"
        " severity",
        then="for do loop sections workshare single master masked",
    ),
    "teams": _rule(
        BLOCK,
        f"{_PRIVATE} shared default reduction if num_teams thread_limit",
        then="distribute loop parallel workdistribute",
    ),
    "simd": _rule(
        LOOP,
        "private lastprivate linear reduction induction aligned collapse if nontemporal order"
        " safelen simdlen",
    ),
    "masked": _rule(BLOCK, "filter", then="taskloop task"),
    "master": _rule(BLOCK, then="taskloop"),
    # Work distribution
    "for": _WORKSHARING_LOOP,
    "do": _WORKSHARING_LOOP,
    "distribute": _rule(
        LOOP, f"{_PRIVATE} lastprivate induction collapse dist_schedule order", then="parallel simd"
    ),
    "loop": _rule(LOOP, "private lastprivate reduction bind collapse order"),
    "single": _rule(BLOCK, f"{_PRIVATE} copyprivate nowait", then="taskloop task"),
    "scope": _rule(BLOCK, f"{_PRIVATE} reduction nowait"),
    "sections": _rule(BLOCK, f"{_PRIVATE} lastprivate reduction nowait"),
    "section": _rule(SEPARATING),
    "workshare": _rule(BLOCK, "nowait"),
    "workdistribute": _rule(BLOCK),
    "scan": _rule(SEPARATING, needs="inclusive exclusive init_complete"),
    # Loop transformations
    "tile": _rule(LOOP, "apply", needs="sizes"),
    "stripe": _rule(LOOP, "apply", needs="sizes"),
    "unroll": _rule(LOOP, "apply full partial"),
    "reverse": _rule(LOOP, "apply"),
    "interchange": _rule(LOOP, "apply permutation"),
    "split": _rule(LOOP, "apply", needs="counts"),
    "fuse": _rule(BLOCK, "apply looprange"),
    # Tasks
    "task": _rule(BLOCK, f"{_TASK} affinity depend detach final replayable threadset untied"),
    "taskloop": _rule(
        LOOP,
        f"{_TASK} lastprivate reduction induction collapse final grainsize nogroup num_tasks"
        " replayable threadset untied",
        then="simd",
    ),
    "task iteration": _rule(STANDALONE, "if", needs="affinity depend"),
    "taskgraph": _rule(BLOCK, "graph_id graph_reset if nogroup"),
    "taskgroup": _rule(BLOCK, "allocate task_reduction"),
    "taskwait": _rule(STANDALONE, "depend nowait replayable"),
    "taskyield": _rule(STANDALONE),
    # Devices
    "target": _rule(
        BLOCK,
        f"{_PRIVATE} {_DEVICE_TASK} default defaultmap device_type has_device_addr in_reduction"
        " is_device_ptr map thread_limit uses_allocators",
        then="teams parallel simd loop",
    ),
    "target data": _rule(
        BLOCK,
        f"{_TASK} affinity depend detach device nogroup nowait",
        needs="map use_device_ptr use_device_addr",
    ),
    "target enter data": _rule(STANDALONE, _DEVICE_TASK, needs="map"),
    "target exit data": _rule(STANDALONE, _DEVICE_TASK, needs="map"),
    "target update": _rule(STANDALONE, _DEVICE_TASK, needs="to from"),
    "interop": _rule(STANDALONE, "depend device nowait", needs="init use destroy"),
    # Synchronisation
    "critical": _rule(BLOCK, "hint", argument="name?"),
    "barrier": _rule(STANDALONE),
    "atomic": _rule(
        BLOCK, f"read write update capture compare weak fail hint memscope {MEMORY_ORDERS}"
    ),
    "flush": _rule(STANDALONE, "seq_cst acq_rel release acquire memscope", argument="list?"),
    "depobj": _rule(STANDALONE, needs="depend destroy update init", argument="item?"),
    "ordered": _rule(BLOCK, "threads simd depend doacross"),
    "cancel": _rule(STANDALONE, "if", needs=_CANCELLED),
    "cancellation point": _rule(STANDALONE, needs=_CANCELLED),
    # Data and memory
    "threadprivate": _rule(DECLARATIVE, argument="list"),
    "groupprivate": _rule(DECLARATIVE, "device_type", argument="list"),
    "allocate": _rule(DECLARATIVE, "align allocator", argument="list?"),
    "allocators": _rule(BLOCK, "allocate"),
    "declare reduction": _rule(DECLARATIVE, "combiner initializer", argument="reduction"),
    "declare induction": _rule(DECLARATIVE, "collector", needs="inductor", argument="induction"),
    "declare mapper": _rule(DECLARATIVE, needs="map", argument="mapper"),
    # Variants
    "metadirective": _rule(META, "when otherwise default"),
    "begin metadirective": _rule(BLOCK, "when otherwise default"),
    "declare variant": _rule(
        DECLARATIVE, "adjust_args append_args", needs="match", argument="variant"
    ),
    "begin declare variant": _rule(DECLARATIVE, needs="match"),
    "dispatch": _rule(
        BLOCK, "depend device has_device_addr interop is_device_ptr nocontext novariants nowait"
    ),
    "declare simd": _rule(
        DECLARATIVE, "aligned inbranch notinbranch linear simdlen uniform", argument="name?"
    ),
    "declare target": _rule(
        DECLARATIVE, "enter to link local device_type indirect", argument="list?"
    ),
    "begin declare target": _rule(DECLARATIVE, "device_type indirect"),
    # Information
    "requires": _rule(DECLARATIVE, needs=REQUIREMENTS),
    "assume": _rule(BLOCK, needs=_ASSUMPTIONS),
    "assumes": _rule(DECLARATIVE, needs=_ASSUMPTIONS),
    "begin assumes": _rule(DECLARATIVE, needs=_ASSUMPTIONS),
    "nothing": _rule(STANDALONE, "apply"),
    "error": _rule(STANDALONE, "at message severity"),
}

FORTRAN_ONLY = frozenset({"do", "workshare", "workdistribute", "allocators"})
C_ONLY = frozenset({"for", "begin declare target", "begin declare variant", "begin assumes"})
TRANSFORMATIONS = frozenset(name for name, rule in DIRECTIVES.items() if "apply" in rule.clauses)

# With the key as a leaf, a compound directive refuses these clauses of the leaves after it.
WITHHELD_BY = {
    "target": frozenset({"copyin"}),
    "parallel": frozenset({"nowait", "in_reduction"}),
    "distribute": frozenset({"ordered"}),
}


def list_clauses(leaves: tuple[str, ...], boundary: str | None = None) -> frozenset[str]:
    if boundary == "begin":
        return DIRECTIVES[f"begin {leaves[0]}"].clauses
    allowed, withheld = frozenset[str](), frozenset[str]()
    for leaf in leaves:
        allowed |= DIRECTIVES[leaf].clauses - withheld
        withheld |= WITHHELD_BY.get(leaf, frozenset())
    return allowed & {"nowait", "copyprivate"} if boundary == "end" else allowed
