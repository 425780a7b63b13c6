import shutil

import pytest

from gpu_bench.sweep.definition import SHIPPED
from gpu_bench.sweep.driver import DriverOutput, count_rows
from gpu_bench.sweep.report import find_knee, summarise
from support import run_layers

SMALL = ("--megabytes", "0.2", "--samples", "6")


@pytest.fixture
def own(tmp_path):
    """A copy of softmax, and a function that edits one of its files."""
    folder = shutil.copytree(SHIPPED / "softmax", tmp_path / "my sweep")

    def edit(name, old, new):
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new))
        return run_layers("sweep", folder, *SMALL, "--columns", "128,131", cwd=tmp_path)

    return edit


def test_softmax_reports_every_shape_and_draws_them(tmp_path):
    ran = run_layers("sweep", "softmax", *SMALL, "--plot", "curve.png", cwd=tmp_path)
    assert ran.status == 0
    rows = ran.report["rows"]
    assert [row["columns"] for row in rows] == [128, 256, 512, 1001, 1024, 2048, 4096]
    for row in rows:
        assert len(row["samples_ns"]) == 6
        assert row["gb_per_s"] == pytest.approx(8 / row["ns_per_element"])
        assert row["interval"][0] <= row["speedup"] <= row["interval"][1]
        assert 0 < row["max_rel_error"] < 2e-5
    assert all(word in ran.report["rig"] for word in ("VLEN", "clang", "commit", "6 samples"))
    assert "emulated" not in ran.report["rig"]
    assert not ran.report["warnings"]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_each_shape_moves_about_the_same_bytes():
    for columns in (128, 1001, 4096):
        assert count_rows(64, columns) * columns * 8 == pytest.approx(64e6, rel=0.001)


def test_risc_v_vectors_run_under_qemu_and_say_so(tmp_path):
    shape = ("--megabytes", "0.01", "--samples", "2", "--columns", "128")
    ran = run_layers(
        "sweep", "softmax", "--rig", "riscv-qemu", "--vlen", "512", *shape, cwd=tmp_path
    )
    assert ran.status == 0, ran.err
    for words in ("rv64,v=true,vlen=512", "VLEN 512 bits", "times are emulated"):
        assert words in ran.report["rig"]
    assert "warning: no shape leaves a vector tail" in ran.out


@pytest.mark.parametrize(
    ("old", "new", "wrong"),
    [
        ("i < columns; i++) out[i] *= scale", "i < columns / 4 * 4; i++) out[i] *= scale", [131]),
        ("1 / sum", "1.001f / sum", [128, 131]),
        ("1 / sum", "0 / (sum - sum)", [128, 131]),
    ],
)
def test_an_error_over_the_tolerance_fails(own, old, new, wrong):
    ran = own("vector.c", old, new)
    assert ran.status == 1
    assert [int(f["message"].split()[1]) for f in ran.report["findings"]] == wrong


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("sweep.toml", '"-O2"', '"-O0"', "-O0"),
        ("sweep.toml", '"-O2", ', "", "-O0"),
        ("sweep.toml", '"scalar.c"', '"scalar.c"\nflags = ["-O1"]', "the same flags"),
        (
            "scalar.c",
            "#define SCALAR_FUNCTION\n",
            "#define SCALAR_FUNCTION [[clang::optnone]]\n",
            "-O0",
        ),
        ("vector.c", "expf(in[i] - largest)", "exp2f(1.442695f * (in[i] - largest))", "same libm"),
        ("sweep.toml", "tolerance", "tolerence", "did you mean 'tolerance'"),
    ],
)
def test_an_unfair_or_misspelled_sweep_is_refused(own, name, old, new, complaint):
    ran = own(name, old, new)
    assert (ran.status, ran.report) == (2, None)
    assert complaint in ran.err


def make_row(columns, speedups):
    return summarise(1, columns, DriverOutput(256, 0.0, [(int(1000 * s), 1000) for s in speedups]))


def test_the_band_of_twenty_samples_runs_from_the_sixth_to_the_fifteenth():
    row = make_row(8, range(1, 21))
    assert (row.speedup, row.interval) == (10.5, (6, 15))


def test_a_knee_is_marked_only_where_the_bands_part():
    def find(*centres, noise):
        shapes = zip((128, 256, 512, 1024), centres, strict=True)
        return find_knee([make_row(c, [m - noise, m + noise] * 10) for c, m in shapes])

    assert find(3, 3, 2, 2, noise=0.1) == (256, 512)
    assert find(3, 3, 2, 2, noise=0.6) is None
    assert find(2, 3, 2, 3, noise=0.1) is None
