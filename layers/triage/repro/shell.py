"""Recorded steps as lines of a shell script, which work in another folder on another day."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from math import ceil
from pathlib import Path

from layers.execution.artifacts import SHIM_FOLDER
from layers.execution.device_image import adapt_to_host, spell_adaptation
from layers.triage.repro.steps import RecordedStep

SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH")

_SCRATCH_NAME = re.compile(r"layers-\w{8}")


class Shell:
    """Spells steps for a script that has `here`, the kept folder, and `work`, a scratch one."""

    def __init__(self, root: Path, kept: Path):
        self.inputs: dict[str, bytes] = {}  # What the script copies into `work`, by name.
        self._root = root
        self._places = {str(root): "$work", str(kept): "$here", str(SHIM_FOLDER): "$work/shim"}
        self._folders: dict[str, str] = {}
        self._makers: dict[bytes, Path] = {}  # The file that a step wrote, by its content.
        self._present: set[Path] = set()
        self._last: tuple[RecordedStep, int] | None = None

    def prepare(self, step: RecordedStep, number: int) -> Iterator[str]:
        """Lay out what layers laid out. What an earlier step wrote is taken from this very run."""
        assert step.call.cwd
        folders = {step.call.cwd, *(path.parent for path in (*step.given, *step.written))}
        yield f"mkdir -p {' '.join(sorted(map(self.quote, folders)))}"
        for path, content in step.given.items():
            if isinstance(content, Path):
                yield f"ln -sf {self.quote(content)} {self.quote(path)}"
            elif content and (maker := self._makers.get(content)):
                yield f"cp {self.quote(maker)} {self.quote(path)}"
            elif self._last and self._is_adapted(path, content):
                yield spell_adaptation()
                yield f'adapt_to_host "$work/{self._last[1]}.stdout" >{self.quote(path)}'
            else:
                self.inputs[self._rename(str(path.relative_to(self._root)))] = content
        if any(str(SHIM_FOLDER) in word for word in step.call.argv):
            self.inputs |= {
                f"shim/{file.name}": file.read_bytes() for file in SHIM_FOLDER.glob("*.h")
            }
        self._present.update(step.given)
        if stale := sorted(step.written.keys() - self._present):  # From a try in the same folder.
            yield f"rm -f {' '.join(map(self.quote, stale))}"
        self._present.update(step.written)
        self._makers |= {content: path for path, content in step.written.items()}
        self._last = step, number

    def spell(self, step: RecordedStep, number: int) -> str:
        """A command that leaves its output in `N.stdout` and `N.stderr`."""
        call = step.call
        unset = [f"-u {name}" for name, value in call.env.items() if value is None]
        variables = [
            self._spell_variable(n, value) for n, value in call.env.items() if value is not None
        ]
        stdin = "/dev/null"
        if call.stdin:
            self.inputs[f"{number}.stdin"] = call.stdin
            stdin = f'"$work/{number}.stdin"'
        lines = [
            f"(cd {self.quote(call.cwd or '.')} && exec timeout {ceil(call.timeout)}",
            *([" ".join(["env", *unset, *variables])] if call.env else []),
            " ".join(map(self.quote, call.argv)),
            f') <{stdin} >"$work/{number}.stdout" 2>"$work/{number}.stderr"',
        ]
        return " \\\n    ".join(lines)

    def quote(self, word: str | Path) -> str:
        """Quote a word, with the script's variables in place of the folders that they stand for."""
        places = "|".join(map(re.escape, sorted(self._places, key=len, reverse=True)))
        parts = re.split(f"({places})", str(word))
        if len(parts) == 1:
            return shlex.quote(parts[0])
        pieces = (
            self._places[part] if index % 2 else re.sub(r'([$`"\\])', r"\\\1", self._rename(part))
            for index, part in enumerate(parts)
        )
        return f'"{"".join(pieces)}"'

    def _rename(self, text: str) -> str:
        """Give the scratch folders steady names."""
        names = self._folders
        return _SCRATCH_NAME.sub(lambda m: names.setdefault(m[0], f"folder{len(names) + 1}"), text)

    def _spell_variable(self, name: str, value: str) -> str:
        inherited = os.environ.get(name)
        if name in SEARCH_PATHS and inherited and value.endswith(f":{inherited}"):
            return (
                f'{name}={self.quote(value.removesuffix(f":{inherited}"))}"${{{name}:+:${name}}}"'
            )
        return f"{name}={self.quote(value)}"

    def _is_adapted(self, path: Path, content: bytes) -> bool:
        """Whether it is what the last step printed, fitted to the host device."""
        if not self._last or path.suffix != ".ii":
            return False
        printed = self._last[0].completed.stdout.decode("latin-1")
        return adapt_to_host(printed) == content.decode("latin-1")
