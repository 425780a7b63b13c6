"""A section behind a pointer in a structure, mapped by its members or by a mapper.

Everything that a kernel writes is copied back, so the answer is the same on any kind of memory.
"""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, CType, Number, show
from cpu_equiv.fuzz.families.directives import KERNELS
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_LENGTH = 6


def build(choose: Chooser) -> Sample:
    ctype = TYPES[choose.pick("type", ("int", "double", "signed char"))]
    method = choose.pick("mapped by", ("members", "default mapper", "named mapper"))
    low = choose.size("low", (1, 2)) if choose.flag("offset") else 0
    tag = f"struct view_{ctype.name}_{method}_{low}".replace(" ", "_").replace("_", " ", 1)
    fields = f"{{ char before; {ctype.name} *data; int length; }};"
    declarations = [f"{tag} {fields}"]
    if method != "members":
        name = "deep: " if method == "named mapper" else ""
        declarations.append(pragma(f"declare mapper({name}{tag} v) map(v, v.data[{low}:v.length])"))
    length = _LENGTH - low - choose.size("short", (0, 1))
    holder = _Holder(choose, tag, f"{{1, a, {length}}}", declarations)

    is_reversed = choose.flag("reversed clauses")

    def write_maps(kind: str) -> str:
        """The clauses that map the view's section as `kind`."""
        if method != "members":
            modifier = "mapper(deep), " if method == "named mapper" else ""
            clauses = [f"map({modifier}{kind}: {holder.item})"]
        else:
            own = "release" if kind == "from" else "to"
            section = f"map({kind}: {holder.view}data[{low}:{length}])"
            clauses = [f"map({own}: {holder.item})", section]
        if holder.owner:
            clauses.insert(0, f"map({'release' if kind == 'from' else 'to'}: {holder.owner})")
        return " ".join(clauses[::-1] if is_reversed else clauses)

    outer = choose.pick("enclosed by", ("", "target data", "enter and exit data"))
    maps_again = not outer or choose.flag("mapped again")
    passes = choose.size("passes", (1, 2))
    loop = f"for (int i = {low}; i < {low} + {holder.view}length; i++) {holder.view}data[i] += i;"
    kernel = pragma(choose.pick("kernel", KERNELS), write_maps("tofrom") if maps_again else "")
    lines = [kernel, loop] * passes
    if outer == "target data":
        lines = [pragma("target data", write_maps("tofrom")), *block("", lines)]
    elif outer:
        enter, leave = write_maps("to"), write_maps("from")
        lines = [pragma("target enter data", enter), *lines, pragma("target exit data", leave)]

    results: list[tuple[str, CType, Number]] = [
        (f"a[{i}]", ctype, i + 1 + (passes * i if low <= i < low + length else 0))
        for i in range(_LENGTH)
    ]
    statement, expected = show([*results, (f"{holder.view}data == a", TYPES["int"], 1)])
    values = ", ".join(str(i + 1) for i in range(_LENGTH))
    body = (f"{ctype.name} a[] = {{{values}}};", *holder.setup, *lines, statement)
    return Sample(body, expected, tuple(declarations), "5.0")


class _Holder:
    """The way from a variable to the view that points to the data."""

    def __init__(self, choose: Chooser, tag: str, value: str, declarations: list[str]):
        self.owner = ""  # A structure that points to the view, and must be mapped too.
        self.setup = [f"{tag} s = {value};"]
        self.item, self.view = "s", "s."
        match choose.pick("holder", ("variable", "pointer", "element", "member", "chain")):
            case "pointer":
                self.setup.append(f"{tag} *p = &s;")
                self.item, self.view = "p[0:1]", "p->"
            case "element":
                self.setup = [f"{tag} s[2] = {{{{0, 0, 0}}, {value}}};"]
                self.item, self.view = "s[1:1]", "s[1]."
            case "member":
                declarations.append(f"{tag}_outer {{ long first; {tag} inner; }};")
                self.setup = [f"{tag}_outer o = {{7, {value}}};"]
                self.item, self.view = "o.inner", "o.inner."
            case "chain":
                declarations.append(f"{tag}_link {{ long first; {tag} *next; }};")
                self.setup.append(f"{tag}_link o = {{7, &s}};")
                self.owner, self.item, self.view = "o", "o.next[0:1]", "o.next->"
