import re
import subprocess

import pytest

from cpu_equiv.fuzz.families import FAMILIES, rebuild
from cpu_equiv.fuzz.generation import generate
from cpu_equiv.fuzz.packs import try_samples
from cpu_equiv.fuzz.recipes import list_values
from cpu_equiv.fuzz.samples import END_MARK, Sample, write_pack
from cpu_equiv.fuzz.shrinking import Shrinker
from layers.cases import USUAL_SUFFIXES
from layers.run.plan import Request
from layers.run.scheduler import open_run
from support import run_layers, write_script


@pytest.fixture(scope="module")
def constructs():
    return generate(7, range(400))


def test_a_seed_fixes_each_construct(constructs):
    assert generate(7, range(390, 400)) == constructs[390:]
    assert generate(8, range(390, 400)) != constructs[390:]
    assert len({built.sample for built in constructs}) > 380


def test_a_recipe_builds_its_sample_again(constructs):
    assert all(rebuild(list_values(built.recipe)) == built for built in constructs)


@pytest.mark.parametrize(
    ("language", "command"),
    [
        ("c", "gcc -fsanitize=undefined,float-cast-overflow"),
        ("c++", "g++ -fsanitize=undefined"),
        ("fortran", "gfortran -fcheck=bounds,do -ffree-line-length-none"),
    ],
)
def test_the_oracle_agrees_with_a_serial_build_and_nothing_is_undefined(
    constructs, tmp_path, language, command
):
    """Without OpenMP there are no private copies, thread numbers or scans."""
    samples = [
        built.sample
        for built in constructs
        if built.sample.language == language
        and "sharing" not in built.recipe["family"].value
        and not re.search("omp_|scan", "".join(built.sample.body))
    ]
    assert len(samples) > 20
    (pack := tmp_path / f"pack{USUAL_SUFFIXES[language]}").write_text(write_pack(samples)[0])
    subprocess.run([*command.split(), "-w", pack], cwd=tmp_path, check=True)
    ran = subprocess.run(["./a.out", "0", ""], cwd=tmp_path, capture_output=True, text=True)
    assert not ran.stderr
    assert ran.stdout.split(f"{END_MARK}\n")[:-1] == [sample.expected for sample in samples]


def test_each_family_is_drawn_and_only_in_the_languages_asked_for(constructs):
    drawn = {built.recipe["family"].value for built in constructs}
    assert drawn == {name for families in FAMILIES.values() for name in families}
    assert {built.sample.language for built in generate(7, range(20), ["fortran"])} == {"fortran"}


def test_one_bad_sample_leaves_the_others_in_its_pack_alone():
    good = Sample(('printf("1\\n");',), "1\n")
    wrong, crashing = Sample(good.body, "2\n"), Sample(("abort();",), "")
    refused = Sample(("undeclared++;",), "")
    with open_run(Request(compiler="gcc")) as (_, gcc):
        symptoms = try_samples([good, crashing, good, refused, wrong, good, crashing], gcc)
    assert symptoms == {1: "wrong answer", 3: "build failure", 4: "wrong answer", 6: "wrong answer"}


def edit_sources(folder, edit):
    """A GCC that first applies a sed script to what it compiles."""
    body = f"""for word; do
  case $word in *.c) sed '{edit}' "$word" > edited.c; word=edited.c;; esac; words+=("$word")
done
exec gcc "${{words[@]}}" """
    return f"gcc:{write_script(folder / 'edited-gcc', body)}"


def test_shrinking_finds_the_traits_that_matter(tmp_path):
    tangled = {"family": "loop", "depth": 2, "counter.0": "long", "strided.0": True}
    tangled |= {"counter.1": "short", "test.1": "inclusive", "schedule": "guided", "threads": 3}
    with open_run(Request(compiler=edit_sources(tmp_path, "s/ <= / < /"))) as (_, compiler):
        shrinker = Shrinker(compiler, "wrong answer")
        smallest = shrinker.shrink(rebuild(tangled))
        signature = shrinker.describe(smallest)
    assert smallest == rebuild({"test.0": "inclusive"})
    assert signature.covers(rebuild(tangled))
    assert not signature.covers(rebuild({**tangled, "test.1": "strict"}))


def test_a_fault_is_saved_once_as_a_case_that_replays(tmp_path):
    compiler = edit_sources(tmp_path, "s/ + i + 10/ + i/; s/= i + 10/= i/")
    options = ("--compiler", compiler, "--seed", "3", "--count", "12", "--language", "c", "-j1")
    ran = run_layers("fuzz", *options, "--out", "found", cwd=tmp_path, report=False)
    assert ran.status == 1
    cases = list((tmp_path / "found").glob("*.c"))
    assert cases
    assert all(len(case.read_text().splitlines()) <= 25 for case in cases)
    replayed = run_layers("run", "found", "--only", "cpu", "--compiler", compiler, cwd=tmp_path)
    assert len(replayed.outcomes("cpu")) == len(cases)
    assert "passed" not in replayed.outcomes("cpu").values()


def test_refc_has_no_fault(tmp_path):
    ran = run_layers("fuzz", "--seed", "1", "--count", "60", "-j1", cwd=tmp_path, report=False)
    assert (ran.status, list(tmp_path.iterdir())) == (0, [])
    assert "0 distinct faults" in ran.out


def test_bad_usage(tmp_path):
    (tmp_path / "file").touch()
    ran = run_layers("fuzz", "--out", "file/below", cwd=tmp_path, report=False)
    assert ran.status == 2
    assert "not a writable folder" in ran.err
    ran = run_layers("fuzz", "--language", "fortran", cwd=tmp_path, report=False)
    assert (ran.status, ran.err) == (2, "layers: refc builds no fortran programs\n")
