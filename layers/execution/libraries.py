"""Gather the shared libraries that a built program needs on another machine."""

from __future__ import annotations

import hashlib
import lzma
import re
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.dynamic import DynamicSection
from elftools.elf.elffile import ELFFile

from layers import process
from layers.errors import Unavailable
from layers.files import cache_folder, write_atomically
from layers.toolchains import find_c_compiler
from layers.toolchains.llvm import Llvm

# These belong to the node: the C library goes with its loader, and libcuda with its driver.
_OF_THE_NODE = re.compile(r"(ld-linux.*|lib(c|m|mvec|dl|rt|util|pthread|resolv|cuda))\.so.*")
# libLLVM links these for a solver, a line editor and a manifest merger. They would add 20 MB.
_NEVER_CALLED = re.compile(r"lib(z3|edit|xml2)\.so.*")
_COMPRESSION = [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 1}]


def pack_libraries(files: dict[str, Path]) -> Path:
    """An xz archive of libraries by name. It takes a while, so it is cached."""
    stamps = [(n, str(f), f.stat().st_size, f.stat().st_mtime_ns) for n, f in files.items()]
    key = hashlib.sha256(repr((stamps, Path(__file__).read_bytes())).encode()).hexdigest()
    entry = cache_folder() / "runtimes" / key
    for archive in entry.glob("*.tar.xz"):  # Its name is its hash, so damage shows.
        if archive.name.startswith(hashlib.sha256(archive.read_bytes()).hexdigest()):
            return archive
    with process.scratch_folder() as scratch:
        packed = scratch / "packed"
        with (
            lzma.open(packed, "wb", filters=_COMPRESSION) as stream,
            tarfile.open(fileobj=stream, mode="w|", dereference=True) as tar,
        ):
            for name, file in files.items():
                is_idle = _NEVER_CALLED.fullmatch(name)
                tar.add(_build_stand_in(name, file, scratch) if is_idle else file, name)
        content = packed.read_bytes()
    archive = entry / f"{hashlib.sha256(content).hexdigest()}.tar.xz"
    write_atomically(archive, content)
    return archive


def list_runtime(llvm: Llvm) -> dict[str, Path]:
    """libomptarget and all under it, by name. Before LLVM 19 it opens its plugins by name."""
    target = llvm.find_library("libomptarget.so")
    assert target
    plugins = [file for f in llvm.library_folders for file in f.glob("libomptarget.rtl.*")]
    files = {file.name: file for file in (target.resolve(), *plugins)}
    for root in list(files.values()):
        needed = walk_needed(root, llvm.env, stop_at=_NEVER_CALLED)
        files |= {name: file for name, file in needed if file}
    return files


def walk_needed(
    root: Path, env: dict[str, str], stop_at: re.Pattern[str]
) -> Iterator[tuple[str, Path | None]]:
    """The libraries under `root`, each with the file that the loader picks, if there is one."""
    listing = process.run(["ldd", root], env=env, timeout=60).out
    found = {name: Path(file) for name, file in re.findall(r"(\S+) => (/.*) \(0x", listing)}
    names = list_needed(root)
    for name in names:
        if not _OF_THE_NODE.fullmatch(name) and "/" not in name:
            yield name, found.get(name)
            if name in found and not stop_at.fullmatch(name):
                names += [other for other in list_needed(found[name]) if other not in names]


def list_needed(file: Path) -> list[str]:
    with file.open("rb") as stream, suppress(ELFError):  # The executable may be a script.
        section = ELFFile(stream).get_section_by_name(".dynamic")
        if isinstance(section, DynamicSection):
            return [vars(tag)["needed"] for tag in section.iter_tags("DT_NEEDED")]
    return []


def _build_stand_in(name: str, library: Path, scratch: Path) -> Path:
    """A library with the same symbols, each of which ends the program if it is ever called."""
    listing = process.run(["nm", "-D", "--defined-only", library], timeout=60).out
    by_version: dict[str, list[str]] = {}
    for symbol, version in re.findall(r"(?m)^\w+ [^A] (\w+)(?:@@(\S+))?$", listing):
        by_version.setdefault(version, []).append(symbol)
    source, script, output = (scratch / f"{name}{suffix}" for suffix in (".c", ".map", ""))
    lines = ["static void refuse(void) { __builtin_trap(); }"]
    for symbols in by_version.values():
        lines += (f'void {s}(void) __attribute__((alias("refuse")));' for s in symbols)
    source.write_text("\n".join(lines))
    by_version.pop("", None)
    script.write_text("".join(f"{v} {{ {'; '.join(s)}; }};\n" for v, s in by_version.items()))
    options = ["-w", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{name}"]
    options += [f"-Wl,--version-script={script}"] if by_version else []
    ran = process.run([*find_c_compiler().argv, *options, source, "-o", output], timeout=300)
    if not listing or not ran.ok:
        message = f"can't build a stand-in for {name}:\n{ran.transcript()}"
        raise Unavailable(message, "apt-get install gcc binutils")
    return output
