"""Build a target program for a device, and lay it out with all that its runs need."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from pathlib import Path

from msgspec.structs import replace

from cpu_equiv.builds import BackEndFailure, build_under_test, translate_all
from cpu_equiv.panel import BUILD_TIMEOUT, Lineup
from cpu_equiv.real_device.job_runner import JOB_FILE
from cpu_equiv.runs import Runner
from cpu_equiv.settings import Settings
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Unavailable
from layers.execution.artifacts import digest_files
from layers.execution.cuda import (
    SKIP_LIBLLVM,
    CudaTarget,
    build_lowered_for_cuda,
    find_cuda_for,
    find_device_runtime,
)
from layers.execution.executable import PROGRAM_NAME, Executable
from layers.execution.libraries import walk_needed
from layers.execution.native import build_native, find_runtimes
from layers.execution.observer import build_observer
from layers.toolchains import Tool
from layers.toolchains.llvm import INSTALL_COMMAND, Llvm, find_llvm
from layers.toolchains.native import OFFLOAD_ENV

REPEATS = 2

_OPENMP_RUNTIME = re.compile(r"libomp(?:target)?\.so.*")


def find_runtime(compiler: Compiler) -> Llvm:
    """The install whose libomptarget its programs run on. Raises `Unavailable`."""
    if not compiler.native:
        return find_llvm()
    llvm = find_runtimes(compiler.native)
    if not llvm or not llvm.has_runtimes:
        remedy = "leave out --device cuda, or test a compiler that offloads through libomptarget"
        raise Unavailable(f"{compiler.name} can't be built for a GPU here", remedy)
    return llvm


def find_target(compiler: Compiler, arch: str) -> CudaTarget:
    llvm = find_runtime(compiler)
    if compiler.native and not find_device_runtime(llvm):
        message = f"the LLVM in {llvm.prefix} lacks OpenMP's device runtime for NVIDIA"
        raise Unavailable(message, INSTALL_COMMAND)
    return CudaTarget(llvm, find_cuda_for(llvm), arch)


def build_for_device(lineup: Lineup, target: CudaTarget | None, folder: Path) -> Executable:
    """Build for a GPU, or without a `target` for the host device."""
    program, compiler = lineup.program, lineup.context.compiler
    if not target:
        return build_under_test(program, compiler, folder, offload=True)
    timeout = max(compiler.workspace.timeout, BUILD_TIMEOUT)
    if native := compiler.native_for(program):
        native = replace(native, tool=Tool(native.tool.argv, target.extend_path(native.tool.env)))
        flags = (*target.list_clang_flags(target.llvm), SKIP_LIBLLVM)
        return build_native(program, native, folder, timeout=timeout, flags=flags)
    units = translate_all(compiler, program)
    flags = (*compiler.settings.preprocessor_flags, *program.flags)
    try:
        return build_lowered_for_cuda(
            units, target, folder, timeout=timeout, flags=flags, openmp=compiler.openmp
        )
    except CompilerFailure as failure:
        raise BackEndFailure(failure.message, failure.diagnostics, failure.output) from None


def narrow_settings(settings: Settings) -> Settings:
    """Keep one thread count, since a GPU's grid doesn't follow the number of host threads."""
    return replace(settings, threads=(max(settings.threads),))


def take_fingerprint(lineup: Lineup, settings: Settings) -> str:
    """Hash all that decides a program's runs, so that a stale result is never judged."""
    program, compiler = lineup.program, lineup.context.compiler
    built_by: object
    if native := compiler.native_for(program):
        files = tuple(compiler.list_own_files() or [Path(native.tool.argv[0])])
        digests = compiler.workspace.once(("digests", files), lambda: digest_files(files))
        built_by = (native.tool.argv, digests)
    else:
        built_by = [
            (unit.files, digest_files(_list_helpers(unit.helpers)))
            for unit in translate_all(compiler, program).values()
        ]
    texts = [part.text for source in lineup.sources for part in source.segments if not part.system]
    inputs = digest_files(settings.inputs.values())
    described = (built_by, texts, program.flags, settings.arguments, settings.stdin, settings.env)
    return hashlib.sha256(repr((described, inputs)).encode(errors="replace")).hexdigest()


def lay_out_job(lineup: Lineup, settings: Settings, executable: Executable, folder: Path) -> None:
    """Fill a new folder with the program, its libraries but for the runtimes, and its inputs."""
    (libraries := folder / "lib").mkdir(parents=True)
    (cwd := folder / "run").mkdir()
    runner = Runner(settings, libraries, lineup.context.workspace.timeout)
    observer = build_observer(libraries)
    for name, file in walk_needed(executable.path, executable.env, stop_at=_OPENMP_RUNTIME):
        if file and not _OPENMP_RUNTIME.fullmatch(name) and name != observer.name:
            shutil.copy(file, libraries / name)
    for file in filter(None, (executable.path, executable.image)):
        shutil.copy(file, cwd)
    for name, source in settings.inputs.items():
        (cwd / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, cwd / name)
    (folder / "stdin").write_bytes(settings.stdin)
    portable = replace(executable, env=OFFLOAD_ENV)
    env = runner.make_env(portable, max(settings.threads), 0, [observer.name])
    job = {
        "case": lineup.program.id,
        "fingerprint": take_fingerprint(lineup, settings),
        "argv": [f"./{PROGRAM_NAME}", *settings.arguments],
        "env": {k: v for k, v in env.items() if v is not None and k != "LD_LIBRARY_PATH"},
        "timeout": runner.timeout,
        "repeats": REPEATS,
    }
    (folder / JOB_FILE).write_text(json.dumps(job))


def _list_helpers(folder: Path | None) -> list[Path]:
    return sorted(file for file in folder.iterdir() if file.is_file()) if folder else []
