import os
import sys
import time
from pathlib import Path

import pytest

from layers import process
from layers.errors import TimedOut
from layers.run.workers import WorkerDied, Workers
from support import is_running


def shell(script, **options):
    return process.run(["bash", "-c", script], **{"timeout": 60, **options})


def in_worker(function):
    workers = Workers(lambda _: function())
    try:
        [(_, answer)] = workers.map([None], 1)
    finally:
        workers.close()
    return answer


def test_streams_status_and_stdin_are_kept_apart():
    ran = shell("cat; echo complaint >&2; exit 3", stdin=b"input")
    assert (ran.ending, ran.status, ran.out, ran.err) == ("exit", 3, "input", "complaint\n")


def test_arguments_meet_no_shell():
    word = "a b'\"$(touch x);é"
    assert process.run(["printf", "%s", word], timeout=60).out == word


def test_a_program_runs_in_a_scratch_folder_that_is_removed():
    folder = Path(shell("touch litter; pwd").out.strip())
    assert folder != Path.cwd() and not folder.exists()


def test_none_removes_a_variable(monkeypatch):
    monkeypatch.setenv("GONE", "1")
    assert shell("echo ${GONE:-unset} $NEW", env={"GONE": None, "NEW": "x"}).out == "unset x\n"


def test_a_signal_is_no_exit():
    ran = shell("kill -SEGV $$")
    assert (ran.ending, ran.status, ran.ok) == ("signal", -11, False)


def test_a_missing_program_is_reported():
    assert process.run(["/no/such/program"], timeout=60).ending == "unstartable"


def test_a_timeout_ends_the_whole_group():
    ran = shell("sleep 600 & echo $!; wait", timeout=2)
    assert ran.ending == "timeout"
    assert not is_running(int(ran.out))


def test_a_program_that_closes_its_streams_still_times_out():
    assert shell("exec >&- 2>&-; sleep 600", timeout=0.3).ending == "timeout"


def test_a_flood_is_cut_at_the_cap():
    ran = process.run(["yes"], timeout=60, output_limit=100_000)
    assert (ran.ending, len(ran.stdout)) == ("flood", 100_000)


def test_memory_is_limited():
    argv = [sys.executable, "-c", "bytearray(1 << 30)"]
    assert "MemoryError" in process.run(argv, timeout=60, memory_limit=256 << 20).err


@pytest.mark.parametrize("launcher", ["", "setsid"])
def test_processes_left_behind_are_noticed_and_ended(launcher):
    ran = in_worker(lambda: shell(f"{launcher} sleep 600 & sleep 0.2; echo $!"))
    assert ran.ok and ran.left_processes
    assert not is_running(int(ran.out))


def test_finished_children_are_not_taken_for_strays():
    assert not in_worker(lambda: shell("(true &); sleep 0.5")).left_processes


def test_time_limit_stops_code_in_this_process():
    with pytest.raises(TimedOut), process.time_limit(0.05):
        time.sleep(600)


def test_a_dead_worker_costs_only_its_own_task():
    workers = Workers(lambda number: os.kill(os.getpid(), 9) if number == 2 else number * 10)
    answers = dict(workers.map(range(6), 2))
    workers.close()
    assert isinstance(answers.pop(2), WorkerDied)
    assert answers == {0: 0, 1: 10, 3: 30, 4: 40, 5: 50}


def test_tasks_run_at_the_same_time(tmp_path):
    def meet(name):
        (tmp_path / name).touch()
        return shell(f"until [ -e {tmp_path}/a -a -e {tmp_path}/b ]; do sleep 0.01; done").ok

    workers = Workers(meet)
    assert dict(workers.map("ab", 2)) == {"a": True, "b": True}
    workers.close()
