"""Describe this machine, and hold its GPU against other benchmarks."""

from __future__ import annotations

import fcntl
import json
import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from .record import Machine

# In a process of its own, since the driver doesn't survive a fork of one that has used it.
_ASK_DRIVER = """
import ctypes, json, uuid
cuda = ctypes.CDLL("libcuda.so.1")
device, major, minor, version = (ctypes.c_int() for _ in range(4))
name, identity = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
if cuda.cuInit(0) or cuda.cuDeviceGet(ctypes.byref(device), 0):
    raise SystemExit(1)
cuda.cuDeviceGetName(name, 256, device)
cuda.cuDeviceGetUuid(identity, device)
cuda.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), device)
cuda.cuDriverGetVersion(ctypes.byref(version))
print(json.dumps({
    "name": name.value.decode(),
    "uuid": str(uuid.UUID(bytes=identity.raw)),
    "arch": f"sm_{major.value}{minor.value}",
    "driver": f"CUDA {version.value // 1000}.{version.value % 1000 // 10}",
}))
"""


_STEERING = re.compile(r"(OMP|KMP|LIBOMPTARGET)_.*|CUDA_(LAUNCH_BLOCKING|MODULE_LOADING)")


class Gpu(TypedDict):
    name: str
    uuid: str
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
    if release := re.search(r"\s(\d+\.\d+[.\d]*)\s", _read_file("/proc/driver/nvidia/version")):
        gpu["driver"] = f"{release[1]}, {gpu['driver']}"
    return gpu


def describe_machine(gpu: Gpu | None) -> Machine:
    model = re.search(r"model name\s*:\s*(.*)", _read_file("/proc/cpuinfo"))
    return Machine(
        host=platform.node(),
        cpu=model[1] if model else platform.machine(),
        cores=len(os.sched_getaffinity(0)),
        gpu=gpu["name"] if gpu else None,
        gpu_uuid=gpu["uuid"] if gpu else None,
        driver=gpu["driver"] if gpu else None,
        environment={k: v for k, v in sorted(os.environ.items()) if _STEERING.fullmatch(k)},
    )


@contextmanager
def hold_gpu(uuid: str, inform: Callable[[str], None]) -> Iterator[None]:
    """Wait until no other benchmark, of any user, has this GPU. The lock dies with its process."""
    path = Path(os.environ.get("LAYERS_LOCK_DIR", "/tmp")) / f"layers-gpu-{uuid}.lock"
    try:
        descriptor = os.open(path, os.O_RDONLY)  # O_CREAT is refused on another user's file.
    except FileNotFoundError:
        descriptor = os.open(path, os.O_RDONLY | os.O_CREAT)
        with suppress(OSError):
            os.fchmod(descriptor, 0o644)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            inform(f"waiting for another benchmark to release the GPU ({path})")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _read_file(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""
