"""Where a sweep runs. A rig is a target, given as compiler flags, and a launcher."""

from __future__ import annotations

import platform
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from layers.errors import Unavailable, UsageError, suggest

_RISCV_PACKAGES = "apt-get install qemu-user gcc-riscv64-linux-gnu libc6-dev-riscv64-cross"


class SweepRig(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    launcher: tuple[str, ...] = ()  # The program's path and arguments follow these words.
    cpu: str | None = None
    emulated: bool = False

    def describe_cpu(self) -> str:
        if self.cpu or self.launcher:
            return self.cpu or " ".join(self.launcher)
        model = re.search(r"(?m)^(?:model name|uarch)\s*: (.*)", Path("/proc/cpuinfo").read_text())
        return f"{model[1]} ({platform.machine()})" if model else platform.machine()


def find_rig(name: str, vlen: int, own: Mapping[str, SweepRig]) -> SweepRig:
    if name in own:
        return own[name]
    if name == "native":
        return SweepRig(("-march=native" if platform.machine() == "x86_64" else "-mcpu=native",))
    if name != "riscv-qemu":
        raise UsageError(f"unknown rig '{name}'; {suggest(name, ['native', 'riscv-qemu', *own])}")
    for program in ("qemu-riscv64", "riscv64-linux-gnu-gcc"):
        if not shutil.which(program):
            raise Unavailable(f"{program} was not found", _RISCV_PACKAGES)
    cpu = f"rv64,v=true,vlen={vlen},vext_spec=v1.0"
    return SweepRig(
        flags=("--target=riscv64-linux-gnu", "-march=rv64gcv"),
        link_flags=("-static", "-fuse-ld=lld"),
        launcher=("qemu-riscv64", "-cpu", cpu),
        cpu=f"QEMU -cpu {cpu}",
        emulated=True,
    )
