"""The ways in which C++ declares and reaches a variable, for the families to put under clauses."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block

# `alive` must be back at zero when a sample ends, however many copies were made.
_OBJECT = """static int alive;
struct Object {
  int value;
  Object(int value = 0) : value(value) { count(1); }
  Object(const Object &other) : value(other.value) { count(1); }
  Object &operator=(const Object &) = default;
  ~Object() { count(-1); }
  static void count(int change) { __atomic_add_fetch(&alive, change, __ATOMIC_RELAXED); }
};"""
_ROUTES = ("local", "reference", "dependent type", "member", "inherited member", "reference member")


class Shape(Struct, frozen=True):
    type: str
    initial: str  # With `{}` for the value of `part`.
    part: str  # An `int` within `x`.

    @property
    def is_object(self) -> bool:
        return "Object" in self.type


_SHAPES = {
    "int": Shape("int", "{}", "x"),
    "array": Shape("int[3]", "{{0, 0, {}}}", "x[2]"),
    "object": Shape("Object", "{}", "x.value"),
    "array of objects": Shape("Object[2]", "{{0, {}}}", "x[1].value"),
}


def choose_shape(choose: Chooser, *, on_device: bool) -> Shape:
    """Choose a variable's type. It is no object on a device, which lacks the objects' counter."""
    names = [name for name, shape in _SHAPES.items() if not (on_device and shape.is_object)]
    return _SHAPES[choose.pick("shape", names)]


def assemble(
    choose: Chooser,
    shape: Shape,
    value: int,
    lines: Sequence[str],
    expected: str,
    declarations: Sequence[str] = (),
) -> Sample:
    """Put `lines` where the name `x` reaches a variable of this shape that holds `value`."""
    initial = shape.initial.format(value)
    own, other = f"T x = {initial};", f"T y = {initial};"
    run = block("void run()", lines)
    match choose.pick("reached as", _ROUTES):
        case "local":
            body = [own, *lines]
        case "reference":
            body = [other, "T &x = y;", *lines]
        case "dependent type":
            local = f"typename decltype(tag)::type x = {initial};"
            body = ["struct Tag { typedef T type; };", "[](auto tag) {", local, *lines, "}(Tag());"]
        case "member":
            body = ["struct Holder {", f"char before = 0; {own}", *run, "};", "Holder().run();"]
        case "inherited member":
            bases = ["struct First { long unused = 0; };", f"struct Second {{ {own} }};"]
            body = [*bases, "struct Holder : First, Second {", *run, "};", "Holder().run();"]
        case _:
            body = [other, "struct Holder {", "T &x;", *run, "};", "Holder{y}.run();"]
    body.insert(0, f"using T = {shape.type};")
    if shape.is_object:
        body = ["alive = 0;", *block("", body), 'printf("%d alive\\n", alive);']
        expected, declarations = f"{expected}0 alive\n", (_OBJECT, *declarations)
    return Sample(tuple(body), expected, tuple(declarations), "5.0", "c++")
