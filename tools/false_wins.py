"""Measure how often a build wins against itself: `python tools/false_wins.py CAMPAIGN`.

The campaign must have the same build on both sides, and many rounds. Which side a process ran as
then can't affect its time, so a trial is the real sampler run over a stretch of the recorded
processes, in their order, with the sides that it draws afresh. Drift and modes stay as they were.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from gpu_bench.bundles.bundle import DEFAULT_SAMPLES, SAMPLE_GROWTH
from gpu_bench.campaigns.store import open_campaign
from gpu_bench.runner.record import Plan, Purpose, RowPlan, RunRecord, Side
from gpu_bench.runner.sampler import Sampler
from gpu_bench.runner.statistics import compare_sides, decide
from gpu_bench.runner.time_sources import choose_purpose, choose_source, collect_samples


def run_trial(
    plan: Plan, row: RowPlan, recorded: list[RunRecord], coming: Iterator[RunRecord]
) -> str:
    def replay(side: Side, purpose: Purpose) -> RunRecord:
        run = next(coming) if purpose == recorded[0]["purpose"] else recorded[0]
        return {**run, "side": side, "purpose": purpose}

    runs = Sampler(plan, row, replay).take_first_pass()
    return decide(compare_sides(collect_samples(runs, row["timing"], plan["device"])))


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--trials", default=2000, show_default=True)
def main(path: Path, trials: int) -> None:
    campaign = open_campaign(path)
    plan = campaign["plan"].copy()
    plan["samples"], plan["max_samples"] = DEFAULT_SAMPLES, SAMPLE_GROWTH * DEFAULT_SAMPLES
    for row in (row for row in plan["rows"] if row["name"] in campaign["rows"]):
        if len({tuple(builds["timed"]["commands"]) for builds in row["builds"].values()}) > 1:
            raise click.ClickException(f"the sides of {row['name']} are different builds")
        purpose = choose_purpose(choose_source(row["timing"]), plan["device"])
        recorded = [r for r in campaign["rows"][row["name"]]["runs"] if r["purpose"] == purpose]
        if (last_start := len(recorded) - 2 * plan["max_samples"]) < 0:
            raise click.ClickException(f"{row['name']} has too few rounds for one trial")
        starts = (random.randint(0, last_start) for _ in range(trials))
        counts = Counter(run_trial(plan, row, recorded, iter(recorded[at:])) for at in starts)
        wins = counts["candidate-win"] + counts["native-win"]
        click.echo(
            f"{row['name']}: {wins / trials:.1%} false wins in {trials} trials over "
            f"{len(recorded)} processes"
        )


if __name__ == "__main__":
    main()
