"""Contexts are valid around valid directives, and an error is traced to the directive at fault."""

import re
import shutil
from pathlib import Path

import pytest

from layers.cases import DirectiveCase
from layers.compilers import open_compiler
from layers.compilers.harness import build_context, pack_files
from layers.compilers.harness.batches import answer_in_batches
from layers.config import load_config
from layers.errors import Crashed, Diagnostic, NoEvidence, Rejected, TimedOut
from layers.evidence.reprints import Reprint
from layers.workspace import open_workspace

C_DIRECTIVES = [
    "for collapse(depth) ordered(3) schedule(dynamic, sizes[k] + 1)",
    "target map(to : grid[0 : 4][0 : 8], list->next->values[lo : hi - lo]) device(where.id)",
    "task depend(iterator(k = 0 : count), inout : rows[k][0 : 3]) priority(rank(k0, 2))",
    "parallel copyin(seed) reduction(merge : best) num_threads(*limit)",
    "simd aligned(data : WIDTH) linear(cursor : stride) simdlen(WIDTH)",
    "ordered depend(sink : row - 1, column + 2)",
    "scan exclusive(running)",
    "cancel taskgroup if(found)",
    "section",
    "atomic compare capture",
    "declare simd uniform(width) linear(at : width) aligned(base : 32)",
    "declare reduction(widest : struct span : omp_out.high = omp_in.high)",
    "declare variant(fast) match(device = {kind(cpu)})",
    "end declare target",
    "task detach(done)",
]
CXX_DIRECTIVES = [
    "parallel firstprivate(app::io::level) shared(::total)",
    "taskloop grainsize(static_cast<long>(config::grain))",
    "declare simd linear(ref(element))",
]
FORTRAN_DIRECTIVES = [
    "!$omp target map(to : field(1 : 16, 1 : n), mesh%cells(1 : m))",
    "!$omp parallel default(none) if(ready .and. n > 2) reduction(.or. : any_left)",
    "!$omp parallel copyin(/state/, seed)",
    "!$omp do collapse(levels) reduction(tally : hits)",
    "!$omp end single copyprivate(answer)",
    "!$omp end target data",
    "!$omp scan inclusive(running)",
    "!$omp declare variant(slow : fast) match(device = {kind(host)})",
    "!$omp task detach(done)",
    "C$OMP PARALLELDOPRIVATE(X)",
]


def ask(choice, texts, language="c"):
    texts = [text if language == "fortran" else f"#pragma omp {text}" for text in texts]
    cases = [DirectiveCase(text, Path("x.txt"), 1, text, language) for text in texts]
    with open_workspace(30) as workspace:
        return open_compiler(choice, load_config(), workspace).reprint_directives(cases)


def list_refused(choice, texts, language):
    answers = zip(texts, ask(choice, texts, language), strict=True)
    return {text: str(answer) for text, answer in answers if not isinstance(answer, Reprint)}


@pytest.mark.parametrize("choice", ["clang", "gcc"])
def test_c_and_cxx_contexts_are_valid(choice):
    assert list_refused(choice, C_DIRECTIVES, "c") == {}
    assert list_refused(choice, CXX_DIRECTIVES, "c++") == {}


@pytest.mark.skipif(not shutil.which("gfortran"), reason="apt-get install gfortran")
def test_fortran_contexts_are_valid():
    assert list_refused("gcc", FORTRAN_DIRECTIVES, "fortran") == {}


@pytest.mark.parametrize("choice", ["clang", "gcc"])
@pytest.mark.parametrize(
    "broken",
    ["parallel private(x", "parallel if(n) { {", "parallel } }", "parallel /* open", "scan"],
)
def test_a_broken_directive_spares_its_neighbours(choice, broken):
    before, own, after = ask(choice, ["parallel shared(x)", broken, "task untied"])
    assert isinstance(own, Rejected)
    assert before.lines == ("#pragma omp parallel shared(x)",)
    assert after.lines == ("#pragma omp task untied",)


@pytest.mark.skipif(not shutil.which("gfortran"), reason="apt-get install gfortran")
def test_a_broken_fortran_directive_spares_its_neighbours():
    texts = ["!$omp parallel foo", "!$omp barrier", "!$omp end do junk", "!$omp task untied"]
    kinds = [type(answer) for answer in ask("gcc", texts, "fortran")]
    assert kinds == [Rejected, Reprint, Rejected, Reprint]


@pytest.mark.parametrize("choice", ["clang", "gcc"])
def test_directives_that_affect_a_file_do_not_meet(choice):
    texts = [
        *(
            "requires atomic_default_mem_order(seq_cst)",
            "requires atomic_default_mem_order(relaxed)",
        ),
        *("critical(lock) hint(1)", "critical(lock) hint(2)", "critical(lock)"),
        *("declare target link(table)", "declare target(table)"),
    ]
    assert list_refused(choice, texts, "c") == {}


def attribute(*errors, neighbours=0):
    """Each error is a message and its distance from the first directive's line."""
    [file] = pack_files([build_context("#pragma omp ordered", "c")] * (1 + neighbours))
    line = file.text.split("\n").index("#pragma omp ordered") + 1
    found = [Diagnostic(message, file.name, line + offset) for message, offset in errors]
    return file.attribute(found, "", re.compile("nested"))


def test_only_an_error_of_its_own_rejects_a_directive():
    assert isinstance(attribute(("bad clause", 0))[0], Rejected)
    assert isinstance(attribute(("bad clause", 0), ("a consequence", -1))[0], Rejected)
    assert isinstance(attribute(("bad loop", -1), ("a consequence", 0))[0], NoEvidence)
    assert isinstance(attribute(("bad statement", 1))[0], NoEvidence)
    assert isinstance(attribute(("wrongly nested", 0))[0], NoEvidence)
    assert attribute(("bad statement", 1), neighbours=1) == {}


@pytest.mark.parametrize("failure", [Crashed, TimedOut])
def test_bisection_finds_each_culprit_in_few_processes(failure):
    batches = []

    def attempt(items, _seconds):
        batches.append(items)
        if {7, 300} & set(items):
            raise failure("down")
        return {position: item * 2 for position, item in enumerate(items)}

    answers = answer_in_batches(range(512), attempt, 60)
    assert [i for i, answer in enumerate(answers) if answer != i * 2] == [7, 300]
    assert isinstance(answers[7], failure)
    assert len(batches) < 40


def test_a_compiler_that_refuses_everything_rejects_no_directive():
    def attempt(_items, _seconds):
        raise Rejected("unknown option")

    assert {type(answer) for answer in answer_in_batches(range(9), attempt, 60)} == {NoEvidence}
