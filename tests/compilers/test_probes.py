"""A release's features are learnt by trying them, and a regression is never excused."""

import pytest

from layers.compilers.feature_samples import list_open_samples
from layers.openmp.directives import read_directive
from layers.openmp.features import list_features
from support import run_layers, write_files, write_script

DIRECTIVES = "#pragma omp tile sizes(4)\n#pragma omp masked\n#pragma omp barrier\n"


def judge(folder, compiler, text=DIRECTIVES, env=None):
    write_files(folder, {"x.txt": text})
    arguments = ("x.txt", "--only", "parser", "--no-cache", "--compiler", compiler)
    return list(run_layers("run", *arguments, cwd=folder, env=env).outcomes("parser").values())


@pytest.mark.parametrize(("language", "sentinel"), [("c", "#pragma omp"), ("fortran", "!$omp")])
def test_each_sample_has_the_feature_that_it_stands_for(language, sentinel):
    for feature, text in list_open_samples(language, "", None).items():
        assert feature in list_features(read_directive(f"{sentinel} {text}"))


def test_a_release_is_asked_and_not_looked_up(tmp_path):
    """GCC 12 lacks `tile`, whatever number it gives itself."""
    body = '[[ $1 == -dumpversion ]] && exec echo 14; exec gcc "$@"'
    compiler = f"gcc:{write_script(tmp_path / 'cc', body)}"
    assert judge(tmp_path, compiler) == ["unsupported", "passed", "passed"]


def test_losing_a_feature_that_an_older_release_had_fails(tmp_path):
    wrapper = write_script(tmp_path / "cc", 'sed -i s/masked/lost/ *.c 2>/dev/null; exec gcc "$@"')
    assert judge(tmp_path, f"gcc:{wrapper}") == ["unsupported", "failed", "passed"]


def test_a_compiler_that_refuses_everything_is_excused_nothing(tmp_path):
    body = '[[ $1 == -dumpversion ]] && exec echo 12; echo "error: broken" >&2; exit 1'
    assert judge(tmp_path, f"gcc:{write_script(tmp_path / 'cc', body)}") == ["failed"] * 3


def test_answers_are_stored_and_a_damaged_record_is_made_anew(tmp_path):
    env = {"LAYERS_CACHE_DIR": str(tmp_path / "cache")}
    assert judge(tmp_path, "gcc", env=env)[0] == "unsupported"
    [record] = (tmp_path / "cache" / "probes").iterdir()
    record.write_text('{"c:tile": true}')
    assert judge(tmp_path, "gcc", env=env)[0] == "failed"
    record.write_text('{"c:ti')
    assert judge(tmp_path, "gcc", env=env)[0] == "unsupported"


def test_a_program_that_the_compiler_calls_unimplemented_is_unsupported(tmp_path):
    write_files(tmp_path, {"x.c": "void f(void) {\n#pragma omp barrier\n}\n"})
    outcomes = []
    for first in ("", "x.c:1:1: error: wrong"):
        refuse = f'{{ echo "{first}"; echo "x.c:2:1: sorry, unimplemented: it"; }} >&2; exit 1'
        body = f'[[ $* == *-fdump-tree* ]] || exec gcc "$@"; {refuse}'
        compiler = f"gcc:{write_script(tmp_path / 'cc', body)}"
        ran = run_layers("run", "x.c", "--only", "ast", "--compiler", compiler, cwd=tmp_path)
        outcomes += ran.outcomes("ast").values()
    assert outcomes == ["unsupported", "failed"]


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc:gcc-15", "clang:clang-23"])
def test_the_newest_releases_take_newer_directives(tmp_path, compiler):
    text = (
        "#pragma omp tile sizes(4)\n#pragma omp assume holds(len > 3)\n"
        "#pragma omp ordered doacross(sink : k - 3)\n#pragma omp dispatch novariants(len > 3)\n"
        "#pragma omp task if(g(len))\n"
    )
    assert judge(tmp_path, compiler, text) == ["passed"] * 5
