"""`report` and `diff`."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from apitest.cli import gating
from apitest.cli.gating import Gate
from apitest.cli.shared import RunName, connect, open_run, takes
from apitest.core import files
from apitest.core.errors import UsageError

log = logging.getLogger(__name__)


class DiffFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


@takes(gate=Gate)
def report(
    run: RunName,
    *,
    html: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Write one page that works offline.")] = None,
    save_baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a complete run's verdicts as a file for --baseline."),
    ] = None,
    log_dir: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Write, or add to, a log folder like PaddleAPITest's.")
    ] = None,
    gate: Gate,
    no_gate: gating.NoGate = False,
) -> None:
    """Write a run's reports, or with no file named, print its summary with every failing group.

    Each file or folder may be named several times. Exits with 3 if the run is too incomplete to be a baseline.
    """
    from apitest.reports import summary, terminal
    from apitest.runs.gates import records
    from apitest.runs.state import Exit, RunState

    database = open_run(run)[1]
    state = RunState.load(database, run)
    kinds = [{path.resolve() for path in paths or []} for paths in (html, save_baseline, gate.junit)]
    if twice := [path for path in set().union(*kinds) if sum(path in kind for kind in kinds) > 1]:
        raise UsageError(f"{twice[0]} is named for two kinds of report: give each a file of its own")
    for path in (*(html or []), *(save_baseline or [])):
        files.check_writable(path)
    for folder in log_dir or []:
        from apitest.reports import log_folder

        log_folder.write(folder, database, state.run)
    # A new baseline or a log folder needs no gate, whose old baseline may be gone.
    if html or gate.junit or not (save_baseline or log_dir):
        gate.recall(database, state.run, no_gate)
        review = gating.review(database, run, gate)
        for path in dict.fromkeys(html or []):
            from apitest.reports import page

            page.write(path, database, review)
        if not any(kinds):
            summary.show(terminal.console(), review, limit=None)
    if save_baseline and not state.complete:
        log.error(
            "no baseline is written, since the run %s is %s: it would lack cases. Finish it first", run, state.label
        )
        raise typer.Exit(Exit.INCOMPLETE)
    for path in dict.fromkeys(save_baseline or []):
        records.save(path, records.Record.of_run(database, state))


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A run, or a baseline file.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A run, or a baseline file.")],
    form: Annotated[
        DiffFormat, typer.Option("--format", help="jsonl has one object for each case that differs.")
    ] = DiffFormat.TABLE,
) -> None:
    """Show what was fixed and what broke. Exits with 1 if anything regressed."""
    from apitest.reports import diff
    from apitest.runs.gates import records
    from apitest.runs.gates.diff import Diff

    database = connect()[1]
    before, after = records.Record.find(database, old), records.Record.find(database, new)
    if differing := records.differences(before.settings, after.settings):
        log.warning("%s was judged under other settings (%s), which may explain what differs", old, differing)
    if note := records.judge_note(before.settings, after.settings):
        log.warning("%s", note)
    found = Diff.of(database, before, after, diff.print_case if form == DiffFormat.JSONL else None)
    if form == DiffFormat.TABLE:
        diff.show(found)
    raise typer.Exit(found.exit_code)
