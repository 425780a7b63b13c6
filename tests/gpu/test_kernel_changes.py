"""Kernels, copies and counts are judged beside the whole. The campaign is a real H200's."""

import gzip
import json
import random
from pathlib import Path

import pytest
from scipy import stats

from gpu_bench.campaigns.comparison import compare_reports
from gpu_bench.campaigns.releases import LastRelease
from gpu_bench.campaigns.store import open_report
from gpu_bench.runner.sampler import Sampler, add_earlier_samples, could_settle
from gpu_bench.runner.statistics import ALPHA, Ratio, estimate_part_ratio
from layers.results import LayerResult, Status
from support import run_layers

MEASURED = gzip.decompress(Path(__file__).with_name("campaign-bfs.json.gz").read_bytes())


def list_runs(campaign, side):
    return [run for run in campaign["rows"]["bfs"]["runs"] if run["side"] == side]


def list_first_kernels(campaign, side):
    return [run["trace"]["kernels"][0] for run in list_runs(campaign, side) if run["trace"]]


def slow(factor, *sides):
    def edit(campaign):
        for side in sides:
            for kernel in list_first_kernels(campaign, side):
                kernel["nanoseconds"] = round(kernel["nanoseconds"] * factor)

    return edit


def keep_three_traces(campaign):
    """The first release took three traced rounds, and counted no traffic."""
    runs = campaign["rows"]["bfs"]["runs"]
    for side in ("native", "candidate"):
        for run in [run for run in list_runs(campaign, side) if run["trace"]][3:]:
            runs.remove(run)
    for run in runs:
        run.pop("traffic", None)


@pytest.fixture
def save(tmp_path):
    def save_edited(name, *edits):
        campaign = json.loads(MEASURED)
        for edit in edits:
            edit(campaign)
        (tmp_path / name).write_text(json.dumps(campaign))
        return tmp_path / name

    return save_edited


def compare(old, new):
    (row,) = compare_reports(open_report(old), open_report(new), ("old", "new")).rows
    return row


def test_each_part_has_its_interval_and_each_kernel_its_resources(save):
    (row,) = open_report(save("a")).rows
    measured = {part.name for part in row.parts if part.ratio and part.ratio.high}
    assert measured == {"kernels", "copies", "launch overhead"}
    assert [round(kernel.ratio.estimate, 2) for kernel in row.kernels] == [0.90, 0.91]
    assert all(kernel.ratio.high / kernel.ratio.low < 1.03 for kernel in row.kernels)
    resources = {count.name: (count.native, count.candidate) for count in row.kernels[0].counts}
    assert resources["registers"] == (21, 20) and resources["bytes of spills and stack"] == (0, 0)
    assert {count.name: count.candidate for count in row.counts}["bytes from the device"] == 4000192
    assert row.verdict == "inconclusive" and 0.03 < row.could_show < 0.05 and not row.findings


@pytest.mark.parametrize("age", [(), (keep_three_traces,)])
@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        (slow(1, "candidate"), "unchanged"),
        (slow(1.01, "candidate"), "unchanged"),
        (slow(1.04, "candidate"), "suspected-regression"),
        (slow(1.1, "candidate"), "regression"),
        (slow(2.2, "candidate"), "regression"),
        (slow(0.8, "candidate"), "moved"),
        (slow(0.8, "native"), "moved"),
        (slow(1.5, "native", "candidate"), "moved"),
    ],
)
def test_a_kernel_is_judged_though_the_whole_hides_it(save, age, edit, verdict):
    row = compare(save("old", *age), save("new", *age, edit))
    assert (row.verdict, [kernel.verdict for kernel in row.kernels]) == (
        verdict,
        [verdict, "unchanged"],
    )
    assert row.shift.candidate.estimate == pytest.approx(1)


def test_a_regression_fails_and_names_its_share_and_what_changed(save, tmp_path):
    def spill(campaign):
        for kernel in list_first_kernels(campaign, "candidate"):
            kernel["local_bytes"] = 64

    save("old"), save("new", slow(2.2, "candidate"), spill)
    ran = run_layers("compare", "old", "new", "--no-rerun", cwd=tmp_path)
    (finding,) = ran.report["rows"][0]["findings"]
    assert (ran.status, finding["code"]) == (1, "gpu.regression")
    said = ("bfs.c:28", "4.1% of the candidate's time", "spills and stack went from 0 to 64")
    assert all(words in finding["message"] for words in said)


def test_a_kernel_that_an_edit_has_moved_is_still_compared(save):
    def rename_file(campaign):
        for construct in campaign["plan"]["rows"][0]["constructs"]:
            construct["file"] = "search.c"

    assert compare(save("old"), save("new", rename_file, slow(1.1, "candidate"))).changes == [
        "kernel-regressed"
    ]


def test_a_small_slowdown_gets_a_rerun_that_confirms_it(save):
    old, new = json.loads(MEASURED), json.loads(MEASURED)
    slow(1.04, "candidate")(new)
    add_earlier_samples(new["plan"], old)
    record = new["rows"]["bfs"]

    def replay(side, purpose):
        return random.choice([run for run in list_runs(new, side) if run["purpose"] == purpose])

    random.seed(1)
    sampler = Sampler(new["plan"], new["plan"]["rows"][0], replay)
    assert sampler.has_moved(record["runs"]) and not sampler.has_moved(old["rows"]["bfs"]["runs"])
    record["reruns"].append(sampler.take_focused_pass(record["runs"]))
    row = compare(save("old"), save("new", lambda campaign: campaign.update(new)))
    assert row.kernels[0].verdict == "regression"


@pytest.mark.parametrize("age", [(), (keep_three_traces,)])
def test_an_extra_copy_is_a_finding(save, age):
    def copy_more(campaign):
        for run in list_runs(campaign, "candidate"):
            if "traffic" in run:
                run["traffic"]["from_device"]["bytes"] += 4096
            if run["trace"]:
                run["trace"]["copy_bytes"] += 4096

    new = save("new", *age, copy_more)
    (row,) = open_report(new).rows
    assert [finding.code for finding in row.findings] == ["gpu.extra-copy"]
    changed = compare(save("old", *age), new)
    assert changed.changes == ["counts-changed"] and changed.findings == row.findings


def test_a_side_that_alone_was_pinned_is_unfair(save):
    def unpin(campaign):
        for run in list_runs(campaign, "native"):
            del run["probe"]["core"]

    (row,) = open_report(save("a", unpin)).rows
    assert (row.verdict, row.findings[0].code) == ("withheld", "gpu.pinning-differs")


def rename(name):
    def edit(campaign):
        campaign["plan"]["rows"][0]["name"] = name
        campaign["rows"] = {name: campaign["rows"]["bfs"]}

    return edit


@pytest.mark.parametrize(
    ("edits", "codes"),
    [
        ((), []),
        ((rename("benchmarks/bfs"),), []),
        ((slow(1.1, "candidate"), rename("benchmarks/bfs")), ["gpu.regression"]),
        ((rename("other"),), ["gpu.row-missing"]),
    ],
)
def test_a_release_is_held_to_the_last(save, edits, codes):
    layer = LayerResult("gpu", Status.PASSED)
    LastRelease(save("old")).judge(open_report(save("new", *edits)), layer)
    (case,) = layer.cases
    assert [finding.code for finding in case.findings] == codes
    assert layer.status is (Status.FAILED if codes else Status.PASSED)


@pytest.mark.parametrize("counts", [(2, 2), (3, 3), (1, 6), (4, 5)])
def test_few_samples_get_student_s_interval(counts):
    draw = random.Random(str(counts))
    logs = [
        [draw.gauss(mean, 0.01) for _ in range(n)] for mean, n in zip((0.1, 0), counts, strict=True)
    ]
    ratio = estimate_part_ratio(*([10**value for value in group] for group in logs))
    low, high = stats.ttest_ind(*logs).confidence_interval(1 - ALPHA)
    assert (ratio.low, ratio.high) == pytest.approx((10**low, 10**high), rel=1e-3)


@pytest.mark.parametrize(
    ("ratio", "taken", "expected"),
    [
        (Ratio(0.8, 0.7, 0.9), 6, False),
        (Ratio(1.0, 0.7, 1.4), 12, True),
        (Ratio(1.0, 0.96, 1.04), 24, False),
        (Ratio(1.0, 0.93, 1.07), 24, True),
        (Ratio(1.0, 0.8, 1.25), 24, False),
        (Ratio(1.2, 0.96, 1.5), 24, True),
    ],
)
def test_samples_go_where_they_can_settle_a_row(ratio, taken, expected):
    assert could_settle(ratio, taken, 60) == expected
