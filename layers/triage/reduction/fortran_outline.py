"""Outline a Fortran file by its lines, which keeps the columns of fixed form."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from layers.triage.reduction.directive_outline import DirectiveLine
from layers.triage.reduction.edits import Change, Edit, Span, keep_only, replace_span
from layers.triage.reduction.masks import find_brackets, split_list
from layers.triage.reduction.outline import NAME, Fragment, Routine, Siblings, SourceOutline

_LINE = re.compile(r"(?m)^[ \t]*(?:!\$ +)?(?P<label>\d+)?[ \t]*(?:\w+ *:(?!:) *)?(?P<code>\S.*)")
_PROCEDURE = re.compile(r"(?!end)(?:[\w ]|\([^()]*\)|\*)*?\b(?:subroutine|function) +(\w+)")
_UNIT = re.compile(
    r"(?:module +(?!procedure\b)|type(?: *,.*::| *::| +(?!is\b)) *)(\w+) *(?:\(.*)?$"
)
_OPENER = re.compile(
    r"program +\w|if *\(.*\) *then *$|do\b(?! *=)|select *(?:case|type|rank) *\(|block *$"
    r"|block *data|associate *\(|(?:abstract +)?interface\b|enum *,|submodule *\(|# *if"
)
_CLOSER = re.compile(
    r"end *(?:$|(?:program|subroutine|function|module|submodule|if|do|select|block|associate"
    r"|interface|type|enum)\b)|# *endif"
)
_BRANCH = re.compile(r"else\b|elseif\b|case\b|(?:type|class) +(?:is|default)\b|# *el")
_DECLARATION = re.compile(
    r"(?:integer|real|double *precision|complex|logical|character|(?:type|class)(?= *\())"
    r"(?:.*?:: *| *(?:\*\d+|\([^()]*\))? +)(?=[a-z])"
)
_OUTPUT = re.compile(r"print *(?:\*|\d+|'[ ]*'|\"[ ]*\") *,|write *\((?:[^()]|\([^()]*\))*\)")
_OPERATOR = re.compile(r"(?<=[\w)]) *(?<!\d[ed])(?:\*\*|//|[-+*/]|\.(?:and|or)\.)(?![)=]) *")


@dataclass
class _Block:
    """A construct that is still open."""

    start: int
    head: Span
    code: str
    label: str | None = None  # Of the statement that ends a labelled `do`.
    branches: list[list[Fragment]] = field(default_factory=lambda: [[]])
    declarations: dict[Fragment, list[Fragment]] = field(
        default_factory=dict
    )  # With their declarators.


def outline_fortran(outline: SourceOutline, part: Span, pragmas: Sequence[DirectiveLine]) -> None:
    _FortranOutliner(outline, pragmas).read(part)


def measure_nesting(code: str) -> tuple[int, int]:
    """How a statement changes the depth of indentation: before it, and after it."""
    if code.startswith("#"):
        return 0, 0
    if _CLOSER.match(code):
        return -1, 0
    if _BRANCH.match(code) or code == "contains":
        return -1, 1
    return 0, int(_opens_block(code))


def _opens_block(code: str) -> bool:
    return any(pattern.match(code) for pattern in (_OPENER, _PROCEDURE, _UNIT))


class _FortranOutliner:
    def __init__(self, outline: SourceOutline, pragmas: Sequence[DirectiveLine]):
        self._outline, self._code = outline, outline.code
        self._pragmas = {pragma.span.start: pragma for pragma in pragmas}
        self._ends = {pragma.end.span.start for pragma in pragmas if pragma.end}
        self._open = [_Block(0, Span(0, 0), "")]
        self._governors: list[int] = []  # The directives that wait for their statement.

    def read(self, part: Span) -> None:
        for line in _LINE.finditer(self._code, *part):
            span = Span(line.start(), line.start() + len(line[0].rstrip()))
            self._read_line(span, line)
            while line["label"] and self._open[-1].label == line["label"]:
                self._close(span)
        while self._open:  # A main program needs no first line.
            self._add_rows(self._open.pop())

    def _read_line(self, span: Span, line: re.Match[str]) -> None:
        code, pragma = line["code"].rstrip(), self._pragmas.get(span.start)
        if pragma and pragma.takes_statement and not pragma.end and "section" not in code.split():
            self._governors.append(span.start)
            return
        start, self._governors = min([span.start, *self._governors]), []
        block = self._open[-1]
        if span.start in self._ends or _CLOSER.match(code):
            if len(self._open) > 1:
                self._close(span)
        elif pragma.end if pragma else _opens_block(code):
            label = re.match(r"do *(\d+)", code)
            self._open.append(_Block(start, span, code, label[1] if label else None))
        elif _BRANCH.match(code):
            block.branches.append([])
        elif not code.startswith("implicit") and not (block.label and line["label"] == block.label):
            item = Fragment(Span(start, span.end))
            block.branches[-1].append(item)
            if not pragma:
                self._read_statement(item, Span(line.start("code"), span.end))

    def _read_statement(self, item: Fragment, span: Span) -> None:
        code, outline, block = self._code, self._outline, self._open[-1]
        if declaration := _DECLARATION.match(code, *span):
            parts = [
                Fragment(part, frozenset(NAME.findall(part.read(code))[:1]), is_disposable=True)
                for part in split_list(code, Span(declaration.end(), span.end))
            ]
            item.names, item.is_disposable = frozenset().union(*(p.names for p in parts)), True
            item.has_parts, block.declarations[item] = True, parts
            outline.add_row(Siblings("lists", parts, has_commas=True, owner=item.span))
            for part in parts if "parameter" in declaration[0] else ():
                if value := re.compile(r"\w+ *= *([\w.]+)$").match(code, *part.span):
                    outline.aliases.append((part, Span(*value.span(1))))
        elif output := _OUTPUT.match(code, *span):
            if len(values := split_list(code, Span(output.end(), span.end))) > 1:
                outline.add_row(
                    Siblings("lists", [Fragment(value) for value in values], has_commas=True)
                )
        elif condition := re.compile(r"if *\(").match(code, *span):
            rest = Span(find_brackets(code, condition.end() - 1).end + 1, span.end).trim(code)
            outline.rewrites["blocks"].append(keep_only(span, rest))
        elif (equals := code.find("=", *span)) > 0:
            outline.rewrites["expressions"] += self._simplify(Span(equals + 1, span.end).trim(code))

    def _simplify(self, span: Span) -> Iterator[Edit]:
        """Keep one side of an operator, or what a bracket holds, or put a constant in its place."""
        code, position = self._code, span.start
        while position < span.end:
            if code[position] == "(":
                inside = find_brackets(code[: span.end], position)
                name = re.search(r"[\w%]*$", code[span.start : position])
                whole = Span(position - len(name[0] if name else ""), inside.end + 1)
                yield replace_span(whole, "1") if name and name[0] else keep_only(whole, inside)
                for operand in split_list(code, inside):
                    yield from self._simplify(operand)
                position = whole.end
            elif position > span.start and (operator := _OPERATOR.match(code, position, span.end)):
                yield replace_span(Span(position, span.end))
                yield replace_span(Span(span.start, operator.end()))
                position = operator.end()
            else:
                position += 1

    def _close(self, last: Span) -> None:
        block = self._open.pop()
        item = Fragment(Span(block.start, last.end))
        self._open[-1].branches[-1].append(item)
        self._add_rows(block)
        procedure = _PROCEDURE.match(block.code)
        if named := procedure or _UNIT.match(block.code):
            item.names, item.is_disposable = frozenset([named[1]]), True
        elif block.code.startswith("program"):
            item.names = frozenset(["main"])
        else:
            self._outline.rewrites["blocks"] += self._unwrap(block, item.span)
        if not block.code.startswith(("module", "type")):
            for declaration, parts in block.declarations.items():
                for declared in (declaration, *parts):
                    declared.scope = item.span
        if procedure or block.code.startswith("program"):
            self._add_function(next(iter(item.names)), block, item.span, last)

    def _add_rows(self, block: _Block) -> None:
        for items in block.branches:
            # `contains` can go only once nothing follows it.
            items = [
                i for i in items if i is items[-1] or i.span.read(self._code).strip() != "contains"
            ]
            self._outline.add_row(Siblings("statements", items))

    def _unwrap(self, block: _Block, whole: Span) -> Iterator[Edit]:
        for items in filter(None, block.branches):
            head, tail = keep_only(whole, Span(items[0].span.start, items[-1].span.end)).changes
            first = re.compile(r"( *)do +(\w+ *=)").match(self._code, *block.head)
            values = split_list(self._code, Span(first.end(), block.head.end)) if first else []
            if first and values:
                start = f"{first[1]}{first[2]} {values[0].read(self._outline.text)}\n"
                head = Change(head.span, start)
            yield Edit((head, tail))

    def _add_function(self, name: str, block: _Block, whole: Span, last: Span) -> None:
        code = self._code
        listed = re.compile(rf"\b{name} *\(").search(code, *block.head)
        parameters = split_list(code, find_brackets(code, listed.end() - 1)) if listed else []
        declarations = [
            (d.span, [p.span for p in parts]) for d, parts in block.declarations.items()
        ]
        head = re.compile(r"(?:\s*^ *(?:use|implicit)\b.*)*", re.M).match(code, block.head.end)
        start = declarations[-1][0].end if declarations else head.end() if head else block.head.end
        names = [parameter.read(code) for parameter in parameters]
        statements = Span(start, max(start, last.start - 1))
        function = Routine(
            name, whole, parameters, names, statements, is_fortran=True, declarations=declarations
        )
        self._outline.functions.append(function)
