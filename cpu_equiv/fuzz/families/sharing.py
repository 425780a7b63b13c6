"""One variable under one data-sharing clause.

The construct has several units of work: threads, iterations or sections. Each records what it sees
in the variable, or in its own copy, and the program prints those records and the original.
"""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import INTEGERS, REALS, TYPES, CType, Number, show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, indent, pragma

INITIAL = 7
_COPIES = ("firstprivate", "private")
CLAUSES = {
    "parallel": (*_COPIES, "default(firstprivate)", "copyin", "copyprivate"),
    "parallel for": (*_COPIES, "lastprivate", "both"),
    "for": (*_COPIES, "lastprivate", "both"),
    "sections": (*_COPIES, "lastprivate"),
    "single": _COPIES,
    "task": (*_COPIES, "shared"),
    "taskloop": (*_COPIES, "lastprivate", "shared"),
    "parallel master taskloop": (*_COPIES, "lastprivate", "implicitly shared"),
    "parallel masked": (*_COPIES, "shared"),
    "target": _COPIES,
    "target parallel": _COPIES,
    "target teams distribute": _COPIES,
    "target teams distribute parallel for": _COPIES,
}
SOLITARY = ("single", "task", "target", "parallel masked")


def build(choose: Chooser) -> Sample:
    construct = choose.pick("construct", tuple(CLAUSES))
    clause = choose.pick("clause", CLAUSES[construct])
    ctype = TYPES[choose.pick("type", (*INTEGERS, *REALS))]
    setup, declarations, x = _declare(choose, ctype, construct, clause)
    lines, expected = write_use(choose, construct, clause, x, ctype)
    return Sample((*setup, *lines), expected, declarations)


def count_units(construct: str) -> int:
    return 1 if construct in SOLITARY else 2 if construct == "sections" else 3


def write_use(
    choose: Chooser, construct: str, clause: str, x: str, ctype: CType
) -> tuple[list[str], str]:
    """The lines that put a variable named `x` under the clause, and what they print.

    The argument `x` is the part of that variable that is used. It holds `INITIAL`.
    """
    setup: list[str] = []
    units = count_units(construct)
    first = choose.size("filter", (0, 1)) if construct == "parallel masked" else 0

    def work(unit: str) -> str:
        if "shared" in clause:
            return f"if ({unit} == {first}) seen[{unit}] = {x}++; else seen[{unit}] = {INITIAL};"
        if clause in ("private", "lastprivate"):
            return f"{x} = 20 + {unit}, seen[{unit}] = {x};"
        if clause == "both":
            return f"seen[{unit}] = {x}, {x} += {unit};"
        # A copy may serve several units, so each leaves it as it was.
        return f"{x} += {unit}, seen[{unit}] = {x}, {x} -= {unit};"

    numbers = range(first, first + units)
    seen = [20 + n if clause in ("private", "lastprivate") else INITIAL + n for n in numbers]
    final = seen[-1] if clause == "lastprivate" else INITIAL
    clauses = clause if "(" in clause else f"{clause}(x)"
    if "shared" in clause:
        seen, final = [INITIAL] * units, INITIAL + 1
        clauses = "" if clause == "implicitly shared" else clauses
    elif clause == "both":
        seen, final = [INITIAL] * units, INITIAL + units - 1
        clauses = "firstprivate(x) lastprivate(x) schedule(static, 1)"
    elif clause == "default(firstprivate)":
        clauses += " shared(seen)"

    if clause == "copyprivate":
        single = [pragma("single copyprivate(x)"), f"{x} = {INITIAL};", work("me")]
        region = block("", ["int me = omp_get_thread_num();", *single])
        lines = [pragma("parallel num_threads(3) private(x)"), *region]
    else:
        bodies = [work("i"), work("omp_get_thread_num()"), work("0"), work("1")]
        lines = _write_construct(construct, clauses, first, *bodies)
    if clause == "copyin":
        setup += [pragma("threadprivate(x)"), f"{x} = {(final := 30)};"]
        seen = [final + n for n in numbers]
    results: list[tuple[str, CType, Number]] = [(x, ctype, final)]
    results += [(f"seen[{n}]", ctype, value) for n, value in zip(numbers, seen, strict=True)]
    statement, expected = show(results)
    return [*setup, f"{ctype.name} seen[3] = {{0}};", *lines, statement], expected


def _declare(
    choose: Chooser, ctype: CType, construct: str, clause: str
) -> tuple[list[str], tuple[str, ...], str]:
    """Declare `x`. Return the lines, those at file scope, and the part of `x` that is used."""
    shapes = ["scalar", "array", "matrix", "struct"]
    # Neither static nor allowed in a task's copies by every version of OpenMP.
    if clause not in ("copyin", "copyprivate") and "task" not in construct:
        shapes.append("variable-length")
    shape = choose.pick("shape", shapes)
    if shape == "variable-length":
        return ["int length = 3;", f"{ctype.name} x[length];", f"x[2] = {INITIAL};"], (), "x[2]"
    # default(firstprivate) doesn't reach a static variable at file scope, and may not one here.
    is_static = clause == "copyin" or ("default" not in clause and choose.flag("static"))
    tag = f"struct pair_{ctype.name.replace(' ', '_')}"
    declaration, part = {
        "scalar": (f"{ctype.name} x = {INITIAL};", "x"),
        "array": (f"{ctype.name} x[5] = {{[4] = {INITIAL}}};", "x[4]"),
        "matrix": (f"{ctype.name} x[2][3] = {{[1][2] = {INITIAL}}};", "x[1][2]"),
        "struct": (f"{tag} x = {{1, {INITIAL}}};", "x.second"),
    }[shape]
    structs = (f"{tag} {{ char first; {ctype.name} second; }};",) if shape == "struct" else ()
    return [f"static {declaration}" if is_static else declaration], structs, part


def _write_construct(
    construct: str, clauses: str, first: int, by_iteration: str, by_thread: str, *by_section: str
) -> list[str]:
    team = "num_threads(3)"
    lines = [] if construct.startswith(("parallel", "target")) else [pragma("parallel", team)]
    if construct in ("task", "taskloop"):
        lines.append(pragma("single"))
    own = [team] if "parallel" in construct else []
    own += ["num_teams(2)"] if "teams" in construct else []
    own += [f"filter({first})"] if first else []
    lines.append(pragma(construct, *own, clauses))
    if construct == "sections":
        return [*lines, *block("", [by_section[0], pragma("section"), by_section[1]])]
    if construct.endswith(("parallel", "masked")):
        return [*lines, by_thread]
    if construct in SOLITARY:
        return [*lines, by_section[0]]
    return [*lines, "for (int i = 0; i < 3; i++)", *indent([by_iteration])]
