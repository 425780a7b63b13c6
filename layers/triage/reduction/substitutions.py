"""Edits that do away with a name: a constant, a macro, a parameter, or a function called once."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from layers.triage.reduction.edits import Change, Edit, Span
from layers.triage.reduction.masks import find_brackets, split_list
from layers.triage.reduction.outline import NAME, Routine, SourceOutline

_MACRO = re.compile(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)\(([^()\n]*)\)(.*)")
_PRAGMA_OPERATOR = re.compile(r'(?m)^(?![ \t]*#).*?\b(_Pragma\s*\(\s*"( *)"\s*\))')
_SIMPLE = re.compile(r"[\w.]+")


def list_inlinings(outline: SourceOutline) -> Iterator[Edit]:
    for match in _PRAGMA_OPERATOR.finditer(outline.code):
        words = re.sub(r"\\(.)", r"\1", Span(*match.span(2)).read(outline.text))
        yield Edit((Change(Span(*match.span(1)), f"\n#pragma {words}\n"),))
    for match in _MACRO.finditer(outline.code):
        yield from _expand_macro(outline, match)
    for function in outline.functions:
        yield from _inline_call(outline, function)
    yield from _inline_aliases(outline)
    for function in outline.functions:
        yield from _drop_parameters(outline, function)


def _inline_aliases(outline: SourceOutline) -> Iterator[Edit]:
    for item, value in outline.aliases:
        text = value.read(outline.text)
        for name in item.names:
            uses = [Span(at, at + len(name)) for at in outline.find_uses(name, item.scope)]
            if uses and not any(_is_changed(outline.code, use) for use in uses):
                deleted = map(Change, outline.list_deleted_spans([item]))
                yield Edit((*deleted, *(Change(use, text) for use in uses)))


def _is_changed(code: str, use: Span) -> bool:
    """Whether a variable is assigned here, or its address is taken."""
    after, before = code[use.end : use.end + 8], code[max(use.start - 3, 0) : use.start]
    is_assigned = re.match(r"\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))", after)
    return bool(is_assigned or re.search(r"(?:\+\+|--|[(, ]&)$", before))


def _list_calls(outline: SourceOutline, name: str) -> list[tuple[Span, list[Span]]]:
    """Each place where the name stands before a bracket, with the arguments there."""
    calls = []
    for match in re.finditer(rf"\b{name}\s*\(", outline.code):
        inside = find_brackets(outline.code, match.end() - 1)
        calls.append((Span(match.start(), inside.end + 1), split_list(outline.code, inside)))
    return calls


def _substitute(outline: SourceOutline, span: Span, values: Mapping[str, str]) -> str:
    names = (m for m in NAME.finditer(span.read(outline.code)) if m[0] in values)
    changes = tuple(Change(Span(*name.span()), values[name[0]]) for name in names)
    return Edit(changes).apply(span.read(outline.text))


def _expand_macro(outline: SourceOutline, macro: re.Match[str]) -> Iterator[Edit]:
    definition, body = Span(*macro.span()), Span(*macro.span(3))
    names = re.findall(r"\w+|\.\.\.", macro[2])
    changes = [Change(definition)]
    for call, spans in _list_calls(outline, macro[1]):
        if not definition.holds(call):
            arguments = [span.read(outline.text) for span in spans]
            values = dict(zip(names, arguments, strict=False))
            values["__VA_ARGS__"] = ", ".join(arguments[len(names) - 1 :])
            text = re.sub(r"\s*\\\n\s*", " ", _substitute(outline, body, values))
            changes.append(Change(call, re.sub(r"(?:,\s*##\s*(?=\))|\s*##\s*)", "", text).strip()))
    if changes[1:] and not re.search(r"(?<!#)#(?!#)", macro[3]):
        yield Edit(tuple(changes))


def _inline_call(outline: SourceOutline, function: Routine) -> Iterator[Edit]:
    """Put a function's statements before the one statement that calls it."""
    uses = [at for at in outline.find_uses(function.name) if at not in range(*function.span)]
    statements = [
        item.span for row in outline.rows if row.kind == "statements" for item in row.items
    ]
    holders = [span for span in statements if uses and span.start <= uses[0] < span.end]
    if len(uses) != 1 or not holders:
        return
    statement = min(holders, key=lambda span: span.end - span.start)
    calls = [found for found in _list_calls(outline, function.name) if found[0].start == uses[0]]
    call, arguments = calls[0] if calls else (Span(uses[0], uses[0] + len(function.name)), [])
    if len(arguments) != len(function.parameters):
        return
    values, lines = {}, []
    for name, parameter, argument in zip(
        function.parameter_names, function.parameters, arguments, strict=True
    ):
        value = argument.read(outline.text)
        if _SIMPLE.fullmatch(value) or function.is_fortran:
            values[name] = value
        else:
            lines.append(f"{parameter.read(outline.text)} = {value};")
    body = "\n".join([*lines, _substitute(outline, function.statements, values), ""])
    changes = [Change(function.span)]
    if re.fullmatch(r"\s*(?:call)?\s*", outline.code[statement.start : call.start]) and (
        outline.code[call.end : statement.end] in ("", ";")
    ):
        changes.append(Change(statement, f"\n{body}"))
    elif function.result:
        result = _substitute(outline, function.result, values)
        changes.append(Change(Span(statement.start, statement.start), f"\n{body}"))
        changes.append(Change(call, result if _SIMPLE.fullmatch(result) else f"({result})"))
    else:
        return
    yield Edit((*changes, *_move_declarations(outline, function, call, values)))


def _move_declarations(
    outline: SourceOutline, function: Routine, call: Span, values: Mapping[str, str]
) -> Iterator[Change]:
    """Move an inlined Fortran procedure's variables before the statements of its caller."""
    callers = [other for other in outline.functions if other.span.holds(call)]
    for declaration, declarators in function.declarations if callers else ():
        own = [
            span for span in declarators if NAME.findall(span.read(outline.code))[0] not in values
        ]
        if own:
            head = outline.text[declaration.start : declarators[0].start]
            names = ", ".join(_substitute(outline, span, values) for span in own)
            start = callers[0].statements.start
            yield Change(Span(start, start), f"\n{head}{names}")


def _drop_parameters(outline: SourceOutline, function: Routine) -> Iterator[Edit]:
    """Drop a parameter that the function doesn't use, with the argument of each call."""
    calls = [arguments for _, arguments in _list_calls(outline, function.name)]
    calls = [arguments for arguments in calls if len(arguments) == len(function.parameters)]
    for index, name in enumerate(function.parameter_names):
        if len(outline.find_uses(name, function.span)) == 1:
            yield Edit(tuple(Change(_widen_to_comma(arguments, index)) for arguments in calls))


def _widen_to_comma(items: list[Span], index: int) -> Span:
    if index + 1 < len(items):
        return Span(items[index].start, items[index + 1].start)
    return Span(items[index - 1].end if index else items[index].start, items[index].end)
