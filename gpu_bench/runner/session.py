"""Measure an unpacked bundle row by row, saving after each, and resume one that was cut short."""

from __future__ import annotations

import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from layers.execution.node.gpu import Gpu, find_gpu

from . import RunnerError
from .machine import choose_core, describe_machine, hold_gpu, keep_driver_loaded
from .record import (
    PLAN_FILE,
    VERSION,
    Campaign,
    Plan,
    RowPlan,
    RowRecord,
    is_finished,
    list_environment,
    move_aside,
    save_campaign,
)
from .sampler import Sampler
from .stage import BadInputs, Stage


class Session:
    def __init__(self, bundle: Path, inform: Callable[[str], None]):
        self._bundle = bundle
        self._inform = inform
        self.campaign: Campaign = json.loads((bundle / PLAN_FILE).read_bytes())
        self._gpu = _require_gpu(self.campaign["plan"])
        self.campaign["machine"] = describe_machine(self._gpu)

    def measure(self, out: Path, only: Sequence[str] = ()) -> Campaign:
        """Measure the rows that `out` lacks. With `only`, the others are left for a later call."""
        campaign = self.campaign
        out.parent.mkdir(parents=True, exist_ok=True)
        self._resume(out)
        save_campaign(campaign, out)
        for row in campaign["plan"]["rows"]:
            if row["name"] not in campaign["rows"] and (not only or row["name"] in only):
                began = time.monotonic()
                record = campaign["rows"][row["name"]] = self._measure_row(row)
                save_campaign(campaign, out)
                count = sum(map(len, (record["runs"], *record["reruns"])))
                self._inform(f"{row['name']}: {count} runs in {time.monotonic() - began:.1f} s")
        return campaign

    def rerun(self, row: RowPlan, record: RowRecord) -> None:
        """Add a focused rerun to a row that was measured before."""
        with self._open_row(row) as sampler:
            record["reruns"].append(sampler.take_focused_pass(record["runs"]))

    def _measure_row(self, row: RowPlan) -> RowRecord:
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        record = RowRecord(key=row["key"], measured_at=now, failure=None, runs=[], reruns=[])
        try:
            with self._open_row(row) as sampler:
                record["runs"] = sampler.take_first_pass()
                if sampler.has_moved(record["runs"]):
                    self._inform(f"{row['name']} has moved, so it gets a focused rerun")
                    record["reruns"].append(sampler.take_focused_pass(record["runs"]))
        except BadInputs as error:
            record["failure"] = str(error)
        return record

    @contextmanager
    def _open_row(self, row: RowPlan) -> Iterator[Sampler]:
        with ExitStack() as stack:
            core = None  # The host device needs them all.
            if self._gpu:
                stack.enter_context(hold_gpu(self._gpu["uuid"], self._inform))
                stack.enter_context(keep_driver_loaded())
                core = choose_core(self._gpu)
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="layers-"))
            stage = Stage(self.campaign, row, self._bundle, Path(scratch), core)
            stage.lay_out()
            yield Sampler(self.campaign["plan"], row, stage.run)

    def _resume(self, out: Path) -> None:
        """Keep the rows of an unfinished campaign that are the same builds on the same hardware."""
        if not out.exists() or not out.stat().st_size:
            return
        earlier, campaign = read_record(out), self.campaign
        keys = {row["name"]: row["key"] for row in campaign["plan"]["rows"]}
        if not is_finished(earlier) and is_same_hardware(earlier, campaign):
            rows = earlier["rows"].items()
            campaign["rows"] = {name: row for name, row in rows if keys.get(name) == row["key"]}
        if campaign["rows"]:
            campaign["blobs"].update(earlier["blobs"])
            self._inform(f"resuming {out}, which has {', '.join(campaign['rows'])}")
        if len(campaign["rows"]) < len(earlier["rows"]):
            self._inform(f"the campaign that was in {out} is now in {move_aside(out)}")


def is_same_hardware(one: Campaign, other: Campaign) -> bool:
    """Whether the machines are of one kind. A cluster may resume a job on another node."""
    first, second = one["machine"], other["machine"]
    kinds = {
        (m["gpu"], m["driver"], m["cpu"], m["cores"], *list_environment(m).items())
        for m in (first, second)
        if m
    }
    return len(kinds) == 1


def read_record(path: Path) -> Campaign:
    try:
        record: Campaign = json.loads(path.read_bytes())
        if (record["kind"], record["version"]) == ("campaign", VERSION):
            is_finished(record)
            return record
    except (ValueError, KeyError, TypeError):
        pass
    raise RunnerError(f"{path}: the file is there, and is no campaign of version {VERSION}", 2)


def _require_gpu(plan: Plan) -> Gpu | None:
    if plan["device"] == "host":
        return None
    if not (gpu := find_gpu()):
        raise RunnerError("no NVIDIA GPU was found; run this on a node that has one", 3)
    built, found = (
        int(arch.strip("sm_af")) for arch in (plan["setup"]["arch"] or "0", gpu["arch"])
    )
    if built // 10 != found // 10 or built > found:
        message = f"the bundle is for sm_{built}, which the {gpu['name']} can't run"
        raise RunnerError(f"{message}; build it with --arch {gpu['arch']}", 3)
    return gpu
