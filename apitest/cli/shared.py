"""Arguments that several commands have, and the means to share a whole group of them."""

import functools
import inspect
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from apitest.core.errors import UsageError
from apitest.core.settings import Settings

if TYPE_CHECKING:
    from apitest.store.database import Database
    from apitest.store.runs import Run

_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="A file, a folder of *.txt files (packed or not), a glob, - for stdin, or one config line.",
    ),
]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
Devices = Annotated[
    str | None,
    typer.Option(metavar="cpu|gpu|gpu:0,2-3", help="The devices to use. [default: every GPU, or else the CPU]"),
]
Slots = Annotated[
    int | None,
    typer.Option(min=1, max=512, metavar="N", help="Executors per device. [default: one a core; at most 8 a GPU]"),
]
Pool = Annotated[str, typer.Option(metavar="NAME", help="The group of workers, all with one build.")]


def takes(**groups: Callable[..., Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Gives a command the options of each function or dataclass here. Its parameter of that name gets the result."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        borrowed = {name: inspect.signature(group).parameters for name, group in groups.items()}

        @functools.wraps(command)
        def call(**values: Any) -> None:
            made = {name: groups[name](**{key: values.pop(key) for key in keys}) for name, keys in borrowed.items()}
            command(**values, **made)

        parameters: list[inspect.Parameter] = []
        for name, own in inspect.signature(command).parameters.items():
            parameters += borrowed[name].values() if name in groups else [own]
        keywords = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
        call.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return call

    return decorate


def seconds(flag: str, text: str) -> float:
    """A length of time, such as 90, 45s, 30m, 2h or 7d."""
    match = re.fullmatch(r"(\d{1,12}(?:\.\d+)?) ?([smhdw]?)", text.strip().lower())
    if not match:
        raise UsageError(f"{flag} takes a length of time, such as 90s, 30m, 2h or 7d; not {text!r}")
    return float(match[1]) * _UNITS[match[2]]


def connect() -> tuple[Settings, "Database"]:
    from apitest.store.database import Database

    settings = Settings.load()
    return settings, Database.open(settings)


def open_run(name: str) -> tuple[Settings, "Database", "Run"]:
    from apitest.store import runs

    settings, database = connect()
    with database.read() as conn:
        run = runs.named(conn, name)
    database.followed[name] = run.id
    return settings, database, run


def show_progress(database: "Database", settings: Settings, name: str, pause: Callable[[float], bool]) -> None:
    from apitest.reports import progress

    progress.follow(database, settings, name, pause)
