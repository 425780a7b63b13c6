"""Open a saved campaign, or the report of one, and refuse a damaged file with its cause."""

from __future__ import annotations

import binascii
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from gpu_bench.report import BenchReport
from gpu_bench.runner.record import (
    PLAN_FILE,
    SIDES,
    VERSION,
    Campaign,
    Samples,
    list_generated_blobs,
    read_blob,
)
from gpu_bench.verdicts import judge_campaign
from layers.errors import UsageError
from layers.results import SCHEMA

_HOW_TO_MAKE = "`layers bench --out FILE` writes one"


def open_campaign(path: Path) -> Campaign:
    return _as_campaign(_read_json(path), path)


def open_report(path: Path) -> BenchReport:
    """Judge a campaign, or read what `layers bench --json` wrote."""
    return open_either(path)[0]


def open_either(path: Path) -> tuple[BenchReport, Campaign | None]:
    record = _read_json(path)
    if record.get("kind") != "bench":
        campaign = _as_campaign(record, path)
        return judge_campaign(campaign), campaign
    if record.get("schema") != SCHEMA:
        raise UsageError(f"report schema {record.get('schema')} is unknown to this release", path)
    try:
        report = msgspec.convert(record, BenchReport)
    except msgspec.ValidationError as error:
        raise UsageError(f"the report is damaged: {error}", path) from None
    for row in report.rows:
        measured = [times.samples for times in filter(None, (row.times, *row.reruns))]
        measured += (samples for part in row.parts for samples in part.passes)
        for kernel in row.kernels:
            measured += kernel.passes or [
                Samples(native=[kernel.native], candidate=[kernel.candidate])
            ]
        for samples in measured:
            native, candidate = samples["native"], samples["candidate"]
            if len(native) != len(candidate) or min(native + candidate, default=0) <= 0:
                raise UsageError(f"the report is damaged: {row.name} has impossible samples", path)
    return report, None


def _read_json(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        if data.startswith(b"PK"):  # A bundle holds a campaign that has no runs yet.
            with zipfile.ZipFile(io.BytesIO(data)) as bundle:
                data = bundle.read(PLAN_FILE)
        # Unlike msgspec, this takes the escapes that stand for a file name's stray bytes.
        record = json.loads(data)
    except OSError as error:
        raise UsageError(f"can't read the file: {error.strerror}", path) from None
    except (ValueError, RecursionError, KeyError, zipfile.BadZipFile, zlib.error) as error:
        message = f"this is no campaign, or it is cut short ({error}); {_HOW_TO_MAKE}"
        raise UsageError(message, path) from None
    return record if isinstance(record, dict) else {}


def _as_campaign(record: dict[str, Any], path: Path) -> Campaign:
    if record.get("kind") != "campaign":
        raise UsageError(f"this is no campaign; {_HOW_TO_MAKE}", path)
    if (version := record.get("version")) != VERSION:
        message = f"campaign version {version} is unknown to this release, which reads {VERSION}"
        raise UsageError(message, path)
    try:
        campaign = msgspec.convert(record, Campaign)
    except msgspec.ValidationError as error:
        raise UsageError(f"the campaign is damaged: {error}", path) from None
    if problem := next(_find_damage(campaign), None):
        raise UsageError(f"the campaign is damaged: {problem}", path)
    return campaign


def _find_damage(campaign: Campaign) -> Iterator[str]:
    if not campaign["plan"]["rows"]:
        yield "it has no row"
    named: set[str | None] = set()
    for row in campaign["plan"]["rows"]:
        if not all("timed" in row["builds"].get(side, {}) for side in SIDES):
            yield f"{row['name']} lacks a build"
        named |= {row["baseline"], *(row["reference"] or {}).values()}
        named |= set(list_generated_blobs(row))
        if record := campaign["rows"].get(row["name"]):
            if record["key"] != row["key"]:
                yield f"the runs of {row['name']} belong to another build"
            for run in (run for runs in (record["runs"], *record["reruns"]) for run in runs):
                named |= {run["inputs"], *run["outputs"].values()}
                if run["ended"] <= run["began"] and not run["failure"]:
                    yield f"a run of {row['name']} ends before it begins"
    for name in filter(None, named):
        if not _is_blob_whole(campaign, name):
            yield f"the text {name[:12]} is missing, or doesn't match its hash"


def _is_blob_whole(campaign: Campaign, name: str) -> bool:
    try:
        return hashlib.sha256(read_blob(campaign["blobs"], name)).hexdigest() == name
    except (KeyError, zlib.error, binascii.Error):
        return False
