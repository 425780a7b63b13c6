"""What the first release wrote still opens whole."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from gpu_bench.runner.record import SIDES, store_blob
from gpu_bench.verdicts import judge_row
from support import run_layers

STORED = Path(__file__).with_name("stored")
CAMPAIGN = gzip.decompress(Path(__file__).with_name("campaign-1.json.gz").read_bytes())


def assert_kept(old, new, place="report"):
    """Every field of `old` is in `new` with its value. Sentences may be reworded."""
    if isinstance(old, dict):
        for key in old.keys() - {"explanation", "checks"}:
            assert_kept(old[key], new[key], f"{place}.{key}")
    elif isinstance(old, list):
        for before, after in zip(old, new, strict=True):
            assert_kept(before, after, place)
    else:
        assert new == (pytest.approx(old) if isinstance(old, float) else old), place


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "campaign.json").write_bytes(CAMPAIGN)
    return tmp_path


def test_a_campaign_gives_the_reports_that_it_gave(folder):
    for stored, arguments in (
        ("bench.json", ("bench", "--judge", "campaign.json")),
        ("compare.json", ("compare", "campaign.json", "bench.json")),
    ):
        ran = run_layers(*arguments, cwd=folder)
        assert ran.status == 0
        assert_kept(json.loads((STORED / stored).read_text()), ran.report)


def test_reports_are_shown(folder):
    ran = run_layers("report", "bench.json", "compare.json", "sweep.json", cwd=folder, report=False)
    assert ran.status == 0 and all(s in ran.out for s in ("10.3 ms", "Comparison", "33 (tail)"))


def test_a_slower_kernel_shows_against_a_report_without_samples(folder):
    campaign = json.loads(CAMPAIGN)
    for run in campaign["rows"]["srad_v2"]["runs"]:
        if run["trace"] and run["side"] == "candidate":
            run["trace"]["kernels"][1]["nanoseconds"] *= 2
    (folder / "slower.json").write_text(json.dumps(campaign))
    ran = run_layers("compare", "bench.json", "slower.json", "--no-rerun", cwd=folder)
    assert (ran.status, ran.report["rows"][0]["changes"]) == (1, ["kernel-regressed"])


def test_a_baseline_still_matches(project):
    tables = "[output]\nfiles = ['result.log']\nbaseline = 'scale.baseline'"
    files = {"scale.baseline": (STORED / "scale.baseline").read_text()}
    project.add("saved", tables, top='sources = ["scale.c"]\nflags = ["-DLOG"]', files=files)
    row = project.measure("saved")
    assert row["outputs"]["native_matches_baseline"] and not row["findings"]


def test_no_format_shows_the_times_of_a_withheld_row(folder):
    report = json.loads((folder / "bench.json").read_text())
    report["rows"][0]["verdict"] = "withheld"
    (folder / "withheld.json").write_text(json.dumps(report))
    formats = ("--html", "a.html", "--markdown", "a.md")
    assert run_layers("report", "withheld.json", *formats, cwd=folder, report=False).status == 0
    for name in ("a.html", "a.md"):
        text = (folder / name).read_text().replace(" ".join(report["rows"][0]["explanation"]), "")
        assert "withheld" in text and "<td>10.1 ms" not in text and "| 10.1 ms" not in text
        assert 'class="plot"' not in text


@pytest.mark.parametrize(
    ("spoiled", "reference", "codes"),
    [
        ({"native": slice(1)}, False, {"gpu.native-unstable"}),
        ({"native": slice(1)}, True, {"gpu.native-unstable", "gpu.native-wrong"}),
        ({"native": slice(None)}, True, {"gpu.native-wrong"}),
        ({"candidate": slice(1)}, False, {"gpu.output-differs"}),
        (
            {"native": slice(None), "candidate": slice(None)},
            True,
            {"gpu.native-wrong", "gpu.output-differs"},
        ),
    ],
)
def test_the_candidate_is_not_blamed_for_differing_from_an_unsound_native(
    spoiled, reference, codes
):
    campaign = json.loads(CAMPAIGN)
    plan, runs = campaign["plan"]["rows"][0], campaign["rows"]["srad_v2"]["runs"]
    plan["validation"] = None
    runs[:] = [run for run in runs if run["purpose"] != "validation"]
    right = {"stdout": store_blob(campaign["blobs"], b"sum 1.5\n")}
    plan["reference"] = right if reference else None
    for side in SIDES:
        own = [run for run in runs if run["side"] == side]
        for run in own:
            run["outputs"] = right
        for run in own[spoiled.get(side, slice(0))]:
            run["outputs"] = {"stdout": store_blob(campaign["blobs"], f"{side} 7.5\n".encode())}
    row = judge_row(campaign, plan)
    assert {finding.code for finding in row.findings if finding.withholds} == codes
