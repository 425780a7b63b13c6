"""The pytest plugin. It is loaded by every pytest run, so it does little until it meets a case.

Collection, verdicts and gating are those of `layers run`: see `layers.run.pytest_items`.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from layers.registry import LAYER_NAMES

if TYPE_CHECKING:
    from layers.run.pytest_items import Stack

_STACK: pytest.StashKey[Stack] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("layers", "OpenMP compiler cases")
    group.addoption("--layers", action="store_true", help="collect cases without a layers.toml")
    group.addoption("--layers-compiler", metavar="C", help="KIND[:COMMAND], or a configured name")
    group.addoption("--layers-up-to", choices=LAYER_NAMES, help="the highest layer for your cases")
    group.addoption("--layers-only", choices=LAYER_NAMES, help="one layer, without those below")
    group.addoption("--layers-flag", action="append", metavar="FLAG", help="an -I or -D flag")
    group.addoption("--layers-device", choices=["cuda", "host"], help="for cpu and gpu")
    group.addoption("--layers-strict", action="store_true", help="fail on unchecked facts")
    group.addoption("--layers-keep-going", action="store_true", help="don't block higher layers")
    group.addoption("--layers-no-cache", action="store_true", help="reuse no verdict")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".py":
        return None
    return _open_stack(parent.config).collect(file_path, parent)


@pytest.hookimpl(tryfirst=True)  # Before `-k` and `--deselect`.
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """Add the cases that pytest passed over, and report the lowest layer first."""
    stack = _open_stack(session.config)
    for collector in stack.collect_missed(session):
        items += session.genitems(collector)
    items.sort(key=stack.rank)


def _open_stack(config: pytest.Config) -> Stack:
    from layers.run.pytest_items import Stack

    if _STACK not in config.stash:
        config.stash[_STACK] = Stack(config)
    return config.stash[_STACK]
