"""Spell C's types in CUDA C++, and define the structures that they name.

Typedefs are resolved, enums become integers and `const` is dropped, which leaves C++ nothing to
object to. An array with a run-time length has no C++ type: it is handled as a pointer to its
first part of fixed size, and `expressions` scales the subscripts.
"""

from __future__ import annotations

from collections.abc import Iterator

from refc.brackets import measure_depth
from refc.diagnostics import Place, make_unsupported
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.frontend.parser import find_closing
from refc.frontend.tokens import has_pack_pragma
from refc.frontend.types import strip
from refc.lowering.device.cuda_text import Lines, write_block
from refc.tree import Array, Function, Named, Node, Pointer, Qualified, Record, Scalar, Type

_RESERVED = frozenset(
    """alignas alignof and and_eq bitand bitor bool catch char16_t char32_t char8_t class compl
    concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export
    false friend mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public reinterpret_cast requires static_assert static_cast template this thread_local
    throw true try typeid typename using virtual wchar_t xor xor_eq std threadIdx blockIdx blockDim
    gridDim memcpy NULL EOF INFINITY NAN HUGE_VAL RAND_MAX BUFSIZ stdin stdout stderr errno assert
    offsetof alloca MAXFLOAT NZERO L_tmpnam P_tmpdir math_errhandling""".split()
)
_SCALARS = {"_Bool": "bool", "_Float32": "float", "_Float64": "double", "_Float32x": "double"}
# The preprocessor's omp.h need not be the back end's, so these can't be taken from it.
_OPENMP_TYPES = {"omp_lock_t": "rex_lock"}


def rename(name: str) -> str:
    """Avoid C++'s keywords, CUDA's variables and the macros of the headers that nvcc adds."""
    is_taken = name in _RESERVED or (name.isupper() and "_" in name) or name.startswith("M_")
    return f"{name}__rex" if is_taken else name


def has_run_time_size(type: Type) -> bool:
    plain = strip(type)
    return isinstance(plain, Array) and (plain.length is None or has_run_time_size(plain.element))


def find_fixed_part(type: Type) -> Type:
    while has_run_time_size(type):
        type = types.dereference(type)
    return type


def list_lengths(written: Node) -> list[tuple[Array, Node]]:
    """List the run-time arrays that a `type` node spells, each with its length."""
    arrays, type = [], written.type
    while type and not isinstance(type, Named):
        if isinstance(type, Array) and type.complete:
            arrays.append(type)
        type = type.base if isinstance(type, Qualified) else types.find_element(type)
    pairs = zip(arrays, reversed(written.children), strict=False)
    return [(array, length) for array, length in pairs if array.length is None]


class TypeSpeller:
    def __init__(self, suffix: str):
        """`suffix` keeps this file's structures apart from those of the program's other files."""
        self._suffix = suffix
        self._names: dict[Record, str] = {}
        self._defined: dict[Record, Lines] = {}
        self._places: dict[Record, Place] = {}

    def declare(self, type: Type, name: str, place: Place) -> str:
        """Declare `name`; with an empty one, spell the type."""
        return self._declare(type, name, place, is_complete=True).strip()

    def write_definitions(self) -> Lines:
        while waiting := [record for record in self._names if record not in self._defined]:
            for record in waiting:
                self._define(record)
        forward = [f"{record.keyword} {name};" for record, name in self._names.items()]
        return forward + [line for lines in self._defined.values() for line in lines]

    def _declare(self, type: Type, name: str, place: Place, *, is_complete: bool) -> str:
        match type:
            case Named():
                if known := _OPENMP_TYPES.get(type.symbol.name):
                    return f"{known} {name}"
                if type.symbol.is_aligned and not isinstance(strip(type), Record):
                    raise make_unsupported(
                        "device type", f"'{type.symbol.name}' is realigned", place
                    )
                return self._declare(type.symbol.type, name, place, is_complete=is_complete)
            case Qualified():
                if "_Atomic" in type.qualifiers:
                    raise make_unsupported("device type", "CUDA has no _Atomic types", place)
                if "volatile" in type.qualifiers and types.is_scalar(type):
                    name = f"volatile {name}"
                return self._declare(type.base, name, place, is_complete=is_complete)
            case Pointer():
                target = find_fixed_part(type.target)
                name = f"(*{name})" if isinstance(strip(target), Array | Function) else f"*{name}"
                return self._declare(target, name, place, is_complete=types.is_array(target))
            case Array():
                if has_run_time_size(type.element) or type.is_variable_length:
                    raise make_unsupported(
                        "device type", "this array's length is no constant", place
                    )
                length = "" if type.length is None else type.length
                return self._declare(type.element, f"{name}[{length}]", place, is_complete=True)
            case Function():
                if type.variadic:
                    raise make_unsupported("device call", "a variadic function is used", place)
                listed = [self.declare(p, "", place) for p in type.parameters or ()]
                name = f"{name}({', '.join(['rex_context &', *listed])})"
                return self._declare(type.result, name, place, is_complete=True)
            case Record():
                return f"{self._name_record(type, place, is_complete=is_complete)} {name}"
            case Scalar() if _exists_in_cuda(type):
                return f"{_SCALARS.get(type.name, type.name)} {name}"
        described = f"'{type.name}'" if isinstance(type, Scalar) else "this type"
        raise make_unsupported("device type", f"{described} can't be used on the device", place)

    def _name_record(self, record: Record, place: Place, *, is_complete: bool) -> str:
        if record.keyword == "enum":
            return _choose_enum_type(record, place)
        if record not in self._names:
            label = f"{record.tag or 'unnamed'}_{len(self._names)}"
            self._names[record], self._places[record] = f"_dev_{label}_{self._suffix}", place
        if is_complete:
            self._define(record)
        return self._names[record]

    def _define(self, record: Record) -> None:
        if record in self._defined:
            return
        self._defined[record] = []  # A member may point back to it.
        if record.definition:
            lines = self._write_record(record, self._names[record], self._places[record])
            del self._defined[record]  # It must follow the records that its members need.
            self._defined[record] = lines

    def _write_record(self, record: Record, name: str, place: Place) -> Lines:
        assert record.definition
        widths = _list_bit_widths(record.definition, place)
        members: Lines = []
        for member in record.fields:
            inner = strip(member.type)
            if not member.name and not member.is_bit_field and isinstance(inner, Record):
                members += self._write_record(inner, "", place)
                continue
            width = f" : {next(widths)}" if member.is_bit_field else ""
            members.append(f"{self.declare(member.type, rename(member.name or ''), place)}{width};")
        *lines, end = write_block(members, f"{record.keyword} {name}".strip())
        return [*lines, f"{end}{_copy_layout_attributes(record, place)};"]


def _exists_in_cuda(scalar: Scalar) -> bool:
    if types.is_floating(scalar):
        return types.measure_size(scalar) in (4, 8)
    return not types.is_complex(scalar)


def _choose_enum_type(record: Record, place: Place) -> str:
    if record.definition is None or record.symbol.is_aligned:
        raise make_unsupported("device type", "the size of this enum is not known", place)
    symbols = [token.symbol for token in record.definition.own_tokens]
    values = [s.value or 0 for s in symbols if s and s.kind == "enumerator" and s.type is record]
    if min(values, default=0) < 0:
        return "int" if all(-(2**31) <= value < 2**31 for value in values) else "long"
    return "unsigned" if max(values, default=0) < 2**32 else "unsigned long"


def _measure_depth(record: Node, index: int) -> int:
    """Count the brackets of a record's definition that are open at one of its tokens."""
    return measure_depth(token.value for token in record.tokens[record.first : index])


def _list_bit_widths(record: Node, place: Place) -> Iterator[int]:
    for operand in record.children:
        is_width = record.tokens[operand.first - 1].value == ":"
        if is_width and _measure_depth(record, operand.first) == 1:
            if (width := evaluate(operand)) is None:
                raise make_unsupported("device type", "this bit-field's width is not known", place)
            yield width


def _copy_layout_attributes(record: Record, place: Place) -> str:
    """Copy the attributes of a whole record, and decline other ways to change its layout."""
    node = record.definition
    assert node
    if not record.symbol.is_aligned:
        return ""
    groups = [
        node.tokens[index : find_closing(node.tokens, index + 1) + 1]
        for index in range(node.first, node.last + 1)
        if node.tokens[index].type in ("ATTRIBUTE", "_ALIGNAS")
    ]
    if has_pack_pragma(node.tokens) or any(
        _measure_depth(node, group[0].index) for group in groups
    ):
        message = f"a pragma or a member's attribute changes the layout of '{record.tag}'"
        raise make_unsupported("device type", message, place)
    return "".join(f" {' '.join(token.value for token in group)}" for group in groups)
