import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import is_running, run_layers, write_files

pytestmark = pytest.mark.remote

# While the file HOLD exists, it leaves its process id there and waits to be interrupted.
PROGRAM = r"""#include <omp.h>
#include <stdio.h>
#include <unistd.h>
int main(void) {
  if (access(HOLD, F_OK) == 0) {
    FILE *file = fopen(HOLD, "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
    pause();
  }
  long a[1000], sum = 0;
  double start = omp_get_wtime();
#pragma omp target teams distribute parallel for map(from : a) num_teams(1) num_threads(2)
  for (int i = 0; i < 1000; i++) a[i] = 3 * i;
  printf("time: %.9f\n", omp_get_wtime() - start);
  for (int i = 0; i < 1000; i++) sum += a[i];
  printf("%ld\n", sum);
}
"""
BENCH = """sources = ["main.c"]
[timing]
source = "line"
pattern = 'time: (\\S+)'
unit = "s"
[output]
ignore = ["^time: "]
"""
CAMPAIGN = "it's here/campaign.json"


def write_benchmarks(folder):
    for name in ("first", "second"):
        source = f'#define HOLD "{folder}/hold-{name}"\n{PROGRAM}'
        write_files(folder, {f"{name}/main.c": source, f"{name}/bench.toml": BENCH})
    return ["bench", "first", "second", "--device", "host", "--samples", "2", "--out", CAMPAIGN]


def read_rows(folder):
    return json.loads((folder / CAMPAIGN).read_text())["rows"]


def assert_sound(ran):
    assert ran.status == 0, ran.out + ran.err
    assert [row["name"] for row in ran.report["rows"]] == ["first", "second"]
    assert all(row["outputs"]["candidate_matches"] for row in ran.report["rows"])


def test_both_sides_share_one_exclusive_job(tmp_path, slurm):
    place = "slurm:queue=bench,minutes=5"
    assert_sound(run_layers(*write_benchmarks(tmp_path), "--on", place, cwd=tmp_path, env=slurm))
    job = Path(slurm["SLURM_CONF"]).with_name("jobs").read_text().splitlines()[-1]
    # The job asks for one task, so only exclusive use gives it all four processors.
    assert all(part in job for part in ("JobState=COMPLETED", "TimeLimit=5", "ProcCnt=4"))


@pytest.mark.parametrize(("server", "place"), [("sshd", "ssh:node"), ("slurm", "slurm")])
def test_an_interrupted_campaign_keeps_its_finished_rows(tmp_path, request, server, place):
    env = request.getfixturevalue(server)
    arguments = [*write_benchmarks(tmp_path), "--on", place]
    (hold := tmp_path / "hold-second").touch()
    argv = [sys.executable, "-m", "layers", *arguments]
    with subprocess.Popen(argv, cwd=tmp_path, env={**os.environ, **env}) as run:
        while not hold.read_text().endswith("\n"):
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
    assert run.returncode == 128 + signal.SIGINT
    assert not is_running(int(hold.read_text()), patience=60)
    finished = read_rows(tmp_path)
    assert list(finished) == ["first"]
    hold.unlink()
    assert_sound(run_layers(*arguments, cwd=tmp_path, env=env))
    assert read_rows(tmp_path)["first"] == finished["first"]


@pytest.mark.parametrize(
    ("server", "place", "cause"),
    [("sshd", "ssh:nobody@node", "Permission denied"), ("slurm", "slurm:queue=none", "partition")],
)
def test_a_refusal_names_its_cause(tmp_path, request, server, place, cause):
    env = request.getfixturevalue(server)
    ran = run_layers(*write_benchmarks(tmp_path), "--on", place, cwd=tmp_path, env=env)
    assert ran.status == 3
    assert cause in ran.err
