"""`apitest apis`."""

import sys
from typing import Annotated

import typer

from apitest.core.errors import UsageError


def apis(
    pattern: Annotated[str, typer.Argument(metavar="[GLOB]", help="Only these APIs, such as 'paddle.fft.*'.")] = "*",
    uncovered: Annotated[bool, typer.Option("--uncovered", help="Only operators that have no reference.")] = False,
    plugin: Annotated[list[str] | None, typer.Option(metavar="MODULE", help="Also this module's entries.")] = None,
) -> None:
    """List the APIs in the catalog, how each is judged, and the installed Paddle's operators that it lacks."""
    import fnmatch
    import json
    import subprocess
    import tempfile

    with tempfile.NamedTemporaryFile("r") as answer:
        command = [sys.executable, "-P", "-m", "apitest.executor.coverage", answer.name, *(plugin or ())]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise UsageError(done.stderr.strip().rpartition("\n")[2] or "Paddle died on import: see `apitest doctor`")
        listing = json.load(answer)
    rows = [row for row in listing["rows"] if fnmatch.fnmatchcase(row["api"], pattern)]
    lacking = [row for row in rows if not row["family"]]
    width = max((len(row["api"]) for row in rows), default=0)
    for row in lacking if uncovered else rows:
        how = f"{row['judged_by']:<16} {row['family']}" if row["family"] else "not covered"
        print(row["api"] if uncovered else f"{row['api']:<{width}} {how}")
    rest = f"{len(lacking):,} of Paddle's operators are not" if listing["has_paddle"] else "Paddle is not installed"
    print(f"{len(rows) - len(lacking):,} APIs are covered; {rest}", file=sys.stderr)
