"""Learn which features a compiler lacks by giving it one small directive for each.

So a release that we haven't met needs no table. A feature that an older release of the family had
is never probed: if it is refused, that is a regression, and its cases must fail.
"""

from __future__ import annotations

import copy
import hashlib
import os
import re
from collections.abc import Set
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import msgspec

from layers.cases import DirectiveCase, Language
from layers.compilers import Compiler
from layers.errors import CompilerFailure, NoEvidence, TimedOut, UsageError
from layers.files import cache_folder, write_atomically
from layers.workspace import Workspace

_CONTROL = "parallel"  # A compiler that refuses this is broken, and its refusals prove nothing.
_SECONDS = 4.0  # Clang 22 never ends on some clauses that it lacks.
_COMPLAINT = re.compile(r"(?m)^(?!\$ ).*(?:\b[Ee]rror:|sorry, unimplemented).*")
# The words of GCC, Flang and Clang.
_ADMISSION = re.compile(
    r"(?:[Ss]orry, unimplemented|not yet implemented): (.*)|cannot compile this (.*) yet"
    r"|Sorry, (.*(?:not yet supported|not supported yet).*)"
    r"|(\S+ \S+ at \(1\) requires .-fopenmp-.*)"
)


class ProbedCompiler(Compiler):
    """A compiler that takes bare directives, and so can be asked what it supports."""

    # Its name in the samples' lists of releases, for each language that it takes.
    families: ClassVar[dict[Language, str]] = {}

    @property
    def first_language(self) -> Language:
        return next(iter(self.families))

    @property
    def major(self) -> int | None:
        """The number of its release, if it is known."""
        return None

    def list_unsupported(self) -> frozenset[str]:
        language = self.first_language
        return super().list_unsupported() | self._probe(set(self._list_samples(language)), language)

    def find_lacking(self, features: Set[str], language: Language) -> Set[str]:
        doubtful = features & self._list_samples(language).keys()
        return (features & super().list_unsupported()) | self._probe(doubtful, language)

    def find_admitted_lack(self, failure: CompilerFailure) -> str | None:
        """Read an admission in the first error. A later one may follow from a fault."""
        first = _COMPLAINT.search(failure.output)
        admission = _ADMISSION.search(first[0]) if first else None
        return "".join(admission.groups("")) if admission else None

    def declares_unsupported(self, feature: str) -> bool:
        return feature in self.settings.unsupported

    @cached_property
    def _samples(self) -> dict[Language, dict[str, str]]:
        return {}

    @cached_property
    def _known(self) -> dict[str, bool]:
        """Whether it has each feature that was probed, by `language:feature`."""
        return {}

    def _list_samples(self, language: Language) -> dict[str, str]:
        """The directive for each feature that this release may lack."""
        if language not in self._samples:
            from layers.compilers.feature_samples import list_open_samples

            family = self.families.get(language, "")
            self._samples[language] = list_open_samples(language, family, self.major)
        return self._samples[language]

    def _probe(self, features: Set[str], language: Language) -> frozenset[str]:
        """Those of these features whose samples it refuses. Each is tried once, and stored."""
        keys = {feature: f"{language}:{feature}" for feature in sorted(features)}
        if not all(key in self._known for key in keys.values()):
            with suppress(OSError, msgspec.DecodeError):
                self._known.update(msgspec.json.decode(self._record.read_bytes(), type=dict))
        if untried := [feature for feature, key in keys.items() if key not in self._known]:
            refused = self.try_samples(untried, language)
            is_broken = _CONTROL in refused
            self._known.update((keys[name], is_broken or name not in refused) for name in untried)
            is_hasty = any(isinstance(failure, TimedOut) for failure in refused.values())
            # On a busy machine, a time-out need not be a hang.
            if not is_broken and not (is_hasty and os.getloadavg()[0] > 2 * (os.cpu_count() or 1)):
                with suppress(UsageError):  # The cache may be read-only.
                    write_atomically(self._record, msgspec.json.encode(self._known))
        return frozenset(feature for feature, key in keys.items() if not self._known[key])

    def try_samples(self, features: list[str], language: Language) -> dict[str, CompilerFailure]:
        """How it fails on the sample of each of these features, and on the control, if it does."""
        sentinel = "!$omp" if language == "fortran" else "#pragma omp"
        samples = {_CONTROL: _CONTROL, **self._list_samples(language)}
        cases = [
            DirectiveCase(feature, Path(), 0, f"{sentinel} {samples[feature]}", language)
            for feature in (_CONTROL, *features)
        ]
        impatient = copy.copy(self)
        impatient.workspace = Workspace(self.workspace.root, _SECONDS)
        failures = {}
        for case, answer in zip(cases, impatient.reprint_directives(cases), strict=True):
            if isinstance(answer, CompilerFailure):
                failures[case.id] = answer
            elif not (answer.lines or answer.limit):
                failures[case.id] = NoEvidence("it reads the directive, and then forgets it")
        return failures

    @cached_property
    def _record(self) -> Path:
        """Where the answers are kept: between runs only if all that decides them is known."""
        own = None if self.settings.files else self.list_own_files()
        here = Path(__file__).parent
        ours = (here / "feature_samples.py", *sorted(here.glob("harness/*.py")))
        stats = ((str(file), file.stat()) for file in (*(own or ()), *ours))
        stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]
        digest = hashlib.sha256(repr((self.settings, stamps)).encode(errors="replace"))
        folder = cache_folder() / "probes" if own else self.workspace.root
        return folder / f"{digest.hexdigest()}.json"
