"""Measure a bundle's rows, and write the campaign record. It judges nothing.

This package is copied into every bundle, so it imports only itself, `layers.execution.node` and the
standard library, and runs on Python 3.9.
"""


class RunnerError(Exception):
    """The campaign can't go on. The status is 2 for bad usage, and 3 if something is missing."""

    def __init__(self, message: str, exit_status: int):
        super().__init__(message)
        self.exit_status = exit_status
