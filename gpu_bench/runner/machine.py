"""Describe this machine, choose a core, and hold the GPU against other benchmarks."""

from __future__ import annotations

import fcntl
import os
import platform
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from layers.execution.node.gpu import Gpu, read_system_file

from .record import Machine

_KEEP_DRIVER = """
import ctypes, sys
ctypes.CDLL("libcuda.so.1").cuInit(0)
print(flush=True)
sys.stdin.read()
"""

# With huge pages, a copy's time depends less on where its pages happen to lie.
_STEADY_ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}

_STEERING = re.compile(
    r"(OMP|KMP|LIBOMPTARGET)_.*|CUDA_(LAUNCH_BLOCKING|MODULE_LOADING)|GLIBC_TUNABLES"
)
_IDLE_WATCH_SECONDS = 0.1


def describe_machine(gpu: Gpu | None) -> Machine:
    model = re.search(r"model name\s*:\s*(.*)", read_system_file("/proc/cpuinfo"))
    return Machine(
        host=platform.node(),
        cpu=model[1] if model else platform.machine(),
        cores=len(os.sched_getaffinity(0)),
        gpu=gpu["name"] if gpu else None,
        gpu_uuid=gpu["uuid"] if gpu else None,
        driver=gpu["driver"] if gpu else None,
        environment={k: v for k, v in sorted(os.environ.items()) if _STEERING.fullmatch(k)},
        added_environment=_list_additions() if gpu else {},
    )


def _list_additions() -> dict[str, str]:
    return {name: value for name, value in _STEADY_ENVIRONMENT.items() if name not in os.environ}


@contextmanager
def keep_driver_loaded() -> Iterator[None]:
    """Hold the driver open, which lets other processes start and end a third sooner."""
    argv = [sys.executable, "-I", "-S", "-c", _KEEP_DRIVER]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout
        keeper.stdout.readline()
        yield


def choose_core(gpu: Gpu) -> int:
    """Choose an idle core near the GPU.

    The order of preference follows from the GPU, so that its campaigns take the same core, and
    those on its neighbours take others. Core 0 comes last, since it serves most interrupts.
    """
    allowed = sorted(os.sched_getaffinity(0))
    mask = read_system_file(f"/sys/bus/pci/devices/{gpu['bus']}/local_cpus").replace(",", "")
    near = [core for core in allowed if int(mask or "0", 16) >> core & 1] or allowed
    random.Random(gpu["uuid"]).shuffle(near)
    before = _count_busy_ticks()
    time.sleep(_IDLE_WATCH_SECONDS)
    busy = {core for core, ticks in _count_busy_ticks().items() if ticks - before[core] > 1}
    return min(near, key=lambda core: (core in busy, core == 0))


def _count_busy_ticks() -> dict[int, int]:
    lines = re.findall(r"(?m)^cpu(\d+) (\d+) (\d+) (\d+)", read_system_file("/proc/stat"))
    return {int(core): sum(map(int, ticks)) for core, *ticks in lines}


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
