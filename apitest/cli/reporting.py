"""`report` and `diff`."""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from apitest.cli import gating
from apitest.cli.gating import Gate
from apitest.cli.shared import RunName, connect, takes
from apitest.core import files

log = logging.getLogger(__name__)


class DiffFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


@takes(gate=Gate)
def report(
    run: RunName,
    *,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one page that works offline.")] = None,
    save_baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the verdicts as a file for --baseline.")
    ] = None,
    log_dir: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write, or add to, a log folder like PaddleAPITest's.")
    ] = None,
    gate: Gate,
    no_gate: gating.NoGate = False,
) -> None:
    """Write a run's reports, or with no file named, print its summary with every failing group."""
    from apitest.reports import summary, terminal
    from apitest.runs.gates import records
    from apitest.runs.state import RunState

    database = connect()[1]
    state = RunState.load(database, run)
    wanted = [path for path in (html, save_baseline, gate.junit) if path is not None]
    for path in wanted:
        files.check_writable(path)
    if log_dir is not None:
        from apitest.reports import log_folder

        log_folder.write(log_dir, database, state.run)
    # A new baseline or a log folder needs no gate, whose old baseline may be gone.
    if html or gate.junit or not (save_baseline or log_dir):
        gate.recall(database, state.run, no_gate)
        review = gating.review(database, run, gate)
        if html is not None:
            from apitest.reports import page

            page.write(html, database, review)
        if not wanted:
            summary.show(terminal.console(), review, limit=None)
    if save_baseline is not None:
        records.save(save_baseline, records.Record.of_run(database, state))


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
