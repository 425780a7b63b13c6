"""Failures that don't gate: the user's `known-failures.toml`, and each layer's shipped list."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec.structs import replace

from layers import registry
from layers.config import KNOWN_FAILURES_FILE
from layers.files import escape_stray_bytes, read_text
from layers.results import OWN_FAULTS, CaseResult, Finding, Outcome, Verdict
from layers.run.known_file import KnownFailure, edit_entries, read_entries

_MAX_CHARACTERS = 200

_Index = dict[tuple[str, str], list[KnownFailure]]  # By layer and case.


class KnownFailures:
    """The entries of one compiler, and the changes that `--accept-failures` makes to them."""

    def __init__(self, root: Path, name: str, release: str):
        self.path = root / KNOWN_FAILURES_FILE
        self._name, self._release = escape_stray_bytes(name), release
        self._own = _index(e for e in read_entries(self.path) if e.applies_to(self._name, release))
        self._shipped: dict[str, _Index] = {}
        self._shared: _Index = {}  # Those that other compilers or versions use too.
        self._entries: _Index = {}
        self._added: list[KnownFailure] = []
        self._removed: list[KnownFailure] = []

    def resolve(self, layer: str, case_id: str, file: Path, verdict: Verdict) -> CaseResult:
        """Make a verdict's result. A failure is expected only if each of its findings is known."""
        result = CaseResult(case_id, verdict.outcome, verdict.findings, verdict.notes)
        if verdict.unsupported:
            result.notes = (verdict.unsupported, *result.notes)
        if not _can_be_known(verdict):
            return result
        entries = self._find(layer, case_id)
        roomy = [entry for entry in entries if not _is_exceeded(entry, verdict.findings)]
        matches = [[e for e in roomy if _matches(e, finding)] for finding in verdict.findings]
        if matches and all(matches):
            result.outcome = Outcome.XFAILED
            reasons = dict.fromkeys(entry.reason for found in matches for entry in found)
            result.notes += tuple(f"known failure: {reason}" for reason in reasons if reason)
        elif not matches and (stale := [entry.code for entry in entries if not entry.flaky]):
            message = "this known failure now passes; --accept-failures removes its entry"
            expected = ", ".join(dict.fromkeys(stale))
            finding = Finding(
                "known.now-passes", message, str(file), expected=expected, found="a pass"
            )
            result.outcome, result.findings = Outcome.XPASSED, (finding,)
        return result

    def accept(self, layer: str, case_id: str, verdict: Verdict) -> None:
        """Make a case's entries say what this verdict does."""
        if not _can_be_known(verdict):
            return
        entries = self._find(layer, case_id)
        for entry in list(entries):
            is_stale = not entry.flaky and not _count_matches(entry, verdict.findings)
            if is_stale or _is_exceeded(entry, verdict.findings):
                entries.remove(entry)
                own = replace(entry, compiler=self._name, versions=None)
                self._removed.append(own)
                if any(map(own.includes, self._shared[layer, case_id])):
                    self._added.append(replace(own, fixed=True))
        for finding in verdict.findings:
            if not any(_matches(entry, finding) for entry in entries):
                entry = _record(self._name, layer, case_id, finding)
                entries.append(replace(entry, count=_count_matches(entry, verdict.findings)))
                self._added.append(entries[-1])

    def save(self) -> list[str]:
        """Write what was accepted. Return what to tell the user."""
        if not (self._added or self._removed):
            return []
        edit_entries(self.path, self._added, self._removed)
        added = sum(not entry.fixed for entry in self._added)
        return [f"{self.path}: {added} added, {len(self._removed)} removed"]

    def _find(self, layer: str, case_id: str) -> list[KnownFailure]:
        """A case's entries. The list is the one that `accept` changes."""
        key = layer, case_id
        if key not in self._entries:
            own = self._own.get(key, [])
            # Parsing TOML would be much of a short run, and only shipped cases are in these files.
            if layer not in self._shipped and case_id.partition(":")[0] in registry.LAYER_NAMES:
                self._shipped[layer] = _index(self._read_shipped(layer))
            ranged = [entry for entry in own if entry.versions and not entry.fixed]
            shared = self._shared[key] = [*self._shipped.get(layer, {}).get(key, ()), *ranged]
            exact = [entry for entry in own if entry not in ranged]
            self._entries[key] = [
                *(entry for entry in shared if not any(one.includes(entry) for one in exact)),
                *(entry for entry in exact if not entry.fixed),
            ]
        return self._entries[key]

    def _read_shipped(self, layer: str) -> list[KnownFailure]:
        file = registry.find_shipped_cases(layer).with_name(KNOWN_FAILURES_FILE)
        family = re.sub(r"-\d+$", "", self._release)
        if not file.exists() or f'compiler = "{family}' not in read_text(file):
            return []
        return [e for e in read_entries(file) if e.applies_to(self._release, self._release)]


def _index(entries: Iterable[KnownFailure]) -> _Index:
    index: _Index = defaultdict(list)
    for entry in entries:
        index[entry.layer, entry.case].append(entry)
    return index


def _can_be_known(verdict: Verdict) -> bool:
    return not verdict.unsupported and not any(f.code in OWN_FAULTS for f in verdict.findings)


def _count_matches(entry: KnownFailure, findings: Iterable[Finding]) -> int:
    return sum(_matches(entry, finding) for finding in findings)


def _is_exceeded(entry: KnownFailure, findings: Iterable[Finding]) -> bool:
    """Whether its fault now shows in more places than were accepted."""
    is_limited = entry.count is not None and not entry.flaky
    return is_limited and _count_matches(entry, findings) > (entry.count or 0)


def _matches(entry: KnownFailure, finding: Finding) -> bool:
    if entry.code != finding.code or entry.construct not in (None, finding.construct):
        return False
    if entry.cause is not None and _drop_numbers(entry.cause) != _drop_numbers(finding.cause or ""):
        return False
    if entry.expected is not None and not entry.flaky and entry.expected != _quote(finding):
        return False
    if entry.clause is None:
        return True
    from layers.run.blame import list_clauses

    listed, clauses = set(re.findall(r"[^,\s][^,]*", entry.clause)), list_clauses(finding)
    return clauses <= listed if clauses else not listed


def _record(compiler: str, layer: str, case_id: str, finding: Finding) -> KnownFailure:
    from layers.run.blame import list_clauses

    clauses = ", ".join(sorted(list_clauses(finding)))
    fields = {"compiler": compiler, "layer": layer, "case": case_id, "code": finding.code}
    return replace(
        msgspec.convert(fields, KnownFailure),
        reason=escape_stray_bytes(finding.message)[:_MAX_CHARACTERS],
        construct=finding.construct,
        clause=clauses if clauses or (finding.construct and not finding.cause) else None,
        cause=finding.cause and escape_stray_bytes(finding.cause),
        expected=None if finding.cause else _quote(finding),
    )


def _quote(finding: Finding) -> str | None:
    return finding.expected and escape_stray_bytes(finding.expected)[:_MAX_CHARACTERS]


def _drop_numbers(cause: str) -> str:
    """Drop line numbers, since an assertion moves whenever the compiler's source is edited."""
    return re.sub(r"(?<=[:(])\d+", "", escape_stray_bytes(cause))
