"""`layers check`: the invariants, for files that were generated already."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.cli.options import FILE, report_options, take_report_files
from layers.errors import NoEvidence, UsageError
from layers.evidence.generated import GeneratedFiles
from layers.evidence.offload import Call, DataCall, Launch, OffloadModel
from layers.files import read_text
from layers.programs.preprocessing import Source, preprocess
from layers.reports import write_reports
from layers.reports.text import escape_controls, format_count, format_finding
from layers.results import SCHEMA, Finding
from layers.rex_output import read_generated_files
from layers.rex_output.dialects import DIALECTS, INIT, recognise_compiler, recognise_files
from layers.rex_output.units import HOST_HELPER, StandIns
from layers.toolchains import Tool, find_c_compiler
from lowering_tests.invariants import NEED_THE_DEVICE_FILE, NEED_THE_SOURCE, apply_invariants
from lowering_tests.review import quote_line
from lowering_tests.source_file import SourceFile

TIMEOUT = 60.0


class CheckResult(Struct, kw_only=True):
    """The JSON report, so its fields are a promise."""

    schema: int = SCHEMA
    kind: str = "check"
    dialect: str
    kernels: int
    findings: list[Finding]
    left_out: list[str]  # Invariants that need a file that was not given.
    notes: list[str]  # What the files given don't decide.
    checked: int = 0
    unchecked: int = 0


@click.command()
@click.argument("host_file", type=FILE)
@click.argument("device_file", type=FILE, required=False)
@click.option("--source", type=FILE, help="The file that they were generated from.")
@click.option("-I", "includes", multiple=True, metavar="DIR", help="Look for headers here.")
@click.option("-D", "defines", multiple=True, metavar="X[=V]", help="Define a macro.")
@click.option("--dialect", type=click.Choice(list(DIALECTS)), help="Not the one recognised.")
@report_options
def check(
    host_file: Path,
    device_file: Path | None,
    source: Path | None,
    includes: tuple[str, ...],
    defines: tuple[str, ...],
    dialect: str | None,
    **options: Any,
) -> None:
    """Check the offload invariants of files that a compiler has generated."""
    flags = [f"-I{Path(folder).absolute()}" for folder in includes]
    flags += (f"-D{macro}" for macro in defines)
    result = check_files(host_file, device_file, source, flags, dialect)
    for finding in result.findings:
        click.echo("\n".join(format_finding(finding)))
    for line in (*result.left_out, *result.notes):
        click.echo(escape_controls(f"note: {line}"))
    verdict = format_count(len(result.findings), "finding") if result.findings else "passed"
    click.echo(f"{verdict}: {format_count(result.kernels, 'kernel')}, {result.dialect} dialect")
    write_reports(result, take_report_files(options))
    sys.exit(1 if result.findings else 0)


def check_files(
    host: Path,
    device: Path | None,
    source: Path | None,
    flags: list[str],
    dialect: str | None = None,
) -> CheckResult:
    tool = Tool((*find_c_compiler().argv, "-fopenmp"))
    folders = (path.absolute().parent for path in (host, source, device) if path)
    flags = [*flags, *(f"-I{folder}" for folder in dict.fromkeys(folders))]
    model = _read_model(host, device, flags, tool)
    if dialect:
        model = replace(model, dialect=DIALECTS[dialect])
    original = SourceFile(_read_source(source, flags, tool)) if source else None
    _require_lowered_code(model, original, host)
    review = apply_invariants(model, original)
    left_out = [f"left out without --source: {name}" for name in NEED_THE_SOURCE if not source]
    if model.kernels is None:
        left_out += (f"left out without a device file: {name}" for name in NEED_THE_DEVICE_FILE)
    return CheckResult(
        dialect=model.dialect.name,
        kernels=len(model.entries),
        findings=[_quote_source(finding, original) for finding in review.findings],
        left_out=left_out,
        notes=review.notes,
        checked=review.checked,
        unchecked=review.unchecked,
    )


def _read_model(host: Path, device: Path | None, flags: list[str], tool: Tool) -> OffloadModel:
    if host.suffix == ".cu":
        raise UsageError("this is a device file; the host file comes first", host)
    beside = host.parent / f"rex_lib_{host.name.removeprefix('rose_')}"
    outlined = beside if beside.is_file() else None
    if device and device.name == beside.name:
        device, outlined = None, device
    texts = {str(path): read_text(path) for path in (host, device, outlined) if path}
    names = [str(path) if path else None for path in (device, outlined)]
    try:
        model = read_generated_files(
            GeneratedFiles(texts, str(host), names[0], names[1]), flags, tool
        )
    except NoEvidence as error:
        first = error.diagnostics[0]
        raise UsageError(error.message, first.file, first.line) from None
    events = model.list_events()
    dialect = recognise_files(events)
    header = host.with_name(HOST_HELPER)
    if header.is_file() and not any(isinstance(event, Launch) for event in events):
        dialect = recognise_compiler(events, read_text(header))
    forked = {
        n for e in events if isinstance(e, Call) for n in e.references if n.startswith("OUT__")
    }
    return replace(
        model,
        dialect=dialect if model.shows_offload else model.dialect,
        kernels=model.kernels if device or not model.entries else None,
        shows_outlined=bool(outlined) or forked <= model.functions.keys(),
    )


def _require_lowered_code(model: OffloadModel, original: SourceFile | None, host: Path) -> None:
    """Refuse a file that is no compiler's output. That of a `simd` loop has no runtime call."""
    events = model.list_events()
    called = {event.name for event in events if isinstance(event, Call)}
    offloads = any(isinstance(event, Launch | DataCall) for event in events) or model.ids
    if offloads or INIT in called or any(name.startswith(("__kmpc_", "XOMP_")) for name in called):
        return
    names = {c.directive.name for c in original.model.constructs} if original else set()
    if names != {"simd"}:
        problem = "it has no offload code that can be recognised: no entry, launch or runtime call"
        raise UsageError(problem, host)


def _read_source(path: Path, flags: list[str], tool: Tool) -> Source:
    """Preprocess the source, with stand-ins for the headers that are missing."""
    language = LANGUAGE_BY_SUFFIX.get(path.suffix, "c")
    read_text(path)
    if language == "fortran":
        return preprocess(Program(path.name, path.absolute(), language, (*flags,)), tool, TIMEOUT)
    with process.scratch_folder() as folder:
        stand_ins = StandIns(folder)
        options = (*flags, *stand_ins.flags)
        argv = [*tool.argv, "-E", "-w", *options, "-x", language, str(path.absolute())]
        stand_ins.run(argv, tool, TIMEOUT)
        return preprocess(Program(path.name, path.absolute(), language, options), tool, TIMEOUT)


def _quote_source(finding: Finding, original: SourceFile | None) -> Finding:
    if original and finding.line and finding.file == str(original.source.path):
        return replace(finding, source=quote_line(original.source.text, finding.line))
    return finding
