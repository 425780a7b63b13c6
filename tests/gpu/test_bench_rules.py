"""The rules that need no compiler: statistics, output rules, comparisons and bad files."""

import gzip
import json
import random
import threading
from pathlib import Path

import pytest
from msgspec.structs import replace
from scipy import stats

from gpu_bench.campaigns.comparison import compare_reports
from gpu_bench.campaigns.store import open_report
from gpu_bench.runner.machine import hold_gpu
from gpu_bench.runner.output_rules import strip_text
from gpu_bench.runner.sampler import draw_order
from gpu_bench.runner.statistics import (
    ALPHA,
    compare_sides,
    decide,
    estimate_ratio,
    find_modes,
    plan_looks,
)
from gpu_bench.spec import read_bench
from gpu_bench.verdicts.differences import find_difference
from layers.errors import UsageError

# Measured on an H200 by the first release. Every later one must open it.
SAVED = Path(__file__).with_name("campaign-1.json.gz")


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "saved.json"
    path.write_bytes(gzip.decompress(SAVED.read_bytes()))
    return path


@pytest.mark.parametrize("count", [5, 8, 20])
def test_the_interval_excludes_one_exactly_when_the_rank_test_says_so(count):
    draw = random.Random(count)
    for _ in range(40):
        slow, fast = ([draw.lognormvariate(mean, 0.2) for _ in range(count)] for mean in (0.3, 0))
        ratio = estimate_ratio(slow, fast)
        differs = stats.mannwhitneyu(slow, fast, method="exact").pvalue <= ALPHA
        assert (not ratio.low <= 1 <= ratio.high) == differs


def test_a_build_seldom_beats_itself_though_its_modes_alternate():
    random.seed(1)
    wins = 0
    for _ in range(1000):
        samples, was_slow, verdict = {"native": [], "candidate": []}, False, None
        for count in plan_looks(6, 24):
            for side in draw_order(count - len(samples["native"])):
                was_slow = random.random() < (0.1 if was_slow else 0.9)
                samples[side].append(random.gauss(50 if was_slow else 27, 1))
            if (verdict := decide(compare_sides(samples))) != "inconclusive":
                break
        wins += verdict.endswith("win")
    assert wins <= 50


def test_ties_and_modes_need_evidence():
    steady = [1 + step / 1000 for step in range(6)]
    assert decide(estimate_ratio(steady, steady)) == "tie"
    assert decide(estimate_ratio([1, 1], [2, 2])) == "inconclusive"
    assert find_modes([27, 28, 27, 50, 26, 55, 52]) == pytest.approx((27, 52))
    assert find_modes([20, 23, 26, 29, 32, 35, 38, 41]) is None


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("x 1.0000001\n", "x   1.0", True),
        ("x 1e-3", "x 0.001", True),
        ("x 1.01", "x 1.0", False),
        ("x -1", "x 1", False),
        ("x nan", "x 1.0", False),
        ("x 1e999", "x 1.0", False),
        ("node10000001", "node10000002", False),
        ("1 2", "1 2 3", False),
        ("1\n2", "1", False),
        ("", None, False),
    ],
)
def test_only_numbers_get_the_tolerance(one, other, same):
    rules = {"rtol": 1e-6, "atol": 0}
    assert (find_difference({"out": one}, {"out": other}, rules, ("a", "b")) is None) == same


def test_rules_strip_their_own_lines_and_a_time_alone():
    text = "Total time:\n0.5 s\nsum 7 in 3.5 ms\n"
    kept, stripped = strip_text(text, [r"^Total time:\n\S+ s$"], r"in (\S+) ms")
    assert kept == "sum 7 in <time> ms\n"
    assert stripped == ["Total time:", "0.5 s", "sum 7 in 3.5 ms"]


@pytest.mark.parametrize(
    ("tables", "cause", "line"),
    [
        ("[output]\nrtoll = 1", "did you mean 'rtol'", 3),
        ("[output]\nignore = ['.*']", "matches every line", 3),
        ("[output]\nbaseline = 'gone'", "--bless writes it", 3),
        ("[timing]\nsource = 'line'", "needs a 'pattern'", 3),
        ("[timing]\npattern = '(a'", "no valid regular expression", 3),
        ("[timing]\nunit = 'minutes'", "minutes", 3),
        ("[native]\nbuild = 'make {c}'\nexecutable = 'a'", "unknown placeholder", 3),
        ("[candidate]\ngenerated = 'rex'", "doesn't exist", 3),
    ],
)
def test_a_bad_definition_is_refused_at_its_line(project, tables, cause, line):
    path = project.add("bad", tables, timing="") / "bench.toml"
    with pytest.raises(UsageError, match=cause) as error:
        read_bench(path, "bad", "host")
    assert (error.value.file, error.value.line) == (path, line)


@pytest.mark.parametrize(("unit", "source"), [("ms", "line"), ("cycles", "gpu-total")])
def test_with_no_source_named_the_best_one_is_taken(project, unit, source):
    folder = project.add("best", timing=f"[timing]\npattern = 't (.*)'\nunit = '{unit}'")
    assert read_bench(folder / "bench.toml", "best", "host").spec.timing.best_source == source


def test_a_campaign_of_version_1_opens_whole(saved):
    (row,) = open_report(saved).rows
    assert row.outputs.candidate_matches and not row.findings
    assert row.kernels[0].native_grid == "256 x 1024" and 0.001 < row.kernels[0].native < 0.1


def shrink_real_grid(run):
    run["trace"]["kernels"][0]["threads"] = {"least": 128, "most": 128, "sum": 128}


def lose_records(run):
    run["trace"]["kernels"][0]["launches"] -= 1


@pytest.mark.parametrize(
    ("damage", "code"),
    [(shrink_real_grid, "gpu.threads-changed"), (lose_records, "gpu.time-refused")],
)
def test_what_only_a_trace_shows_withholds_the_verdict(saved, damage, code):
    campaign = json.loads(saved.read_text())
    (record,) = campaign["rows"].values()
    damage(next(run for run in record["runs"] if run["trace"] and run["side"] == "candidate"))
    saved.write_text(json.dumps(campaign))
    (row,) = open_report(saved).rows
    assert (row.verdict, [finding.code for finding in row.findings]) == ("withheld", [code])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-100], "cut short"),
        (lambda text: "[]", "no campaign"),
        (lambda text: text.replace('"version":1', '"version":2'), "version 2 is unknown"),
        (lambda text: text.replace('"began":', '"begun":', 1), "missing required field"),
        (lambda text: text.replace('":"eJ', '":"eK'), "doesn't match its hash"),
    ],
)
def test_a_damaged_campaign_is_refused(saved, damage, cause):
    saved.write_text(damage(saved.read_text()))
    with pytest.raises(UsageError, match=cause):
        open_report(saved)


def with_times(report, native, candidate, noise=0.002, rerun=None):
    (row,) = report.rows

    def make(native, candidate):
        wobble = [1 + noise * step for step in (-6, 5, -4, 3, -2, 1, 0, -1, 2, -3, 4, -5)]
        sides = [
            replace(row.times.native, samples=[time * w for w in order], median=time)
            for time, order in ((native, wobble), (candidate, wobble[::-1]))
        ]
        ratio = replace(row.times.ratio, estimate=candidate / native)
        return replace(row.times, native=sides[0], candidate=sides[1], ratio=ratio)

    reruns = [make(*rerun)] if rerun else []
    row = replace(row, times=make(native, candidate), reruns=reruns, verdict="candidate-win")
    return replace(report, rows=[row])


@pytest.mark.parametrize(
    ("new", "changes", "verdict"),
    [
        ((1.0, 0.5), [], "unchanged"),
        ((1.0, 0.5, 0.002, (1.0, 0.5)), [], "unchanged"),
        ((1.3, 0.65), ["shared-shift"], "moved"),
        ((1.4, 0.9), ["shared-shift", "margin-tightened"], "moved"),
        ((0.98, 0.482), ["one-side-moved"], "moved"),
        ((0.7, 0.5), ["margin-tightened"], "moved"),
        ((1.0, 0.4), ["margin-widened"], "moved"),
        ((1.0, 0.5, 0.03), ["noise-changed"], "moved"),
        ((1.0, 0.53), ["candidate-regressed", "margin-tightened"], "suspected-regression"),
        (
            (1.0, 0.53, 0.002, (1.0, 0.53)),
            ["candidate-regressed", "margin-tightened"],
            "regression",
        ),
        ((1.0, 0.7, 0.002, (1.0, 0.5)), [], "unchanged"),
    ],
)
def test_each_kind_of_change_is_named(saved, new, changes, verdict):
    report = open_report(saved)
    compared = compare_reports(with_times(report, 1.0, 0.5), with_times(report, *new), ("a", "b"))
    assert (compared.rows[0].changes, compared.rows[0].verdict) == (changes, verdict)
    assert compared.exit_status == (verdict == "regression")


def test_samples_that_could_hide_a_change_are_not_called_unchanged(saved):
    noisy = with_times(open_report(saved), 1.0, 0.5, 0.05)
    assert compare_reports(noisy, noisy, ("a", "b")).rows[0].verdict == "inconclusive"


def test_a_row_whose_timing_source_changed_is_not_compared(saved):
    old = open_report(saved)
    campaign = json.loads(saved.read_text())
    campaign["plan"]["rows"][0]["timing"]["source"] = "wall"
    saved.write_text(json.dumps(campaign))
    compared = compare_reports(old, open_report(saved), ("a", "b"))
    (row,) = compared.rows
    assert (row.verdict, row.shift, compared.exit_status) == ("refused", None, 2)
    assert row.findings[0].code == "gpu.timing-source-changed"


def test_one_benchmark_holds_a_gpu_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setenv("LAYERS_LOCK_DIR", str(tmp_path))
    waiting, order = threading.Event(), []

    def take_second():
        with hold_gpu("one", lambda _message: waiting.set()):
            order.append("second")

    second = threading.Thread(target=take_second)
    with hold_gpu("one", print), hold_gpu("another", pytest.fail):
        second.start()
        assert waiting.wait(30)
        order.append("first")
    second.join()
    assert order == ["first", "second"]
