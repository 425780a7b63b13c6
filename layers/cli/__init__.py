"""The command line. Each command's module is imported only when it is used."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from typing import Any

import click

from layers import __version__
from layers.errors import CompilerFailure, Unavailable, UsageError
from layers.files import escape_stray_bytes
from layers.registry import load_object

COMMANDS = {
    "init": "layers.cli.init:init",
    "run": "layers.cli.run:run",
    "diff": "layers.cli.diff:diff",
    "reduce": "layers.cli.reduce:reduce",
    "bisect": "layers.cli.bisect:bisect",
    "release": "layers.cli.release:release",
    "check": "lowering_tests.cli:check",
    "bench": "gpu_bench.cli:bench",
    "sweep": "gpu_bench.sweep.cli:sweep",
    "compare": "gpu_bench.campaigns.cli:compare",
    "bundle": "cpu_equiv.real_device.cli:bundle",
    "fuzz": "cpu_equiv.fuzz.cli:fuzz",
    "calibrate": "layers.calibration.cli:calibrate",
    "list": "layers.cli.list:list_cases",
    "doctor": "layers.cli.doctor:doctor",
    "toolchain": "layers.cli.toolchain:toolchain",
    "cmake": "layers.cli.cmake:cmake",
    "report": "layers.cli.report:report",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_object(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # Unwinding, rather than dying, ends the programs that we started.
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))
        try:
            return super().invoke(ctx)
        except (UsageError, Unavailable) as error:
            _fail(str(error), error.exit_status)
        except CompilerFailure as error:
            _fail(f"{error}\n{error.output}".strip(), 1)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(128 + signal.SIGPIPE)
        except OSError as error:
            _fail(str(error), Unavailable.exit_status)
        except UnicodeEncodeError as error:
            _fail(
                f"this name is not UTF-8; rename it: {error.object[:300]}", UsageError.exit_status
            )
        except KeyboardInterrupt:
            _fail("interrupted", 128 + signal.SIGINT)


def _fail(message: str, status: int) -> None:
    click.echo(escape_stray_bytes(f"layers: {message}"), err=True)
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="layers")
def main() -> None:
    """Test an OpenMP compiler in six layers, and name the lowest one that breaks."""
    # Nearly all that a run allocates lives until its end, so the default sweeps only cost time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
