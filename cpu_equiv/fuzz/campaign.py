"""Hunt in rounds. Each tries some packs, and beside them examines the earliest unexplained failure.

Failures are examined one at a time in the order of the seed's series, so a longer run finds the
same faults as a shorter one, and then more.
"""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from cpu_equiv import LAYER
from cpu_equiv.fuzz.families import FAMILY, Built
from cpu_equiv.fuzz.generation import generate
from cpu_equiv.fuzz.packs import Symptom, is_supported, try_samples
from cpu_equiv.fuzz.samples import write_program
from cpu_equiv.fuzz.shrinking import Shrinker, Signature
from layers.cases import USUAL_SUFFIXES, Language, Program
from layers.compilers import Compiler
from layers.errors import Unavailable
from layers.files import write_atomically
from layers.layer import Context
from layers.results import Finding
from layers.run.verdicts import judge
from layers.run.workers import WorkerDied, Workers
from layers.triage import faults
from layers.triage.duplicates import Sighting

PACK_SIZE = 80
BACKLOG = 20  # With this many failures waiting, examining them matters more than finding others.
GRACE_SECONDS = 20.0  # For examining the failures in hand when the time is up.


class Failure(Struct, frozen=True):
    built: Built
    symptom: Symptom


class Hunt(Struct, frozen=True):
    indices: range
    avoided: tuple[Signature, ...]  # Each would cost the pack another compile.


class Catch(Struct, frozen=True):
    indices: range
    tried: int
    failures: list[Failure]


class Reduced(Struct, frozen=True):
    built: Built
    signature: Signature
    finding: Finding | None  # What the cpu layer says of it, as a case of its own.


@dataclass
class Discovery:
    """One distinct fault, with the signatures of the forms in which it has shown."""

    reduced: Reduced
    signatures: list[Signature]
    path: Path | None = None  # None for a feature that the compiler declares it lacks.
    duplicates: int = 0
    sighting: Sighting | None = None

    def add_form(self, signature: Signature) -> None:
        self.signatures.append(signature)
        self.duplicates += 1

    def explains(self, failure: Failure) -> bool:
        return any(
            s.symptom == failure.symptom and s.covers(failure.built) for s in self.signatures
        )


@dataclass
class Tally:
    generated: int = 0
    tried: int = 0
    unconfirmed: int = 0  # They failed in a pack, but not alone.
    seconds: float = 0.0
    known: list[Discovery] = field(default_factory=list)
    waiting: list[Failure] = field(default_factory=list)

    @property
    def faults(self) -> list[Discovery]:
        return [fault for fault in self.known if fault.path]


class Campaign:
    def __init__(
        self,
        compiler: Compiler,
        languages: Sequence[Language],
        seed: int,
        out: Path,
        announce: Callable[[Discovery], None],
    ):
        self._languages = languages
        self._compiler, self._seed, self._out, self._announce = compiler, seed, out, announce
        self.tally = Tally()

    def run(self, seconds: float | None, count: int | None, jobs: int) -> Tally:
        """Stop at whichever limit comes first."""
        tally, start = self.tally, time.monotonic()
        with closing(Workers(self._work)) as workers:
            while True:
                overtime = tally.seconds - seconds if seconds else -1.0
                hunts = self._plan_hunts(count, jobs) if overtime < 0 else []
                is_late = overtime > min(GRACE_SECONDS, seconds or 0) and bool(tally.faults)
                examined = [tally.waiting.pop(0)] if tally.waiting and not is_late else []
                if not hunts and not examined:
                    return tally
                answers = [answer for _, answer in workers.map([*examined, *hunts], jobs)]
                self._take_answers(answers)
                tally.seconds = time.monotonic() - start

    def _plan_hunts(self, count: int | None, jobs: int) -> list[Hunt]:
        signatures = (s for fault in self.tally.known for s in fault.signatures)
        avoided = tuple(s for s in signatures if s.symptom != "wrong answer")
        hunts = []
        for _ in range(jobs + 1 if len(self.tally.waiting) < BACKLOG else max(jobs - 1, 1)):
            first = self.tally.generated
            self.tally.generated = min(first + PACK_SIZE, count or first + PACK_SIZE)
            hunts.append(Hunt(range(first, self.tally.generated), avoided))
        return [hunt for hunt in hunts if hunt.indices]

    def _take_answers(self, answers: list[Catch | Reduced | Exception | None]) -> None:
        tally = self.tally
        for answer in answers:
            if isinstance(answer, WorkerDied):
                raise Unavailable(f"a worker process {answer}", "check the machine's free memory")
            if isinstance(answer, Exception):
                raise answer
            if isinstance(answer, Reduced):
                self._record(answer)
            tally.unconfirmed += answer is None
        catches = (answer for answer in answers if isinstance(answer, Catch))
        for catch in sorted(catches, key=lambda catch: catch.indices.start):
            tally.tried += catch.tried
            tally.waiting += catch.failures
        failures, tally.waiting = tally.waiting, []
        for failure in failures:
            if fault := next((fault for fault in tally.known if fault.explains(failure)), None):
                fault.duplicates += 1
            else:
                tally.waiting.append(failure)

    def _record(self, reduced: Reduced) -> None:
        signature = reduced.signature
        for fault in self.tally.known:
            is_alike = fault.reduced.signature.symptom == signature.symptom
            is_wider = is_alike and signature.covers(fault.reduced.built)
            if is_wider or fault.explains(Failure(reduced.built, signature.symptom)):
                fault.add_form(signature)
                return
        sighting = self._sight(reduced)
        for fault in self.tally.faults:
            if sighting and fault.sighting and sighting.is_like(fault.sighting):
                fault.add_form(signature)
                return
        self.tally.known.append(fault := Discovery(reduced, [signature], sighting=sighting))
        if reduced.finding:
            fault.path = save_case(reduced.built, self._out)
            self._announce(fault)

    def _sight(self, reduced: Reduced) -> Sighting | None:
        """Make a case of it, so that the reducer can compare it with other faults."""
        if not reduced.finding:
            return None
        path = save_case(reduced.built, self._compiler.workspace.root / "sightings")
        program = Program(path.name, path, reduced.built.sample.language)
        return Sighting(program, faults.Fault(LAYER.name, reduced.finding), Context(self._compiler))

    # In the workers

    def _work(self, task: Hunt | Failure) -> Catch | Reduced | None:
        return self._hunt(task) if isinstance(task, Hunt) else self._examine(task)

    def _hunt(self, hunt: Hunt) -> Catch:
        chosen = [
            built
            for built in generate(self._seed, hunt.indices, self._languages)
            if is_supported(built.sample, self._compiler)
            and not any(signature.covers(built) for signature in hunt.avoided)
        ]
        symptoms = try_samples([built.sample for built in chosen], self._compiler)
        failures = [Failure(chosen[index], symptom) for index, symptom in symptoms.items()]
        declined = sum(failure.symptom == "declined" for failure in failures)
        return Catch(hunt.indices, len(chosen) - declined, failures)

    def _examine(self, failure: Failure) -> Reduced | None:
        shrinker = Shrinker(self._compiler, failure.symptom)
        recurs = shrinker.reproduces(failure.built)
        smallest = shrinker.shrink(failure.built) if recurs else failure.built
        if failure.symptom == "declined":
            return Reduced(smallest, shrinker.describe(smallest), None)
        # A neighbour in a pack may have misled the shrinker, so the original is the fallback.
        # The layer runs it more often than a pack does, which gives a race further chances.
        for built in (smallest, failure.built):
            if finding := self._replay(built):
                return Reduced(built, shrinker.describe(built), finding)
        return None

    def _replay(self, built: Built) -> Finding | None:
        with self._compiler.workspace.scratch_folder() as folder:
            path = save_case(built, folder)
            program = Program(path.name, path, built.sample.language)
            [judged] = judge(LAYER, [program], Context(self._compiler))
        return next(iter(judged.verdict.findings), None) if judged.verdict else None


def describe_traits(built: Built) -> str:
    """The choices that aren't the simplest, such as `loop: counter unsigned char, down`."""
    words = []
    for name, choice in built.recipe.items():
        if choice.is_trait and choice.position and name != FAMILY:
            label = name.removesuffix(".0")
            words.append(label if choice.value is True else f"{label} {choice.value}".strip(": "))
    return f"{built.recipe[FAMILY].value}: {', '.join(words) or 'its simplest form'}"


def save_case(built: Built, folder: Path) -> Path:
    """Write it as a case, named after its text so that a later run overwrites no other."""
    comment = "!" if built.sample.language == "fortran" else "//"
    text = (
        f"{comment} Found by layers fuzz. {describe_traits(built)}\n{write_program(built.sample)}"
    )
    digest = hashlib.sha256(text.encode()).hexdigest()[:8]
    suffix = USUAL_SUFFIXES[built.sample.language]
    path = folder / f"{built.recipe[FAMILY].value}_{digest}{suffix}"
    write_atomically(path.with_suffix(".expected"), built.sample.expected)
    write_atomically(path, text)
    return path
