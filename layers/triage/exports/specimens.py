"""A reduced case, with what is known of its fault."""

from __future__ import annotations

from dataclasses import dataclass

from layers.cases import Case
from layers.compilers import Compiler
from layers.layer import Context, Probe, load_layer
from layers.registry import list_up_to
from layers.triage.faults import Fault, find_fault, judge_case
from layers.triage.peers import ask_peers


@dataclass
class Specimen:
    case: Case
    fault: Fault  # As it shows in this case.
    lowest: Fault
    peers: dict[str, str]  # What the other compilers make of it.


def examine(
    case: Case,
    fault: Fault,
    context: Context,
    peers: list[Compiler],
    probe: Probe | None,
    jobs: int,
) -> Specimen:
    finding = fault.find_in(judge_case(load_layer(fault.layer), case, context))
    fault = Fault(fault.layer, finding or fault.finding)
    lowest = find_fault(case, context, list_up_to(fault.layer)[:-1]) or fault
    return Specimen(case, fault, lowest, ask_peers(peers, case, fault, probe, jobs))
