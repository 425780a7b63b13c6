"""The tools that a campaign is built with."""

from __future__ import annotations

import re
import shlex

from msgspec import Struct

from gpu_bench.bundles.identity import digest_compiler
from gpu_bench.runner.record import Device, Install, Setup, hash_file
from layers import __version__, process
from layers.compilers import Compiler
from layers.errors import Unavailable, UsageError
from layers.execution.cuda import (
    DEFAULT_ARCH,
    CudaTarget,
    find_cuda_for,
    find_device_runtime,
    require_arch,
)
from layers.execution.native import find_runtimes
from layers.execution.node.gpu import find_gpu
from layers.toolchains.cuda import Cuda
from layers.toolchains.llvm import INSTALL_COMMAND, Llvm, find_llvm
from layers.toolchains.native import HOST_TRIPLE


class Rig(Struct, frozen=True):
    compiler: Compiler
    device: Device
    llvm: Llvm  # It builds the native side, and the candidate's generated host code.
    runtime: Llvm  # Both sides load its libomp and libomptarget.
    cuda: Cuda | None = None
    arch: str | None = None

    @property
    def timeout(self) -> float:
        """The seconds for one build step, which may be a whole `make`."""
        return max(self.compiler.workspace.timeout, 600)

    @property
    def cuda_target(self) -> CudaTarget | None:
        return CudaTarget(self.llvm, self.cuda, self.arch) if self.cuda and self.arch else None

    def list_offload_flags(self, llvm: Llvm | None, *, lto: bool) -> list[str]:
        """What makes a Clang from `llvm` offload to the device."""
        if not self.cuda_target:
            return [f"-fopenmp-targets={HOST_TRIPLE}"]
        return [*self.cuda_target.list_clang_flags(llvm), *(["-foffload-lto"] if lto else [])]

    def describe(self, compiler_choice: str | None, frozen: Setup | None) -> Setup:
        """Record the tools.

        The compiler that made frozen files doesn't run again, and need not be here.
        """
        compiler = self.compiler
        choice = compiler_choice or _name_choice(compiler)
        libraries = map(self.runtime.find_library, ("libomp.so", "libomptarget.so"))
        llvm = describe_install(self.llvm)
        return Setup(
            compiler=frozen["compiler"] if frozen else compiler.name,
            compiler_version=frozen["compiler_version"] if frozen else compiler.describe_version(),
            compiler_choice=frozen["compiler_choice"] if frozen else choice,
            compiler_digest=frozen["compiler_digest"] if frozen else digest_compiler(compiler),
            llvm=llvm,
            runtime=llvm if self.runtime == self.llvm else describe_install(self.runtime),
            runtime_hashes=[hash_file(file) for file in libraries if file],
            cuda=self.cuda.version if self.cuda else None,
            arch=self.arch,
            layers=__version__,
        )


def find_rig(
    compiler: Compiler,
    device: Device,
    *,
    llvm: str | None = None,
    runtime: str | None = None,
    arch: str | None = None,
    runs_here: bool = True,
) -> Rig:
    """Find the tools.

    Raise `Unavailable` unless a campaign can be built, and with `runs_here` also measured.
    """
    if "gpu" not in compiler.layers:
        raise UsageError(
            f"{compiler.name} has no gpu layer: it doesn't offload through libomptarget"
        )
    if arch:
        require_arch(arch)
    gpu = find_gpu() if device == "cuda" else None
    if device == "cuda" and runs_here and not gpu:
        remedy = "layers bench --bundle FILE and run that on a GPU node, or try --device host"
        raise Unavailable("no NVIDIA GPU was found", remedy)
    builder = find_llvm(llvm)
    own = find_runtimes(compiler.native) if compiler.native else None
    # A runtime runs the programs of older compilers, but not those of newer ones.
    newest = own if own and own.major > builder.major else builder
    loaded = find_llvm(runtime) if runtime else newest
    if device == "host":
        return Rig(compiler, device, builder, loaded)
    for install in filter(None, (builder, own)):
        if not find_device_runtime(install):
            raise Unavailable(
                f"the LLVM in {install.prefix} lacks OpenMP's device runtime for NVIDIA",
                f"{INSTALL_COMMAND}, and swap only the runtime with --runtime",
            )
    cuda = find_cuda_for(builder, loaded)
    cuda.find_cupti()
    return Rig(
        compiler, device, builder, loaded, cuda, arch or (gpu["arch"] if gpu else DEFAULT_ARCH)
    )


def _name_choice(compiler: Compiler) -> str:
    if compiler.name != compiler.release:  # It has a name in layers.toml.
        return compiler.name
    return f"{compiler.settings.kind}:{shlex.join(compiler.settings.command or ())}".rstrip(":")


def describe_install(llvm: Llvm) -> Install:
    """Give an LLVM's version and commit.

    A build from source names its commit in `--version`; a release names none.
    """
    ran = process.run([*llvm.clang.argv, "--version"], env=llvm.env, timeout=60)
    line = ran.out.partition("\n")[0]
    version = re.search(r"version (\S+)", line)
    commit = re.search(r"\(.*\b([0-9a-f]{12,40})\b.*\)", re.sub(r"\+\+\d{14}", "", line))
    return Install(
        prefix=str(llvm.prefix),
        version=version[1] if version else str(llvm.major),
        commit=commit[1] if commit else None,
    )
