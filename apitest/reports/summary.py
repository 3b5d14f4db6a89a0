"""The end of a run, for a person: what was found, what is missing, and what to do next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from apitest.bugs import ledger
from apitest.cases.sources import passed_over_note
from apitest.core.verdicts import NOT_CHECKED, Verdict
from apitest.reports import terminal
from apitest.reports.listing import counted, describe
from apitest.runs.state import RunState
from apitest.store.runs import State

if TYPE_CHECKING:
    from apitest.bugs.groups import Groups
    from apitest.runs.gates.gate import Review

_GROUPS_SHOWN = 20


def tally_line(state: RunState) -> Text:
    counts = state.tally.by_verdict
    parts = [Text(f"{counts[name]:,} ") + terminal.verdict(name) for name in Verdict if counts[name]]
    if state.tally.flaky:
        parts.append(Text(f"{state.tally.flaky:,} of them flaky", "magenta"))
    return Text(", ").join(parts)


def show_state(console: Console, state: RunState) -> None:
    run = state.run
    rate = f", {state.rate:,.0f} cases/s" if state.rate else ""
    console.print(
        terminal.text(f"{run.name}: {state.label}, {state.tally.finished:,} of {run.cases:,} cases{rate}", "bold")
    )
    if state.tally.finished:
        console.print(Text("  ") + tally_line(state))
    asides = {
        "lines skipped as no call": run.skipped,
        "duplicates merged": run.duplicates,
        "cases without a memory estimate": run.unestimated,
    }
    if noted := [f"{what}: {count:,}" for what, count in asides.items() if count]:
        console.print(f"  {'; '.join(noted)}", style="dim")
    if run.selection:
        console.print(terminal.text(f"  cases: {run.selection}", "dim"))
    if run.build:
        console.print(terminal.text(f"  build: {run.build}", "dim"))
    for cause, count in state.parked.items():
        console.print(terminal.text(f"  left unfinished ({count:,}): {cause}", "yellow"))


def show_groups(console: Console, groups: "Groups", limit: int | None = None) -> None:
    for group in groups.ranked()[:limit]:
        title, *rest = map(Text, describe(group))
        title.highlight_regex(rf"(?<=^{group.id}  )\w+", terminal.verdict(group.smallest.verdict).style)
        rest[-1].stylize("dim")
        console.print(title, *rest, sep="\n")
    if limit is not None and len(groups) > limit:
        console.print(f"… and {counted(len(groups) - limit, 'more group')}")
    if groups:
        console.print()


def amount(groups: "Groups") -> str:
    return f"{counted(groups.cases, 'case')} in {counted(len({group.id for group in groups.ranked()}), 'group')}"


def gate_notes(review: "Review") -> list[str]:
    """What the baseline and the known failures say of the run, a sentence each."""
    from apitest.runs.gates import records
    from apitest.runs.gates.baseline import Change

    baseline, known, notes = review.gate.baseline, review.gate.known, []
    if baseline is not None:
        counts = [f"{review.changes[change]:,} {change}" for change in Change if review.changes[change]]
        counts += [f"{review.vanished:,} vanished"] * bool(review.vanished)
        notes.append(f"Against the baseline {baseline.name}: {', '.join(counts) or 'no change'}.")
        settings = records.settings_of(review.state.run.options)
        notes += filter(None, dict.fromkeys(records.judge_note(each.settings, settings) for each in baseline.records))
    if (name := review.gate.series) and review.shortfall:
        notes.append(f"This run does not change the accepted state of the series {name}.")
    elif name and baseline is None:
        notes.append(f"This is the first run of the series {name}. Later runs fail only on what has become worse.")
    if review.excused:
        by = ["the baseline"] * (baseline is not None) + [str(path) for path in (known.paths if known else [])]
        by += ["accepted bugs"] * bool(review.gate.accepted)
        notes.append(f"Excused by {' or '.join(by)}: {amount(review.excused)}.")
    for entry, fate in review.stale:
        notes.append(f"No longer fails: {entry.place}: {entry.id} ({entry.reason}); {fate}.")
    return notes


def conclusion(review: "Review") -> str:
    gated = review.gate.baseline is not None
    if review.against:
        return f"{'Regressed' if gated else 'Failed'}: {amount(review.against)}."
    if review.shortfall:
        return _sentence(review.shortfall)
    return "No regression." if gated else "No unknown failure." if review.excused else "Nothing failed."


def show(
    console: Console,
    review: "Review",
    resume: str | None = None,
    limit: int | None = _GROUPS_SHOWN,
    notes: Sequence[str] = (),
) -> None:
    show_groups(console, review.against, limit)
    show_state(console, review.state)
    for note in filter(None, (*notes, *gate_notes(review), ledger.in_words(review.news))):
        console.print(terminal.text(note))
    if review.passed_over:
        console.print(terminal.text(passed_over_note(review.passed_over, limit), "yellow"))
    if review.against and review.shortfall:
        console.print(terminal.text(_sentence(review.shortfall), "yellow"))
    style = "bold red" if review.against else "yellow" if review.shortfall else "bold green"
    console.print(terminal.text(conclusion(review), style))
    for advice in _next_steps(review, resume, limit):
        console.print(terminal.text(advice))


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def _next_steps(review: "Review", resume: str | None, limit: int | None) -> list[str]:
    name, tally = review.state.run.name, review.state.tally
    steps = []
    if limit is not None and len(review.against) > limit:
        steps.append(f"See every group: apitest report {name}")
    if limit is not None and len(review.passed_over) > limit:
        steps.append(f"See every file that was passed over: apitest report {name}")
    if review.against:
        steps.append(f"See a group's cases: apitest results {name} --group {review.against.ranked()[0].id}")
        if review.state.run.options.workload is None:
            steps.append(f"Get a small script for it: apitest repro {name} {review.against.ranked()[0].id}")
        if review.news or review.gate.series:
            steps.append(f"See its bugs, to fix or accept them: apitest bugs --run {name}")
    if review.state.run.options.hunt and tally.by_verdict[Verdict.NOT_REFUSED]:
        steps.append(f"See the invalid calls that gave a result: apitest results {name} --groups --verdict not_refused")
    if tally.flaky:
        steps.append(f"See the failures that did not come back: apitest results {name} --flaky --format jsonl")
    if unchecked := [verdict for verdict in Verdict if verdict in NOT_CHECKED and tally.by_verdict[verdict]]:
        steps.append(f"See what was not checked: apitest results {name} --groups --verdict {','.join(unchecked)}")
    if not review.state.run.loaded and review.state.run.state == State.DONE:
        steps.append(f"Resume it: repeat each command that ended early, with --name {name}")
    elif not review.state.complete:
        steps.append(f"Resume it: {resume or f'the same command, with --name {name}'}")
    return steps
