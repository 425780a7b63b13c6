"""Give a bundle one OpenMP runtime, the probes, and whatever else its programs link."""

from __future__ import annotations

import shutil
from pathlib import Path

from gpu_bench.bundles.rig import Rig
from gpu_bench.runner.stage import RUNTIME_LIBRARY
from layers.execution.artifacts import compile_support
from layers.execution.libraries import list_needed, list_runtime, walk_needed

_PROBES = Path(__file__).parent.parent / "probes"


class Libraries:
    """A bundle's `lib` folder. It holds links, which packing follows."""

    def __init__(self, rig: Rig, folder: Path):
        self._rig, self._folder = rig, folder
        folder.mkdir()
        probe = folder / "liblayers-probe.so"
        compile_support(_PROBES / "probe.c", probe, "-shared", "-ldl", "-lpthread")
        compile_support(_PROBES / "counter.c", folder / "liblayers-counter.so", "-shared", "-ldl")
        self.runtime = list_runtime(rig.runtime)
        if rig.cuda:
            include, cupti = rig.cuda.find_cupti()
            options = (f"-I{include}", f"-I{rig.cuda.prefix / 'include'}", str(cupti.resolve()))
            tracer = folder / "liblayers-tracer.so"
            compile_support(_PROBES / "tracer.c", tracer, "-shared", *options, "-ldl")
            self.runtime |= {name: cupti for name in list_needed(tracer) if "cupti" in name}
        for name, file in self.runtime.items():
            (folder / name).symlink_to(file)

    def supply(self, program: Path, env: dict[str, str], built_in: Path, place: Path) -> None:
        """Add what a program needs. It gets our runtime under whichever name it was linked to."""
        for name, file in walk_needed(program, env, stop_at=RUNTIME_LIBRARY):
            family = RUNTIME_LIBRARY.fullmatch(name)
            if family and family[1] != "libgomp":
                file = self._rig.runtime.find_library(f"{family[1].replace('iomp5', 'omp')}.so")
            if file and file.resolve().is_relative_to(built_in.resolve()):
                shutil.copy(file, place / name)
            elif file and not (self._folder / name).exists():
                (self._folder / name).symlink_to(file)
