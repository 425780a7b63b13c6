"""One variable, stored in one of Fortran's ways, under one data-sharing clause.

Each unit of work records what it sees in its copy, and the copy's bounds.
"""

from __future__ import annotations

from cpu_equiv.fuzz.families.fortran.variables import Storage, assemble, choose_storage, show
from cpu_equiv.fuzz.families.sharing import count_units
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, indent

_INITIAL = 70  # Also a printable character's code.
_COPIES = ("firstprivate", "private")
_CLAUSES = {
    "parallel": (*_COPIES, "default(firstprivate)"),
    "parallel do": (*_COPIES, "lastprivate", "both"),
    "do": (*_COPIES, "lastprivate", "both"),
    "sections": (*_COPIES, "lastprivate"),
    "single": _COPIES,
    "task": _COPIES,
    "taskloop": (*_COPIES, "lastprivate"),
    "parallel do simd": ("private", "lastprivate"),
    "teams distribute": (*_COPIES, "lastprivate"),
}


def build(choose: Chooser) -> Sample:
    construct = choose.pick("construct", tuple(_CLAUSES))
    clause = choose.pick("clause", _CLAUSES[construct])
    storage = choose_storage(choose)
    kind = "integer" if storage.is_text else choose.pick("type", ("integer", "real(8)"))
    get = f"iachar({storage.part})" if storage.is_text else f"int({storage.part})"
    inquiry, extent = storage.extent
    overwrites = clause in ("private", "lastprivate")

    def work(unit: str) -> list[str]:
        record = f"seen({unit}) = 1000 * ({inquiry}) + {get}"
        if overwrites:
            return [_put(storage, f"80 + {unit}"), record]
        if clause == "both":
            return [record, _put(storage, f"{get} + {unit}")]
        # A copy may serve several units, so each leaves it as it was.
        return [_put(storage, f"{get} + {unit}"), record, _put(storage, f"{get} - {unit}")]

    units = range(count_units(construct))
    seen = [80 + n if overwrites else _INITIAL + (0 if clause == "both" else n) for n in units]
    final = {"lastprivate": seen[-1], "both": _INITIAL + units[-1]}.get(clause, _INITIAL)
    clauses = {
        "both": "firstprivate(x) lastprivate(x) schedule(static, 1)",
        "default(firstprivate)": f"{clause} shared(seen)",
    }.get(clause, f"{clause}(x)")
    if construct == "parallel":
        inside = [*work("omp_get_thread_num()"), "!$omp end parallel"]
    elif construct == "sections":
        inside = [*work("0"), "!$omp section", *work("1"), "!$omp end sections"]
    elif len(units) == 1:
        inside = [*work("0"), f"!$omp end {construct}"]
    else:
        inside = ["do i = 0, 2", *indent(work("i")), "end do"]
    records = [(f"seen({n})", 1000 * extent + seen[n]) for n in units]
    statement, expected = show([(get, final), *records])
    lines = [_put(storage, str(_INITIAL)), *_enclose(construct, clauses, inside), statement]
    return assemble(storage, kind, "integer :: i, seen(0:2)", lines, expected)


def _put(storage: Storage, value: str) -> str:
    return f"{storage.part} = {f'achar({value})' if storage.is_text else value}"


def _enclose(construct: str, clauses: str, inside: list[str]) -> list[str]:
    if construct.startswith(("parallel", "teams")):
        size = "num_teams(2)" if construct.startswith("teams") else "num_threads(3)"
        return [f"!$omp {construct} {size} {clauses}", *inside]
    lines = [f"!$omp {construct} {clauses}", *inside]
    if construct.startswith("task"):
        lines = ["!$omp single", *lines, "!$omp end single"]
    return ["!$omp parallel num_threads(3)", *lines, "!$omp end parallel"]
