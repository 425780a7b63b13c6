"""The in-process adapter: one parse for all layers, and faults that stay in their case."""

import time

import pytest

from layers.cases import Program
from layers.compilers.refc import Refc
from layers.config import CompilerSettings
from layers.errors import Crashed, Declined, Rejected, TimedOut
from layers.evidence.facts import VariableFact
from layers.workspace import Workspace
from refc import stages


@pytest.fixture
def refc(tmp_path):
    return Refc(CompilerSettings("refc"), Workspace(tmp_path, 60))


@pytest.fixture
def program(tmp_path):
    def write(name, directive="parallel", flags=()):
        path = tmp_path / f"{name}.c"
        path.write_text(f"void f(int n) {{\n#pragma omp {directive}\n  n++;\n}}\n")
        return Program(name, path, flags=flags)

    return write


def test_all_layers_share_one_reading_of_a_file(refc, program, monkeypatch):
    readings, preprocess = [], stages.preprocess
    monkeypatch.setattr(stages, "preprocess", lambda *a: readings.append(a) or preprocess(*a))
    case = program("once", "parallel num_threads(N)", flags=("-D", "N=3", "-lm"))
    assert refc.reprint_program(case)[0].lines == ("#pragma omp parallel num_threads(3)",)
    assert refc.build_tree(case).roots[0].statement.line == 3
    assert refc.analyse(case).constructs[0].variables == (VariableFact("n", "shared"),)
    files = refc.translate(case)
    assert "__kmpc_fork_call" in files.files[files.host]
    assert len(readings) == 1


def test_a_refusal_belongs_to_its_own_stage(refc, program):
    invalid, declined = program("invalid", "parallel default(none)"), program("new", "taskgraph")
    assert refc.build_tree(invalid).roots
    with pytest.raises(Rejected) as rejection:
        refc.analyse(invalid)
    assert rejection.value.diagnostics[0].line == 3
    assert refc.analyse(declined).constructs == ()
    with pytest.raises(Declined) as refusal:
        refc.translate(declined)
    assert refc.declares_unsupported(refusal.value.message)
    assert not refc.declares_unsupported("parallel")


@pytest.mark.parametrize(
    ("fault", "failure"), [(lambda _: 1 // 0, Crashed), (lambda _: time.sleep(600), TimedOut)]
)
def test_a_crash_or_a_hang_fails_one_case(refc, program, monkeypatch, fault, failure):
    with monkeypatch.context() as patch:
        patch.setattr(stages.Compilation, "lower", fault)
        patch.setattr(refc.workspace, "timeout", 1)
        with pytest.raises(failure):
            refc.translate(program("faulty"))
    assert refc.translate(program("sound")).host == "rose_sound.c"
