"""What makes a finished run green, and how the commands that follow a run end."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from apitest.core import files
from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.core.verdicts import MIN_CHECKED

if TYPE_CHECKING:
    from apitest.core.options import Options
    from apitest.runs.gates import gate as gates
    from apitest.store.database import Database
    from apitest.store.runs import Run


NoGate = Annotated[
    bool,
    typer.Option("--no-gate", help="Ignore the run's series, and the baseline and known failures that it has."),
]


@dataclass
class Gate:
    """The options as they were given. Their files are read once, before any work."""

    baseline: Annotated[
        list[str] | None,
        typer.Option(metavar="RUN|FILE", help="Fail only on what has become worse since this. May be repeated."),
    ] = None
    known: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Accept these groups and cases, each listed with a reason. May be repeated."),
    ] = None
    known_bugs: Annotated[
        bool, typer.Option("--known-bugs", help="Accept the failures of accepted bugs, as a series always does.")
    ] = False
    junit: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Write the verdicts as JUnit XML. May be repeated.")
    ] = None
    min_checked: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, metavar="SHARE", help=f"Exit with 3 if less of the run was checked. [default: {MIN_CHECKED}]"
        ),
    ] = None
    _opened: "gates.Gate | None" = field(default=None, init=False, repr=False)
    _no_series: bool = field(default=False, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.min_checked is not None and math.isnan(self.min_checked):
            raise UsageError("--min-checked takes a share from 0 to 1, not nan")
        for path in self.junit or []:
            files.check_writable(path)

    def open(self, database: "Database", name: str, options: "Options") -> "gates.Gate":
        """What is in the database is read anew each time: the accepted bugs, and the state of the run's series."""
        from apitest.bugs import ledger
        from apitest.runs.gates import series
        from apitest.store import runs

        opened = self._read_files(database, name, options)
        with database.read() as conn:
            run = None if self.baseline or self._no_series else runs.find(conn, name)
            if self.known_bugs or (run and run.series):
                opened = replace(opened, accepted=ledger.accepted(conn))
        if run and run.series:
            opened = replace(opened, baseline=series.baseline(database, run), series=run.series)
            opened.check(name, options)
        return opened

    def _read_files(self, database: "Database", name: str, options: "Options") -> "gates.Gate":
        from apitest.runs.gates import gate as gates
        from apitest.runs.gates.baseline import Baseline
        from apitest.runs.gates.known import Known
        from apitest.runs.gates.records import Record

        if self._opened is None:
            opened = gates.Gate(
                MIN_CHECKED if self.min_checked is None else self.min_checked,
                Baseline([Record.find(database, each) for each in self.baseline]) if self.baseline else None,
                Known(self.known) if self.known else None,
            )
            opened.check(name, options)
            self._opened = opened
        return self._opened

    def recall(self, database: "Database", run: "Run", forget: bool = False) -> "gates.Gate":
        """Unless another is named, a run is held to the baseline and known failures that it was started with."""
        stored = {} if forget else run.gate or {}
        self._no_series, self.known_bugs = forget, self.known_bugs or stored.get("known_bugs", False)
        if self.min_checked is None:
            self.min_checked = stored.get("min_checked")
        if self.baseline or self.known:
            return self.open(database, run.name, run.options)
        self.baseline, self.known = _listed(stored.get("baseline")), [*map(Path, _listed(stored.get("known")))]
        try:
            return self.open(database, run.name, run.options)
        except UsageError as error:
            raise UsageError(
                f"{error} (the run {run.name} was started with it: name --baseline or --known anew, or give --no-gate)"
            ) from None


def _listed(stored: str | list[str] | None) -> list[str]:
    """The first release stored one name, and no list."""
    return [stored] if isinstance(stored, str) else stored or []


def review(database: "Database", name: str, gate: Gate) -> "gates.Review":
    """Holds a run to its gate, and writes the JUnit file if one was asked for."""
    from apitest.runs import recording
    from apitest.runs.gates.gate import Review
    from apitest.runs.state import RunState

    while True:
        if RunState.load(database, name).ended:
            # First, since that settles which state of its series it is held to.
            recording.catch_up(database, Settings.load(), also=name)
        state = RunState.load(database, name)
        found = Review.of(database, state, gate.open(database, name, state.run.options))
        # A retest may have taken the failures back while they were read, or a producer may have added cases.
        if not state.complete or RunState.load(database, name) == state:
            break
    for path in dict.fromkeys(gate.junit or []):
        from apitest.reports import junit

        junit.write(path, database, found)
    return found


def conclude(
    database: "Database",
    name: str,
    gate: Gate,
    stderr: bool = False,
    resume: str | None = None,
    notes: Sequence[str] = (),
) -> NoReturn:
    """`resume` says how to go on with an incomplete run, if not by the same command with `--name`."""
    from apitest.reports import summary, terminal
    from apitest.runs import webhook
    from apitest.runs.state import Exit

    found = review(database, name, gate)
    if found.exit_code != Exit.USAGE:
        summary.show(terminal.console(stderr), found, resume, notes=notes)
    webhook.deliver(database, Settings.load())
    if found.exit_code == Exit.USAGE:
        raise UsageError(f"the run {name} cannot work: {found.state.run.note}")
    raise typer.Exit(found.exit_code)
