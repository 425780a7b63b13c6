"""Host constructs: outlined functions, paired calls and barriers."""

import sys

import pytest

BARRIER = "  __kmpc_barrier(0, *__global_tid); "
FINI = "  __kmpc_for_static_fini(0, *__global_tid);\n"
END_SINGLE = "    __kmpc_end_single(0, *__global_tid);\n"
CRITICAL = "  __kmpc_critical(0, *__global_tid, &lock);\n"
END_CRITICAL = CRITICAL.replace("critical", "end_critical")
FORK = "  __kmpc_fork_call(0, 1, OUT__2__431__work__15__, &a);\n"
SINGLE = "  if (__kmpc_single"
THREE_THREADS = ("source", "parallel\n  a[2]", "parallel num_threads(3)\n  a[2]")

FAULTS = [
    ("outlined-missing", [(FORK, "a[2] = 1;")]),
    ("outlined-missing", [(FORK, "OUT__2__431__work__15__(0, 0, &a);")]),
    ("outlined-missing", [(FORK, f"if (0) {FORK}")]),
    ("outlined-missing", [("1, OUT__2__431__work__15__, &a", "2, OUT__1__431__work__2__, &a, &n")]),
    ("outlined-missing", [(FORK, f"if (n) {FORK}")]),
    ("num-threads-changed", [THREE_THREADS]),
    ("num-threads-changed", [THREE_THREADS, (FORK, f"__kmpc_push_num_threads(0, 0, 2); {FORK}")]),
    ("fork-unexpected", [(FORK, FORK * 2)]),
    ("fork-arguments", [("(0, 2, OUT", "(0, 1, OUT")]),
    (
        "fork-arguments",
        [("(0, 2, OUT__1__431__work__2__, &a, &n", "(0, 1, OUT__1__431__work__2__, &a")],
    ),
    ("call-unpaired", [(FINI, "")]),
    ("call-unpaired", [(FINI, f"if (last) {FINI}")]),
    ("call-unpaired", [(END_SINGLE, f"// {END_SINGLE}")]),
    ("call-unpaired", [(f"{END_SINGLE}  }}", f"}}\n{END_SINGLE}")]),
    (
        "call-unpaired",
        [(CRITICAL, END_CRITICAL), ("a[1]++;\n" + END_CRITICAL, "a[1]++;" + CRITICAL)],
    ),
    ("call-unpaired", [(END_CRITICAL, END_CRITICAL.replace("&lock", "&other_lock"))]),
    ("call-unpaired", [("a[1]++;", "if (a[1]++) return;")]),
    (
        "call-unpaired",
        [("a[1]++;", "if (a[1]++) goto out;"), (END_CRITICAL, f"{END_CRITICAL} out:;")],
    ),
    ("call-unpaired", [("while (__kmpc_dispatch_next_4(…))", "")]),
    ("call-missing", [("  a[1]++;", "#pragma omp atomic\n  a[1]++;")]),
    ("call-missing", [(CRITICAL, ""), (END_CRITICAL, "")]),
    ("barrier-missing", [(f"{BARRIER}/* for */", "")]),
    ("barrier-missing", [(f"{BARRIER}/* single */", f"/* {BARRIER} */")]),
    ("barrier-missing", [(f"{BARRIER}/* written */", "")]),
    ("barrier-missing", [(f"{BARRIER}/* written */", f"if (last) {BARRIER}")]),
    ("barrier-missing", [(f"{BARRIER}/* for */", f"if (last) {BARRIER}")]),
    (
        "barrier-missing",
        [(f"{BARRIER}/* for */", ""), ("a[*np__] = 0;", f"a[*np__] = 0;{BARRIER}")],
    ),
    (
        "barrier-missing",
        [(f"{BARRIER}/* for */", ""), ("  for (int i = low", f"{BARRIER}for (int i = low")],
    ),
    ("barrier-missing", [(f"{BARRIER}/* single */", ""), (END_SINGLE, END_SINGLE + BARRIER)]),
    ("barrier-missing", [("source", " nowait", "")]),
    ("barrier-unexpected", [(SINGLE, BARRIER + SINGLE)]),
]

LOOK_ALIKES = [
    [],
    [("a[1]++;", "void *to = &&on; goto *to; on: a[1]++;")],
    [("a[1]++;", "void *to[] = {&&on}; goto *to[0]; on: a[1]++;")],
    [THREE_THREADS, (FORK, f"__kmpc_push_num_threads(0, 0, 1 + 2); {FORK}")],
    [(SINGLE, f"/* {BARRIER} */\n#if 0\n{BARRIER}{FORK}\n#endif\n{SINGLE}")],
    [(f"{BARRIER}/* for */", ""), ("source", "omp for\n", "omp for nowait\n")],
    [
        (
            f"{SINGLE}(0, *__global_tid))",
            "int chosen = __kmpc_single(0, *__global_tid); if (chosen != 0)",
        )
    ],
    [(FORK, FORK.replace("OUT", "(void (*)(int *, int *, ...))&OUT"))],
    [
        (
            FORK,
            f"if (n) {FORK} else {{ __kmpc_serialized_parallel(0, 0); OUT__2__431__work__15__(0, "
            f"0, &a); __kmpc_end_serialized_parallel(0, 0); }}",
        ),
        ("source", "parallel\n  a[2]", "parallel if (n)\n  a[2]"),
    ],
    [(FINI, f"{{ {FINI} }}"), (END_CRITICAL, END_CRITICAL.replace("&lock", "(void *)lock"))],
]


@pytest.mark.parametrize(("code", "edits"), FAULTS)
def test_a_fault_is_found_alone(team, code, edits):
    assert team.edit(*edits).codes() == {code}


@pytest.mark.parametrize("edits", LOOK_ALIKES)
def test_a_look_alike_passes_with_nothing_left_undecided(team, edits):
    result = team.edit(*edits).check()
    assert (result.findings, result.notes) == ([], [])


def test_outlined_functions_may_lie_in_their_own_file(team):
    outlined, start, rest = team.texts["host"].partition("void work(")
    team.texts["host"] = f'#include "rex_kmp.h"\n{start}{rest}'
    assert "another file" in team.check().notes[0]
    (team.folder / "rex_lib_team.c").write_text(outlined.replace(FINI, ""))
    assert team.codes() == {"call-unpaired"}


def test_a_task_s_entry_may_only_forward_to_its_outlined_body(team):
    entry = """static void OUT__3__431__work__15__(int **ap__) {
      __kmpc_atomic_start(); (*ap__)[2] += 1; __kmpc_atomic_end();
    }
    static int entry(int thread, void **task) { OUT__3__431__work__15__(task[0]); return 0; }
    void work("""
    team.edit(
        ("source", "parallel\n  a[2] = 1", "task\n#pragma omp atomic\n  a[2] += 1"),
        (FORK, "__kmpc_omp_task(0, 0, __kmpc_omp_task_alloc(0, 0, 1, 40, 8, entry));"),
        ("void work(", entry),
    )
    assert team.codes() == set()
    assert team.edit(("__kmpc_atomic_start();", ""), ("__kmpc_atomic_end();", "")).codes() == {
        "atomic-lost"
    }


def test_a_long_chain_of_branches_leaves_the_recursion_limit_as_it_was(team):
    limit = sys.getrecursionlimit()
    chain = " else ".join(f"if (n == {number}) a[0] = 1;" for number in range(600))
    assert team.edit((FORK, chain + FORK)).codes() == set()
    assert sys.getrecursionlimit() == limit


def test_the_names_of_the_lifecycle_calls_are_still_found_among_the_evidence():
    from layers.evidence.offload import FINI, INIT

    assert (INIT, FINI) == ("rex_offload_init", "rex_offload_fini")
