"""Follow a Fortran program's units and declarations, one statement at a time.

Only variables that a type declaration of the unit or its host introduces are known. Any other name,
and any whose storage is shared with others, gets no attribute but what a clause gives it.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from layers.openmp.constructs import Shape, Variable
from layers.openmp.directives import Clause, Directive, split_tokens, tokenise
from layers.openmp.lists import read_list

_STRING = re.compile(r""""[^"]*"?|'[^']*'?""")
_INNERMOST = re.compile(r"\([^()]*\)")
_MOST_PARENTHESES = 32
# These match a statement whose parentheses, with all that they hold, have become `@`.
_TYPE = (
    r"(?:integer|real|logical|complex|character|double\s*(?:precision|complex)|(?:type|class)\s*@)"
    r"\s*(?:\*\s*\d*)?\s*@?"
)
_UNIT = re.compile(
    rf"(?:(?:{_TYPE}|recursive|pure|impure|elemental|module)\s*)*(subroutine|function)\s+(\w+)[^=]*"
    r"|(program|module|submodule\s*@|block\s*data)\b\s*(\w*)"
)
_END_UNIT = re.compile(r"end\s*(?:(?:program|(?:sub)?module|subroutine|function|block\s*data).*)?")
_SKIPPED = re.compile(r"(?:abstract\s+)?interface\b[^=]*|type\b(?!\s*(?:@|=|%|is\b)).*")
_END_SKIPPED = re.compile(r"end\s*(?:interface|type)\b.*")
_DECLARATION = re.compile(rf"{_TYPE}(?:[^=]*::|(?<=[\s@])(?=[a-z])[^=]*$)")
_ATTRIBUTE = re.compile(
    r"(save|data|dimension|allocatable|pointer|target|parameter|external|intrinsic|common"
    r"|equivalence|namelist|optional)\b(?:\s*::|[^=]*$)"
)
_ADDS_NAMES = re.compile(r"use\b(?!.*\b(?:omp_lib|iso_\w+)\b)[^=]")
_INQUIRY = re.compile(
    r"\b(?:size|sizeof|c_sizeof|shape|kind|len|[lu]bound|rank|huge|tiny|epsilon|\w+_size)\s*\("
)
_ASSIGNMENT = re.compile(r"\w+[\w\s@%]*=[^,]*")
_NAME = re.compile(r"(%\s*)?(?<![\w.])([a-z]\w*)(\s*\()?")
_INNER_NAME = re.compile(r"[(,]\s*(?:\w+\s*::\s*)?(\w+)\s*=(?![=>])")
_UNKNOWN_STORAGE = {"parameter", "external", "intrinsic", "common", "equivalence", "namelist"}
_LISTS_INSIDE = ("parameter", "equivalence", "pointer", "data")
_PROCEDURES = ("subroutine", "function")
_INDIRECT = {"allocatable", "pointer", "target", "optional"}


@dataclass
class Unit:
    kind: str = "program"
    name: str | None = None
    variables: ChainMap[str, Variable | None] = field(default_factory=ChainMap)
    dummies: frozenset[str] = frozenset()
    saves_all: bool = False
    doubt: str | None = None


class Scopes:
    def __init__(self) -> None:
        self._units: list[Unit] = []
        self._skipped = 0  # Open interface blocks and type definitions.

    @property
    def unit(self) -> Unit:
        """A main program needs no statement to begin it."""
        if not self._units:
            self._units.append(Unit())
        return self._units[-1]

    def read_statement(self, text: str) -> bool:
        """Return whether it is executable. `text` comes from `simplify`."""
        outline = _outline(text)
        if _SKIPPED.fullmatch(outline):
            self._skipped += 1
        elif self._skipped:
            self._skipped -= bool(_END_SKIPPED.fullmatch(outline))
        elif heading := _UNIT.fullmatch(outline):
            self._begin_unit(heading[1] or heading[3], heading[2] or heading[4], text)
        elif _END_UNIT.fullmatch(outline):
            del self._units[-1:]
        elif _DECLARATION.match(outline):
            self._declare(tokenise(text))
        elif attribute := _ATTRIBUTE.match(outline):
            self._modify(attribute[1], text[len(attribute[1]) :])
        elif _ADDS_NAMES.match(outline):  # A module's names hide the host's.
            self.unit.variables = ChainMap(self.unit.variables.maps[0])
        elif re.match(r"include\s*0|entry\s+\w", text):
            self.unit.doubt = "its unit has an 'include' or an 'entry' statement"
        else:
            return True
        return False

    def read_directive(self, directive: Directive) -> None:
        if directive.name not in ("threadprivate", "declare target"):
            return
        for clause in (Clause("enter", directive.argument), *directive.clauses):
            for item in read_list(clause):
                if variable := self.unit.variables.get(item.name or ""):
                    variable.static = True
                    if directive.name == "threadprivate":
                        variable.threadprivate = True
                    else:
                        variable.declare_target = "link" if clause.name == "link" else "enter"

    def list_uses(self, text: str) -> Iterator[tuple[Variable, bool]]:
        """Compilers evaluate bounds and inquiries early, so only an assignment's uses are sure."""
        certain = bool(_ASSIGNMENT.fullmatch(_outline(text))) and not _INQUIRY.search(text)
        for component, name, called in _NAME.findall(text):
            if not component and (variable := self.unit.variables.get(name)):
                yield variable, certain and not (called and variable.shape != "array")

    def list_indices(self, text: str) -> Iterator[Variable]:
        """What may count an implied `do`, a `forall` or a `do concurrent`."""
        return filter(None, map(self.unit.variables.get, _INNER_NAME.findall(text)))

    def _begin_unit(self, kind: str, name: str, text: str) -> None:
        variables = self._units[-1].variables.new_child() if self._units else ChainMap()
        dummies = frozenset(re.findall(r"\w+", text.partition(f"{kind} ")[2]))
        variables.update(dict.fromkeys(dummies))
        doubt = self._units[-1].doubt if self._units else None
        self._units.append(Unit(kind, name or None, variables, dummies, doubt=doubt))

    def _declare(self, tokens: list[str]) -> None:
        head, entities = _split_declaration(tokens)
        attributes = {part[0]: part for part in split_tokens(head, ",")[1:] if part}
        for entity in filter(None, split_tokens(entities, ",")):
            name, unit = entity[0], self.unit
            bounds = entity if entity[1:2] == ("(",) else attributes.get("dimension", ())
            is_assumed_size = any(pair == ("*", ")") for pair in pairwise(bounds))
            is_forgotten = unit.variables.maps[0].get(name, name) is None
            if attributes.keys() & _UNKNOWN_STORAGE or is_assumed_size:
                unit.variables[name] = None
            elif not is_forgotten or name in unit.dummies:
                shape: Shape = "array" if bounds else "struct" if head[0] == "type" else "scalar"
                is_plain = attributes.keys().isdisjoint(_INDIRECT) and name not in unit.dummies
                is_plain &= head[0] not in ("character", "class")
                is_saved = "save" in attributes or "=" in entity or unit.saves_all
                unit.variables[name] = Variable(
                    name,
                    shape if is_plain else "unknown",
                    static=name not in unit.dummies and (is_saved or unit.kind not in _PROCEDURES),
                    may_be_automatic=unit.kind == "program" and not is_saved,
                )

    def _modify(self, attribute: str, rest: str) -> None:
        """A separate statement may come before or after the type, so its names are given up."""
        names = re.findall(r"[a-z]\w*", rest if attribute in _LISTS_INSIDE else _outline(rest))
        if attribute == "save" and not names:
            self.unit.saves_all = True
            names = list(self.unit.variables.maps[0])
        self.unit.variables.update(dict.fromkeys(names))
        self.unit.dummies -= set(names)


def simplify(statement: str) -> str:
    """Fold case, and drop the label and the text of strings."""
    text = _STRING.sub(lambda s: s[0] if "omp_lib" in s[0].lower() else "0", statement)
    return text.lower().strip().lstrip("0123456789").lstrip()


def _outline(text: str) -> str:
    for _ in range(_MOST_PARENTHESES):
        text, count = _INNERMOST.subn("@", text)
        if not count:
            break
    return text


def _split_declaration(tokens: list[str]) -> tuple[list[str], list[str]]:
    """The type with its attributes, and the list of entities."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if not depth and tokens[index : index + 2] == [":", ":"]:
            return tokens[:index], tokens[index + 2 :]
    for index in range(2 if tokens[0] == "double" else 1, len(tokens)):
        depth += (tokens[index] == "(") - (tokens[index] == ")")
        if not depth and tokens[index].isidentifier():
            return tokens[:index], tokens[index:]
    return tokens, []
