import tomllib

from support import write_files


def read_entries(project):
    return tomllib.loads((project.folder / "known-failures.toml").read_text())


def test_only_new_failures_gate_once_old_ones_are_accepted(project):
    project.set_faults(a="reject")
    assert project.run("list.txt").status == 1
    assert not (project.folder / "known-failures.toml").exists()
    assert project.run("list.txt", "--accept-failures").status == 0
    record = read_entries(project)
    assert record["version"] == 1
    assert [(e["compiler"], e["layer"], e["case"], e["code"]) for e in record["failure"]] == [
        ("echo", "parser", "list.txt::#pragma omp parallel private(a)", "parser.valid-rejected")
    ]
    known = project.run("list.txt")
    assert (known.status, next(iter(known.outcomes("parser").values()))) == (0, "xfailed")
    project.set_faults(a="reject", d="reject")
    assert project.run("list.txt").status == 1


def test_a_known_case_that_fails_in_a_new_way_gates(project):
    project.set_faults(a="reject")
    project.run("list.txt", "--accept-failures")
    project.set_faults(a="drop")
    assert project.run("list.txt").status == 1


def test_a_known_failure_that_passes_fails_the_run_until_it_is_accepted(project):
    project.set_faults(a="reject")
    project.run("list.txt", "--accept-failures")
    project.set_faults()
    ran = project.run("list.txt")
    assert (ran.status, next(iter(ran.outcomes("parser").values()))) == (1, "xpassed")
    assert project.run("list.txt", "--accept-failures").status == 0
    assert not read_entries(project).get("failure")
    assert project.run("list.txt").status == 0


def test_entries_follow_a_directive_that_moves_and_not_another_compiler(project):
    project.set_faults(a="reject")
    project.run("list.txt", "--accept-failures")
    text = (project.folder / "list.txt").read_text()
    settings = 'compiler = "echo"\n[compilers.other]\nkind = "echo"\n'
    write_files(project.folder, {"list.txt": f"\n\nmoved down\n{text}", "layers.toml": settings})
    assert project.run("list.txt").status == 0
    assert project.run("list.txt", "--compiler", "other").status == 1


def test_accepting_keeps_comments_reasons_and_the_entries_of_cases_not_run(project):
    kept = (
        '# ours\nversion = 1\n\n[[failure]]\ncompiler = "echo"\nlayer = "cpu"\ncase = "x.c"\n'
        'code = "cpu.wrong-output"\nreason = "tracked upstream"  # since 19\n'
    )
    write_files(project.folder, {"known-failures.toml": kept})
    project.set_faults(b="reject")
    project.run("list.txt", "--accept-failures")
    assert (project.folder / "known-failures.toml").read_text().startswith(kept)
    assert len(read_entries(project)["failure"]) == 2


def test_a_list_from_a_later_release_or_with_a_misspelled_key_is_refused(project):
    for text, complaint in (
        ("version = 2\n", "known-failures.toml:1: format version 2"),
        ("version = 1\n[[failure]]\ncompilr = 'echo'\n", ":3: unknown key 'compilr'"),
    ):
        write_files(project.folder, {"known-failures.toml": text})
        ran = project.run("list.txt", "--accept-failures")
        assert ran.status == 2
        assert complaint in ran.err
        assert (project.folder / "known-failures.toml").read_text() == text
