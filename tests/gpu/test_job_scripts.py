"""The scripts that go to each scheduler. A stand-in for its command keeps them, and refuses."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from support import write_script

SUBMIT = """
import sys
from pathlib import Path
from gpu_bench.remote import measure_elsewhere
from layers.errors import Unavailable
for number, place in enumerate(sys.argv[1:]):
    try:
        measure_elsewhere(Path("bundle"), Path("out.json"), place, print)
    except Unavailable:
        Path("script").rename(f"script-{number}")
"""
WANTED = {
    "pbs:queue=gpu": {
        "#PBS -l select=1:ncpus=1:mpiprocs=1:ngpus=1",
        "#PBS -l place=scatter:exclhost",
        "#PBS -q gpu",
    },
    "pbs:gpus=0": {"#PBS -l select=1:ncpus=1:mpiprocs=1"},
    "pbs:gpus=2,l=site=west": {
        "#PBS -l select=1:ncpus=1:mpiprocs=1:ngpus=2",
        '#PBS -l "site=west"',
    },
    "lsf:minutes=90": {"#BSUB -x", "#BSUB -n 1", "#BSUB -gpu num=1/task", "#BSUB -W 1:30"},
    "slurm": {"#SBATCH --exclusive", "#SBATCH --gpus-per-task=1"},
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with zipfile.ZipFile(folder / "bundle", "w") as bundle:
        bundle.writestr("plan.json", json.dumps({"plan": {"device": "cuda"}}))
    for command in ("qsub", "bsub", "sbatch"):
        write_script(folder / command, f'cp "$1" {folder}/script; exit 1')
    env = {**os.environ, "HOME": str(folder), "PATH": f"{folder}:{os.environ['PATH']}"}
    subprocess.run([sys.executable, "-c", SUBMIT, *WANTED], cwd=folder, env=env, check=True)
    return {place: (folder / f"script-{n}").read_text() for n, place in enumerate(WANTED)}


@pytest.mark.parametrize("place", WANTED)
def test_a_job_asks_for_a_gpu_and_a_node_of_its_own(scripts, place):
    assert WANTED[place] <= set(scripts[place].splitlines())
    assert "-nnodes" not in scripts[place]
    assert subprocess.run(["bash", "-n"], input=scripts[place], text=True).returncode == 0
