"""List what differed between two campaigns, so that a change in time can be laid at its cause."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from gpu_bench.campaigns.report import SetupDifference
from gpu_bench.report import BenchReport
from gpu_bench.runner.record import Install

_CAUSES = {
    "generated files": "compiler",
    "runtime libraries": "runtime",
    "device": "hardware",
    "GPU": "hardware",
    "CPU": "hardware",
    "architecture": "hardware",
    "added variables": "noise control",
    "pinning": "noise control",
}


def list_differences(old: BenchReport, new: BenchReport) -> list[SetupDifference]:
    before, after = _describe_setup(old), _describe_setup(new)
    found: list[tuple[str, str, str, list[str]]] = [
        (name, before[name], after[name], []) for name in before if before[name] != after[name]
    ]
    found += _compare_rows(old, new)
    names = {name for name, *_ in found}
    causes = dict(_CAUSES)
    if "compiler" in names:
        causes["helpers"] = "compiler"
    if "sources" in names and "compiler" not in names:
        causes["generated files"] = "sources"
    if all(report.setup["llvm"] == report.setup["runtime"] for report in (old, new)):
        # One install took another's place.
        causes |= {"runtime": "LLVM", "runtime libraries": "LLVM"}
    return [SetupDifference(name, causes.get(name, name), a, b, rows) for name, a, b, rows in found]


def _describe_setup(report: BenchReport) -> dict[str, str]:
    setup, machine = report.setup, report.machine
    inherited = machine.get("environment", {}) if machine else {}
    added = machine.get("added_environment", {}) if machine else {}
    return {
        "compiler": f"{setup['compiler_version']} ({setup['compiler_digest'][:12]})",
        "LLVM": _describe_install(setup["llvm"]),
        "runtime": _describe_install(setup["runtime"]),
        "CUDA": setup["cuda"] or "",
        "architecture": setup["arch"] or "",
        "device": report.device,
        "GPU": (machine and machine["gpu"]) or "",
        "driver": (machine and machine["driver"]) or "",
        "CPU": f"{machine['cpu']}, {machine['cores']} cores" if machine else "",
        "inherited variables": shlex.join(f"{name}={value}" for name, value in inherited.items()),
        "added variables": shlex.join(f"{name}={value}" for name, value in added.items()),
    }


def _describe_install(install: Install) -> str:
    return install["version"] + (f" ({install['commit']})" if install["commit"] else "")


def _compare_rows(old: BenchReport, new: BenchReport) -> Iterator[tuple[str, str, str, list[str]]]:
    earlier = {row.name: row.factors for row in old.rows if row.factors}
    shared = [row for row in new.rows if row.factors and row.name in earlier]
    changes: dict[tuple[str, str, str], list[str]] = {}
    for row in shared:
        for name in earlier[row.name] | row.factors:
            before, after = earlier[row.name].get(name, ""), row.factors.get(name, "")
            if before != after:
                changes.setdefault((name, before, after), []).append(row.name)
    for (name, before, after), rows in changes.items():
        yield name, before, after, [] if len(rows) == len(shared) else rows
