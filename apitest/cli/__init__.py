"""The `apitest` command. Each command imports what it needs when it runs, so that all of them start quickly."""

import atexit
import copy
import gc
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from apitest.cli import (
    apis,
    bisect,
    bugs,
    derive,
    devices,
    doctor,
    fuzz,
    inspecting,
    lint,
    reporting,
    repro,
    retest,
    serving,
    starting,
    trace,
    web,
    workload,
)
from apitest.cli.command import Command
from apitest.core import logs, streams
from apitest.core.errors import UsageError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)

_COMMANDS: list[Callable[..., Any]] = [
    starting.run,
    starting.enqueue,
    fuzz.fuzz,
    inspecting.runs,
    inspecting.status,
    inspecting.wait,
    inspecting.cancel,
    inspecting.delete,
    inspecting.results,
    retest.retest,
    repro.repro,
    bisect.bisect,
    reporting.report,
    reporting.diff,
    lint.lint,
    derive.derive,
    apis.apis,
    trace.trace,
    workload.workload,
    serving.up,
    serving.worker,
    serving.controller,
    web.web,
    serving.flower,
    serving.migrate,
    devices.devices,
    doctor.prepare,
    doctor.doctor,
]
for _command in _COMMANDS:
    _kind = bisect.GitCommand if _command is bisect.bisect else Command
    app.command(cls=_kind, context_settings=trace.SETTINGS if _command is trace.trace else None)(_command)
app.add_typer(bugs.app, name="bugs")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"apitest {version('apitest')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Finds the bugs in PaddlePaddle's operators: runs recorded calls, and checks them against PyTorch.

    Exit codes: 2 for bad usage or unreadable input; else 1 if anything failed; else 3 if the run is incomplete,
    empty or too little of it was checked; else 0.
    """


def _only(name: str) -> typer.Typer:
    """Typer reads the options of every command that it has, on each start."""
    if name not in ("bugs", *(command.__name__ for command in _COMMANDS)):
        return app
    narrow = copy.copy(app)
    narrow.registered_commands = [
        each for each in app.registered_commands if each.callback and each.callback.__name__ == name
    ]
    return narrow


def main() -> None:
    # Collecting during imports, and once more on exit, would be a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logs.for_command()
    try:
        with streams.delivering():
            _only("".join(sys.argv[1:2]))(prog_name="apitest")
    except UsageError as error:
        print(f"apitest: {logs.safe(str(error))}".replace("\n", " "), file=sys.stderr)
        sys.exit(2)
