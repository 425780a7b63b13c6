"""What a run tells whoever watches it."""

from __future__ import annotations

from collections.abc import Sequence

from layers.results import CaseResult, FailureGroup, LayerResult


class Observer:
    """Hears of a run as it goes."""

    def start_layer(self, name: str, total: int) -> None: ...

    def finish_case(self, result: CaseResult | None) -> None: ...

    def wait_for(self, subject: str, seconds: float) -> None:
        """Hear, about once a second, which case has been running longest."""

    def finish_layer(self, result: LayerResult, groups: Sequence[FailureGroup]) -> None: ...

    def inform(self, message: str) -> None: ...
