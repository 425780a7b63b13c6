"""Continuation lines and the language of a directive in a list."""

import pytest

from layers.cases.directive_lists import read_directive_list


def read_one(folder, content):
    (folder / "a.txt").write_text(content)
    [case] = read_directive_list(folder / "a.txt", "a.txt")
    return case


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("#pragma omp for\\\n  nowait", "#pragma omp for nowait"),
        ("#pragma omp for no\\\nwait", "#pragma omp for nowait"),
        ("!$omp do & ! don't wait\n!$omp nowait", "!$omp do nowait"),
        ("!$omp do no&\n  !$omp&wait", "!$omp do nowait"),
        ("!$omp error message('!') &\n!$omp at(x)", "!$omp error message('!') at(x)"),
        ("c$omp do ! why\nc$omp+ nowait", "c$omp do nowait"),
    ],
)
def test_continuations_are_joined(tmp_path, content, text):
    assert read_one(tmp_path, content).text.split() == text.split()


@pytest.mark.parametrize(
    ("content", "language"),
    [
        ("#pragma omp for private(ns::x)", "c++"),
        ("#pragma omp for private(::x)", "c++"),
        ("#pragma omp task if(static_cast<int>(n))", "c++"),
        ("#pragma omp target update to(a[n::m])", "c"),
        ('#pragma omp error message("a::b")', "c"),
        ("LANGUAGE: c\n#pragma omp for private(ns::x)", "c"),
    ],
)
def test_cxx_is_recognised_unless_the_list_states_its_language(tmp_path, content, language):
    assert read_one(tmp_path, content).language == language
