"""The table of directives and clauses agrees with itself, and brackets match."""

import pytest

from layers.openmp import specification as spec
from layers.openmp.brackets import PARENTHESES, WITH_ANGLES, find_closer, split_outside
from layers.openmp.entries import Role, Trait
from layers.openmp.table import CLAUSE_ENTRIES, DIRECTIVE_ENTRIES


def test_each_word_has_one_entry():
    assert len(spec.CLAUSE_TABLE) == len(CLAUSE_ENTRIES)
    assert len(spec.DIRECTIVE_TABLE) == len(DIRECTIVE_ENTRIES)


def test_no_clause_is_older_than_a_directive_that_takes_it():
    for leaf, clauses in spec.CLAUSES_OF.items():
        assert all(since >= spec.DIRECTIVES[leaf] for since in clauses.values()), leaf


def test_every_follower_is_a_directive():
    assert set().union(*spec.FOLLOWERS.values()) <= spec.DIRECTIVES.keys()


def test_sets_of_words_follow_from_the_table():
    assert spec.list_directives(Role.TEAM | Role.TASK) == {"parallel", "teams", "task", "taskloop"}
    assert spec.list_clauses(Trait.LAUNCH_SIZE) == {"num_teams", "num_threads", "thread_limit"}
    assert spec.list_takers("thread_limit", openmp="5.0") == {"teams"}
    assert spec.list_takers("thread_limit") == {"teams", "target"}


@pytest.mark.parametrize(("text", "closer"), [("(a[1])b", 5), ("(a)(b)", 2), ("((a)", 4)])
def test_the_closer_is_found_or_the_length_is_given(text, closer):
    assert find_closer(text, 0) == closer


def test_only_the_chosen_brackets_enclose():
    assert list(map("".join, split_outside("a<b,c>,d", ",", WITH_ANGLES))) == ["a<b,c>", "d"]
    assert len(split_outside("a<b,c>,d", ",", PARENTHESES)) == 3
