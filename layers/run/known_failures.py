"""Failures that don't gate: the user's `known-failures.toml`, and each layer's shipped list."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from layers.config import KNOWN_FAILURES_FILE
from layers.files import locked, read_text, read_toml, write_atomically
from layers.layer import load_layer
from layers.results import INTERNAL_ERROR, INVALID_CASE, CaseResult, Finding, Outcome, Verdict

_NEVER_KNOWN = (INVALID_CASE, INTERNAL_ERROR)


class Entry(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    compiler: str
    layer: Literal["parser", "ast", "semantic", "lowering", "cpu", "gpu"]
    case: str
    code: str
    reason: str = ""
    flaky: bool = False  # It may also pass.
    fixed: bool = False  # In the user's file: cancels the shipped entry.

    @property
    def key(self) -> tuple[str, str, str, str]:
        return self.compiler, self.layer, self.case, self.code


class _Record(Struct, forbid_unknown_fields=True):
    version: int = 1
    entries: list[Entry] = field(name="failure", default_factory=list)


class KnownFailures:
    """The entries of one compiler. With `accepting`, it learns what the run shows."""

    def __init__(self, root: Path, name: str, release: str, accepting: bool):
        self.path = root / KNOWN_FAILURES_FILE
        self._name, self._release = name, release
        self._accepting = accepting
        self._own = [entry for entry in _read_entries(self.path) if entry.compiler == name]
        self._layers: dict[str, dict[str, dict[str, Entry]]] = {}
        self._shipped: set[tuple[str, str, str]] = set()
        self._changes: dict[tuple[str, str, str, str], Entry | None] = {}

    def _find(self, layer: str, case_id: str) -> dict[str, Entry]:
        """A case's entries, by code."""
        if layer not in self._layers:
            cases = self._layers[layer] = defaultdict(dict)
            file = load_layer(layer).shipped_cases.with_name(KNOWN_FAILURES_FILE)
            # Parsing TOML would be much of a cached run, and most compilers have no entry.
            listed = file.exists() and self._release in read_text(file)
            shipped = (
                [e for e in _read_entries(file) if e.compiler == self._release] if listed else []
            )
            self._shipped.update(entry.key[1:] for entry in shipped)
            for entry in (*shipped, *(entry for entry in self._own if entry.layer == layer)):
                if entry.fixed:
                    cases[entry.case].pop(entry.code, None)
                else:
                    cases[entry.case][entry.code] = entry
        return self._layers[layer][case_id]

    def resolve(self, layer: str, case_id: str, file: Path, verdict: Verdict) -> CaseResult:
        """A failure is expected only if each of its codes is known."""
        result = CaseResult(case_id, verdict.outcome, verdict.findings, verdict.notes)
        if verdict.unsupported:
            result.notes = (verdict.unsupported, *result.notes)
            return result
        codes = {finding.code for finding in verdict.findings}
        if codes.intersection(_NEVER_KNOWN):
            return result
        if self._accepting:
            self._learn(layer, case_id, verdict)
        known = self._find(layer, case_id)
        if codes and codes <= known.keys():
            result.outcome = Outcome.XFAILED
            reasons = dict.fromkeys(known[code].reason for code in sorted(codes))
            result.notes += tuple(f"known failure: {reason}" for reason in reasons if reason)
        elif not codes and (stale := [code for code, entry in known.items() if not entry.flaky]):
            message = "this known failure now passes; --accept-failures removes its entry"
            expected = ", ".join(stale)
            finding = Finding(
                "known.now-passes", message, str(file), None, None, expected, "a pass"
            )
            result.outcome, result.findings = Outcome.XPASSED, (finding,)
        return result

    def _learn(self, layer: str, case_id: str, verdict: Verdict) -> None:
        known = self._find(layer, case_id)
        seen = {finding.code: finding.message for finding in reversed(verdict.findings)}
        for code in known.keys() - seen.keys():
            if not known[code].flaky:
                entry = msgspec.structs.replace(known.pop(code), compiler=self._name, fixed=True)
                self._changes[entry.key] = entry if entry.key[1:] in self._shipped else None
        for code in seen.keys() - known.keys():
            fields = {"layer": layer, "case": case_id, "code": code, "reason": seen[code][:200]}
            known[code] = msgspec.convert({"compiler": self._name, **fields}, Entry)
            self._changes[known[code].key] = known[code]

    def save(self) -> list[str]:
        """Merge what was learnt into the file as it is now. Return what to tell the user."""
        if not self._changes:
            return []
        with locked(self.path.parent):
            text = _rewrite(
                read_text(self.path) if self.path.exists() else "version = 1\n", self._changes
            )
            write_atomically(self.path, text)
        added = sum(1 for entry in self._changes.values() if entry and not entry.fixed)
        return [f"{self.path}: {added} added, {len(self._changes) - added} removed"]


def _rewrite(text: str, changes: dict[tuple[str, str, str, str], Entry | None]) -> str:
    """Edit in place, so that the user's comments and order survive."""
    import tomlkit

    document = tomlkit.parse(text)
    tables = document.get("failure", [])
    for index in reversed(range(len(tables))):
        if msgspec.convert(tables[index].unwrap(), Entry).key in changes:
            del tables[index]
    added = [entry for _, entry in sorted(changes.items()) if entry]
    if isinstance(tables, tomlkit.items.Array):
        tables.extend(msgspec.to_builtins(added))
        return tomlkit.dumps(document)
    blocks = (tomlkit.dumps({"failure": [msgspec.to_builtins(entry)]}) for entry in added)
    return "\n".join([tomlkit.dumps(document).rstrip("\n") + "\n", *blocks])


def _read_entries(path: Path) -> list[Entry]:
    return read_toml(path, _Record).entries if path.exists() else []
