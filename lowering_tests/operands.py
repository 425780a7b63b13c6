"""Work out the operands of one directive's clauses, as formulas over the source's variables."""

from __future__ import annotations

from collections.abc import Sequence

from layers.cases import Language
from layers.evidence.values import ONE, ZERO, combine, constant, missing
from layers.openmp.brackets import find_closer
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import Clause, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.lists import read_list
from layers.openmp.operands import evaluate_integer
from layers.openmp.specification import list_clauses
from layers.programs.flow.expressions import Expressions, Typed
from layers.programs.flow.layouts import INT
from lowering_tests.formulas import Scope
from lowering_tests.regions import UNKNOWN_STORAGE, Item, Region, Storage

_MOVING_CLAUSES = ("map", "to", "from", "reduction")
_PLAIN_COPIES = ("private", "firstprivate", "lastprivate")
_SIZE_CLAUSES = list_clauses(Trait.LAUNCH_SIZE)


class OperandReader:
    def __init__(self, expressions: Expressions, language: Language):
        self._expressions, self._language = expressions, language

    def read_region(self, construct: Construct, scope: Scope, used: Sequence[Variable]) -> Region:
        """Work out a directive's operands, and where the outer variables in `used` lie."""
        region = Region(construct, scope)
        self._expressions.unevaluated += 1
        for clause in construct.directive.clauses:
            self._read_clause(clause, region)
        for variable in used:
            region.variables[variable.name] = self._locate((variable.name,), variable)
        self._expressions.unevaluated -= 1
        return region

    def compute(self, tokens: Sequence[str]) -> Typed:
        unread = Typed(missing(" ".join(tokens)), INT)
        if self._language == "fortran":
            number = evaluate_integer(tokens)
            return unread if number is None else Typed(constant(number), INT)
        node = self._expressions.parse_expression(_join(tokens) or "0")
        return unread if node.has_error else self._expressions.evaluate(node)

    def _read_clause(self, clause: Clause, region: Region) -> None:
        *modifiers, last = split_tokens(clause.tokens or (), ":")
        if clause.name in _MOVING_CLAUSES:
            region.items += self._read_items(clause, region.construct)
        elif clause.name in _PLAIN_COPIES:
            region.copies += self._read_items(clause, region.construct)
        elif clause.name == "in_reduction":
            region.joined += self._read_items(clause, region.construct)
        elif clause.name == "depend" and region.name != "ordered":
            region.dependences += self._read_items(clause, region.construct)
        elif clause.name == "device":
            is_ancestor = ("ancestor",) in modifiers
            region.device = missing("ancestor") if is_ancestor else self.compute(last).value
        elif clause.name in ("filter", "final", "grainsize", "num_tasks"):
            region.operands[clause.name] = self.compute(last).value
        elif clause.name.endswith("schedule") and (chunk := split_tokens(last, ",")[1:]):
            region.operands[clause.name] = self.compute(chunk[0]).value
        elif clause.name in _SIZE_CLAUSES:
            region.sizes[clause.name] = self.compute(split_tokens(last, ",")[0]).value
        elif clause.name == "if":
            region.conditions[" ".join(sum(modifiers, ()))] = self.compute(last).value

    def _read_items(self, clause: Clause, construct: Construct) -> list[Item]:
        items = []
        for listed in read_list(clause):
            variable = next(iter(construct.find_listed(listed)), None)
            name = variable.name if variable else listed.name
            storage = self._locate(listed.tokens, variable)
            items.append(Item(clause.name, listed, storage, None if name == "this" else name))
        return items

    def _locate(self, tokens: Sequence[str], variable: Variable | None) -> Storage:
        expressions = self._expressions
        base, subscripts = _split_sections(tokens)
        if not variable or variable.name not in expressions.memory.names:
            return UNKNOWN_STORAGE
        node = expressions.parse_expression(_join(base))
        if node.has_error or any(len(parts) > 2 for parts in subscripts):
            return UNKNOWN_STORAGE
        place = expressions.locate(node)
        content = expressions.load(place).value
        # The base of a member's row is its object, and that of a captured variable its closure.
        has_base = len(base) == 1 and not (variable.is_member or variable.is_captured)
        if not subscripts:
            type_, address = place.type, place.address if has_base else None
            return Storage(place.address, type_.size, type_.kind, content, address, type_.scalar)
        count = ONE
        for depth, parts in enumerate(subscripts):
            # Through an array of pointers, the storage is not one piece.
            if place.type.kind != "array" and (depth or place.type.kind != "pointer"):
                return UNKNOWN_STORAGE
            lower = self.compute(parts[0]) if parts[0] else Typed(ZERO, INT)
            if len(parts) == 2:
                rest = combine("-", place.type.length or missing("length"), lower.value)
                count = combine("*", count, self.compute(parts[1]).value if parts[1] else rest)
            place = expressions.index(expressions.load(place), lower)
        size = combine("*", count, place.type.size)
        return Storage(place.address, size, base=content if has_base else None)


def _join(tokens: Sequence[str]) -> str:
    return " ".join(tokens).replace(": :", "::")


def _split_sections(tokens: Sequence[str]) -> tuple[Sequence[str], list[list[tuple[str, ...]]]]:
    """Part `s.a[i][0:n][:]` into `s.a[i]` and the subscripts from its first section on."""
    groups: list[tuple[int, list[tuple[str, ...]]]] = []  # The subscripts at its end.
    index = 0
    while index < len(tokens):
        end = find_closer(tokens, index) if tokens[index] in ("[", "(") else index
        if tokens[index] == "[":
            groups.append((index, split_tokens(tokens[index + 1 : end], ":")))
        else:
            groups.clear()
        index = end + 1
    for position, (start, parts) in enumerate(groups):
        if len(parts) > 1:
            return tokens[:start], [parts for _, parts in groups[position:]]
    return tokens, []
