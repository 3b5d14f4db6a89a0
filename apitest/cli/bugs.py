"""`bugs`, with `show`, `set` and `merge`."""

import logging
from typing import TYPE_CHECKING, Annotated

import typer

from apitest.cli.command import Command
from apitest.cli.filters import Apis
from apitest.cli.shared import connect
from apitest.core import streams
from apitest.core.errors import UsageError
from apitest.reports import bug_list
from apitest.reports.listing import Format

if TYPE_CHECKING:
    from apitest.store.database import Database

log = logging.getLogger(__name__)

app = typer.Typer(rich_markup_mode=None)

BugName = Annotated[str, typer.Argument(metavar="BUG", help="The bug's number, or the id of one of its groups.")]
_SEVERITIES = "crash, wrong, invalid-crash, refused, special, precision or not-refused"


def _up_to_date() -> "Database":
    from apitest.runs import recording

    settings, database = connect()
    recording.catch_up(database, settings)
    return database


def _who() -> str:
    import psutil

    return psutil.Process().username()


def _listed(values: list[str] | None) -> list[str]:
    return [name for value in values or [] for name in value.split(",")]


@app.callback(invoke_without_command=True)
def bugs(
    context: typer.Context,
    state: Annotated[
        list[str] | None, typer.Option(metavar="S,...", help="Only these states: open, accepted or fixed.")
    ] = None,
    severity: Annotated[list[str] | None, typer.Option(metavar="S,...", help=f"Only these: {_SEVERITIES}.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Only this owner's, or with '' nobody's.")] = None,
    api: Apis = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only with these in the title, APIs or line.")] = "",
    series: Annotated[str | None, typer.Option(metavar="NAME", help="Only those that this series has shown.")] = None,
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Only those that this run shows.")] = None,
    form: Annotated[Format, typer.Option("--format", help="How to print.")] = Format.TABLE,
) -> None:
    """List the bugs that runs have found: the worst first, and fixed ones last."""
    from apitest.bugs import ledger
    from apitest.bugs.severity import Severity

    states, severities = [*map(ledger.BugState.named, _listed(state))], [*map(Severity.named, _listed(severity))]
    chosen = ledger.BugFilter(states, severities, owner, api or [], search, series, run)
    if context.invoked_subcommand:
        if chosen != ledger.BugFilter([], [], apis=[]) or form != Format.TABLE:
            raise UsageError(f"the options of `apitest bugs {context.invoked_subcommand}` go after that word")
        return
    streams.end_with_stdout()
    with _up_to_date().read() as conn:
        found = ledger.search(conn, chosen)[0]
    if not found:
        log.warning("there is no such bug; a run's bugs are listed when it has ended")
    bug_list.write(found, form)


@app.command(cls=Command)
def show(
    bug: BugName,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    lines: Annotated[bool, typer.Option("--lines", help="Print only its cases, for `apitest run -`.")] = False,
) -> None:
    """Show a bug with its smallest line, its groups and its history."""
    from apitest.bugs import ledger
    from apitest.core.logs import printable
    from apitest.store import bugs

    if as_json and lines:
        raise UsageError("--json and --lines both say what to print: give one of them")
    with _up_to_date().read() as conn:
        detail = ledger.detail(conn, bug)
        if lines:
            print(*map(printable, bugs.lines(conn, detail.bug.id)), sep="\n")
        elif as_json:
            print(bug_list.to_json(detail))
        else:
            bug_list.show(detail)


@app.command("set", cls=Command)
def set_(
    bug: BugName,
    state: Annotated[str | None, typer.Option(metavar="open|accepted", help="Only a run can make it fixed.")] = None,
    owner: Annotated[str | None, typer.Option(metavar="NAME", help="Who works on it.")] = None,
    link: Annotated[str | None, typer.Option(metavar="URL", help="Its issue or its fix.")] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="In place of apitest's own.")] = None,
    severity: Annotated[str | None, typer.Option(metavar="S", help=f"One of {_SEVERITIES}.")] = None,
) -> None:
    """Change these fields of a bug, and no others. '' clears a field, or gives it back to apitest."""
    from apitest.bugs import editing

    given = {"state": state, "owner": owner, "link": link, "title": title, "severity": severity}
    if not (values := {name: value for name, value in given.items() if value is not None}):
        raise UsageError("say what to change: --state, --owner, --link, --title or --severity")
    with _up_to_date().write() as conn:
        changed = editing.set_fields(conn, bug, values, _who())
    bug_list.write([changed], Format.TABLE)


@app.command(cls=Command)
def merge(
    names: Annotated[list[str], typer.Argument(metavar="BUG...", help="The first takes in the others.")],
    undo: Annotated[
        bool, typer.Option("--undo", help="Make each merged bug, or each group, a bug of its own.")
    ] = False,
) -> None:
    """Merge bugs that have one cause."""
    from apitest.bugs import editing

    if len(names) < 2 and not undo:
        raise UsageError("name the bug to keep, and then those to merge into it")
    with _up_to_date().write() as conn:
        if undo:
            changed = [editing.unmerge(conn, name, _who()) for name in names]
        else:
            changed = [editing.merge(conn, names[0], name, _who()) for name in names[1:]][-1:]
    bug_list.write(changed, Format.TABLE)
