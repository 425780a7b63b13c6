"""The table of clauses: the form of each one's arguments, and its modifiers."""

from __future__ import annotations

from typing import NamedTuple

from refc.directives.groups import MEMORY_ORDERS

REQUIREMENTS = (
    "reverse_offload unified_address unified_shared_memory dynamic_allocators self_maps"
    " device_safesync atomic_default_mem_order"
)
CANCELLED = "parallel sections for do taskgroup"


class ClauseRule(NamedTuple):
    form: str  # A reader in `arguments.py`, or `none`.
    optional: bool  # Whether the parentheses may be left out.
    keywords: tuple[str, ...]
    before: tuple[str, ...]  # The kinds of modifier before the arguments.
    after: tuple[str, ...]
    needs: tuple[str, ...]  # A modifier of one of these kinds.
    repeats: bool
    least: int | None  # Its expressions are integers, and at least this.


def make_rule(
    form: str,
    keywords: str = "",
    *,
    optional: bool = False,
    before: str = "",
    after: str = "",
    needs: str = "",
    repeats: bool = False,
    least: int | None = None,
) -> ClauseRule:
    """Make a rule from lists of words. A clause that takes a list may always repeat."""
    return ClauseRule(
        form,
        optional,
        tuple(keywords.split()),
        tuple(f"{before} {needs}".split()),
        tuple(after.split()),
        tuple(needs.split()),
        repeats or form == "list",
        least,
    )


def _list_words(text: str) -> dict[str, ClauseRule]:
    return dict.fromkeys(text.split(), _NO_ARGUMENT)


_NO_ARGUMENT = make_rule("none", optional=True)
_EXPRESSION = make_rule("expression")
_FLAG = make_rule("expression", optional=True)
_TASK_DEPENDENCES = "in out inout mutexinoutset inoutset"

# For each kind of modifier, its words and the rule for what each takes in parentheses. The empty
# word is a bare expression. `arguments.py` reads directive names and reduction identifiers itself.
MODIFIERS: dict[str, dict[str, ClauseRule]] = {
    **{
        word: _list_words(word)
        for word in ("always", "close", "conditional", "delete", "present", "saved", "self")
    },
    **{word: _list_words(word) for word in ("automap", "simd", "strict", "target", "targetsync")},
    "adjustment": _list_words("nothing need_device_ptr need_device_addr"),
    "align": {"align": _EXPRESSION},
    "alignment": {"": _EXPRESSION},
    "allocator": {"allocator": _EXPRESSION, "": _EXPRESSION},
    "category": _list_words("scalar aggregate pointer allocatable all"),
    "dependence-info": dict.fromkeys(_TASK_DEPENDENCES.split(), make_rule("item")),
    "dependence-type": _list_words(f"{_TASK_DEPENDENCES} depobj"),
    "device-modifier": _list_words("ancestor device_num"),
    "induction-modifier": _list_words("relaxed strict"),
    "iterator": {"iterator": make_rule("iterators")},
    "linear-modifier": _list_words("val ref uval"),
    "loop-modifier": dict.fromkeys(
        _list_words("fused grid identity interchanged intratile offsets reversed split unrolled"),
        make_rule("expressions", optional=True),
    ),
    "lower-bound": {"": _EXPRESSION},
    "map-type": _list_words("to from tofrom alloc release delete storage"),
    "mapper": {"mapper": make_rule("name")},
    "memspace": {"memspace": _EXPRESSION},
    "order-modifier": _list_words("reproducible unconstrained"),
    "ordering": _list_words("monotonic nonmonotonic"),
    "original": {"original": make_rule("sharing")},
    "preference": {"prefer_type": make_rule("preferences")},
    "reduction-modifier": _list_words("inscan task default"),
    "reference": _list_words("ref_ptr ref_ptee ref_ptr_ptee"),
    "step": {"step": _EXPRESSION, "": _EXPRESSION},
    "traits": {"traits": _EXPRESSION},
}

_LISTS = (
    "private shared copyin copyprivate uniform nontemporal inclusive exclusive is_device_ptr"
    " has_device_addr use_device_ptr use_device_addr link local"
)
# OpenMP 6.0 gives each of these an optional condition.
_FLAGS = (
    "nowait nogroup untied mergeable inbranch notinbranch full threads simd read write capture"
    " compare weak indirect replayable graph_reset transparent init_complete no_openmp"
    f" no_openmp_constructs no_openmp_routines no_parallelism {REQUIREMENTS}"
)
_EXPRESSIONS = "final filter hint allocator message nocontext novariants graph_id"

CLAUSES = {
    **dict.fromkeys(_LISTS.split(), make_rule("list")),
    **dict.fromkeys((*_FLAGS.split(), *MEMORY_ORDERS), _FLAG),
    **dict.fromkeys(_EXPRESSIONS.split(), _EXPRESSION),
    **dict.fromkeys(CANCELLED.split(), _NO_ARGUMENT),
    # Data
    "default": make_rule(
        "keyword", "shared none private firstprivate", after="category", repeats=True
    ),
    "firstprivate": make_rule("list", before="saved"),
    "lastprivate": make_rule("list", before="conditional"),
    "linear": make_rule("list", after="linear-modifier step"),
    "aligned": make_rule("list", after="alignment"),
    "reduction": make_rule(
        "list", before="reduction-modifier original", needs="reduction-identifier"
    ),
    "task_reduction": make_rule("list", needs="reduction-identifier"),
    "in_reduction": make_rule("list", needs="reduction-identifier"),
    "induction": make_rule("list", before="induction-modifier step", needs="reduction-identifier"),
    "combiner": make_rule("statement"),
    "initializer": make_rule("statement"),
    "inductor": make_rule("statement"),
    "collector": make_rule("statement"),
    "allocate": make_rule("list", before="align allocator"),
    "align": make_rule("expression", least=1),
    # Parallelism and loops
    "if": make_rule("expression", repeats=True),
    "num_threads": make_rule("expressions", before="strict", least=1),
    "num_teams": make_rule("expression", before="lower-bound", least=1),
    "thread_limit": make_rule("expression", least=1),
    "proc_bind": make_rule("keyword", "primary master close spread"),
    "safesync": make_rule("expression", optional=True, least=1),
    "schedule": make_rule(
        "schedule", "static dynamic guided auto runtime", before="ordering simd", least=1
    ),
    "dist_schedule": make_rule("schedule", "static", least=1),
    "collapse": make_rule("expression", least=1),
    "ordered": make_rule("expression", optional=True, least=1),
    "order": make_rule("keyword", "concurrent", before="order-modifier"),
    "bind": make_rule("keyword", "teams parallel thread"),
    "safelen": make_rule("expression", least=1),
    "simdlen": make_rule("expression", least=1),
    "sizes": make_rule("expressions", least=1),
    "counts": make_rule("expressions", least=0),
    "permutation": make_rule("expressions", least=1),
    "looprange": make_rule("expressions", least=1),
    "partial": make_rule("expression", optional=True, least=1),
    "apply": make_rule("directives", before="loop-modifier", repeats=True),
    # Tasks and synchronisation
    "depend": make_rule("list", before="iterator", needs="dependence-type"),
    "doacross": make_rule("doacross", repeats=True),
    "affinity": make_rule("list", before="iterator"),
    "detach": make_rule("item"),
    "priority": make_rule("expression", least=0),
    "grainsize": make_rule("expression", before="strict", least=1),
    "num_tasks": make_rule("expression", before="strict", least=1),
    "threadset": make_rule("keyword", "omp_team omp_pool"),
    "update": _FLAG,
    "fail": make_rule("keyword", "seq_cst acquire relaxed"),
    "memscope": make_rule("keyword", "all cgroup device"),
    # Devices
    "device": make_rule("expression", before="device-modifier"),
    "device_type": make_rule("keyword", "host nohost any"),
    "map": make_rule(
        "list", before="map-type always close present self delete reference mapper iterator"
    ),
    "to": make_rule("list", before="present mapper iterator"),
    "from": make_rule("list", before="present mapper iterator"),
    "enter": make_rule("list", before="automap"),
    "defaultmap": make_rule(
        "keyword",
        "alloc storage to from tofrom firstprivate private none default present self",
        after="category",
        repeats=True,
    ),
    "uses_allocators": make_rule("list", before="memspace traits"),
    "init": make_rule("item", before="preference", needs="target targetsync", repeats=True),
    "use": make_rule("item", repeats=True),
    "destroy": make_rule("item", repeats=True),
    "interop": make_rule("list"),
    # Variants and information
    "when": make_rule("when", repeats=True),
    "otherwise": make_rule("directive", optional=True),
    "match": make_rule("selectors"),
    "adjust_args": make_rule("parameters", needs="adjustment", repeats=True),
    "append_args": make_rule("operations"),
    "atomic_default_mem_order": make_rule("keyword", " ".join(MEMORY_ORDERS)),
    "absent": make_rule("directive_names", repeats=True),
    "contains": make_rule("directive_names", repeats=True),
    "holds": make_rule("expression", repeats=True),
    "at": make_rule("keyword", "compilation execution"),
    "severity": make_rule("keyword", "fatal warning"),
}

# Where a clause has another form on one directive.
_SPECIAL = {
    ("metadirective", "default"): make_rule("directive"),
    ("ordered", "depend"): make_rule("doacross", repeats=True),
    ("declare target", "to"): make_rule("list"),
    ("depobj", "depend"): make_rule("item", before="iterator", needs="dependence-type"),
    ("depobj", "destroy"): make_rule("item", optional=True),
    ("depobj", "init"): make_rule("item", needs="dependence-info"),
    ("depobj", "update"): make_rule("update", _TASK_DEPENDENCES),
}

# Clauses that exclude each other.
EXCLUSIVE = [
    frozenset(names.split())
    for names in (
        " ".join(MEMORY_ORDERS),
        "read write update",
        "read write capture",
        "read write compare",
        "grainsize num_tasks",
        "reduction nogroup",
        "detach mergeable",
        "copyprivate nowait",
        "order ordered",
        "full partial",
        "full apply",
        "inbranch notinbranch",
        CANCELLED,
        "otherwise default",
        "doacross threads",
        "doacross simd",
    )
]

# The traits of each set in a context selector. Those of `construct` are directives.
TRAITS = {
    "construct": ("target", "teams", "parallel", "for", "do", "simd", "dispatch"),
    "device": ("kind", "arch", "isa", "vendor"),
    "target_device": ("kind", "arch", "isa", "vendor", "device_num", "uid"),
    "implementation": ("vendor", "extension", "requires", *REQUIREMENTS.split()),
    "user": ("condition",),
}


def find_rule(leaf: str, clause: str) -> ClauseRule:
    """Find a clause's rule on a leaf. An implementation's own `ext_` clause counts as a flag."""
    return _SPECIAL.get((leaf, clause)) or CLAUSES.get(clause, _FLAG)
