"""`lint`."""

import sys

import typer

from apitest.cli.shared import Sources
from apitest.core.logs import printable


def lint(sources: Sources) -> None:
    """Check config lines without running them. Exits with 1 if any is refused, and 3 if none is a call."""
    from apitest import catalog
    from apitest.cases import sources as reading

    given = reading.Sources(sources)
    calls = refused = 0
    unknown: set[str] = set()
    for line in given.calls():
        calls += 1
        text = reading.trimmed(line.text)
        case = catalog.screened(reading.to_case(text))
        if case.problem:
            refused += 1
            column = line.text.index(text) + case.problem.column
            print(printable(f"{line.origin}:{line.number}:{column}: {case.problem.cause}"))
        else:
            unknown.update(api for api in reading.apis_of(text) if catalog.lookup(api) is None)
    if unknown:
        listed = ", ".join(sorted(unknown)[:10]) + ", ..." * (len(unknown) > 10)
        print(f"not in the catalog, so run only if Paddle has such an operator: {listed}", file=sys.stderr)
    print(f"{calls:,} calls, {refused:,} refused; {given.skipped:,} other lines skipped", file=sys.stderr)
    raise typer.Exit(1 if refused else 0 if calls else 3)
