"""Build programs whose target regions run on an NVIDIA GPU."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from layers.errors import Unavailable, UsageError
from layers.evidence.generated import GeneratedFiles
from layers.execution.executable import (
    IMAGE_NAME,
    PROGRAM_NAME,
    Builder,
    Executable,
    split_link_flags,
)
from layers.execution.helper_files import DEVICE_HELPER, REGISTRATION_HELPER
from layers.execution.native import LENIENT_FLAGS, list_libraries
from layers.openmp.dates import OPENMP_DATES
from layers.toolchains.cuda import Cuda, find_cuda
from layers.toolchains.llvm import Llvm, prepend_paths

DEFAULT_ARCH = "sm_90"
OPTIMISATION = "-O3"
SKIP_LIBLLVM = "-Wl,--allow-shlib-undefined"  # Otherwise ld reads it all, for libomptarget's sake.

_FIRST_LLVM_FOR_CUDA_13 = 21


class CudaTarget(Struct, frozen=True):
    llvm: Llvm  # It builds generated host code.
    cuda: Cuda
    arch: str

    def list_clang_flags(self, llvm: Llvm | None) -> list[str]:
        """What makes a Clang from `llvm` offload to the GPU."""
        flags = [f"--offload-arch={self.arch}", f"--cuda-path={self.cuda.prefix}"]
        flags.append("-ffp-contract=fast")  # nvcc fuses multiplies and adds wherever it can.
        if llvm and (bitcode := find_device_runtime(llvm)) and bitcode.suffix == ".bc":
            flags.append(f"--libomptarget-nvptx-bc-path={bitcode.parent}")
        return flags

    def extend_path(self, env: dict[str, str]) -> dict[str, str]:
        """Put CUDA first on PATH, where Clang's linker finds `nvlink` despite `--cuda-path`."""
        path = env.get("PATH") or prepend_paths("PATH")
        return env | {"PATH": f"{self.cuda.prefix / 'bin'}:{path}"}


def require_arch(arch: str) -> None:
    if not re.fullmatch(r"sm_\d{2,3}[af]?", arch):
        raise UsageError(f"--arch takes a name such as {DEFAULT_ARCH}, not '{arch}'")


def find_cuda_for(*installs: Llvm) -> Cuda:
    """A CUDA whose images all these LLVMs can load."""
    oldest = min(install.major for install in installs)
    return find_cuda(None if oldest >= _FIRST_LLVM_FOR_CUDA_13 else 12)


def find_device_runtime(llvm: Llvm) -> Path | None:
    patterns = ("libomptarget-nvptx*.bc", "nvptx64-nvidia-cuda/libomp*")
    files = (file for folder in llvm.library_folders for p in patterns for file in folder.glob(p))
    return next(files, None)


def build_lowered_for_cuda(
    units: dict[Path, GeneratedFiles],
    target: CudaTarget,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str],
    openmp: str,
    device_flags: Sequence[str] = (),
) -> Executable:
    """Build generated files: the device's with nvcc, and the host's with Clang."""
    clang = Builder(target.llvm.clang, folder, timeout)
    nvcc = Builder(target.cuda.nvcc, folder, timeout)
    compiling, linking = split_link_flags(flags)
    compiling = ["-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[openmp]}", *compiling]
    on_device = [
        OPTIMISATION,
        f"-arch={target.arch}",
        "-std=c++17",
        "-w",
        "-rdc=true",
        *device_flags,
    ]

    objects: list[Path] = []
    images: list[str] = []
    for number, (source, files) in enumerate(units.items()):
        place = folder / str(number)
        place.mkdir()
        files.write_to(place)
        if not number and REGISTRATION_HELPER not in files.files:
            remedy = "set 'helpers' for the compiler in layers.toml, or under [candidate]"
            raise Unavailable(f"no {REGISTRATION_HELPER} was found", remedy)
        helpers = () if number else (REGISTRATION_HELPER, DEVICE_HELPER)
        for name in (files.host, files.outlined, files.device, *helpers):
            if name not in files.files:
                continue
            folders = (f"-I{place}", f"-I{source.parent}")
            if name.endswith(".cu"):
                stem = f"device-{len(images)}"
                images.append(f"{stem}.cubin")
                plain = _hide_from_shell(place / name, (*compiling, *folders), folder / stem)
                nvcc.run("-cubin", *on_device, *plain, "-o", images[-1])
            else:
                objects.append(place / f"{name}.o")
                own = [OPTIMISATION] if name in helpers else ["-fopenmp-simd", *compiling]
                own.append(f"-fmacro-prefix-map={place / name}={source}")
                clang.run("-c", *LENIENT_FLAGS, *own, *folders, place / name, "-o", objects[-1])
    image, program = folder / IMAGE_NAME, folder / PROGRAM_NAME
    if images:
        nvcc.run("-dlink", "-cubin", f"-arch={target.arch}", *images, "-o", IMAGE_NAME)
    libraries = [*(f"-L{name}" for name in target.llvm.library_folders), *linking]
    libraries += [SKIP_LIBLLVM, "-lomptarget", "-lomp", *list_libraries(list(units)), "-lstdc++"]
    clang.run("-w", *compiling, *objects, *libraries, "-o", program)
    commands = (*nvcc.commands, *clang.commands)
    return Executable(program, target.llvm.env, bool(images), image if images else None, commands)


def _hide_from_shell(source: Path, flags: Sequence[str], folder: Path) -> list[str]:
    """Respell nvcc's arguments with plain, relative names, since it hands them to a shell."""
    folder.mkdir()
    (folder / "unit.cu").symlink_to(source)
    words, macros = [f"{folder.name}/unit.cu", "-include", f"{folder.name}/macros.h"], []
    for number, flag in enumerate(flags):
        name, equals, value = flag[2:].partition("=")
        if flag.startswith("-I"):
            (folder / str(number)).symlink_to(flag[2:])
            words.append(f"-I{folder.name}/{number}")
        elif flag.startswith("-D"):
            macros.append(f"#define {name} {value if equals else 1}\n")
        elif flag.startswith("-U"):
            macros.append(f"#undef {name}\n")
    (folder / "macros.h").write_text("".join(macros), errors="surrogateescape")
    return words
