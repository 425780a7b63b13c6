"""Choose the variant of each metadirective, and of each call of a function that has variants.

The host is a CPU of this machine's architecture, the device an NVIDIA GPU, and the vendor is that
of the runtime: LLVM.
"""

from __future__ import annotations

import platform
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from refc.analysis.declarations import find_variant
from refc.analysis.unit import analyse_constructs
from refc.diagnostics import Reporter, make_error, make_unsupported
from refc.directives import Argument, Clause, Directive, TraitSet, parse_directive
from refc.frontend.expressions import evaluate
from refc.frontend.tokens import OPENMP
from refc.frontend.tree_builder import split_into_leaves
from refc.tree import Construct, Leaf, Node, Symbol, Unit

Variant = TypeVar("Variant")

_HOST = {"kind": ("any", "host", "cpu"), "arch": (platform.machine(),)}
_DEVICE = {"kind": ("any", "nohost", "gpu"), "arch": ("nvptx", "nvptx64"), "vendor": ("nvidia",)}
_DEVICE_WEIGHTS = ("kind", "arch", "isa")


@dataclass(frozen=True)
class _Candidate:
    owner: Construct
    selector: Sequence[Argument]


def resolve_variants(unit: Unit) -> None:
    """Change the tree so that lowering meets no variants."""
    names = {construct.directive.leaves[0] for construct in unit.constructs}
    if names.isdisjoint({"metadirective", "declare variant"}):
        return
    errors, chooser = Reporter(), _Chooser(unit)
    for construct in unit.constructs:
        if construct.directive.leaves == ("metadirective",):
            with errors.collect():
                construct.directive = chooser.choose_directive(construct)
        split_into_leaves(construct)
    with errors.collect():
        chooser.redirect_calls()
    errors.raise_any()
    analyse_constructs(unit, errors)


class _Chooser:
    def __init__(self, unit: Unit):
        self._unit = unit
        requiring = (c.directive for c in unit.constructs if c.name == "requires")
        self._requirements = {clause.name for each in requiring for clause in each.clauses}
        self._device_functions = _list_device_functions(unit)

    def choose_directive(self, construct: Construct) -> Directive:
        directive, tokens = construct.directive, self._unit.tokens
        if directive.boundary == "begin":
            following = tokens[construct.node.last + 1]
            if following.type != OPENMP or "end" not in following.value.split():
                raise make_unsupported(
                    "variant", "'begin metadirective' on several statements", construct.token
                )
        candidates = []
        otherwise = nothing = parse_directive("nothing")
        for clause in directive.clauses:
            variant = next((a for a in clause.arguments if isinstance(a, Directive)), nothing)
            if selector := clause.find_modifier("selector"):
                candidates.append((_Candidate(construct, selector.arguments), variant))
            else:
                otherwise = variant
        around = construct.parent.leaves[-1] if construct.parent else None
        chosen = self._choose(candidates, around, construct.function, construct.node) or otherwise
        if chosen.leaves == ("metadirective",):
            raise make_unsupported(
                "variant", "a metadirective inside a metadirective", construct.token
            )
        return chosen

    def redirect_calls(self) -> None:
        variants: dict[Symbol, list[tuple[_Candidate, Symbol]]] = {}
        for construct in self._unit.constructs:
            if construct.name == "declare variant":
                match = construct.directive.find("match")
                assert match
                choice = _Candidate(construct, match.arguments), find_variant(construct)
                variants.setdefault(self._find_base(construct), []).append(choice)
        for function in self._unit.functions:
            regions: list[tuple[Node, Leaf | None]] = [(function, None)]
            while regions:
                region, around = regions.pop()
                for node in region.walk(into_directives=False):
                    if node.construct and node.construct.body:
                        regions.append((node.construct.body, node.construct.leaves[-1]))
                    elif node.kind == "call" and (base := node.children[0].symbol) in variants:
                        assert base
                        self._redirect(node.children[0], variants[base], around, function.symbol)

    def _redirect(
        self,
        callee: Node,
        variants: list[tuple[_Candidate, Symbol]],
        around: Leaf | None,
        caller: Symbol | None,
    ) -> None:
        visible = [
            (c, v) for c, v in variants if c.owner.node.first < callee.first and v is not caller
        ]
        if chosen := self._choose(visible, around, caller, callee):
            callee.symbol, callee.operator = chosen, chosen.name
            for token in callee.own_tokens:
                token.symbol = token.symbol and chosen

    def _find_base(self, construct: Construct) -> Symbol:
        following = self._unit.tokens[construct.node.first :]
        base = next((t.symbol for t in following if t.declares and t.symbol), None)
        if base is None or base.kind != "function":
            raise make_error("'declare variant' must be followed by a function", construct.token)
        return base

    def _choose(
        self,
        candidates: Sequence[tuple[_Candidate, Variant]],
        around: Leaf | None,
        function: Symbol | None,
        place: Node,
    ) -> Variant | None:
        leaves = [around, *around.list_enclosing()] if around else []
        names = [leaf.name for leaf in reversed(leaves)]
        contexts = [names[names.index("target") :] if "target" in names else names]
        if function in self._device_functions and "target" not in names:
            contexts.append(["target", *names])
        choices = []
        for context in contexts:
            scores = [self._score(candidate, context) for candidate, _ in candidates]
            best = max(scores, default=0)
            choices.append(candidates[scores.index(best)][1] if best else None)
        if choices[0] != choices[-1]:
            message = "the host and the device need different variants in one function"
            raise make_unsupported("variant", message, place.token)
        return choices[0]

    def _score(self, candidate: _Candidate, context: list[str]) -> int:
        """Score a selector, with 0 if it doesn't match (OpenMP 5.2, section 7.3)."""
        total = 1
        sets = [each for each in candidate.selector if isinstance(each, TraitSet)]
        for traits in sorted(sets, key=lambda each: each.name in ("user", "target_device")):
            position = len(context)
            for trait in reversed(traits.traits):
                if traits.name == "construct":
                    position = max(
                        (i for i in range(position) if context[i] == trait.name), default=-1
                    )
                    score = 1 << position if position >= 0 else None
                else:
                    score = self._score_trait(candidate.owner, traits.name, trait, context)
                if score is None:
                    return 0
                if trait.name == "simd" and candidate.owner.name == "declare variant":
                    raise make_unsupported("variant", "a vector variant", candidate.owner.token)
                total += score
        return total

    def _score_trait(
        self, owner: Construct, kind: str, trait: Clause, context: list[str]
    ) -> int | None:
        words = [expression.text.strip('"') for expression in trait.expressions]
        if kind == "device":
            known = (_DEVICE if "target" in context else _HOST).get(trait.name, ())
            weight = _DEVICE_WEIGHTS.index(trait.name) if trait.name in _DEVICE_WEIGHTS else 0
            return 1 << len(context) + weight if set(words) <= set(known) else None
        if kind == "user" and trait.expression:
            holds = evaluate(owner.bind(trait.expression), through_const=True)
        elif kind == "implementation" and trait.name == "vendor":
            holds = words == ["llvm"]
        elif kind == "implementation" and trait.name != "extension":
            holds = set(words if trait.name == "requires" else [trait.name]) <= self._requirements
        else:
            holds = None
        if holds is None:
            message = f"'{trait.name}' of '{kind}' can't be decided while compiling"
            raise make_unsupported("variant", message, owner.token)
        score = trait.find_operand("score")
        stated = evaluate(owner.bind(score)) if score else 0
        return (stated or 0) if holds else None


def _list_device_functions(unit: Unit) -> set[Symbol]:
    """List the functions that are declared for the device, and those that its code names."""
    found = {f.symbol for f in unit.functions if f.symbol and f.symbol.declare_target}
    pending = [c.node for c in unit.constructs if c.directive.leaves[0] == "target"]
    pending += (symbol.definition for symbol in found if symbol.definition)
    while pending:
        for symbol in (node.symbol for node in pending.pop().walk()):
            if symbol and symbol.kind == "function" and symbol.definition and symbol not in found:
                found.add(symbol)
                pending.append(symbol.definition)
    return found
