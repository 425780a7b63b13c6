from layers import registry
from layers.calibration.fault import DEVICE, HOST, editing, misreading
from layers.calibration.faults import FAULTS
from layers.calibration.trials import Trials
from layers.run.plan import Request, plan_cases
from layers.run.scheduler import open_run
from support import run_layers, write_files, write_script

PROGRAM = """#include <stdio.h>
int main(void) {
  int top = -9;
#if 0
#pragma omp barrier
#endif
#pragma omp paral\\
lel for \\
    reduction(max : top)
  for (int i = 1; i < 5; i++) top = -i > top ? -i : top;
  printf("%d\\n", top);
}
"""


def test_the_faults_are_distinct_and_reach_every_layer():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS) >= 60
    assert {fault.expected_layer for fault in FAULTS} == set(registry.LAYER_NAMES)


def test_a_sample_of_faults_is_caught_by_their_cheapest_layers(tmp_path):
    options = ("--up-to", "lowering", "--sample", "2", "--markdown", "matrix.md")
    ran = run_layers("calibrate", *options, cwd=tmp_path)
    assert ran.status == 0, ran.out
    layers = [name for name in registry.list_up_to("lowering") for _ in range(2)]
    assert [fault["expected_layer"] for fault in ran.report["faults"]] == layers
    assert [fault["caught_by"] for fault in ran.report["faults"]] == layers
    assert "8 of 8 faults were caught" in (tmp_path / "matrix.md").read_text()


def test_only_a_check_s_objection_to_a_real_change_is_a_catch(tmp_path):
    write_files(tmp_path, {"x.c": PROGRAM, "x.expected": "-1\n"})
    request = Request(paths=(tmp_path,), use_cache=False, keep_going=True)
    with open_run(request) as (config, compiler):
        plan = plan_cases(request, config)
        trials = Trials(request, config, compiler, plan)

        def judge(fault):
            trial = trials.try_fault(fault)
            return trial.caught_by or trial.problem

        assert trials.find_false_alarms(plan) == []
        assert judge(misreading("", "ast", "ast", "max", "min")) == "ast"
        assert judge(editing("", "cpu", HOST, "i = __lower_1", "i = 1 + __lower_1")) == "cpu"
        assert judge(editing("", "cpu", HOST, r"\Z", "\nint harmless;\n")) is None
        assert judge(editing("", "cpu", HOST, r"\Z", "\nint broken = absent;\n")) is None
        for idle in (
            editing("", "cpu", DEVICE, "no such text", ""),
            misreading("", "parser", "parser", "barrier", "flush"),
        ):
            assert judge(idle) == "the fault changed nothing"


def test_a_compiler_that_fails_with_no_fault_catches_nothing(tmp_path):
    body = 'refc "$@" && sed -i "/pragma omp/s/ reduction *([^)]*)//" rose_*'
    compiler = f"rex:{write_script(tmp_path / 'broken', body)}"
    ran = run_layers("calibrate", "-k", "max as min", "--compiler", compiler, cwd=tmp_path)
    assert ran.status == 1
    assert ran.report["false_alarms"]
    assert [fault["caught_by"] for fault in ran.report["faults"]] == [None]
