"""Source preservation: comments and inactive code survive, and offload directives don't.

What lies in an outlined construct moves with it, so it may be in any generated file. Everything
else stays in the host file, in order.
"""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from layers.evidence.offload import Branch, Event, Place, TextFile
from layers.files import read_text
from layers.openmp.constructs import Construct
from layers.openmp.directives import read_directive
from layers.rex_output.outline import Outline, read_outline
from lowering_tests.leaves import OUTLINING
from lowering_tests.offload_pairs import OffloadPairs
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

_OFFLOAD = ("target", "declare target", "distribute")
_SHOWN_CHARACTERS = 60


class Piece(NamedTuple):
    """A comment or a conditional branch."""

    key: Hashable
    line: int
    description: str


def check_text(review: Review, file: TextFile) -> None:
    for pragma in file.pragmas:
        if "".join(read_directive(pragma.text).leaves[:1]).startswith(_OFFLOAD):
            message = "this offload directive was not lowered"
            review.report("pragma-left", message, Place(file.name, pragma.line))
    lines = [i.line for i in file.includes if PurePath(i.name).name == file.helper]
    for line in lines[1:]:
        review.report(
            "include-repeated", f"{file.helper} is included again", Place(file.name, line)
        )
    if file.first_use and not lines:
        message = f"this line needs {file.helper}, which is never included"
        review.report("include-missing", message, Place(file.name, file.first_use))
    elif file.first_use and lines[0] > file.first_use:
        message = f"{file.helper} is included after line {file.first_use}, which needs it"
        review.report("include-late", message, Place(file.name, lines[0]))


def check_preservation(
    review: Review, original: SourceFile, matching: OffloadPairs, files: Sequence[TextFile]
) -> None:
    outline = read_outline(original.source.text)
    outlines = [read_outline(file.text) for file in files]
    inactive = _find_inactive(original, outline)
    comments = [comment for comment in outline.comments if not comment.in_directive]
    if not review.model.dialect.keeps_inactive_code:
        comments = [c for c in comments if not any(b.line < c.line < b.last_line for b in inactive)]
        inactive = []
    wanted = Outline(tuple(comments), tuple(inactive))
    # A compiler may write out an included file that has directives in place of its `#include`.
    inlined = {construct.file for construct in original.model.constructs}
    inlined.discard(str(original.source.path))
    sources = [outline, *(read_outline(read_text(Path(f))) for f in inlined if Path(f).is_file())]
    for kind, pieces in (("comment", _list_comments), ("inactive-code", _list_branches)):
        comparison = _Comparison(review, original, kind, files[0].name)
        written = [piece for source in sources for piece in pieces(source)]
        comparison.compare(pieces(wanted), written, [pieces(own) for own in outlines])
        comparison.check_places(matching)


def _find_inactive(original: SourceFile, outline: Outline) -> list[Branch]:
    active = {
        number
        for segment in original.source.segments
        if segment.file == str(original.source.path)
        for number, line in enumerate(segment.text.split("\n"), segment.line)
        if line.strip()
    }
    return [
        branch
        for branch in outline.branches
        if branch.tokens and active.isdisjoint(range(branch.line + 1, branch.last_line))
    ]


def _list_comments(outline: Outline) -> list[Piece]:
    return [
        Piece(comment.text, comment.line, f"the comment '{comment.text[:_SHOWN_CHARACTERS]}'")
        for comment in outline.comments
        if comment.text
    ]


def _list_branches(outline: Outline) -> list[Piece]:
    return [
        Piece((branch.condition, branch.tokens), branch.line, f"the body of '{branch.condition}'")
        for branch in outline.branches
    ]


class _Comparison:
    def __init__(self, review: Review, original: SourceFile, kind: str, host: str):
        self._review, self._original, self._kind, self._host = review, original, kind, host
        self._path = str(original.source.path)
        self._kept: list[tuple[Piece, Piece]] = []  # Those that occur once, and their copies.
        self._outlined = [
            construct
            for construct in original.model.constructs
            if construct.file == self._path and not OUTLINING.isdisjoint(construct.directive.leaves)
        ]

    def compare(self, wanted: list[Piece], written: list[Piece], files: list[list[Piece]]) -> None:
        self._review.count(len(wanted))
        groups: dict[Construct | None, list[Piece]] = defaultdict(list)
        for piece in wanted:
            around = (c for c in reversed(self._outlined) if c.line <= piece.line <= c.last_line)
            groups[next(around, None)].append(piece)
        staying = groups.pop(None, [])
        self._compare_in_order(staying, files[0])
        allowed, found = Counter(p.key for p in written), Counter(p.key for p in files[0])
        moving = [piece for group in groups.values() for piece in group]
        for piece in staying:
            copies = [other for other in files[0] if other.key == piece.key]
            if allowed[piece.key] == found[piece.key] == 1:
                self._kept.append((piece, copies[0]))
            elif len(copies) > allowed[piece.key] and all(p.key != piece.key for p in moving):
                place = Place(self._host, copies[-1].line)
                self._review.report(
                    f"{self._kind}-repeated", f"{piece.description} is repeated", place
                )
        spare = Counter(p.key for file in files for p in file) - Counter(p.key for p in staying)
        for construct, group in groups.items():
            self._compare_moved(construct, group, files, spare)

    def _compare_in_order(self, wanted: list[Piece], found: list[Piece]) -> None:
        if _is_subsequence(wanted, found):
            return
        keys = [piece.key for piece in wanted], [piece.key for piece in found]
        blocks = difflib.SequenceMatcher(None, *keys, autojunk=False).get_matching_blocks()
        matched = {index for start, _, size in blocks for index in range(start, start + size)}
        lacking = Counter(keys[0]) - Counter(keys[1])
        for index, piece in enumerate(wanted):
            if index not in matched and lacking[piece.key]:
                lacking[piece.key] -= 1
                self._report("lost", piece, "is missing from the output, or was changed")
            elif index not in matched:
                self._report("moved", piece, "is out of order in the output")

    def _compare_moved(
        self,
        construct: Construct | None,
        group: list[Piece],
        files: list[list[Piece]],
        spare: Counter[Hashable],
    ) -> None:
        model = self._review.model
        lost = []
        for piece in group:
            spare[piece.key] -= 1
            if spare[piece.key] < 0:
                lost.append(piece)
        if lost and (model.kernels is None or not model.shows_outlined):
            place = Place(self._path, lost[0].line)
            self._review.leave_undecided("text that may be in a file that wasn't given", place)
            return
        for piece in lost:
            self._report("lost", piece, "is in none of the generated files")
        # A construct's first and last lines may stay behind when its body moves.
        inner = [
            p for p in group if construct and construct.line + 1 < p.line < construct.last_line
        ]
        whole = [file for file in files if {p.key for p in inner} <= {p.key for p in file}]
        if not lost and whole and not any(_is_subsequence(inner, file) for file in whole):
            self._report("moved", inner[0], "and those after it are out of order in the output")

    def check_places(self, matching: OffloadPairs) -> None:
        """Check that each piece stays on its side of its function's launches and data calls."""
        if self._review.has_reported("data", "launch"):
            return
        marks = [mark for mark in self._list_marks(matching) if mark[2].place.file == self._host]
        for piece, copy in self._kept:
            for region, lines, event in marks:
                call_line = event.place.line or copy.line
                moved_up = piece.line > lines[1] and copy.line < call_line
                if moved_up or (piece.line < lines[0] and copy.line > call_line):
                    self._report("moved", piece, f"has crossed a call made for {region}")
                    break

    def _list_marks(
        self, matching: OffloadPairs
    ) -> Iterator[tuple[Region, tuple[int, int], Event]]:
        """Yield each call, with the lines of the source that may end up on either side of it."""
        events: list[tuple[Region, bool, Event]] = [(r, False, e) for r, e in matching.launches]
        events += ((r, action == "end", e) for (r, action), e in matching.data_calls.items())
        for region, at_end, event in events:
            construct = region.construct
            if construct.file == self._path and event.function == construct.function:
                first = construct.statement.line if construct.statement else None
                start = construct.line, first or construct.line
                yield region, (construct.last_line,) * 2 if at_end else start, event

    def _report(self, how: str, piece: Piece, problem: str) -> None:
        place = Place(self._path, piece.line)
        if how == "lost" and not self._review.model.dialect.keeps_comments:
            self._review.leave_undecided("lost comments, since this dialect drops some", place)
        else:
            self._review.report(f"{self._kind}-{how}", f"{piece.description} {problem}", place)


def _is_subsequence(wanted: list[Piece], found: list[Piece]) -> bool:
    remaining = (piece.key for piece in found)
    return all(piece.key in remaining for piece in wanted)
