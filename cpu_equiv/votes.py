"""Decide whom a difference blames, when no `X.expected` does.

Each family of compilers has one vote. The compiler under test passes if it matches the reference,
or if it has a majority of at least two. A serial build only breaks a tie.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from cpu_equiv.runs import Channel, Run
from cpu_equiv.witnesses import Panel, Witness
from layers.execution.outputs import Difference
from layers.openmp.directives import Directive

SHARED_MEMORY = {"OMP_TARGET_OFFLOAD": "disabled"}
_ONE_THREAD = {"OMP_THREAD_LIMIT": "1", "KMP_TEAMS_THREAD_LIMIT": "1"}
_PRIVATISING = {"private", "firstprivate", "threadprivate", "target", "teams"}
_DIVIDES_WORK = {"for", "loop", "sections"}
_ASKS_ABOUT_THREADS = r"\bomp_(?:get_(?!wtime|wtick)|in_)"


class Ruling(Struct, frozen=True):
    result: Literal["agreed", "outvoted", "wrong", "disputed"]
    difference: Difference | None = None
    reason: str = ""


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
        maps_decide = self._panel.offloads and self._do_maps_decide()
        for index, voter in enumerate(voters):
            self._poll(voter, maps_decide)
            support, opposition = self._count()
            if index + 1 < len(references) or max(support, opposition) < 2:
                continue
            if support != opposition:
                return self._rule("outvoted" if support > opposition else "wrong")
        return self._rule("disputed" if maps_decide else self._break_tie())

    def _compare(self, witness: Witness, run: Run | None = None) -> Difference | None:
        lines = (run or self._run).read(self._channel)
        return witness.compare(lines, self._run.threads, self._channel)

    def _poll(self, voter: Witness, maps_decide: bool) -> None:
        if maps_decide and voter.executable and not voter.executable.offloads:
            self._abstentions.append(f"{voter.name} has no device memory, so no vote on maps")
        elif not (difference := self._compare(voter)):
            self._for.append(voter)
        elif voter.problem:
            self._abstentions.append(f"{voter.name} {voter.problem}")
        else:
            self._against[voter] = difference

    def _count(self) -> tuple[int, int]:
        """The families that back the compiler under test, and those behind the strongest rival."""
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

    def _do_maps_decide(self) -> bool:
        """They do if a build with a device answers differently once it shares the host's memory."""
        natives = [self._own] if self._panel.family == "clang" else []
        for witness in (*self._panel.voters, *natives):
            if witness.family == "clang" and witness.list_runs(self._run.threads):
                return self._changes_under(witness, SHARED_MEMORY)
        # Each has failed by now, but one may have answered at another thread count.
        for witness in self._panel.voters:
            if witness.family == "clang" and (earlier := witness.first_run):
                unified = witness.probe(earlier.threads, SHARED_MEMORY)
                return not unified or unified.read(self._channel) != earlier.read(self._channel)
        return True

    def _break_tie(self) -> Literal["outvoted", "wrong", "disputed"]:
        serial = self._panel.serial
        if not serial.list_runs(self._run.threads):
            self._abstentions.append(f"{serial.name} {serial.problem}")
        elif difference := self._compare(serial):
            if any(self._agree(voter, serial) for voter in self._against):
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
        """A compiler that drops a directive or a clause also matches the serial build."""
        directives = self._panel.directives
        if any(map(_privatises, directives)):
            return "it makes no private copies"
        shows_team = self._panel.mentions(_ASKS_ABOUT_THREADS) or any(map(_replicates, directives))
        if shows_team and any(self._changes_under(voter, _ONE_THREAD) for voter in self._against):
            return "the output depends on the thread count"
        return None

    def _rule(self, result: Literal["outvoted", "wrong", "disputed"]) -> Ruling:
        backers = ["the compiler under test", *(voter.name for voter in self._for)]
        sides = " and ".join(backers)
        if self._against:
            sides += f" against {' and '.join(voter.name for voter in self._against)}"
        else:
            sides += " alone" if len(backers) == 1 else ""
        rivals = sorted(self._against, key=lambda voter: -len(self._list_allies(voter)))
        heard = (self._compare(w) for w in self._panel.references if not w.problem)
        difference = self._against[rivals[0]] if rivals else next(filter(None, heard), None)
        return Ruling(result, difference, "; ".join([sides, *self._abstentions]))


def _privatises(directive: Directive) -> bool:
    words = {*directive.leaves, *(clause.name for clause in directive.clauses)}
    words |= {clause.argument for clause in directive.find_all("default")}
    return bool(words & _PRIVATISING)


def _replicates(directive: Directive) -> bool:
    """Whether every thread runs its statement, so that the program can count them."""
    return "parallel" in directive.leaves and not _DIVIDES_WORK.intersection(directive.leaves)
