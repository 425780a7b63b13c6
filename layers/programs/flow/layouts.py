"""C types, as far as sizes and offsets need them, for a 64-bit target."""

from __future__ import annotations

from dataclasses import dataclass, field

from layers.evidence.offload import Scalar
from layers.evidence.values import ZERO, Value, combine, constant, missing
from layers.integers import round_up
from layers.programs.c_extensions import COMPLEX


@dataclass(eq=False)
class CType:
    kind: str  # integer, real, scalar (either), void, pointer, array, record, function or unknown
    name: str = ""
    width: int | None = None  # In bytes, once it is known.
    alignment: int = 1
    signed: bool = True
    target: CType | None = None  # What it points to, holds or returns.
    length: Value | None = None
    members: list[Member] = field(default_factory=list)
    const: bool = False  # Only the reading of a source's variables sets it.

    @property
    def size(self) -> Value:
        if self.kind == "array" and self.length:
            return combine("*", self.length, self.element.size)
        return missing(f"sizeof({self.name})") if self.width is None else constant(self.width)

    @property
    def element(self) -> CType:
        return self.target or CType("unknown", f"*{self.name}")

    @property
    def is_address(self) -> bool:
        return self.kind in ("pointer", "array")

    @property
    def depth(self) -> int:
        """How many subscripts it takes."""
        return 1 + self.element.depth if self.is_address else 0

    @property
    def scalar(self) -> Scalar | None:
        if self.kind not in ("integer", "real") or not self.width:
            return None
        # Each platform decides whether these are signed.
        signed = None if self.name in ("char", "enum") else self.signed
        return Scalar(self.name, self.kind == "real", self.width, signed)

    def find_member(self, name: str) -> tuple[tuple[int, ...], Value, CType] | None:
        """Return its position, offset and type. It may lie in an unnamed struct or union."""
        for index, member in enumerate(self.members):
            offset = (
                missing(f"offsetof({name})") if member.offset is None else constant(member.offset)
            )
            if member.name == name:
                return (index,), offset, member.type
            if not member.name and (inner := member.type.find_member(name)):
                return (index, *inner[0]), combine("+", offset, inner[1]), inner[2]
        return None

    def lay_out(self, *, union: bool) -> None:
        """Place the members, as far as their sizes are known."""
        end = 0
        for member in self.members:
            flexible = member.type.kind == "array" and not member.type.length
            size = ZERO if flexible else member.type.size.resolve()
            if size.op != "constant":
                return
            member.offset = 0 if union else round_up(end, member.type.alignment)
            end = max(end, member.offset + size.number)
            self.alignment = max(self.alignment, member.type.alignment)
        self.width = round_up(end, self.alignment) or None  # C and C++ differ on an empty one.


@dataclass
class Member:
    name: str
    type: CType
    offset: int | None = None


def pointer_to(target: CType) -> CType:
    return CType("pointer", f"{target.name} *", 8, 8, signed=False, target=target)


def array_of(element: CType, length: Value | None) -> CType:
    return CType(
        "array", f"{element.name}[]", None, element.alignment, target=element, length=length
    )


def _integer(name: str, width: int, *, signed: bool = True) -> CType:
    return CType("integer", name, width, width, signed)


INT, LONG, CHAR = _integer("int", 4), _integer("long", 8), _integer("char", 1)
ENUM = _integer("enum", 4)
VOID = CType("void", "void", 1)
DOUBLE = CType("real", "double", 8, 8)
UNKNOWN = CType("unknown", "?")

# What the system's headers define, since they are not read.
KNOWN_TYPES = {
    **{t.name: t for t in (INT, LONG, CHAR, VOID, DOUBLE)},
    **{f"int{bits}_t": _integer(f"int{bits}_t", bits // 8) for bits in (8, 16, 32, 64)},
    **{
        f"uint{bits}_t": _integer(f"uint{bits}_t", bits // 8, signed=False)
        for bits in (8, 16, 32, 64)
    },
    **{name: _integer(name, 8, signed=False) for name in ("size_t", "uintptr_t", "uintmax_t")},
    **dict.fromkeys(("ssize_t", "ptrdiff_t", "intptr_t", "intmax_t", "clock_t", "time_t"), LONG),
    **dict.fromkeys(("bool", "_Bool"), _integer("_Bool", 1, signed=False)),
    "float": CType("real", "float", 4, 4),
    "long double": CType("real", "long double", 16, 16),
    "__int128": _integer("__int128", 16),
    f"{COMPLEX}float": CType("real", "float _Complex", 8, 4),
    f"{COMPLEX}double": CType("real", "double _Complex", 16, 8),
    f"{COMPLEX}double_long": CType("real", "long double _Complex", 32, 16),
}


def name_basic_type(words: list[str]) -> CType:
    """Return the type of a specifier such as `unsigned long int`."""
    if "double" in words:
        return KNOWN_TYPES["long double"]
    widths = {"char": 1, "short": 2, "long": 8, "__int128": 16}
    width = next((widths[word] for word in words if word in widths), 4)
    return _integer(" ".join(words), width, signed="unsigned" not in words)
