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
    group.addoption("--layers-device", choices=["cuda", "host"], help="for the gpu layer")
    group.addoption("--layers-keep-going", action="store_true", help="don't block higher layers")
    group.addoption("--layers-no-cache", action="store_true", help="reuse no verdict")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix == ".py":
        return None
    from layers.run.pytest_items import Stack

    stash = parent.config.stash
    if _STACK not in stash:
        stash[_STACK] = Stack(parent.config)
    return stash[_STACK].collect(file_path, parent)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Report the lowest layer first, so that `-x` stops at the stage that broke."""
    if _STACK in config.stash:
        items.sort(key=config.stash[_STACK].rank)
