"""Decide whom a difference blames, when neither `X.expected` nor the test's own checks do.

Each family of compilers has one vote. The compiler under test passes if it matches the reference,
or if it has a majority of at least two. A serial build only breaks a tie.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Literal

from msgspec import Struct

from cpu_equiv.instability import ROUNDING_SPREAD
from cpu_equiv.own_checks import says_failed
from cpu_equiv.panel import Panel
from cpu_equiv.runs import Channel, Run
from cpu_equiv.witnesses import Witness
from layers.execution.outputs import Difference, Mode, are_close, find_unmatched
from layers.openmp.directives import Directive
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives

SHARED_MEMORY = {"OMP_TARGET_OFFLOAD": "disabled"}
_ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "KMP_TEAMS_THREAD_LIMIT": "1"}
_PRIVATISING = {"private", "firstprivate", "threadprivate", "target", "teams"}
_DIVIDES_WORK = (list_directives(Role.WORKSHARING) - {"single", "scope"}) | {"loop"}
_ASKS_ABOUT_THREADS = r"\bomp_(?:get_(?!wtime|wtick)|in_)"
_THREAD_NAME = re.compile(r"(?i)\b(?:thread|tid|worker)\W*(?:id|num|number)?\W*\d+")

# `undecided` passes, and counts as unchecked.
Result = Literal["agreed", "outvoted", "undecided", "wrong", "disputed"]


class Ruling(Struct, frozen=True):
    result: Result
    reason: str = ""
    difference: Difference | None = None
    rival: Witness | None = None  # The build whose answer the difference is from.


class Ballot:
    """The vote on one channel of one run of the compiler under test."""

    def __init__(self, panel: Panel, own: Witness, run: Run, channel: Channel):
        self._panel, self._own, self._run, self._channel = panel, own, run, channel
        self._for: list[Witness] = []
        self._against: dict[Witness, Difference] = {}
        self._abstentions: list[str] = []

    def decide(self, voters: Sequence[Witness]) -> Ruling:
        references = [voter for voter in voters if voter in self._panel.references]
        if references and not any(map(self._compare, references)):
            return Ruling("agreed")
        device_decides = self._panel.lineup.has_device and self._does_device_decide()
        excuse = self._find_excuse()
        for index, voter in enumerate(voters):
            if device_decides and not voter.has_device:
                self._abstentions.append(f"{voter.name} has no device, on which the answer depends")
            else:
                self._poll(voter)
            if voter in self._against and self._differs_only_in_workers(voter):
                choice = "which thread does each piece of work, and when"
                return Ruling("undecided", f"it differs from that of {voter.name} only in {choice}")
            support, opposition = self._count()
            if index + 1 < len(references):
                continue
            if support > max(opposition, 1):
                return self._rule("outvoted" if self._against else "agreed")
            if opposition > max(support, 1):
                return self._rule("wrong")
        if not self._against:
            return self._rule("agreed" if self._for else "undecided")
        if excuse:
            return self._rule_leniently(excuse)
        return self._rule("disputed" if device_decides else self._break_tie())

    def _compare(self, witness: Witness, run: Run | None = None) -> Difference | None:
        lines = (run or self._run).read(self._channel)
        return witness.compare(lines, self._run.threads, self._channel)

    def _poll(self, voter: Witness) -> None:
        if not (difference := self._compare(voter)):
            self._for.append(voter)
        elif not voter.list_runs(self._run.threads):
            self._abstentions.append(f"{voter.name} {voter.problem}")
        else:
            self._against[voter] = difference

    def _differs_only_in_workers(self, voter: Witness) -> bool:
        """Whether it prints the same lines, but for their order and the threads that they name.

        Even many runs of another build show only some of the ways in which work can be taken.
        """
        is_unstable = any(self._channel in other.instabilities for other in self._against)
        if not (is_unstable and self._panel.traits.shows_who_works):
            return False
        runs = [self._run, *voter.list_runs(self._run.threads)]
        own, theirs = (
            [_THREAD_NAME.sub("thread", line) for line in run.read(self._channel)]
            for run in runs[:2]
        )
        # No choice gives a thread that the other build never names.
        named = [set(_THREAD_NAME.findall("\n".join(run.read(self._channel)))) for run in runs]
        is_known = named[0] and named[0] <= set().union(*named[1:])
        return bool(is_known) and not find_unmatched(theirs, own)

    def _count(self) -> tuple[int, int]:
        """Count the families that back the compiler under test, and those behind its best rival."""
        support = {self._panel.family, *(voter.family for voter in self._for)}
        rivals = (self._list_allies(voter) for voter in self._against)
        return len(support), max((len({w.family for w in allies}) for allies in rivals), default=0)

    def _list_allies(self, voter: Witness) -> list[Witness]:
        return [other for other in self._against if other is voter or self._agree(voter, other)]

    def _agree(self, witness: Witness, other: Witness) -> bool:
        runs = other.list_runs(self._run.threads)
        return bool(runs) and not self._compare(witness, runs[0])

    def _changes_under(self, witness: Witness, settings: dict[str, str]) -> bool:
        run = witness.probe(self._run.threads, settings)
        return not run or bool(run.problem or self._compare(witness, run))

    def _does_device_decide(self) -> bool:
        """Say whether a build with a device answers differently once it stays on the host."""
        for witness in (*self._panel.voters, self._own):
            if witness.has_device and witness.list_runs(self._run.threads):
                return self._changes_under(witness, SHARED_MEMORY)
        return True

    def _passes_own_checks(self) -> bool:
        traits, settings = self._panel.traits, self._panel.runner.settings
        is_clean = self._run.completed.ok and not says_failed(self._run)
        return traits.checks_itself and is_clean and settings.expected is None

    def _find_excuse(self) -> str | None:
        """Say why builds may differ although none of them is wrong."""
        if self._passes_own_checks():
            return "it passes its own checks"
        choice = self._panel.traits.free_choice
        return choice and f"each implementation may choose {choice}"

    def _rule_leniently(self, excuse: str) -> Ruling:
        """Blame the compiler only for lacking a line that two independent builds print."""
        own = self._run.read(self._channel)
        for voter, other in self._list_independent():
            lines = self._read(voter)
            shared = set(lines).difference(own).intersection(self._read(other))
            for index, line in enumerate(lines):
                found = own[index] if index < len(own) else None
                if line in shared and not (found and _is_rounding(line, found)):
                    reason = f"{voter.name} and {other.name} agree on it"
                    return Ruling("wrong", reason, Difference(index + 1, line, found), voter)
        # Its own release makes the same choices.
        is_kin_against = any(voter.name == self._panel.lineup.release for voter in self._against)
        if is_kin_against and not self._passes_own_checks():
            return self._rule("disputed")
        names = " and ".join(voter.name for voter in self._against)
        return Ruling("undecided", f"it differs from that of {names}, but {excuse}")

    def _list_independent(self) -> Iterator[tuple[Witness, Witness]]:
        """Pair the opposing builds of different families, and last each with the serial build."""
        if not self._for:
            pairs = permutations(self._against, 2)
            yield from ((one, other) for one, other in pairs if one.family != other.family)
        traits, serial = self._panel.traits, self._panel.serial
        has_choices = traits.free_choice or traits.offloads or traits.mentions(_ASKS_ABOUT_THREADS)
        if has_choices or traits.has_role(Role.TRANSFORMATION):
            return
        for voter in self._against:
            if voter.family != self._panel.family and serial.list_runs(self._run.threads):
                yield voter, serial

    def _read(self, witness: Witness) -> list[str]:
        """The lines that every run of a build prints."""
        first, *rest = (run.read(self._channel) for run in witness.list_runs(self._run.threads))
        stable = set(first).intersection(*rest)
        return [line for line in first if line in stable]

    def _break_tie(self) -> Result:
        serial = self._panel.serial
        if self._panel.traits.has_role(Role.TRANSFORMATION):
            self._abstentions.append(f"{serial.name} has no vote, since it transforms no loop")
        elif not serial.list_runs(self._run.threads):
            self._abstentions.append(f"{serial.name} {serial.problem}")
        elif difference := self._compare(serial):
            # Agreeing with its own family is no news while another family gives a third answer.
            rivals = [voter for voter in self._against if voter.family != self._panel.family]
            if any(self._agree(voter, serial) for voter in rivals or self._against):
                self._against[serial] = difference
                return "wrong"
            self._abstentions.append(f"{serial.name} matches no other")
        elif doubt := self._doubt_serial():
            self._abstentions.append(f"{serial.name} has no vote, since {doubt}")
        else:
            self._for.append(serial)
            return "outvoted"
        return "disputed"

    def _doubt_serial(self) -> str | None:
        """Say why it can't back the compiler: one that drops a directive would match it too."""
        traits = self._panel.traits
        if any(map(_privatises, traits.directives)):
            return "it makes no private copies"
        shows_team = traits.mentions(_ASKS_ABOUT_THREADS) or any(
            map(_replicates, traits.directives)
        )
        if shows_team and any(self._changes_under(voter, _ONE_THREAD) for voter in self._against):
            return "the output depends on the thread count"
        return None

    def _rule(self, result: Result) -> Ruling:
        if not self._against:
            silence = "; ".join(self._abstentions) or "no other build gives a right answer"
            return Ruling(result, f"there is no second opinion: {silence}")
        backers = " and ".join(["the compiler under test", *(voter.name for voter in self._for)])
        sides = f"{backers} against {' and '.join(voter.name for voter in self._against)}"
        rival = max(self._against, key=lambda voter: len(self._list_allies(voter)))
        return Ruling(result, "; ".join([sides, *self._abstentions]), self._against[rival], rival)


def _is_rounding(line: str, other: str) -> bool:
    return "." in line and are_close(line, other, Mode("numeric", ROUNDING_SPREAD))


def _privatises(directive: Directive) -> bool:
    words = {*directive.leaves, *(clause.name for clause in directive.clauses)}
    words |= {clause.argument for clause in directive.find_all("default")}
    return bool(words & _PRIVATISING)


def _replicates(directive: Directive) -> bool:
    """Whether every thread runs its statement, so that the program can count them."""
    return "parallel" in directive.leaves and not _DIVIDES_WORK.intersection(directive.leaves)
