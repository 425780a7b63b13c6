"""Were the conditions the same? Both sides ran, on one runtime, one input and fair flags."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from gpu_bench.report import RowFinding
from gpu_bench.runner.output_rules import make_printable
from gpu_bench.runner.record import SIDES, Side
from gpu_bench.verdicts.evidence import NAMES, Answer, RowEvidence, conclude, skip

_SHOWN_LINES = 30
_FOREIGN_RUNTIME = re.compile(r"libgomp|a second .*")
_FAST_MATH = re.compile(r"-Ofast|-ffast-math|--?use_fast_math|-funsafe-math-optimizations")
_OPTIMISATION_RANK = {"-O0": 0, "-Og": 1, "-O": 1, "-O1": 1}  # Any other level is a full one.


def check_running(evidence: RowEvidence) -> Answer:
    findings = [finding for side in SIDES for finding in _find_failures(evidence, side)]
    if failure := evidence.record["failure"]:
        message, _, detail = failure.partition("\n")
        findings.append(RowFinding("integration", "gpu.generator-failed", message, detail or None))
    return conclude("both sides run", findings, f"{len(evidence.all_runs)} runs ended well")


def _find_failures(evidence: RowEvidence, side: Side) -> Iterator[RowFinding]:
    for variant, build in evidence.plan["builds"][side].items():
        if failure := build["failure"]:
            cause, _, output = make_printable(failure).partition("\n")
            message = f"{NAMES[side]}'s {variant} build failed: {cause}"
            yield RowFinding("integration", f"gpu.{side}-build-failed", message, output or None)
    for run in (run for run in evidence.all_runs if run["side"] == side):
        if run["failure"]:
            printed = (
                evidence.read_text(run["outputs"].get(name)) for name in ("stdout", "stderr")
            )
            tail = make_printable("".join(printed)).splitlines()[-_SHOWN_LINES:]
            message = f"{NAMES[side]} {run['failure']}, in a {run['purpose']} run"
            yield RowFinding(
                "integration", f"gpu.{side}-run-failed", message, "\n".join(tail) or None
            )
        elif not (probe := run["probe"]):
            message = f"{NAMES[side]} left no record of its launches; is it linked statically?"
            yield RowFinding("integration", f"gpu.{side}-unobserved", message)
        elif probe["failed_launches"]:
            message = f"{probe['failed_launches']} of {NAMES[side]}'s launches failed"
            yield RowFinding("integration", f"gpu.{side}-launch-failed", message)
        elif not probe["kernels"]:
            message = f"{NAMES[side]} launched no kernel, so nothing ran on the device"
            yield RowFinding("integration", f"gpu.{side}-no-kernel", message)


def check_runtime(evidence: RowEvidence) -> Answer:
    name = "one runtime"
    if not evidence.both_ran:
        return skip(name)
    loaded: dict[str, dict[str, str]] = {}  # By family, a description of each distinct file.
    setup, strays = evidence.campaign["plan"]["setup"], []
    for run in evidence.all_runs:
        for family, library in run["runtime"].items():
            shown = f"{run['side']}: {library['path']} (sha256 {library['sha256'][:12]})"
            family = family.replace("libiomp5", "libomp")
            loaded.setdefault(family, {}).setdefault(library["sha256"], shown)
            if family.startswith("libomp") and library["sha256"] not in setup["runtime_hashes"]:
                strays.append(shown)
    findings = []
    for family, files in loaded.items():
        listing = "\n".join(files.values())
        if _FOREIGN_RUNTIME.fullmatch(family):
            message = f"{family} was loaded beside the OpenMP runtime that both sides share"
            findings.append(RowFinding("runtime-mismatch", "gpu.second-runtime", message, listing))
        elif len(files) > 1:
            message = f"the two sides loaded different builds of {family}"
            findings.append(RowFinding("runtime-mismatch", "gpu.runtime-differs", message, listing))
    if strays:
        message = "a runtime library was loaded that is not the one the campaign names"
        listing = "\n".join(dict.fromkeys(strays))
        findings = findings or [
            RowFinding("runtime-mismatch", "gpu.runtime-differs", message, listing)
        ]
    hashes = ", ".join(f"{family} {next(iter(files))[:12]}" for family, files in loaded.items())
    version = setup["runtime"]["version"]
    return conclude(name, findings, f"both loaded LLVM {version}'s {hashes}")


def check_inputs(evidence: RowEvidence) -> Answer:
    name = "same inputs"
    if not evidence.both_ran:
        return skip(name)
    planned, findings = evidence.plan["inputs"], []
    found = {(run["side"], run["inputs"]) for run in evidence.all_runs}
    for side, blob in sorted(found):
        hashes = json.loads(evidence.read_text(blob))
        if not (changed := [file for file in planned if hashes.get(file) != planned[file]]):
            continue
        listing = "\n".join(
            f"{file}: {(hashes.get(file) or 'missing')[:12]}, not {planned[file][:12]}"
            for file in changed
        )
        if len({blob for _, blob in found}) > 1:
            message = f"{NAMES[side]} ran on another '{changed[0]}' than the other side"
            findings.append(RowFinding("fairness", "gpu.inputs-differ", message, listing))
        else:
            message = f"'{changed[0]}' was not what it was at build time; seed its generator"
            findings.append(RowFinding("measurement", "gpu.inputs-unstable", message, listing))
    hashes = ", ".join(f"{file} {digest[:12]}" for file, digest in list(planned.items())[:4])
    more = f" and {len(planned) - 4} more" if len(planned) > 4 else ""
    return conclude(name, findings, hashes + more or "the same arguments, and no input file")


def check_pinning(evidence: RowEvidence) -> Answer:
    name = "pinned alike"
    probes = {side: [run["probe"] for run in evidence.list_runs(side)] for side in SIDES}
    pinned = [side for side in SIDES if any(probe and "core" in probe for probe in probes[side])]
    if not evidence.both_ran or not pinned:
        return skip(name, "neither side was pinned") if evidence.both_ran else skip(name)
    findings = []
    if len(pinned) == 1:
        message = f"only {NAMES[pinned[0]]} stayed on one core, and that makes launches cheaper"
        findings.append(RowFinding("fairness", "gpu.pinning-differs", message))
    cores = sorted({p["core"] for side in SIDES for p in probes[side] if p and "core" in p})
    return conclude(name, findings, f"both offloaded from core {', '.join(map(str, cores))}")


def check_flags(evidence: RowEvidence) -> Answer:
    """Check that native was built as favourably as the candidate.

    A handicap for the candidate is its author's choice; one for native makes a false win.
    """
    flags = {side: evidence.plan["builds"][side]["timed"]["flags"] for side in SIDES}
    levels = {s: [flag for flag in ("-O0", *flags[s]) if flag.startswith("-O")][-1] for s in SIDES}
    shown = "\n".join(f"{side}: {' '.join(flags[side])}" for side in SIDES)
    findings = []
    if _OPTIMISATION_RANK.get(levels["native"], 2) < _OPTIMISATION_RANK.get(levels["candidate"], 2):
        message = f"native was built at {levels['native']}, the candidate at {levels['candidate']}"
        findings.append(RowFinding("fairness", "gpu.native-unoptimised", message, shown))
    fast = {side: list(filter(_FAST_MATH.fullmatch, flags[side])) for side in SIDES}
    if fast["candidate"] and not fast["native"]:
        message = f"only the candidate was built with {fast['candidate'][0]}"
        findings.append(RowFinding("fairness", "gpu.fast-math", message, shown))
    validation = evidence.plan["validation"]
    if validation and validation["unpatched"]:
        left_out = NAMES[validation["unpatched"][0]]
        message = f"the validation patch changes no file of {left_out}; it must go to both sides"
        findings.append(
            RowFinding("fairness", "gpu.patch-one-sided", message, file=validation["patch"])
        )
    return conclude("fair builds", findings, shown.replace("\n", "; "))
