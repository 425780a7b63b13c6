"""Ask NVIDIA's driver for this machine's GPU."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import TypedDict

# In a process of its own, since the driver doesn't survive a fork of one that has used it.
_ASK_DRIVER = """
import ctypes, json, uuid
cuda = ctypes.CDLL("libcuda.so.1")
device, major, minor, version = (ctypes.c_int() for _ in range(4))
name, bus, identity = map(ctypes.create_string_buffer, (256, 32, 16))
if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0):
    raise SystemExit(1)
cuda.cuDeviceGetName(name, 256, device)
cuda.cuDeviceGetPCIBusId(bus, 32, device)
cuda.cuDeviceGetUuid(identity, device)
cuda.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), device)
cuda.cuDriverGetVersion(ctypes.byref(version))
print(json.dumps({
    "name": name.value.decode(),
    "uuid": str(uuid.UUID(bytes=identity.raw)),
    "bus": bus.value.decode().lower(),
    "arch": f"sm_{major.value}{minor.value}",
    "driver": f"CUDA {version.value // 1000}.{version.value % 1000 // 10}",
}))
"""


class Gpu(TypedDict):
    name: str
    uuid: str
    bus: str
    arch: str
    driver: str


def find_gpu() -> Gpu | None:
    """The first GPU that `CUDA_VISIBLE_DEVICES` shows."""
    argv = [sys.executable, "-I", "-S", "-c", _ASK_DRIVER]
    try:
        answer = subprocess.run(argv, capture_output=True, timeout=120, check=True).stdout
    except subprocess.SubprocessError:
        return None
    gpu: Gpu = json.loads(answer)
    if release := re.search(
        r"\s(\d+\.\d+[.\d]*)\s", read_system_file("/proc/driver/nvidia/version")
    ):
        gpu["driver"] = f"{release[1]}, {gpu['driver']}"
    return gpu


def read_system_file(path: str) -> str:
    """Read a file of /proc or /sys. One that this machine lacks is empty."""
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""
