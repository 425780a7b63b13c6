"""Cases as pytest items. The first item runs the scheduler on all that were selected."""

from __future__ import annotations

import fnmatch
import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import click
import pytest
from msgspec.structs import replace

from layers import registry
from layers.cases import LANGUAGE_BY_SUFFIX, Case, DirectiveCase
from layers.config import Config, load_config
from layers.errors import UsageError
from layers.layer import load_layer
from layers.reports.text import describe_layer, format_case
from layers.results import CaseResult, LayerResult, Outcome, Status
from layers.run.plan import Plan, Request, plan_cases
from layers.run.scheduler import Scheduler, open_run

_Index = dict[Path, list[tuple[str, Case]]]


class Stack:
    """The cases of one pytest session, and their results."""

    def __init__(self, config: pytest.Config):
        self._config = config
        self._shipped: dict[str, _Index] = {}
        self._offered: set[Path] = set()
        self._results: dict[str, tuple[LayerResult, dict[str, CaseResult]]] | UsageError = {}

    @cached_property
    def _request(self) -> Request:
        option = self._config.option
        named = (
            self._config.args if self._config.args_source is pytest.Config.ArgsSource.ARGS else []
        )
        paths = [self._config.invocation_params.dir / name.partition("::")[0] for name in named]
        only = option.layers_only
        return Request(
            paths=tuple(path for path in paths if path.exists() and path.suffix != ".py"),
            layers=(only,) if only else registry.list_up_to(option.layers_up_to or "cpu"),
            compiler=option.layers_compiler,
            flags=tuple(option.layers_flag or ()),
            keep_going=option.layers_keep_going,
            strict=option.layers_strict,
            use_cache=not option.layers_no_cache,
            options={"device": option.layers_device} if option.layers_device else {},
        )

    def collect(self, path: Path, parent: pytest.Collector) -> CaseFile | None:
        self._offered.add(path)
        if path.suffix not in (*LANGUAGE_BY_SUFFIX, ".txt", ".TXT", ".toml"):
            return None
        try:
            cases = self._find_index(path).get(path)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        return CaseFile.from_parent(parent, path=path, stack=self, cases=cases) if cases else None

    def collect_missed(self, session: pytest.Session) -> Iterator[CaseFile]:
        """Collect the cases in folders such as `build`, and outside pytest's root."""
        try:
            config = load_config(near=self._request.paths)
            tops = self._list_tops(config) if config.suites or self._request.paths else []
            own = self._own if tops else {}
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        for path, cases in own.items():
            is_listed = not config.suites or config.find_suite(path)
            is_wanted = is_listed and any(map(path.is_relative_to, tops))
            if is_wanted and path not in self._offered and not self._is_ignored(path):
                name = os.path.relpath(path, self._config.rootpath)
                yield CaseFile.from_parent(session, path=path, nodeid=name, stack=self, cases=cases)

    def _list_tops(self, config: Config) -> list[Path]:
        """The folders whose cases were asked for. In the project's root, that is every suite."""
        here = self._config.invocation_params.dir
        if self._config.args_source is pytest.Config.ArgsSource.ARGS:
            return [Path(os.path.normpath(path)) for path in self._request.paths if path.is_dir()]
        return [Path(here.anchor) if here in (config.root, self._config.rootpath) else here]

    def _is_ignored(self, path: Path) -> bool:
        option, here = self._config.option, self._config.invocation_params.dir
        names = [os.path.normpath(here / name) for name in option.ignore or ()]
        globs = [os.path.normpath(here / glob) for glob in option.ignore_glob or ()]
        places = [str(place) for place in (path, *path.parents)]
        return any(name in places for name in names) or any(
            fnmatch.filter(places, g) for g in globs
        )

    def _find_index(self, path: Path) -> _Index:
        for name in registry.LAYER_NAMES:
            if path.is_relative_to(load_layer(name).shipped_cases):
                if name not in self._shipped:
                    folder = load_layer(name).shipped_cases
                    request = replace(self._request, paths=(folder,), layers=(name,))
                    self._shipped[name] = _index(plan_cases(request, load_config()))
                return self._shipped[name]
        return self._own

    @cached_property
    def _own(self) -> _Index:
        """Take the user's files only where that is plainly meant: other projects have C too."""
        request = self._request
        config = load_config(near=request.paths)
        options = vars(self._config.option)
        asked = any(value for name, value in options.items() if name.startswith("layers"))
        if not (asked or config.path):
            paths = tuple(path for path in request.paths if not any(path.rglob("*.py")))
            return _index(plan_cases(replace(request, paths=paths), config)) if paths else {}
        if not request.paths and not config.suites:
            request = replace(request, paths=(self._config.invocation_params.dir,))
        return _index(plan_cases(request, config))

    def rank(self, item: pytest.Item) -> int:
        return registry.LAYER_NAMES.index(item.layer) if isinstance(item, CaseItem) else -1

    def find_result(self, item: CaseItem) -> tuple[LayerResult, CaseResult | None]:
        if not self._results:
            try:
                self._results = self._run(item.session)
            except UsageError as error:
                self._results = error
        if isinstance(self._results, UsageError):
            pytest.fail(str(self._results), pytrace=False)
        layer, cases = self._results[item.layer]
        return layer, cases.get(item.case.id)

    def _run(self, session: pytest.Session) -> dict[str, tuple[LayerResult, dict[str, CaseResult]]]:
        plan: Plan = defaultdict(list)
        for item in sorted(session.items, key=self.rank):
            if isinstance(item, CaseItem):
                plan[item.layer].append(item.case)
        with open_run(self._request) as (config, compiler):
            result = Scheduler(self._request, config, compiler).run(plan)
        return {layer.name: (layer, {c.id: c for c in layer.cases}) for layer in result.layers}


def _index(plan: Plan) -> _Index:
    index: _Index = defaultdict(list)
    for layer, cases in plan.items():
        for case in cases:
            index[case.path].append((layer, case))
    return index


class CaseFile(pytest.File):
    def __init__(self, *, stack: Stack, cases: list[tuple[str, Case]], **node: Any):
        super().__init__(**node)
        self._stack, self._cases = stack, cases

    def collect(self) -> Iterator[CaseItem]:
        for layer, case in self._cases:
            _, is_directive, text = case.id.partition("::")
            # pytest would read `::` in a C++ name as the end of the item's.
            name = f"{layer}[{text.replace('::', ': :')}]" if is_directive else layer
            yield CaseItem.from_parent(self, name=name, stack=self._stack, layer=layer, case=case)


class CaseItem(pytest.Item):
    def __init__(self, *, stack: Stack, layer: str, case: Case, **node: Any):
        super().__init__(**node)
        self._stack, self.layer, self.case = stack, layer, case

    def runtest(self) -> None:
        layer, result = self._stack.find_result(self)
        if result and result.outcome.gates:
            pytest.fail(click.unstyle("\n".join(format_case(layer.name, result))), pytrace=False)
        status = f"{layer.name} is {layer.status}: {describe_layer(layer)}"
        if layer.reason and layer.status in (Status.FAILED, Status.UNAVAILABLE):
            pytest.fail(status, pytrace=False)
        if not result:
            pytest.skip(f"it holds nothing for {layer.name}" if layer.cases else status)
        if result.outcome is Outcome.XFAILED:
            pytest.xfail("; ".join(result.notes))
        if result.outcome is Outcome.UNSUPPORTED:
            pytest.skip(f"unsupported: {result.notes[0]}")
        if layer.is_empty_pass(result):
            pytest.skip("; ".join(["nothing was checked", *result.notes]))

    def reportinfo(self) -> tuple[Path, int, str]:
        line = self.case.line - 1 if isinstance(self.case, DirectiveCase) else 0
        return self.path, line, f"{self.layer} {self.case.id}"
