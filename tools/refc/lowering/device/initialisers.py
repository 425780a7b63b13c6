"""Rewrite C's initialisers, with their designators and left-out braces, as plain nested lists."""

from __future__ import annotations

from collections.abc import Callable

from refc.brackets import measure_depth
from refc.diagnostics import make_unsupported
from refc.frontend import types
from refc.frontend.expressions import evaluate, find_type
from refc.frontend.parser import find_closing
from refc.frontend.types import strip
from refc.lowering.device.cuda_types import rename
from refc.tree import Array, Field, Node, Record, Scalar, Type

# The values of an aggregate's parts, by position.
Values = dict[int, "Values | Node"]


def write_initialiser(type: Type, value: Node, convert: Callable[[Node, Type], str]) -> str:
    """Write an initialiser for a type. `convert` prints one expression as a value of a type."""
    return _write(type, _read(type, value), convert)


def count_elements(type: Type, value: Node) -> int | None:
    values = _read(type, value)
    return max(values, default=-1) + 1 if isinstance(values, dict) else None


def _list_members(record: Record) -> list[Field]:
    return [member for member in record.fields if member.name or not member.is_bit_field]


def _find_part(type: Type, path: list[int]) -> Type:
    for position in path:
        plain = strip(type)
        if isinstance(plain, Array):
            type = plain.element
        elif isinstance(plain, Record) and position < len(members := _list_members(plain)):
            type = members[position].type
        else:
            return types.INT  # A surplus value, which the C compiler ignores too.
    return type


def _is_past_end(type: Type, position: int) -> bool:
    plain = strip(type)
    if isinstance(plain, Record):
        return plain.keyword == "union" or position >= len(_list_members(plain))
    return isinstance(plain, Array) and plain.length is not None and position >= plain.length


def _fills(value: Node, type: Type) -> bool:
    """Whether one expression initialises all of an object."""
    plain = strip(type)
    if isinstance(plain, Array):
        return value.kind == "string" and types.is_integer(plain.element)
    return types.is_scalar(plain) or strip(find_type(value)) is plain


def _read(type: Type, value: Node) -> Values | Node:
    if value.kind != "braces":
        return value
    first = value.children[0] if value.children else None
    if first and first.kind != "designated" and _fills(first, type):
        return _read(type, first)
    values: Values = {}
    path = [0]
    for item in value.children:
        if item.kind == "designated":
            path, item = _follow_designators(type, item), item.children[-1]
        while item.kind != "braces" and not _fills(item, _find_part(type, path)):
            path.append(0)
        _store(values, path, _read(_find_part(type, path), item))
        path[-1] += 1
        while len(path) > 1 and _is_past_end(_find_part(type, path[:-1]), path[-1]):
            path.pop()
            path[-1] += 1
    return values


def _store(values: Values, path: list[int], value: Values | Node) -> None:
    for position in path[:-1]:
        inner = values.get(position)
        values[position] = values = inner if isinstance(inner, dict) else {}
    values.pop(path[-1], None)  # In a union, the last one stored counts.
    values[path[-1]] = value


def _follow_designators(type: Type, item: Node) -> list[int]:
    *indices, value = item.children
    tokens, index = item.tokens, value.first
    while (before := tokens[index - 1].value) not in (",", "{"):
        index -= 1
        while before == "]" and measure_depth(t.value for t in tokens[index : value.first]):
            index -= 1
    path: list[int] = []
    while tokens[index].value in (".", "["):
        if tokens[index].value == ".":
            path += _find_member(_find_part(type, path), tokens[index + 1].value)
            index += 2
            continue
        end, position = find_closing(tokens, index), evaluate(indices.pop(0))
        if position is None or any(token.value == "..." for token in tokens[index:end]):
            raise make_unsupported(
                "device expression", "this designator is no constant", value.token
            )
        path.append(position)
        index = end + 1
    return path or [0]


def _find_member(type: Type, name: str) -> list[int]:
    record = strip(type)
    for position, member in enumerate(_list_members(record) if isinstance(record, Record) else ()):
        if member.name == name:
            return [position]
        if not member.name and (inner := _find_member(member.type, name)):
            return [position, *inner]
    return []


def _write_value(type: Type, value: Node, text: str) -> str:
    """Write a value. C++ needs room for a string's null, so one without is spelled out."""
    array, string = strip(type), find_type(value)
    if not (isinstance(array, Array) and isinstance(string, Array) and array.length):
        return text
    if (string.length or 0) <= array.length:
        return text
    kind = strip(array.element)
    cast = f"({kind.name})" if isinstance(kind, Scalar) else ""
    return f"{{{', '.join(f'{cast}{text}[{n}]' for n in range(array.length))}}}"


def _write(type: Type, values: Values | Node, convert: Callable[[Node, Type], str]) -> str:
    if isinstance(values, Node):
        return _write_value(type, values, convert(values, type))
    record = strip(type)
    if values and isinstance(record, Record) and record.keyword == "union":
        position = list(values)[-1]
        member = _list_members(record)[position]
        designator = f".{rename(member.name)} = " if position and member.name else ""
        return f"{{{designator}{_write(member.type, values[position], convert)}}}"
    parts = (
        _write(_find_part(type, [position]), values.get(position, {}), convert)
        for position in range(max(values, default=-1) + 1)
    )
    return f"{{{', '.join(parts)}}}"
