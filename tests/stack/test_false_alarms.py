"""A shipped case meets one layer and a user's meets all, so try ours as a user's."""

import shutil

import pytest

from support import ROOT, run_layers

NOT_C = shutil.ignore_patterns("cxx", "fortran")  # refc declines them.


@pytest.mark.parametrize("shard", [1, 2, 3])
@pytest.mark.slow
def test_the_programs_that_run_rightly_raise_nothing_in_the_lower_layers(tmp_path, shard):
    shutil.copytree(ROOT / "cpu_equiv/cases", tmp_path / "own", ignore=NOT_C)
    ran = run_layers("run", "own", "--up-to", "lowering", "--shard", f"{shard}/3", cwd=tmp_path)
    assert ran.status == 0, ran.out
    assert set(ran.outcomes("lowering").values()) == {"passed"}
    assert len(ran.outcomes("lowering")) > 30
