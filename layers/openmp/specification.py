"""The directives, clauses and modifiers of OpenMP 3.0 to 6.0, each with the version that added it.

These tables are the checks' own. refc has others, so that neither inherits the other's mistakes.
"""

from __future__ import annotations

OLDEST = "3.0"


def _date(text: str, version: str = OLDEST) -> dict[str, str]:
    """Read `a b 4.0 c`: each word has the version that last came before it."""
    dated = {}
    for word in text.split():
        if word[0].isdigit():
            version = word
        else:
            dated[word] = version
    return dated


_ASSUMES = "5.1 absent contains holds no_openmp no_openmp_routines no_parallelism"
_ASSUMES += " 6.0 no_openmp_constructs"
_LOOP = "private firstprivate lastprivate reduction schedule collapse ordered nowait 4.5 linear"
_LOOP += " 5.0 allocate order 6.0 induction"
_MOVE_DATA = "4.5 if device map depend nowait 6.0 priority replayable"
_CANCEL = "4.0 parallel sections for do taskgroup"

# A directive's version, then its clauses.
_DIRECTIVES = {
    "parallel": "3.0 if num_threads default private firstprivate shared copyin reduction"
    " 4.0 proc_bind 5.0 allocate 6.0 message severity safesync",
    "for": f"3.0 {_LOOP}",
    "do": f"3.0 {_LOOP}",
    "sections": "3.0 private firstprivate lastprivate reduction nowait 5.0 allocate",
    "section": "3.0",
    "single": "3.0 private firstprivate copyprivate nowait 5.0 allocate",
    "workshare": "3.0 nowait",
    "master": "3.0",
    "critical": "3.0 4.5 hint",
    "barrier": "3.0",
    "task": "3.0 if untied default private firstprivate shared 3.1 final mergeable 4.0 depend"
    " 4.5 priority 5.0 affinity allocate detach in_reduction 6.0 replayable threadset transparent",
    "taskwait": "3.0 5.0 depend 5.1 nowait 6.0 replayable",
    "atomic": "3.0 3.1 read write update capture 4.0 seq_cst 5.0 acq_rel release acquire relaxed"
    " hint 5.1 compare fail weak 6.0 memscope",
    "flush": "3.0 5.0 acq_rel release acquire 5.1 seq_cst 6.0 memscope",
    "ordered": "3.0 4.5 threads simd depend 5.2 doacross",
    "threadprivate": "3.0",
    "taskyield": "3.1",
    "simd": "4.0 safelen linear aligned private lastprivate reduction collapse 4.5 simdlen"
    " 5.0 if nontemporal order 6.0 induction",
    "declare simd": "4.0 simdlen linear aligned uniform inbranch notinbranch",
    "target": "4.0 if device map 4.5 private firstprivate is_device_ptr defaultmap nowait depend"
    " 5.0 allocate in_reduction uses_allocators 5.1 has_device_addr thread_limit"
    " 6.0 default device_type priority replayable",
    "target data": "4.0 if device map 4.5 use_device_ptr 5.0 use_device_addr 6.0 affinity allocate"
    " default depend detach firstprivate in_reduction mergeable nogroup nowait priority private"
    " shared transparent",
    "target update": "4.0 if device to from 4.5 depend nowait 6.0 priority replayable",
    "declare target": "4.0 4.5 to link 5.0 device_type 5.1 indirect 5.2 enter 6.0 local",
    "teams": "4.0 num_teams thread_limit default private firstprivate shared reduction"
    " 5.0 allocate 5.2 if",
    "distribute": "4.0 private firstprivate collapse dist_schedule 4.5 lastprivate 5.0 allocate"
    " 5.1 order 6.0 induction",
    "taskgroup": "4.0 5.0 task_reduction allocate",
    "cancel": f"{_CANCEL} if",
    "cancellation point": _CANCEL,
    "declare reduction": "4.0 initializer 6.0 combiner",
    "taskloop": "4.5 if shared private firstprivate lastprivate default grainsize num_tasks"
    " collapse final priority untied mergeable nogroup 5.0 reduction in_reduction allocate"
    " 6.0 induction replayable threadset transparent",
    "target enter data": _MOVE_DATA,
    "target exit data": _MOVE_DATA,
    "loop": "5.0 bind collapse order private lastprivate reduction",
    "scan": "5.0 inclusive exclusive 6.0 init_complete",
    "metadirective": "5.0 when default 5.2 otherwise",
    "requires": "5.0 reverse_offload unified_address unified_shared_memory dynamic_allocators"
    " atomic_default_mem_order 6.0 self_maps device_safesync",
    "depobj": "5.0 depend destroy update 6.0 init",
    "allocate": "5.0 allocator 5.1 align",
    "declare variant": "5.0 match 5.1 adjust_args append_args",
    "declare mapper": "5.0 map",
    "tile": "5.1 sizes 6.0 apply",
    "unroll": "5.1 full partial 6.0 apply",
    "masked": "5.1 filter",
    "scope": "5.1 private reduction nowait 5.2 firstprivate allocate",
    "interop": "5.1 init use destroy depend device nowait",
    "dispatch": "5.1 depend device is_device_ptr nocontext novariants nowait"
    " 6.0 has_device_addr interop",
    "assume": _ASSUMES,
    "assumes": _ASSUMES,
    "error": "5.1 at message severity",
    "nothing": "5.1 6.0 apply",
    "allocators": "5.2 allocate",
    "taskgraph": "6.0 graph_id graph_reset if nogroup",
    "task iteration": "6.0 affinity depend if",
    "interchange": "6.0 permutation apply",
    "reverse": "6.0 apply",
    "fuse": "6.0 looprange apply",
    "split": "6.0 counts apply",
    "stripe": "6.0 sizes apply",
    "workdistribute": "6.0",
    "groupprivate": "6.0 device_type",
    "declare induction": "6.0 collector inductor",
}

DIRECTIVES = {name: text[:3] for name, text in _DIRECTIVES.items()}
CLAUSES_OF = {name: _date(text) for name, text in _DIRECTIVES.items()}
CLAUSES = {
    clause: min(dated[clause] for dated in CLAUSES_OF.values() if clause in dated)
    for clauses in CLAUSES_OF.values()
    for clause in clauses
}

# The leaves that may follow each leaf in a compound name, where that may be newer than both.
FOLLOWERS = {
    "target": _date("teams 4.5 parallel simd 6.0 loop"),
    "teams": _date("distribute loop workdistribute 6.0 parallel"),
    "distribute": _date("parallel simd"),
    "parallel": _date("for do sections workshare loop masked 5.0 master 6.0 single"),
    "master": _date("5.0 taskloop"),
    "masked": _date("taskloop 6.0 task"),
    "single": _date("6.0 taskloop task"),
    "taskloop": _date("simd"),
    "for": _date("simd"),
    "do": _date("simd"),
}
BEGIN_FORMS = {"declare target": "5.1", "declare variant": "5.1"}

_REDUCTION = "3.1 min max 4.0 user-defined 4.5 section 5.0 inscan task default 6.0 original"
_MOTION = "5.0 mapper stride shaping 5.1 present iterator"

# Keywords, modifiers and forms that are newer than their clause. `features.py` names the forms.
MODIFIERS = {
    "if": _date("4.5 directive-name"),
    "default": _date("5.1 private firstprivate 6.0 scalar aggregate pointer allocatable all"),
    "proc_bind": _date("5.1 primary"),
    "firstprivate": _date("6.0 saved"),
    "lastprivate": _date("5.0 conditional"),
    "linear": _date("4.5 val ref uval 5.2 step trailing-modifier"),
    "reduction": _date(_REDUCTION),
    "task_reduction": _date(_REDUCTION),
    "in_reduction": _date(_REDUCTION),
    "schedule": _date("4.5 monotonic nonmonotonic simd"),
    "ordered": _date("4.5 argument"),
    "order": _date("5.1 reproducible unconstrained"),
    "allocate": _date("5.1 allocator align"),
    "num_threads": _date("6.0 strict list"),
    "num_teams": _date("5.1 lower-bound"),
    "grainsize": _date("5.1 strict"),
    "num_tasks": _date("5.1 strict"),
    "depend": _date("5.0 mutexinoutset depobj iterator shaping 5.1 inoutset omp_all_memory"),
    "device": _date("5.0 ancestor device_num"),
    "map": _date(
        "4.5 always release delete member 5.0 close mapper 5.1 present iterator"
        " 6.0 self storage ref_ptr ref_ptee ref_ptr_ptee leading-type"
    ),
    "to": _date(_MOTION),
    "from": _date(_MOTION),
    "enter": _date("6.0 automap"),
    "defaultmap": _date(
        "5.0 alloc to from firstprivate none default aggregate pointer allocatable no-category"
        " 5.1 present 5.2 all 6.0 private self storage"
    ),
    "uses_allocators": _date("5.2 traits memspace 6.0 several"),
    "init": _date("6.0 fr attr"),
    "update": _date("5.1 inoutset 6.0 object"),
    "when": _date("5.1 target_device"),
    "match": _date("5.1 target_device dispatch"),
    "adjust_args": _date("6.0 need_device_addr position"),
    "atomic_default_mem_order": _date("5.2 acquire release"),
}

MAP_TYPES = ("to", "from", "tofrom", "alloc", "release", "delete", "storage")
DEFAULT_MAP_TYPES = {"target enter data": "to", "target exit data": "from"}  # Elsewhere, `tofrom`.
INTRINSIC_REDUCTIONS = frozenset({"min", "max", "iand", "ior", "ieor"})
# OpenMP 6.0 gave each of these an optional condition.
SWITCHES = frozenset(
    _date(
        "nowait nogroup untied mergeable inbranch notinbranch full threads simd read write update"
        " capture compare weak seq_cst acq_rel release acquire relaxed reverse_offload"
        " unified_address unified_shared_memory dynamic_allocators self_maps device_safesync"
        " no_openmp no_openmp_routines no_openmp_constructs no_parallelism replayable graph_reset"
        " init_complete"
    )
)
LIST_CLAUSES = frozenset(
    _date(
        "private firstprivate lastprivate shared linear aligned reduction task_reduction"
        " in_reduction induction copyin copyprivate allocate uniform nontemporal inclusive"
        " exclusive depend affinity map to from enter link local is_device_ptr has_device_addr"
        " use_device_ptr use_device_addr uses_allocators absent contains adjust_args"
    )
)
