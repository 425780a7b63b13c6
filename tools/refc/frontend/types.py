"""Answer what lowering must know about C's types. Sizes are those of an LP64 target."""

from __future__ import annotations

from dataclasses import replace

from refc.tree import (
    Array,
    Field,
    Function,
    Named,
    Opaque,
    Pointer,
    Qualified,
    Record,
    Scalar,
    Type,
)

VOID, BOOL, CHAR, INT = Scalar("void"), Scalar("_Bool"), Scalar("char"), Scalar("int")
LONG, SIZE, DOUBLE = Scalar("long"), Scalar("unsigned long"), Scalar("double")
UNKNOWN = Opaque()

_INTEGER_SIZES = {"_Bool": 1, "char": 1, "short": 2, "int": 4, "long": 8, "long long": 8}
_INTEGER_SIZES["__int128"] = 16
FLOATING_SIZES = {
    **dict.fromkeys(("_Float16", "__fp16", "__bf16"), 2),
    **dict.fromkeys(("float", "_Float32"), 4),
    **dict.fromkeys(("double", "_Float64", "_Float32x"), 8),
    **dict.fromkeys(("long double", "_Float64x", "__float80", "_Float128", "__float128"), 16),
}


def make_scalar(words: list[str]) -> Scalar:
    """Name the type that these specifiers, in any order, stand for."""
    rest = sorted(
        (word for word in words if word not in ("signed", "unsigned", "int", "_Complex")),
        key=lambda word: word != "long",
    )
    name = " ".join(rest) or ("double" if words == ["_Complex"] else "int")
    if "unsigned" in words or ("signed" in words and name == "char"):
        name = f"{'unsigned' if 'unsigned' in words else 'signed'} {name}"
    return Scalar(f"{name} _Complex" if "_Complex" in words else name)


def strip(type: Type) -> Type:
    """Look through typedefs and qualifiers."""
    while isinstance(type, Named | Qualified):
        type = type.symbol.type if isinstance(type, Named) else type.base
    return type


def find_member(record: Record, name: str) -> Field | None:
    """Find a member by its name, in anonymous structs and unions too."""
    for member in record.fields:
        if member.name == name:
            return member
        inner = strip(member.type)
        if not member.name and isinstance(inner, Record) and (found := find_member(inner, name)):
            return found
    return None


def qualify(type: Type, qualifiers: list[str]) -> Type:
    kept = tuple(dict.fromkeys(word for word in qualifiers if word != "restrict"))
    return Qualified(type, kept) if kept else type


def is_const(type: Type) -> bool:
    match type:
        case Qualified():
            return "const" in type.qualifiers or is_const(type.base)
        case Named():
            return is_const(type.symbol.type)
        case Array():
            return is_const(type.element)
    return False


def remove_const(type: Type) -> Type:
    if not is_const(type):
        return type
    if isinstance(type, Array):
        return replace(type, element=remove_const(type.element))
    if isinstance(type, Qualified):
        return qualify(remove_const(type.base), [q for q in type.qualifiers if q != "const"])
    assert isinstance(type, Named)
    return remove_const(type.symbol.type)


def is_same(left: Type, right: Type) -> bool:
    """Compare, without regard to qualifiers and array lengths."""
    left, right = strip(left), strip(right)
    elements = find_element(left), find_element(right)
    if elements[0] and elements[1]:
        return is_pointer(left) == is_pointer(right) and is_same(elements[0], elements[1])
    return left == right


def _remove_sign(name: str) -> str:
    return name.removeprefix("unsigned ").removeprefix("signed ")


def is_integer(type: Type) -> bool:
    type = strip(type)
    if isinstance(type, Record):
        return type.keyword == "enum"
    return isinstance(type, Scalar) and _remove_sign(type.name) in _INTEGER_SIZES


def is_unsigned(type: Type) -> bool:
    type = strip(type)
    return isinstance(type, Scalar) and type.name.startswith(("unsigned", "_Bool"))


def is_floating(type: Type) -> bool:
    type = strip(type)
    return isinstance(type, Scalar) and type.name in FLOATING_SIZES


def is_complex(type: Type) -> bool:
    type = strip(type)
    return isinstance(type, Scalar) and type.name.endswith("_Complex")


def is_arithmetic(type: Type) -> bool:
    return is_integer(type) or (isinstance(strip(type), Scalar) and strip(type) != VOID)


def is_pointer(type: Type) -> bool:
    return isinstance(strip(type), Pointer)


def is_array(type: Type) -> bool:
    return isinstance(strip(type), Array)


def is_incomplete_array(type: Type) -> bool:
    type = strip(type)
    return isinstance(type, Array) and not type.complete


def is_known(type: Type) -> bool:
    return not isinstance(strip(type), Opaque)


def is_scalar(type: Type) -> bool:
    return is_arithmetic(type) or is_pointer(type)


def find_element(type: Type) -> Type | None:
    """Find the type that a subscript or `*` gives."""
    type = strip(type)
    if isinstance(type, Array):
        return type.element
    return type.target if isinstance(type, Pointer) else None


def dereference(type: Type) -> Type:
    """Find what a subscript or `*` gives, or `UNKNOWN` if the type is no array or pointer."""
    return find_element(type) or UNKNOWN


def find_innermost_element(type: Type) -> Type:
    while isinstance(array := strip(type), Array):
        type = array.element
    return type


def decay(type: Type) -> Type:
    plain = strip(type)
    if isinstance(plain, Array):
        return Pointer(plain.element)
    return Pointer(type) if isinstance(plain, Function) else type


def has_run_time_length(type: Type) -> bool:
    """Whether naming the type takes an array length that only the program knows."""
    plain = strip(type)
    if isinstance(plain, Array) and plain.is_variable_length:
        return True
    element = find_element(plain)
    return element is not None and has_run_time_length(element)


def measure_size(type: Type) -> int | None:
    layout = _lay_out(type)
    return layout[0] if layout else None


def _lay_out(type: Type) -> tuple[int, int] | None:
    """Work out a size and an alignment, unless attributes, bit-fields or the run decide them."""
    match type:
        case Named():
            return None if type.symbol.is_aligned else _lay_out(type.symbol.type)
        case Qualified():
            return _lay_out(type.base)
        case Pointer():
            return 8, 8
        case Scalar():
            real = _remove_sign(type.name).removesuffix(" _Complex")
            size = _INTEGER_SIZES.get(real) or FLOATING_SIZES.get(real)
            return (size * (2 if is_complex(type) else 1), size) if size else None
        case Array() if type.length is not None:
            element = _lay_out(type.element)
            return (element[0] * type.length, element[1]) if element else None
        case Record() if type.definition and not type.symbol.is_aligned:
            return (4, 4) if type.keyword == "enum" else _lay_out_members(type)
    return None


def _lay_out_members(record: Record) -> tuple[int, int] | None:
    size, alignment = 0, 1
    for member in record.fields:
        layout = None if member.is_bit_field else _lay_out(member.type)
        if layout is None:
            return None
        offset = 0 if record.keyword == "union" else size + -size % layout[1]
        size, alignment = max(size, offset + layout[0]), max(alignment, layout[1])
    return size + -size % alignment, alignment
