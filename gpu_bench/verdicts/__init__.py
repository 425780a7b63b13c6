"""Judge a campaign. It needs nothing but the record, so it gives the same report anywhere.

`conditions`, `outputs`, `times`, `launches` and `lifecycle` each check a part of the contract.
A row gets a verdict only if none of them withholds it, and `explanation` says why its time moved,
from the `parts` of that time and from the `counts` that have no noise.
"""

from __future__ import annotations

from pathlib import Path
from statistics import geometric_mean

from gpu_bench.report import BenchReport, BenchRow, RowFinding, RowVerdict
from gpu_bench.runner.record import Campaign, RowPlan, store_blob
from gpu_bench.runner.statistics import MARGIN, compare_sides, decide, measure_movement
from gpu_bench.units import format_ratio
from gpu_bench.verdicts import conditions
from gpu_bench.verdicts.baselines import format_baseline
from gpu_bench.verdicts.counts import find_extra_copies, list_counts
from gpu_bench.verdicts.differences import Output
from gpu_bench.verdicts.evidence import RowEvidence
from gpu_bench.verdicts.explanation import as_sentence, explain_times
from gpu_bench.verdicts.factors import list_factors
from gpu_bench.verdicts.launches import check_launches
from gpu_bench.verdicts.lifecycle import check_lifecycle
from gpu_bench.verdicts.movement import find_shared_shift
from gpu_bench.verdicts.outputs import OutputJudge
from gpu_bench.verdicts.parts import KERNELS, list_kernels, split_time
from gpu_bench.verdicts.times import check_timing, describe_erased_gap
from layers.files import write_atomically


def judge_campaign(campaign: Campaign) -> BenchReport:
    plan = campaign["plan"]
    rows = [judge_row(campaign, row) for row in plan["rows"]]
    ratios = [row.kernel_ratio for row in rows if row.kernel_ratio and row.verdict != "withheld"]
    return BenchReport(
        device=plan["device"],
        gpu_result=plan["device"] == "cuda",
        rig=describe_rig(campaign),
        setup=plan["setup"],
        machine=campaign["machine"],
        kernel_ratio=geometric_mean(ratios) if ratios else None,
        rows=rows,
    )


def describe_rig(campaign: Campaign) -> str:
    setup, machine = campaign["plan"]["setup"], campaign["machine"]
    if campaign["plan"]["device"] == "host":
        hardware = "no GPU result: the host device" + (f" on {machine['cpu']}" if machine else "")
    else:
        hardware = f"{machine['gpu']} (driver {machine['driver']})" if machine else "not measured"
    llvm, runtime = (
        install["version"] + (f" ({install['commit'][:12]})" if install["commit"] else "")
        for install in (setup["llvm"], setup["runtime"])
    )
    cuda = f", CUDA {setup['cuda']}" if setup["cuda"] else ""
    return f"{hardware}; {setup['compiler']} against LLVM {llvm}, on the runtime of {runtime}{cuda}"


def judge_row(campaign: Campaign, plan: RowPlan) -> BenchRow:
    if not (record := campaign["rows"].get(plan["name"])):
        message = "the campaign ended before this row; the command that began it resumes it"
        unmeasured = [RowFinding("measurement", "gpu.not-measured", message)]
        text = [as_sentence(message)]
        return BenchRow(
            name=plan["name"], explanation=text, findings=unmeasured, verdict="withheld"
        )
    evidence = RowEvidence(campaign, plan, record)
    outputs = OutputJudge(evidence)
    timing, passes = check_timing(evidence)
    answers = [
        conditions.check_running(evidence),
        conditions.check_runtime(evidence),
        conditions.check_inputs(evidence),
        conditions.check_flags(evidence),
        *outputs.answers,
        timing,
        check_launches(evidence),
        check_lifecycle(evidence),
    ]
    if evidence.device == "cuda":
        answers.append(conditions.check_pinning(evidence))
    findings = [finding for answer in answers for finding in answer.findings]
    explanation = [as_sentence(finding.message) for finding in findings if finding.withholds]
    verdict: RowVerdict = "withheld"
    parts, kernels = (split_time(evidence), list_kernels(evidence)) if passes else ([], [])
    counts, could_show = list_counts(evidence), None
    if not explanation:
        times = passes[-1]
        ratio = compare_sides(times.samples)
        verdict = decide(ratio)
        if verdict == "inconclusive" and ratio.low:
            could_show = max(ratio.reach, MARGIN) - 1
        erased = describe_erased_gap(evidence, only_material=times.source != "wall")
        if erased and times.source == "wall":
            verdict = "inconclusive"
        explanation += explain_times(times, parts, kernels, verdict, erased, could_show)
        if verdict == "native-win":
            message = f"native is faster, by a factor of {format_ratio(times.ratio)}"
            findings.append(
                RowFinding("performance", "gpu.native-faster", message, "\n".join(explanation[1:]))
            )
        if plan["earlier"]:
            shift = find_shared_shift(measure_movement(plan["earlier"], times.samples))
            findings += filter(None, [shift])
        findings += filter(None, [find_extra_copies(counts)])
        explanation += (as_sentence(f.message) for f in findings if f.code != "gpu.native-faster")
    on_device = next((part for part in parts if part.name == KERNELS and part.native), None)
    return BenchRow(
        name=plan["name"],
        explanation=explanation,
        checks=[answer.check for answer in answers],
        outputs=outputs.summarise(),
        times=passes[0] if passes else None,
        reruns=passes[1:],
        parts=parts,
        kernels=kernels,
        kernel_ratio=on_device.candidate / on_device.native if on_device else None,
        factors=list_factors(evidence),
        findings=findings,
        verdict=verdict,
        counts=counts,
        could_show=could_show,
    )


def bless_row(campaign: Campaign, plan: RowPlan, path: Path) -> str:
    """Renew a row's baseline, on disk and in `campaign`, if both sides agree. Say what was done."""
    name, record = plan["name"], campaign["rows"].get(plan["name"])
    output = _find_agreed_output(RowEvidence(campaign, plan, record)) if record else None
    if not output:
        return f"{name}: the baseline is kept, since the two sides don't both work and agree"
    text = format_baseline(output)
    write_atomically(path, text)
    plan["baseline"] = store_blob(campaign["blobs"], text.encode())
    return f"{name}: wrote {path}"


def _find_agreed_output(evidence: RowEvidence) -> Output | None:
    if conditions.check_running(evidence).findings or conditions.check_inputs(evidence).findings:
        return None
    return OutputJudge(evidence).agreed_output
