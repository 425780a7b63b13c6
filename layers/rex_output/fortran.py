"""Read the runtime calls of generated Fortran, and the branches and loops around them.

Only constants and names are read of their arguments, and nothing of what is stored where.
"""

from __future__ import annotations

import itertools
import re

from layers.evidence.offload import Call, Function, Guard, Place
from layers.evidence.values import Value, constant, missing
from layers.openmp.brackets import find_closer, split_outside
from layers.openmp.operands import evaluate_integer
from layers.programs.fortran import join_lines
from layers.programs.source import Segment

_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\w+|\S""")
_UNITS = ("program", "subroutine", "function")
_BLOCK_ENDS = ("endif", "enddo", "endselect")
_UNIT_ENDS = ("end", "endprogram", "endsubroutine", "endfunction")
# A Fortran name starts with a letter, so REX calls an adapter of each runtime function.
_RUNTIME_NAME = re.compile(r"(?:rex_+|__)((?:kmpc|tgt)_\w+)|xomp_(\w+)")


def read_procedures(segments: tuple[Segment, ...], *, fixed_form: bool) -> dict[str, Function]:
    reader = _Reader()
    for line in join_lines(segments, fixed=fixed_form):
        if not line.is_directive:
            for statement in split_outside(_TOKEN.findall(line.text.lower()), ";"):
                reader.read_statement(list(statement), Place(line.file, line.line))
    return reader.functions


class _Reader:
    def __init__(self) -> None:
        self.functions: dict[str, Function] = {}
        self._open: list[tuple[Function, list[Call]]] = []  # The innermost comes last.
        self._blocks: list[tuple[Guard, str | None]] = []  # Each with the label that ends it.
        self._serials = itertools.count()
        self._in_interface = False

    def read_statement(self, tokens: list[str], place: Place) -> None:
        label = tokens.pop(0) if tokens and tokens[0].isdigit() else None
        if tokens[1:2] == [":"] and tokens[2:3] != [":"]:  # A construct's name.
            del tokens[:2]
        if tokens[:1] in (["end"], ["else"]) and tokens[1:]:
            tokens[:2] = [tokens[0] + tokens[1]]
        first = tokens[0] if tokens else ""
        if first in ("interface", "abstract", "endinterface") and "=" not in tokens:
            self._in_interface = first != "endinterface"
        elif not self._in_interface and not self._read_unit(tokens, place):
            self._read_executable(first, tokens, place)
        while label and self._blocks and self._blocks[-1][1] == label:
            self._blocks.pop()

    def _read_unit(self, tokens: list[str], place: Place) -> bool:
        """Start or end a procedure, and say whether the statement does that."""
        if tokens[:1] and tokens[0] in _UNIT_ENDS and "=" not in tokens and self._open:
            heading, calls = self._open.pop()
            function = Function(heading.name, heading.place, heading.parameter_count, (*calls,))
            self.functions[heading.name] = function
            return True
        for index, (word, name) in enumerate(itertools.pairwise(tokens)):
            if word in _UNITS and name.isidentifier():
                count = len(_split_arguments(tokens, index + 2))
                self._open.append((Function(_spell(name), place, count, ()), []))
                return True
        return False

    def _read_executable(self, first: str, tokens: list[str], place: Place) -> None:
        if first in (*_BLOCK_ENDS, "else", "elseif") and self._blocks:
            self._blocks.pop()
        if first == "if" and tokens[-1] != "then":
            end = find_closer(tokens, 1) + 1
            self._note_calls(tokens[:end], place)
            self._enter_branch()
            self._note_calls(tokens[end:], place)
            self._blocks.pop()
        elif first in ("if", "elseif", "else"):
            self._note_calls(tokens, place)
            self._enter_branch()
        elif first in ("do", "select", "selectcase") and tokens[1:2] != ["="]:
            self._note_calls(tokens, place)
            label = tokens[1] if tokens[1:] and tokens[1].isdigit() else None
            self._blocks.append((Guard(next(self._serials)), label))
        else:
            self._note_calls(tokens, place)

    def _enter_branch(self) -> None:
        serial = next(self._serials)
        self._blocks.append((Guard(serial, Value("unknown", number=serial)), None))

    def _note_calls(self, tokens: list[str], place: Place) -> None:
        for index, token in enumerate(tokens):
            is_called = tokens[index + 1 : index + 2] == ["("] or tokens[index - 1] == "call"
            if is_called and (runtime := _RUNTIME_NAME.fullmatch(token)):
                if not self._open:  # A main program needs no heading.
                    self._open.append((Function("main", place, 0, ()), []))
                heading, calls = self._open[-1]
                arguments = tuple(map(_read_argument, _split_arguments(tokens, index + 1)))
                call = Call(
                    name=f"__{runtime[1]}" if runtime[1] else f"XOMP_{runtime[2]}",
                    arguments=arguments,
                    references=tuple(a.name for a in arguments if a.name.startswith("OUT__")),
                    place=place,
                    function=heading.name,
                    guards=tuple(guard for guard, _ in self._blocks),
                )
                calls.append(call)


def _split_arguments(tokens: list[str], opener: int) -> list[tuple[str, ...]]:
    if tokens[opener : opener + 1] != ["("]:
        return []
    parts = split_outside(tokens[opener + 1 : find_closer(tokens, opener)], ",")
    return [part for part in parts if part]


def _read_argument(tokens: tuple[str, ...]) -> Value:
    number = evaluate_integer([re.sub(r"^(\d+)_\w+", r"\1", token) for token in tokens])
    return missing(_spell("".join(tokens))) if number is None else constant(number)


def _spell(name: str) -> str:
    """Give an outlined procedure the prefix that it has in C."""
    return re.sub("^out__", "OUT__", name)
