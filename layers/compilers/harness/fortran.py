"""Build the Fortran context of a directive: a subroutine, with its constructs and statements."""

from __future__ import annotations

import re

from layers.compilers.harness.constructs import (
    NEED_STATIC,
    count_fused_loops,
    count_loops,
    find_enclosing,
    find_requirement,
    list_scanned,
)
from layers.compilers.harness.files import OWN_NAME, DirectiveContext
from layers.compilers.harness.fortran_names import CONSTANT, INTEROP, MAPPED_TYPE, FortranNames
from layers.openmp.directives import SENTINEL, Directive, read_directive, split_tokens
from layers.openmp.specification import list_associated

_OMP = "!$omp "
_CALL = "call layers_work()"
_BLOCKS = list_associated("block") - {"section"}
_DECLARATIVE = list_associated("declarative")
_NEED_SAVE = NEED_STATIC | {"declare target"}
_ONLY_ASSIGN = ("workshare", "workdistribute")  # Their blocks may hold no call.
_REQUIRED_CLAUSES = {
    **dict.fromkeys(("tile", "stripe"), "sizes(4)"),
    "split": "counts(2, omp_fill)",
    "assume": "no_openmp",
    "target data": "map(layers_x)",
    "atomic": "capture",
    "metadirective": "when(user = {condition(.true.)} : parallel)",
}
_MODULES = {"omp_": "omp_lib", "c_ptr": "iso_c_binding"}  # By what shows that one is needed.
_INTRINSIC_TYPES = ("integer", "real", "double", "complex", "logical", "character")
_LAST_FIXED_COLUMN = 72


def build_fortran_context(text: str, openmp: str) -> DirectiveContext:
    directive = read_directive(text)
    before, after, claims = _surround(directive, openmp)
    fixed = not text.lstrip().startswith("!") and len(text.strip()) <= _LAST_FIXED_COLUMN
    if fixed:
        before, after = ([p for line in lines for p in _fix(line)] for lines in (before, after))
    return DirectiveContext(
        tuple(before),
        text.strip() if fixed else SENTINEL.sub("!$omp", text, count=1),
        tuple(after),
        "fortran",
        frozenset(claims),
        alone=any(line.startswith(f"{_OMP}requires") for line in before)
        or directive.name in ("requires", "assumes"),
        fixed_form=fixed,
    )


def _surround(directive: Directive, openmp: str) -> tuple[list[str], list[str], set[str]]:
    """The lines before and after a directive, and the global names that they declare."""
    try:
        names = FortranNames(directive)
    except RecursionError:  # Brackets nested beyond reason: the compiler will say what it lacks.
        names = FortranNames(Directive(directive.leaves, None, ()))
    before, own_name = _open_subroutine(directive, names)
    if requirement := find_requirement(directive):
        before.append(f"{_OMP}requires {requirement}")
    if names.threadprivate:
        before.append(f"{_OMP}threadprivate({', '.join(dict.fromkeys(names.threadprivate))})")
    before += (
        f"{_OMP}declare reduction({identifier} : integer : omp_out = omp_out + omp_in)"
        for identifier in dict.fromkeys(names.reductions)
    )
    before += (
        f"{_OMP}declare mapper({identifier} : {MAPPED_TYPE} :: v) map(v%layers_member)"
        for identifier in dict.fromkeys(names.mappers)
    )
    after: list[str] = []
    for construct in find_enclosing(directive, openmp):
        opening, closing = _write_region([read_directive(_OMP + construct)], "o", names.counters)
        before += [_OMP + construct, *opening]
        after = closing + after
    if directive.leaves in (("scan",), ("section",)):
        before.append(_CALL)
        after.insert(0, _CALL)
    elif directive.name == "allocators":
        after.insert(0, f"allocate({', '.join(dict.fromkeys(names.allocated)) or 'layers_a'})")
        before += [] if names.allocated else ["allocatable :: layers_a"]
    elif directive.name == "end allocators":
        opener = f"{_OMP}allocators allocate(layers_a)"
        before += ["allocatable :: layers_a", opener, "allocate(layers_a)"]
    elif _DECLARATIVE.isdisjoint(directive.leaves):
        opening, closing = _write_region(names.directives, "i", names.counters)
        closes = [line for line in closing if line.startswith(_OMP)]
        # GCC drops an empty region, and `default(none)` would refuse a variable.
        may_call = closing and not any(leaf in _ONLY_ASSIGN for leaf in directive.leaves)
        body = opening or ([_CALL] if may_call else [])
        if directive.boundary == "end" and body + closing:  # Else nothing can open it.
            before += [_write_opener(directive), *body, *(c for c in closing if c not in closes)]
        else:
            after = body + closing + after
    claims = {own_name, *names.blocks} - {OWN_NAME}
    if directive.leaves == ("critical",) and directive.find("hint"):
        claims.add(f"critical {directive.argument}")
    return before, [*after, "end subroutine"], claims


def _open_subroutine(directive: Directive, names: FortranNames) -> tuple[list[str], str]:
    """Its lines up to the end of the declarations, and its name."""
    parts = split_tokens(directive.argument or (), ":")
    name = OWN_NAME
    is_named = directive.name == "declare simd" or (
        directive.name == "declare variant" and parts[1:]
    )
    if is_named and len(parts[0]) == 1 and parts[0][0].isidentifier():
        name = parts[0][0]
    takes_them = directive.name in ("declare simd", "declare variant")
    dummies = [
        variable
        for variable, entity in names.entities.items()
        if (takes_them and entity.type != CONSTANT)
        or (entity.type == "type(c_ptr)" and directive.find("is_device_ptr"))
    ]
    saved = not dummies and not directive.find("copyprivate")
    saved &= any(d.leaves and d.leaves[0] in _NEED_SAVE for d in names.directives)
    declarations = names.declare(saved=saved)
    words = " ".join(
        (*declarations, *(token for c in directive.clauses for token in c.tokens or ()))
    )
    # Reading a module costs more than the rest of a context.
    modules = [f"use {module}" for mark, module in _MODULES.items() if mark in words]
    head = [*modules, *declarations]
    lines = [f"subroutine {OWN_NAME}_start", "end subroutine"] if name != OWN_NAME else []
    if directive.name == "declare variant" and len(parts[-1]) == 1 and parts[-1][0].isidentifier():
        appended = (word for c in directive.find_all("append_args") for word in c.tokens or ())
        extra = [f"layers_interop{n}" for n in range(list(appended).count("interop"))]
        variant = f"subroutine {parts[-1][0]}({', '.join([*dummies, *extra])})"
        lines += [f"module {OWN_NAME}_variant", *(["use omp_lib"] if extra else []), "contains"]
        lines += [variant, *head, *(f"{INTEROP} :: {argument}" for argument in extra)]
        lines += ["end subroutine", "end module"]
        head.insert(0, f"use {OWN_NAME}_variant")
    lines += [f"subroutine {name}({', '.join(dummies)})", *head]
    if directive.name in ("declare reduction", "declare mapper"):
        lines += _define_declared_types(directive)
    return lines, name


def _define_declared_types(directive: Directive) -> list[str]:
    """Each type gets all the components that the directive names."""
    parts = split_tokens(directive.argument or (), ":")
    text = " ".join(token for c in directive.clauses for token in c.tokens or ())
    text = " ".join((*(directive.argument or ()), text))
    components = dict(re.findall(r"% (\w+)( \()?", text)) or {"layers_member": ""}
    listed = parts[1:2] if directive.name == "declare reduction" else parts[-1:]
    lines = []
    for tokens in (item for part in listed for item in split_tokens(part, ",")):
        if tokens and tokens[0] not in _INTRINSIC_TYPES:
            name = tokens[2] if tokens[1:2] == ("(",) and tokens[2:] else tokens[0]
            lines.append(f"type {name}")
            lines += (
                f"integer :: {component}(1024)" if rank else f"integer :: {component}"
                for component, rank in components.items()
            )
            lines.append("end type")
    return lines


def _write_opener(end: Directive) -> str:
    name = " ".join(end.leaves)
    begin = "begin " if name == "metadirective" else ""
    argument = f"({end.argument[0]})" if end.argument else ""
    return f"{_OMP}{begin}{name}{argument} {_REQUIRED_CLAUSES.get(name, '')}".rstrip()


def _write_region(
    directives: list[Directive], letter: str, counters: list[str]
) -> tuple[list[str], list[str]]:
    """The lines that open and close what a directive, or any of its variants, governs."""
    directive = directives[0]
    if directive.leaves == ("fuse",):
        loops = ["do layers_i = 1, 64", "end do"] * count_fused_loops(directive)
        return loops, [f"{_OMP}end fuse"]
    if depth := count_loops(directives):
        own = (f"layers_{letter}{level}" for level in range(depth))
        loops = [f"do {name} = 1, 64" for name in [*dict.fromkeys(counters), *own][:depth]]
        if scanned := list_scanned(directive) if letter == "i" else "":
            loops += [_CALL, f"{_OMP}scan inclusive({scanned})", _CALL]
        return loops, ["end do"] * depth
    words = {clause.name for clause in directive.clauses}
    if directive.leaves == ("atomic",):
        update = "layers_x = 1" if "write" in words else "layers_x = layers_x + 1"
        update = "if (layers_x == 0) layers_x = 1" if "compare" in words else update
        if "capture" in words or directive.boundary:
            return ["layers_v = layers_x", update], [f"{_OMP}end atomic"]
        return ["layers_v = layers_x" if "read" in words else update], []
    if directive.leaves == ("dispatch",):
        return [_CALL], []
    if directive.name == "metadirective":
        return ["block", _CALL, "end block"], []
    standalone = directive.leaves == ("ordered",) and words & {"depend", "doacross"}
    if not directive.leaves or directive.leaves[0] not in _BLOCKS or standalone:
        return [], []
    name = f"({directive.argument[0]})" if directive.argument else ""
    return [], [f"{_OMP}end {' '.join(directive.leaves)}{name}"]


def _fix(line: str) -> list[str]:
    """Put a line into fixed form, leaving room for the number that packing adds to a name."""
    sentinel = _OMP.strip() if line.startswith(_OMP) else "     "
    code, width = line.removeprefix(_OMP), _LAST_FIXED_COLUMN - 12
    pieces = [code[start : start + width] for start in range(0, len(code), width)]
    return [f"{sentinel}{'&' if index else ' '}{piece}" for index, piece in enumerate(pieces)]
