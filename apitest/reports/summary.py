"""The end of a run, for a person: what was found, what is missing, and what to do next."""

from rich.console import Console
from rich.text import Text

from apitest.reports import terminal
from apitest.standing import Standing
from apitest.verdicts import NOT_CHECKED, Verdict


def tally_line(standing: Standing) -> Text:
    counts = standing.tally.by_verdict
    parts = [Text(f"{counts[name]:,} ") + terminal.verdict(name) for name in Verdict if counts[name]]
    if standing.tally.flaky:
        parts.append(Text(f"{standing.tally.flaky:,} of them flaky", "magenta"))
    return Text(", ").join(parts)


def show_standing(console: Console, standing: Standing) -> None:
    run = standing.run
    rate = f", {standing.rate:,.0f} cases/s" if standing.rate else ""
    console.print(
        terminal.text(f"{run.name}: {standing.state}, {standing.tally.finished:,} of {run.cases:,} cases{rate}", "bold")
    )
    if standing.tally.finished:
        console.print(Text("  ") + tally_line(standing))
    asides = {
        "lines skipped as no call": run.skipped,
        "duplicates merged": run.duplicates,
        "cases without a memory estimate": run.unestimated,
    }
    if noted := [f"{what}: {count:,}" for what, count in asides.items() if count]:
        console.print(f"  {'; '.join(noted)}", style="dim")
    if run.build:
        console.print(terminal.text(f"  build: {run.build}", "dim"))
    for cause, count in standing.parked.items():
        console.print(terminal.text(f"  left unfinished ({count:,}): {cause}", "yellow"))


def show(console: Console, standing: Standing, min_checked: float) -> None:
    show_standing(console, standing)
    if shortfall := standing.shortfall(min_checked):
        console.print(terminal.text(shortfall[0].upper() + shortfall[1:] + ".", "yellow"))
    for advice in _next_steps(standing):
        console.print(terminal.text(advice))


def _next_steps(standing: Standing) -> list[str]:
    name, tally = standing.run.name, standing.tally
    steps = []
    if tally.failing:
        steps.append(f"See the failures: apitest results {name} --failing")
    if tally.flaky:
        steps.append(f"See the deaths that did not come back: apitest results {name} --flaky --format jsonl")
    if unchecked := [verdict for verdict in Verdict if verdict in NOT_CHECKED and tally.by_verdict[verdict]]:
        steps.append(f"See what was not checked: apitest results {name} --verdict {','.join(unchecked)}")
    if not standing.complete:
        steps.append(f"Resume it: the same command, with --name {name}")
    return steps
