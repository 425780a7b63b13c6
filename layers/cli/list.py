"""`layers list`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from layers import registry
from layers.cli import options as shared
from layers.config import load_config
from layers.errors import UsageError
from layers.reports import write_json
from layers.reports.text import escape_controls
from layers.results import SCHEMA
from layers.run.plan import Plan, plan_cases


@click.command()
@shared.case_options
@shared.selection_options
@click.option("--coverage", is_flag=True, help="Count the cases of each directive and clause.")
@click.option("--json", "json_file", type=shared.JSON_FILE, help="Write the list as JSON.")
def list_cases(*, coverage: bool, json_file: Path | None, **options: Any) -> None:
    """List the cases of each layer, from PATHS or from the shipped ones."""
    request = shared.build_request(options, registry.LAYER_NAMES[-1])
    plan = plan_cases(request, load_config(request.config, request.paths))
    if not any(plan.values()):
        raise UsageError("this selects no case")
    content = _show_coverage(plan) if coverage else _show_cases(plan)
    if json_file:
        write_json(json_file, {"schema": SCHEMA, "kind": "list", **content})


def _show_cases(plan: Plan) -> dict[str, object]:
    lines = [f"{name:<9} {escape_controls(c.id)}" for name, cases in plan.items() for c in cases]
    click.echo("\n".join(lines))
    click.echo(", ".join(f"{len(cases)} {name}" for name, cases in plan.items()), err=True)
    layers = [{"name": name, "cases": [{"id": c.id} for c in plan[name]]} for name in plan]
    return {"layers": layers}


def _show_coverage(plan: Plan) -> dict[str, object]:
    rows = registry.load_object("parser_tests.coverage:count_coverage")(plan.get("parser", ()))
    click.echo(f"{'':<9} {'':<30} since  valid  invalid")
    for row in rows:
        click.echo(f"{row.kind:<9} {row.name:<30} {row.openmp:>5} {row.valid:>6} {row.invalid:>8}")
    for kind in ("directive", "clause"):
        counts = {row.name: row.valid for row in rows if row.kind == kind}
        missing = [name for name, valid in counts.items() if not valid]
        line = f"{len(counts) - len(missing)} of {len(counts)} {kind}s have a valid case"
        click.echo(f"{line}; missing: {', '.join(missing)}" if missing else line)
    return {"coverage": rows}
