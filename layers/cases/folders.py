"""Walk folders of cases, and refuse a file that looks like an input but that nothing would read."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from layers.cases import LANGUAGE_BY_SUFFIX, SIDECAR_LAYERS
from layers.errors import UsageError
from layers.files import MAX_TEXT_BYTES, decode_text
from layers.invisible import drop_zero_width

BENCHMARK_FILE = "bench.toml"
KEPT_FINDING = "layers-finding.log"  # It marks a folder of `--keep`, which holds only copies.

_NO_PROGRAMS = (*SIDECAR_LAYERS, *".txt .h .hpp .o .out .exe .log .mod".split(), "")
# A sidecar's name as people mistype it, or as an editor on Windows saves it.
_SIDECAR = re.compile(rf"(.+)({'|'.join(map(re.escape, SIDECAR_LAYERS))})(?:\.txt|[ .]*)", re.I)
_MISTYPED_EXPECTED = re.compile(r"(.+)\.(?:ex[cep]{2,4}t(?:ed|s)?(?:\.out(?:put)?)?)", re.I)
_REFERENCES = "referenceResults"
_REFERENCE = re.compile(r"(?:rose_)?(.+)\.output(?:\.txt)?", re.I)
_UNREAD_SUFFIXES = {*map(str.lower, LANGUAGE_BY_SUFFIX), ".f77", ".ftn", ".fpp"}
_ORPHAN = "no program has this name, so nothing checks it"


def walk_folder(top: Path, is_excluded: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield the files under a folder, through links to folders too. Hidden ones are left out."""
    entered = [top.resolve()]
    for parent, folders, names in os.walk(top, onerror=_refuse_unreadable, followlinks=True):
        folder = Path(parent)
        if BENCHMARK_FILE in names:
            folders.clear()
            yield folder / BENCHMARK_FILE
            continue
        visible = sorted(name for name in folders if not _is_hidden(name))
        visible = [name for name in visible if not (folder / name / KEPT_FINDING).exists()]
        folders[:] = [name for name in visible if _enter(folder / name, entered)]
        files = [folder / name for name in sorted(names) if not name.startswith(".")]
        stems = {file.stem for file in files if file.suffix.lower() not in _NO_PROGRAMS}
        for file in files:
            if is_excluded(file):
                continue
            sidecar = _SIDECAR.fullmatch(file.name)
            if (sidecar and sidecar[1] not in stems) or _is_orphan_reference(file):
                raise UsageError(_ORPHAN, file)
            if problem := _explain_misnamed(file):
                raise UsageError(problem, file)
            yield file


def refuse_misnamed_sidecars(program: Path, is_excluded: Callable[[Path], bool]) -> None:
    """Refuse a file beside a program, such as `X.EXPECTED` or `X.c.expected`, that is not read."""
    sidecars = _index_sidecars(program.parent, program.parent.stat().st_mtime_ns)
    for stem in (program.stem, program.name):
        for name, suffix in sidecars.get(stem.lower(), ()):
            file = program.with_name(name)
            if name != program.stem + suffix and not (is_excluded(file) or _has_owner(file)):
                message = f"nothing reads a file of this name; call it {program.stem}{suffix}"
                raise UsageError(message, file)


@functools.lru_cache(maxsize=64)
def find_testsuite(folder: Path) -> Path | None:
    """Find the root of the DejaGnu suite that a folder lies in."""
    roots = (root for root in (folder, *folder.parents) if root.name == "testsuite")
    return next((root for root in roots if any(root.glob("lib/*.exp"))), None)


def mentions_openmp(path: Path) -> bool:
    """Whether a file may hold a directive, whatever its encoding and its invisible characters."""
    try:
        if path.is_fifo():
            return False
        with path.open("rb") as stream:
            data = stream.read(MAX_TEXT_BYTES)
    except OSError as error:
        raise UsageError(f"can't read the file: {error.strerror}", path) from None
    text = drop_zero_width(decode_text(data)).replace("\0", "").lower()
    return "pragma" in text or "$omp" in text


def refuse_undecodable(path: Path) -> None:
    """Refuse a case whose path can't be written in a report, or in a list of known failures."""
    shown = os.fsencode(path).decode(errors="backslashreplace")
    if shown != str(path):
        raise UsageError("the file's name is not UTF-8; rename it, or exclude it", shown)


@functools.lru_cache(maxsize=64)
def _index_sidecars(folder: Path, _changed: int) -> dict[str, list[tuple[str, str]]]:
    """For each stem, in lower case, the names that look like its sidecars, and their suffixes."""
    index: dict[str, list[tuple[str, str]]] = {}
    names = os.listdir(folder) if os.access(folder, os.R_OK) else ()  # noqa: PTH208 (it is faster)
    for name in names:
        if sidecar := _SIDECAR.fullmatch(name):
            index.setdefault(sidecar[1].lower(), []).append((name, sidecar[2].lower()))
        elif mistyped := _MISTYPED_EXPECTED.fullmatch(name):
            index.setdefault(mistyped[1].lower(), []).append((name, ".expected"))
    return index


def _has_owner(sidecar: Path) -> bool:
    """Whether it is rightly named for a program, such as `X.c` beside `x.c`."""
    programs = map(sidecar.with_suffix, LANGUAGE_BY_SUFFIX)
    return sidecar.suffix in SIDECAR_LAYERS and any(map(Path.exists, programs))


def _explain_misnamed(file: Path) -> str | None:
    """Say why a file that seems to be a case, a folder of cases or a reference is not read."""
    suffix = file.suffix
    if not suffix and file.is_symlink() and not file.exists():
        return "this link leads nowhere; mend it, or exclude it"
    if file.name.lower().removesuffix(".txt") == BENCHMARK_FILE:
        return f"nothing reads a file of this name; call it {BENCHMARK_FILE}"
    is_unread = suffix not in LANGUAGE_BY_SUFFIX and suffix.lower() in _UNREAD_SUFFIXES
    if is_unread and mentions_openmp(file):
        return f"nothing reads this suffix; use one of {' '.join(LANGUAGE_BY_SUFFIX)}"
    reference = _REFERENCE.fullmatch(file.name)
    if reference and file.parent.name.lower() == _REFERENCES.lower():
        top, right = file.parent.parent, f"{_REFERENCES}/rose_{reference[1]}.output"
        if (top / reference[1]).is_file() and not (top / right).exists():
            return f"nothing reads a file of this name; call it {right}"
    return None


def _enter(folder: Path, entered: list[Path]) -> bool:
    """Say whether to walk a folder. A link is skipped if its files are found by another way."""
    if not folder.is_symlink():
        return True
    target = folder.resolve()
    if folder.parent.resolve().is_relative_to(target) or entered[0].is_relative_to(target):
        return False
    for earlier in filter(target.is_relative_to, entered):
        if not any(map(_is_hidden, target.relative_to(earlier).parts)):
            return False
    entered.append(target)
    return True


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__pycache__"))


def _is_orphan_reference(file: Path) -> bool:
    """Whether it is a `referenceResults/rose_X.output`, and the folder above has no `X`."""
    name = file.name.removeprefix("rose_").removesuffix(".output")
    is_reference = file.parent.name == _REFERENCES and file.name == f"rose_{name}.output"
    return is_reference and not (file.parent.parent / name).is_file()


def _refuse_unreadable(error: OSError) -> None:
    raise UsageError(f"can't read the folder: {error.strerror}", error.filename)
