"""An object, a reference or a member under one data-sharing clause."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES
from cpu_equiv.fuzz.families.cxx.variables import assemble, choose_shape
from cpu_equiv.fuzz.families.sharing import CLAUSES, INITIAL, write_use
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample

# The others would need a static variable, or don't reach a member.
_OFFERED = ("firstprivate", "private", "lastprivate", "both")


def build(choose: Chooser) -> Sample:
    construct = choose.pick("construct", tuple(CLAUSES))
    clause = choose.pick("clause", [name for name in CLAUSES[construct] if name in _OFFERED])
    shape = choose_shape(choose, on_device=construct.startswith("target"))
    lines, expected = write_use(choose, construct, clause, shape.part, TYPES["int"])
    return assemble(choose, shape, INITIAL, lines, expected)
