"""The `apitest` command. Each command imports what it needs when it runs, so that all of them start quickly."""

import atexit
import gc
import importlib
import sys
from typing import Annotated

import typer

from apitest.cli.command import Command
from apitest.core import logs, streams
from apitest.core.errors import UsageError

# Each command is the function of that name in its module, whose `SETUP` may give Typer more arguments.
# The help lists them in this order.
_MODULES = {
    "run": "starting",
    "enqueue": "starting",
    "fuzz": "fuzz",
    "runs": "inspecting",
    "status": "inspecting",
    "wait": "inspecting",
    "cancel": "inspecting",
    "delete": "inspecting",
    "results": "inspecting",
    "retest": "retest",
    "repro": "repro",
    "bisect": "bisect",
    "report": "reporting",
    "diff": "reporting",
    "lint": "lint",
    "derive": "derive",
    "apis": "apis",
    "trace": "trace",
    "workload": "workload",
    "up": "serving",
    "worker": "serving",
    "controller": "serving",
    "web": "web",
    "flower": "serving",
    "migrate": "serving",
    "devices": "devices",
    "prepare": "doctor",
    "doctor": "doctor",
    "bugs": "bugs",
}


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"apitest {version('apitest')}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Finds the bugs in PaddlePaddle's operators: runs recorded calls, and checks them against PyTorch.

    Exit codes: 2 for bad usage or unreadable input; else 1 if anything failed; else 3 if the run is incomplete,
    empty or too little of it was checked; else 0.
    """


def application(called: str = "") -> typer.Typer:
    """With the name of a command, it has only that one, since Typer reads the options of all that it has."""
    app = typer.Typer(
        callback=_about,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [called] if called in _MODULES else _MODULES:
        module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
        if name == "bugs":
            app.add_typer(module.app, name=name)
        else:
            app.command(**{"cls": Command, **getattr(module, "SETUP", {})})(getattr(module, name))
    return app


def main() -> None:
    # Collecting during imports, and once more on exit, would be a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    logs.for_command()
    try:
        with streams.delivering():
            application("".join(sys.argv[1:2]))(prog_name="apitest")
    except UsageError as error:
        print(f"apitest: {logs.safe(str(error))}".replace("\n", " "), file=sys.stderr)
        sys.exit(2)
