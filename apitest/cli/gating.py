"""What makes a finished run green, and how the commands that follow a run end."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from apitest.errors import UsageError

if TYPE_CHECKING:
    from apitest.store.database import Database


@dataclass(frozen=True)
class Gate:
    min_checked: float = 0.5


def gate(
    min_checked: Annotated[
        float, typer.Option(min=0, max=1, metavar="SHARE", help="Exit with 3 if less of the run was checked.")
    ] = Gate.min_checked,
) -> Gate:
    return Gate(min_checked)


def conclude(database: "Database", name: str, gate: Gate, stderr: bool = False) -> NoReturn:
    from apitest.reports import summary, terminal
    from apitest.standing import Exit, Standing

    with database.read() as conn:
        standing = Standing.read(conn, name)
    code = standing.exit_code(gate.min_checked)
    if code == Exit.USAGE:
        raise UsageError(f"the run {name} cannot work: {standing.run.note}")
    summary.show(terminal.console(stderr), standing, gate.min_checked)
    raise typer.Exit(code)
