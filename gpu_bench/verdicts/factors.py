"""Sum up all that decides a row's times beside the campaign's tools and hardware."""

from __future__ import annotations

import hashlib
import json
import re
import shlex

from gpu_bench.runner.record import SIDES, Translation, read_blob
from gpu_bench.runner.time_sources import choose_source
from gpu_bench.verdicts.evidence import RowEvidence

# REX's names hold a hash of the input's path, which says nothing about the code.
_PATH_HASH = re.compile(r"(OUT__\d+__)\d+")


def list_factors(evidence: RowEvidence) -> dict[str, str]:
    plan, timing = evidence.plan, evidence.plan["timing"]
    source = choose_source(timing)
    line = f" '{timing['pattern']}' in {timing['unit']}" if source == "line" else ""
    factors = {
        "timing source": f"{source}{line}",
        "sources": _digest(plan["sources"]),
        "inputs": f"{shlex.join(plan['args'])} (files {_digest(plan['inputs'])})".strip(),
        "environment": shlex.join(f"{name}={value}" for name, value in sorted(plan["env"].items())),
    }
    for side in SIDES:
        factors[f"{side} flags"] = shlex.join(plan["builds"][side]["timed"]["flags"])
    if translation := plan["builds"]["candidate"]["timed"]["translation"]:
        factors |= digest_translation(translation, evidence.campaign["blobs"])
    if runs := evidence.list_runs("native"):
        loaded = sorted(runs[0]["runtime"].items())
        factors["runtime libraries"] = ", ".join(f"{n} {file['sha256'][:12]}" for n, file in loaded)
        if "core" in (runs[0]["probe"] or {}):
            factors["pinning"] = "one core for offloading"
    return factors


def digest_translation(translation: Translation, blobs: dict[str, str]) -> dict[str, str]:
    names = [blob for unit in translation["units"] for _, blob in sorted(unit["files"].items())]
    texts = [_PATH_HASH.sub(r"\1", read_blob(blobs, name).decode("latin-1")) for name in names]
    return {"generated files": _digest(texts), "helpers": _digest(translation["helpers"])}


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
