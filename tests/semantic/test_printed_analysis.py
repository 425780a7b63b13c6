"""Faults of a compiler that prints its analysis, seeded by editing what refc really printed."""

import subprocess

import pytest

from layers.cases import Program
from layers.compilers import open_compiler
from layers.config import Config
from layers.layer import Context
from layers.workspace import open_workspace
from semantic_tests import LAYER
from support import BIN, write_files, write_script

SOURCE = """\
enum { ROWS = 4 };
struct pair { int u, v; };
void work(int *p, int n) {
  int grid[ROWS][2 * 3], last, i;
  struct pair both;
#pragma omp target map(always, to: p[0:n])
  grid[1][2] = both.u = p[1];
#pragma omp parallel for lastprivate(last)
  for (i = 0; i < n; i++) last = p[i];
#pragma omp barrier
#pragma omp target teams
  p[0] = n;
}
"""
LOOP = "parallel for lastprivate(last) shared(parallel: last) shared(n, p) private(i)"


def split(outer, inner):
    return f"parallel {outer}\n#pragma omp for {inner}"


EDITS = {
    "nothing": ("", "", None),
    "a whole section": ("grid,", "grid[0:4][0:6],", None),
    "open bounds": ("grid,", "grid[:][:],", None),
    "a right split": (LOOP, split("shared(n, p, last)", "lastprivate(last) private(i)"), None),
    "a counter on the team": (LOOP, split("shared(n, p) private(i)", "lastprivate(last)"), None),
    "dropped directive": ("#pragma omp barrier", "", "construct-missing"),
    "dropped leaf": ("target teams", "target", "construct-missing"),
    "invented clause": ("parallel for", "parallel for num_threads(1)", "clause-invented"),
    "invented switch": ("target map", "target nowait map", "clause-invented"),
    "invented modifier": ("map(tofrom: grid", "map(close, tofrom: grid", "clause-invented"),
    "lost modifier": ("always, to", "to", "clause-changed"),
    "shorter map": ("grid,", "grid[0:1],", "map-extent"),
    "shorter rows": ("grid,", "grid[0:4][0:5],", "map-extent"),
    "later start": ("grid,", "grid[1:],", "map-extent"),
    "one member": ("both)", "both.v)", "map-extent"),
    "a pointer with a length": ("tofrom: p[:0]", "to: p[:1]", "map-extent"),
    "shorter written map": ("p[0:n]", "p[0:1]", "map-extent"),
    "swapped parts": (
        LOOP,
        split("lastprivate(last) private(i)", "shared(n, p, last)"),
        "sharing-wrong",
    ),
    "swapped modifiers": ("shared(parallel: last)", "shared(for: last)", "sharing-wrong"),
    "no taker": ("private(i)", "private(i) shared(for: n)", "clause-misplaced"),
    "a copy that swallows": ("shared(parallel: last)", "private(parallel: last)", "sharing-wrong"),
}


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("analysed")
    write_files(folder, {"x.c": SOURCE})
    options = ("-rose:openmp:analyzing", "-rose:skipfinalCompileStep")
    subprocess.run([BIN / "refc", *options, "x.c"], cwd=folder, check=True)
    return (folder / "rose_x.c").read_text()


@pytest.mark.parametrize(("old", "new", "code"), EDITS.values(), ids=EDITS)
def test_an_edit_of_the_analysis_is_judged(analysed, tmp_path, monkeypatch, old, new, code):
    assert old in analysed
    write_files(tmp_path, {"x.c": SOURCE, "edited.c": analysed.replace(old, new, 1)})
    script = write_script(tmp_path / "compiler", f"cp {tmp_path}/edited.c rose_x.c")
    monkeypatch.setattr("layers.compilers.rex.probes.Probes.refuse_copying", lambda *_: None)
    with open_workspace() as workspace:
        compiler = open_compiler(f"rex:{script}", Config(tmp_path), workspace)
        verdict = LAYER.check(Program("x.c", tmp_path / "x.c"), Context(compiler))
    codes = {finding.code.removeprefix("semantic.") for finding in verdict.findings}
    assert code in codes if code else not codes
