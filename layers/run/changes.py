"""What a rebuild changed in the compiler's output, from the cache alone."""

from __future__ import annotations

import difflib
import re
import shutil
from collections.abc import Iterator
from contextlib import closing

from msgspec import Struct

from layers import process
from layers.files import decode_text
from layers.run.cache import Cache
from layers.run.plan import Request, plan_cases
from layers.run.scheduler import open_run


class OutputChange(Struct, frozen=True):
    layer: str
    case: str
    file: str
    diff: str


def list_changes(request: Request) -> Iterator[OutputChange]:
    with (
        open_run(request) as (config, compiler),
        closing(Cache(compiler, config.root, keep_verdicts=False)) as cache,
    ):
        for layer, cases in plan_cases(request, config).items():
            history = cache.open_history(layer)
            for case in cases:
                old, new = history.load_change(case) or ({}, {})
                for name in sorted(old | new):
                    if old.get(name) != new.get(name):
                        diff = _compare(name, old.get(name, b""), new.get(name, b""))
                        yield OutputChange(layer, case.id, name, diff)


def _compare(name: str, old: bytes, new: bytes) -> str:
    sides = _list_lines(name, old), _list_lines(name, new)
    diff = difflib.unified_diff(*sides, f"before/{name}", f"after/{name}", lineterm="")
    return "\n".join(diff) or f"{name} differs, but not in its code or text"


def _list_lines(name: str, content: bytes) -> list[str]:
    if content.startswith(b"\x7fELF"):
        return _disassemble(content)
    if b"\0" in content:
        return []
    text = decode_text(content)
    if text.startswith((f"{name}(", "[")):  # The `repr` of evidence gets a line for each node.
        text = re.sub(r"(?=\b[A-Z]\w+\()|\\n", "\n", text)
    return text.splitlines()


def _disassemble(content: bytes) -> list[str]:
    """Disassemble without addresses, since one more instruction moves all that follow."""
    if not (objdump := shutil.which("objdump")):
        return []
    with process.scratch_folder() as folder:
        (folder / "output").write_bytes(content)
        argv = [objdump, "--disassemble", "--no-addresses", "--no-show-raw-insn", "output"]
        listing = process.run(argv, cwd=folder, timeout=60).out
    return re.sub(r"-?0x\w+(?=\(%rip\))|\+0x\w+(?=>)", "", listing).splitlines()
