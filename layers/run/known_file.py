"""Read and edit a `known-failures.toml`."""

from __future__ import annotations

import operator
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from layers.files import locked, read_text, read_toml, write_atomically

_COMPARISONS = {
    "": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BOUND = r"\s*(|[=!]=|[<>]=?)\s*(\d+)\s*"
_HEADER = re.compile(r"""\s*\[\[\s*["']?failure["']?\s*\]\]""")

LayerName = Literal["parser", "ast", "semantic", "lowering", "cpu", "gpu"]
Versions = Annotated[str, Meta(pattern=f"^{_BOUND}(,{_BOUND})*$")]


class KnownFailure(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    compiler: str
    layer: LayerName
    case: str
    code: str
    reason: str = ""
    flaky: bool = False  # It may also pass.
    fixed: bool = False  # In the user's file: cancels an entry that other compilers share.
    versions: Versions | None = None  # Major versions, such as ">=19,<23".
    # What failed. An entry without one of these takes any.
    construct: str | None = None
    clause: str | None = None  # Several are parted by commas.
    cause: str | None = None
    expected: str | None = None
    count: Annotated[int, Meta(ge=1)] | None = None  # How many findings it may stand for.

    @property
    def subject(self) -> tuple[str | None, ...]:
        return self.code, self.construct, self.clause, self.cause, self.expected

    @property
    def key(self) -> tuple[str | None, ...]:
        return self.compiler, self.versions, self.layer, self.case, *self.subject

    def applies_to(self, name: str, release: str) -> bool:
        """Whether it holds for this compiler.

        With `versions`, `clang` stands for the releases `clang-19`, `clang-20` and so on.
        """
        if self.versions is None:
            return self.compiler == name
        family, _, major = release.rpartition("-")
        if not major.isdecimal() or self.compiler not in (family, name):
            return False
        bounds = re.findall(_BOUND, self.versions)
        return all(_COMPARISONS[sign](int(major), int(bound)) for sign, bound in bounds)

    def includes(self, other: KnownFailure) -> bool:
        """Whether it speaks of the failure that another entry does, perhaps in fewer words."""
        pairs = zip(self.subject, other.subject, strict=True)
        return all(ours in (None, theirs) for ours, theirs in pairs)


class _KnownFile(Struct, forbid_unknown_fields=True):
    version: int = 1
    entries: list[KnownFailure] = field(name="failure", default_factory=list)


def read_entries(path: Path) -> list[KnownFailure]:
    return read_toml(path, _KnownFile).entries if path.exists() else []


def edit_entries(
    path: Path, added: Collection[KnownFailure], removed: Iterable[KnownFailure]
) -> None:
    """Change the file as it is now, so that comments, order and other runs' entries survive."""
    import tomlkit

    keys = {entry.key for entry in (*added, *removed)}
    tables = [msgspec.to_builtins(entry) for entry in sorted(added, key=lambda e: repr(e.key))]
    with locked(path.parent):
        text = read_text(path) if path.exists() else "version = 1\n"
        doomed = [index for index, entry in enumerate(read_entries(path)) if entry.key in keys]
        document = tomlkit.parse(text)
        if isinstance(inline := document.get("failure"), tomlkit.items.Array):
            for index in reversed(doomed):
                del inline[index]
            inline.extend(tables)
            text = tomlkit.dumps(document)
        else:
            blocks = (tomlkit.dumps({"failure": [table]}) for table in tables)
            text = "\n".join([_cut_tables(text, doomed).rstrip("\n") + "\n", *blocks])
        write_atomically(path, text)


def _cut_tables(text: str, doomed: Collection[int]) -> str:
    """Remove tables, each with the comment that touches its header, and no other comment.

    tomlkit counts the comments before a header as the end of the table above.
    """
    import tomllib

    lines = text.split("\n")
    headers: list[int] = []
    for number, line in enumerate(lines):
        if _HEADER.match(line):
            try:
                tomllib.loads("\n".join(lines[headers[-1] if headers else 0 : number]))
            except tomllib.TOMLDecodeError:
                continue  # It lies inside a string of several lines.
            headers.append(number)
    ends = [*headers[1:], len(lines)]
    for index in sorted(doomed, reverse=True):
        start, end = headers[index], ends[index]
        while not lines[end - 1].strip() or lines[end - 1].lstrip().startswith("#"):
            end -= 1
        while start and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        ends[index - 1] = start
        if start == 0:
            start = headers[index]  # The comment that opens the file is about all of it.
        del lines[start : end + (end < len(lines) and not lines[end].strip())]
    return "\n".join(lines)
