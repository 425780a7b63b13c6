"""Two sides that agree on an empty answer get no clean verdict."""

import pytest

from gpu_bench.verdicts.emptiness import check_substance, check_written_files


@pytest.mark.parametrize(
    ("printed", "code"),
    [
        ("FAIL", "gpu.self-check-failed"),
        ("sum 1.5\nTest FAILED!", "gpu.self-check-failed"),
        ("Verification: failure at 7", "gpu.self-check-failed"),
        ("3 passed, 10 failed", "gpu.self-check-failed"),
        ("Verification    =    UNSUCCESSFUL", "gpu.self-check-failed"),
        ("Results do not match", "gpu.self-check-failed"),
        ("errors: 12", "gpu.self-check-failed"),
        ("mismatch at 0: 1.5", "gpu.self-check-failed"),
        ("FAILED: 0 != 1", "gpu.self-check-failed"),
        ("3 passed, 0 failed", None),
        ("failures: 0\nno mismatches found", None),
        ("0 tests failed", None),
        ("PASS\nerrors: 0\nmax error 0.000000", None),
        ("relative error: 1.5e-7", None),
        ("v[99] = nan", "gpu.output-nan"),
        ("1000 cells\nnorm -nan", "gpu.output-nan"),
        ("1.5 2.5 NaN 3.5", "gpu.some-nan"),
        ("a banana costs 1.5", None),
        ("v[99] = 0.000", "gpu.output-zeros"),
        ("Searching 4000 nodes\nchecksum: 0", "gpu.output-zeros"),
        ("dt = 0.01\n" + "0.0 -0.0\n" * 100, "gpu.output-zeros"),
        ("0 0 0\n0 0 0", "gpu.output-zeros"),
        ("\0\0\0\0", "gpu.output-zeros"),
        ("\0\0\1\0", None),
        ("0 0 3\n0 0 0", None),
        ("start: 0.0\nend: 2.5", None),
        ("total pending: 0\nenergy: 2.5", None),
    ],
)
def test_what_native_prints(printed, code):
    codes = [finding.code for finding in check_substance({"stdout": printed, "stderr": ""})]
    assert codes == ([code] if code else [])


@pytest.mark.parametrize(
    ("printed", "withholds"), [("elapsed <time> s\ndone", True), ("sum 7", False), ("PASS", False)]
)
def test_a_file_that_nothing_compares(printed, withholds):
    (finding,) = check_written_files({"stdout": printed}, ["result.txt"])
    assert finding.withholds == withholds and "'result.txt'" in finding.message


def test_a_real_run_shows_its_files_and_its_extra_copy(project):
    top = 'sources = ["scale.c"]\nflags = ["-DLOG"]'
    project.add("loose", '[candidate]\nflags = ["-DCOPY_AGAIN"]', top=top)
    row = project.measure("loose")
    found = {finding["code"]: finding["message"] for finding in row["findings"]}
    assert row["verdict"] != "withheld" and set(found) == {"gpu.file-uncompared", "gpu.extra-copy"}
    assert "'result.log'" in found["gpu.file-uncompared"]
    assert "800 bytes to the device against 400" in found["gpu.extra-copy"]
