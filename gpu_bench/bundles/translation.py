"""Get the candidate's generated files, and freeze them so that any LLVM can build them again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gpu_bench.runner.record import FrozenUnit, Translation, read_blob, store_blob
from gpu_bench.spec import Bench
from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import Compiler
from layers.errors import UsageError
from layers.evidence.generated import GeneratedFiles
from layers.execution.artifacts import list_included
from layers.execution.helper_files import DEVICE_HELPER, REGISTRATION_HELPER
from layers.files import line_of_key, read_text

_SMALLEST_OFFLOAD = "int main(void) {\n#pragma omp target\n  {}\n  return 0;\n}\n"


def as_program(path: Path, flags: Sequence[str]) -> Program:
    return Program(path.name, path, LANGUAGE_BY_SUFFIX[path.suffix], tuple(flags))


def translate(
    bench: Bench, folder: Path, flags: Sequence[str], compiler: Compiler, blobs: dict[str, str]
) -> Translation:
    """Lower the sources in `folder`, which is the benchmark's or a patched copy of it."""
    table = bench.spec.candidate
    flags = [flag for flag in flags if not flag.startswith(("-O", "-l", "-L", "-Wl,"))]
    places = [folder / name for name in (table.generated, table.helpers) if name]
    if table.generated:
        units = {name: _read_generated(bench, folder, name) for name in bench.spec.sources}
    else:
        programs = {name: as_program(folder / name, flags) for name in bench.spec.sources}
        units = {name: compiler.translate(program) for name, program in programs.items()}
    makers = list(units.values())
    if table.generated and not any((place / REGISTRATION_HELPER).exists() for place in places):
        makers = [_translate_smallest(compiler)]
    own = {name for files in makers for name in (files.host, files.device, files.outlined)}
    helpers = {n: text for files in makers for n, text in files.files.items() if n not in own}
    places += (files.helpers for files in makers if files.helpers)
    helpers = _read_helpers(list(units.values()), places) | helpers

    def freeze(texts: dict[str, str]) -> dict[str, str]:
        return {n: store_blob(blobs, t.encode(errors="surrogateescape")) for n, t in texts.items()}

    return Translation(
        units=[
            FrozenUnit(
                source=source,
                host=files.host,
                device=files.device,
                outlined=files.outlined,
                files=freeze({n: text for n, text in files.files.items() if n not in helpers}),
            )
            for source, files in units.items()
        ],
        helpers=freeze(helpers),
        openmp=compiler.openmp,
    )


def thaw(
    translation: Translation, folder: Path, blobs: dict[str, str]
) -> dict[Path, GeneratedFiles]:
    """Each source's generated files, with the helpers beside them."""
    units = {}
    for unit in translation["units"]:
        frozen = translation["helpers"] | unit["files"]
        texts = {
            Path(name).name: read_blob(blobs, blob).decode(errors="surrogateescape")
            for name, blob in frozen.items()
        }
        files = GeneratedFiles(texts, unit["host"], unit["device"], unit["outlined"])
        units[folder / unit["source"]] = files
    return units


def _read_generated(bench: Bench, folder: Path, source: str) -> GeneratedFiles:
    """Read a source's generated files. One with no directive needs none."""
    place, path = folder / (bench.spec.candidate.generated or ""), folder / source
    host, device, outlined = (
        name if (place / name).is_file() else None
        for name in (f"rose_{path.name}", f"rex_lib_{path.stem}.cu", f"rex_lib_{path.name}")
    )
    if host:
        texts = {name: _read_exactly(place / name) for name in (host, device, outlined) if name}
        return GeneratedFiles(texts, host, device, outlined)
    if "pragma omp" in " ".join(read_text(path).split()):
        message = f"'{bench.spec.candidate.generated}' has no rose_{path.name} for {source}"
        raise UsageError(message, bench.path, line_of_key(bench.path, "generated"))
    return GeneratedFiles({path.name: _read_exactly(path)}, path.name)


def _translate_smallest(compiler: Compiler) -> GeneratedFiles:
    """Get helper files from the compiler under test, for a generated tree that has none."""
    if compiler.settings.helpers:
        return GeneratedFiles({}, "", helpers=Path(compiler.settings.helpers))
    if compiler.native:
        raise UsageError("the generated files need helper files; set 'helpers' under [candidate]")
    with compiler.workspace.scratch_folder() as scratch:
        (scratch / "smallest.c").write_text(_SMALLEST_OFFLOAD)
        return compiler.translate(as_program(scratch / "smallest.c", ()))


def _read_helpers(units: Sequence[GeneratedFiles], places: Sequence[Path]) -> dict[str, str]:
    """Read only the helpers that the build reaches: their folder may hold a compiler's sources."""
    places = [place.resolve() for place in places]
    with process.scratch_folder() as scratch:
        for files in units:
            files.write_to(scratch)
        generated = list(scratch.iterdir())
        for name in (REGISTRATION_HELPER, DEVICE_HELPER):
            generated += [place / name for place in places if (place / name).is_file()][:1]
        reached = {file for root in generated for file in list_included(root, places)}
    return {file.name: _read_exactly(file) for file in sorted(reached) if file.parent in places}


def _read_exactly(path: Path) -> str:
    return path.read_bytes().decode(errors="surrogateescape")
