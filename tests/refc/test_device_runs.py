"""Lowered programs run on libomptarget's host device, whose memory is apart from the host's."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from layers.evidence.generated import GeneratedFiles
from layers.execution.lowered import build_lowered
from layers.toolchains.llvm import find_llvm
from refc.stages import Compilation
from support import write_files

PROGRAMS = sorted((Path(__file__).parent / "device_programs").glob("*.c"))


def lower(source):
    files = Compilation(str(source)).lower()
    device = f"rex_lib_{source.stem}.cu"
    return GeneratedFiles(files, f"rose_{source.name}", device if device in files else None)


def build(folder, *sources, flags=()):
    (folder / "build").mkdir()
    units = {source: lower(source) for source in sources}
    options = {"timeout": 120, "flags": [*flags, "-lm"], "interleave": True}
    return build_lowered(units, find_llvm(), folder / "build", **options)


def run(built, cwd=None, **env):
    env = os.environ | built.env | env
    cwd = cwd or built.path.parent
    return subprocess.run([built.path], cwd=cwd, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_every_check_holds_whichever_thread_starts_first(source, tmp_path):
    # Only an optimiser acts on `__restrict__`.
    built = build(tmp_path, source, flags=["-O1"] if source.stem == "loops" else [])
    for order in ("ascending", "descending"):
        ran = run(built, LAYERS_GRID_ORDER=order)
        assert re.fullmatch(r"([1-9]\d+) of \1 checks hold\n", ran.stdout), ran.stdout + ran.stderr
        assert ran.returncode == 0


def test_declare_target_joins_files_and_keeps_their_statics_apart(tmp_path):
    common = """
        struct pair { int a, b; };
        #pragma omp declare target
        extern int scale;
        int weigh(struct pair);
        static int own = OWN;
        #pragma omp end declare target
        extern int offset;
        #pragma omp declare target link(offset)
    """
    files = {
        "common.h": common,
        "weigh.c": """#define OWN 100
            #include "common.h"
            int scale = 1, offset;
            int weigh(struct pair p) { return p.a * scale + p.b + own + offset; }
        """,
        "main.c": """#define OWN 2000
            #include <stdio.h>
            #include "common.h"
            int main(void) {
              int result;
              scale = 10, offset = 30000;
            #pragma omp target update to(scale)
            #pragma omp target map(from : result) map(to : offset)
              result = weigh((struct pair){5, 4}) + own;
              printf("%d\\n", result);
            }
        """,
    }
    write_files(tmp_path, files)
    assert run(build(tmp_path, tmp_path / "main.c", tmp_path / "weigh.c")).stdout == "32154\n"


def test_a_failed_offload_ends_the_program(tmp_path):
    source = """#include <stdio.h>
        int main(void) {
          int x = 0;
        #pragma omp target map(x)
          x = 1;
          printf("%d\\n", x);
        }
    """
    write_files(tmp_path, {"a.c": source})
    built = build(tmp_path, tmp_path / "a.c")
    assert run(built).stdout == "1\n"
    failures = {
        "can't open rex_lib_nvidia.cubin": run(built, cwd=tmp_path),
        "no host version": run(built, OMP_TARGET_OFFLOAD="disabled"),
    }
    built.image.write_bytes(b"no image at all")
    failures["offload error"] = run(built, OMP_TARGET_OFFLOAD="default")
    for message, ran in failures.items():
        assert (ran.returncode != 0, ran.stdout) == (True, "")
        assert message in ran.stderr
