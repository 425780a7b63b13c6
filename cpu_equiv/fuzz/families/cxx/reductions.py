"""A reduction of an object, a reference or a member."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, show
from cpu_equiv.fuzz.families.cxx.variables import assemble, choose_shape
from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, pragma

_INITIAL = 7
_ADD = "omp_out.value += omp_in.value"
_INITIALISERS = {
    "by_default": "",
    "by_copy": "initializer(omp_priv = Object(0))",
    "by_constructor": "initializer(omp_priv(omp_orig.value * 0))",
}


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose)
    shape = choose_shape(choose, on_device=directive.has("target"))
    name, declarations = "+", []
    if shape.is_object:
        name = choose.pick("initialised", tuple(_INITIALISERS))
        declarations = [pragma(f"declare reduction({name}: Object: {_ADD})", _INITIALISERS[name])]
    directive.choose_schedule()
    directive.reduce(name, "x")
    count = choose.size("trips", (3, 1, 12))
    loop = [f"for (int i = 0; i < {count}; i++) {shape.part} += i + 1;"]
    total = _INITIAL + count * (count + 1) // 2
    statement, expected = show([(shape.part, TYPES["int"], total)])
    lines = [*directive.write(loop), statement]
    return assemble(choose, shape, _INITIAL, lines, expected, declarations)
