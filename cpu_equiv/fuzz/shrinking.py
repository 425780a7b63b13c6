"""Reduce a failing construct to the choices that matter, and recognise it when it comes again.

Hypothesis's shrinker tries one candidate at a time, which here costs a compile each. This one tries
all the simpler neighbours of a recipe in one pack.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from msgspec import Struct

from cpu_equiv.fuzz.families import FAMILY, Built, rebuild
from cpu_equiv.fuzz.packs import Symptom, is_supported, try_samples
from cpu_equiv.fuzz.recipes import Value, drop_first_part, list_values
from cpu_equiv.fuzz.samples import Sample
from layers.compilers import Compiler

_MAX_PARTS = 5


class Signature(Struct, frozen=True):
    """What a fault needs: for each trait that can't be simplified, the values that show it."""

    symptom: Symptom
    traits: dict[str, frozenset[Value]]

    def covers(self, built: Built) -> bool:
        """Whether a construct has these traits, in its first parts or in later ones."""
        values = list_values(built.recipe)
        for _ in range(_MAX_PARTS):
            if all(values.get(name) in allowed for name, allowed in self.traits.items()):
                return True
            values = drop_first_part(values)
        return False


class Shrinker:
    def __init__(self, compiler: Compiler, symptom: Symptom):
        self._compiler, self._symptom = compiler, symptom
        self._fails: dict[Sample, bool] = {}

    def reproduces(self, built: Built) -> bool:
        return bool(self._keep_failing([built]))

    def shrink(self, built: Built) -> Built:
        while (simpler := self._simplify(built)) is not built:
            built = simpler
        return built

    def describe(self, built: Built) -> Signature:
        """Vary each remaining trait by itself, to learn how wide the fault is."""
        values = list_values(built.recipe)
        traits = {FAMILY: frozenset([values[FAMILY]])}
        varied = {
            name: [rebuild({**values, name: option}) for option in choice.options[1:]]
            for name, choice in built.recipe.items()
            if choice.is_trait and choice.position and name != FAMILY
        }
        self._keep_failing([other for others in varied.values() for other in others])
        for name, others in varied.items():
            failing = (other.recipe[name].value for other in self._keep_failing(others))
            traits[name] = frozenset([values[name], *failing])
        return Signature(self._symptom, traits)

    def _simplify(self, built: Built) -> Built:
        """Reset choices, or else drop a part, or else lower choices. Failing all, return it."""
        values = list_values(built.recipe)
        choices = {n: c for n, c in built.recipe.items() if c.position and n != FAMILY}
        resets = [{name: choice.options[0]} for name, choice in choices.items()]
        lowered = [{n: option} for n, c in choices.items() for option in c.options[1 : c.position]]
        # A later part can take the first one's place only as the number of parts goes down.
        whole = [edit for edit in (*resets, *lowered) if not any("." in name for name in edit)]
        shifted = [rebuild({**drop_first_part(values), **edit}) for edit in whole]
        shifted = shifted if any(name.endswith(".1") for name in values) else []
        return (
            self._apply_edits(built, resets)
            or min(self._keep_failing(_list_simpler(shifted, built)), key=_weigh, default=None)
            or self._apply_edits(built, lowered)
            or built
        )

    def _apply_edits(self, built: Built, edits: Sequence[Mapping[str, Value]]) -> Built | None:
        """Make as many of the edits as leave it failing."""
        if self._symptom != "wrong answer":
            return self._apply_in_turn(built, edits)
        values = list_values(built.recipe)
        singles = [rebuild({**values, **edit}) for edit in edits]
        working = self._keep_failing(_list_simpler(singles, built))
        combined = []
        for edit, single in zip(edits[::-1], singles[::-1], strict=True):
            if single in working:
                values |= edit
                combined.append(rebuild(values))
        failing = [*working, *self._keep_failing(_list_simpler(combined, built))]
        return min(failing, key=_weigh, default=None)

    def _apply_in_turn(self, built: Built, edits: Sequence[Mapping[str, Value]]) -> Built | None:
        """Samples that stop the compiler can't share a compile, so try edits in halving groups."""
        merged = {name: value for edit in edits[::-1] for name, value in edit.items()}
        candidate = rebuild({**list_values(built.recipe), **merged})
        if self._keep_failing(_list_simpler([candidate], built)):
            return candidate
        if len(edits) < 2:
            return None
        first = self._apply_in_turn(built, edits[: len(edits) // 2])
        return self._apply_in_turn(first or built, edits[len(edits) // 2 :]) or first

    def _keep_failing(self, candidates: Sequence[Built]) -> list[Built]:
        untried = dict.fromkeys(c.sample for c in candidates if c.sample not in self._fails)
        self._fails |= dict.fromkeys(untried, False)
        samples = [sample for sample in untried if is_supported(sample, self._compiler)]
        packs = [samples] if self._symptom == "wrong answer" else [[sample] for sample in samples]
        for pack in packs:
            for index, symptom in try_samples(pack, self._compiler).items():
                self._fails[pack[index]] = symptom == self._symptom
        return [candidate for candidate in candidates if self._fails[candidate.sample]]


def _weigh(built: Built) -> tuple[int, int]:
    positions = [choice.position for choice in built.recipe.values()]
    return sum(map(bool, positions)), sum(positions)


def _list_simpler(candidates: Sequence[Built], than: Built) -> list[Built]:
    return [candidate for candidate in candidates if _weigh(candidate) < _weigh(than)]
