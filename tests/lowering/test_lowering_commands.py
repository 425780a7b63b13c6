"""`layers check`, the layer in a run, and `--against`, as their users run them."""

import re
import shlex
import shutil

import pytest

from layers.errors import UsageError
from layers.run.against import normalise
from lowering_tests.cli import check_files
from support import ROOT, run_layers, write_files, write_script

FILES = ROOT / "tests" / "lowering" / "files"
BOTH = ("rose_waves.c", "rex_lib_waves.cu")


def write_compiler(path, then=":"):
    """A compiler that always writes the sample's files."""
    names = " ".join(shlex.quote(str(FILES / name)) for name in BOTH)
    return f"rex:{write_script(path, f'cp {names} . && {then}')}"


def lower(folder, compiler, *arguments):
    if not (folder / "waves.c").exists():
        shutil.copy(FILES / "waves.c", folder)
    options = ("--only", "lowering", "-j", "1", "--compiler", compiler)
    return run_layers("run", "waves.c", *options, *arguments, cwd=folder)


def test_check_reports_a_finding_with_its_place(waves):
    waves.edit(("39, 547", "37, 547")).write()
    ran = run_layers("check", *BOTH, "--source", "waves.c", cwd=waves.folder)
    [finding] = ran.report["findings"]
    assert (ran.status, ran.report["schema"]) == (1, 1)
    assert (finding["code"], finding["file"]) == ("lowering.map-direction", "rose_waves.c")
    assert "37, 547" in waves.texts["host"].split("\n")[finding["line"] - 1]
    assert f"rose_waves.c:{finding['line']}" in ran.out


def test_check_says_what_it_left_out(waves):
    waves.write()
    ran = run_layers("check", "rose_waves.c", cwd=waves.folder)
    assert (ran.status, ran.report["findings"]) == (0, [])
    assert "without --source: fairness" in ran.out
    assert "without a device file: the kernels' parameters" in ran.out


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no offload code"),
        ("int main(void) { /* __tgt_target_kernel(); */ return 0; }", "no offload code"),
        ((FILES / "rose_waves.c").read_text()[:-40], "has no partner"),
        ("\0\1", "binary file"),
    ],
    ids=["empty", "plain", "cut off", "binary"],
)
def test_check_refuses_what_it_cannot_judge(tmp_path, text, complaint):
    write_files(tmp_path, {"rose_x.c": text})
    ran = run_layers("check", "rose_x.c", cwd=tmp_path)
    assert ran.status == 2
    assert "rose_x.c" in ran.err
    assert complaint in ran.err


def test_check_refuses_its_files_in_the_wrong_order():
    with pytest.raises(UsageError, match="the host file comes first"):
        check_files(FILES / BOTH[1], FILES / BOTH[0], None, [])


def test_files_are_read_however_they_were_saved(waves):
    waves.edit(("39, 547", "37, 547"))
    clean = [(f.code, f.line) for f in waves.check().findings]
    waves.folder /= "it's a földer"
    for role, saved in waves.texts.items():
        name = waves.names[role]
        text = saved.replace("Damps", "D\xe4mps").replace("#pragma", "#  pragma")
        data = text.replace("\n  ", "\n\t").replace("\n", "\r\n").rstrip().encode("latin-1")
        write_files(waves.folder, {name: data})
    ran = run_layers("check", *BOTH, "--source", "waves.c", cwd=waves.folder)
    assert [(f["code"], f["line"]) for f in ran.report["findings"]] == clean != []


@pytest.mark.parametrize(
    ("body", "code"),
    [(":", "compiler.no-evidence"), ('cp "${@: -1}" rose_waves.c', "lowering.region-missing")],
)
def test_a_compiler_that_lowers_nothing_fails(tmp_path, body, code):
    ran = lower(tmp_path, f"rex:{write_script(tmp_path / 'cc', body)}")
    assert ran.status == 1
    assert code in ran.codes("lowering")


@pytest.mark.parametrize(
    ("count", "status", "codes"),
    [("3", 0, set()), ("4", 1, {"lowering.kernel-count"}), ("many", 2, {"case.invalid"})],
)
def test_a_case_may_pin_its_count(tmp_path, count, status, codes):
    pin = f"// layers: kernels = {count}"
    write_files(tmp_path, {"waves.c": (FILES / "waves.c").read_text() + pin})
    ran = lower(tmp_path, write_compiler(tmp_path / "cc", f"echo '{pin}' >> rose_waves.c"))
    assert (ran.status, ran.codes("lowering")) == (status, codes)


def test_against_shows_changed_verdicts_and_lines_but_not_hashes(tmp_path):
    old = write_compiler(tmp_path / "old")
    renamed = "sed -i 's/__902__/__77__/g; s/OUT__1_/OUT__5_/g; s/_arg_0/_arg_4/g' *_waves.c*"
    same = lower(tmp_path, write_compiler(tmp_path / "same", renamed), "--against", old)
    assert same.status == 0
    assert (same.report["against"]["verdicts"], same.report["against"]["files"]) == ([], [])

    broken = write_compiler(
        tmp_path / "new", f"{renamed}; sed -i 's/39, 547/37, 547/' rose_waves.c"
    )
    ran = lower(tmp_path, broken, "--against", old)
    assert ran.status == 1
    assert "waves.c: passed -> failed (lowering.map-direction)" in ran.out
    [file] = ran.report["against"]["files"]
    assert re.findall(r"(?m)^([-+]) .*\{(.*)\}", file["diff"]) == [
        ("-", "800, 39, 547"),
        ("+", "800, 37, 547"),
    ]


def test_normalising_keeps_temporaries_and_the_users_names_apart():
    assert normalise("f(__t_3, __t_4, __t_3)", set()) == normalise("f(__t_8, __t_9, __t_8)", set())
    assert normalise("f(__t_3, __t_4, __t_3)", set()) != normalise("f(__t_3, __t_4, __t_4)", set())
    assert normalise("_row1", {"_row1", "_row2"}) != normalise("_row2", {"_row1", "_row2"})


def test_every_code_is_documented_and_has_a_test():
    tested = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    manual = (ROOT / "docs" / "layers" / "lowering.md").read_text()
    documented = set(re.findall(r"`lowering\.([a-z-]+)`", manual))
    source = "".join(path.read_text() for path in (ROOT / "lowering_tests").glob("*.py"))
    reported = set(re.findall(r'\b(?:report|Problem)\(\s*"([a-z-]+)"', source))
    assert len(reported) > 30
    assert reported <= documented
    assert {code for code in documented if f'{code}"' not in tested} == set()


SEVERAL = ROOT / "lowering_tests" / "cases" / "several_files"
OUTLINED = """int n = 4;
void rows(int *a, int width) {
#pragma omp parallel
#pragma omp single
#pragma omp task
#pragma omp target teams map(a[0 : width]) num_teams(width + 1)
  a[0] = n++;
}
"""


@pytest.mark.parametrize(
    ("edit", "codes"),
    [
        ("", set()),
        ("/rex_offload_init/d", {"lowering.init-missing"}),
        ("s/OUT__1__[0-9]*__s[a-z]*__/OUT__1__1__scale__/g", {"lowering.id-shared"}),
    ],
)
def test_every_file_of_a_program_is_judged(tmp_path, edit, codes):
    script = write_script(tmp_path / "cc", f'refc "$@" && sed -i "{edit}" r[oe]*_[ds]*.c*')
    options = ("--only", "lowering", "-j", "1", "--compiler", f"rex:{script}")
    ran = run_layers("run", SEVERAL / "driver.c", *options, cwd=tmp_path)
    assert ran.codes("lowering") - {"lowering.launch-wrong-id"} == codes


@pytest.mark.parametrize(
    ("edit", "codes"), [("", set()), ("s/ + 1/ + 2/", {"lowering.num-teams-changed"})]
)
def test_a_clause_is_traced_into_outlined_code(tmp_path, edit, codes):
    write_files(tmp_path, {"waves.c": OUTLINED})
    script = write_script(tmp_path / "cc", f'refc "$@" && sed -i "{edit}" rose_waves.c')
    ran = lower(tmp_path, f"rex:{script}")
    assert ran.codes("lowering") == codes
    assert ran.layer("lowering")["cases"][0]["notes"] == []
