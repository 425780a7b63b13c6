"""A saved output: stdout as it was printed, then each other stream under a heading."""

from __future__ import annotations

import hashlib
import re

from gpu_bench.runner.output_rules import strip_text
from gpu_bench.runner.record import RowPlan
from gpu_bench.verdicts.differences import Output, find_difference
from layers.errors import UsageError
from layers.files import decode_text

VERSION = 1

_HEADING = re.compile(r"(?m)^==> layers baseline (\d+): (.*) <==\n")


def format_baseline(output: Output) -> str:
    parts = []
    for stream, text in _as_saved(output).items():
        if text:
            heading = "" if stream == "stdout" else f"==> layers baseline {VERSION}: {stream} <==\n"
            parts.append(heading + text.rstrip("\n") + "\n")
    return "".join(parts)


def compare_with_baseline(output: Output, baseline: str, plan: RowPlan, side: str) -> str | None:
    """Show how they differ. The row's rules apply to the baseline too, so a raw capture serves."""
    first, *rest = _HEADING.split(baseline)
    if newer := [version for version in rest[::3] if int(version) > VERSION]:
        message = f"baseline version {newer[0]} is unknown to this release"
        raise UsageError(message, plan["baseline_file"])
    saved = {"stdout": first, **dict(zip(rest[1::3], rest[2::3], strict=True))}
    for stream, text in saved.items():
        pattern = plan["timing"]["pattern"] if stream in ("stdout", "stderr") else None
        saved[stream] = strip_text(text, plan["rules"]["ignore"], pattern)[0]
    found = _as_saved(output)
    difference = find_difference(saved, found, plan["rules"], ("baseline", side))
    if difference and not rest:  # A capture may be of any one stream, or of both together.
        texts = [
            *found.values(),
            found["stdout"] + found["stderr"],
            found["stderr"] + found["stdout"],
        ]
        for text in filter(str.strip, texts):
            if not find_difference(saved, {"stdout": text}, plan["rules"], ("baseline", side)):
                return None
    return difference


def _as_saved(output: Output) -> dict[str, str]:
    """The text as it reads back from a text file. A binary file is saved as its hash."""
    saved = {}
    for stream, text in output.items():
        data = (text or "").encode(errors="surrogateescape")
        is_binary = b"\0" in data
        saved[stream] = (
            f"sha256_{hashlib.sha256(data).hexdigest()}" if is_binary else decode_text(data)
        )
    return saved
