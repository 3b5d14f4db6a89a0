"""`apitest trace`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from apitest.core.errors import UsageError

# Else the parser would find an -o in the script's own -epochs.
SETUP = {"context_settings": {"allow_interspersed_args": False}}


def trace(
    script: Annotated[Path, typer.Argument(help="A Python script that uses Paddle.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(help="The script's arguments. Put -- first if they hold -o.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", help="Write the lines here, not to stdout.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Judge each call on its real values, and write only those that go wrong.")
    ] = False,
) -> None:
    """Run a Paddle script, and write its distinct operator calls as config lines."""
    from apitest.core import python_file
    from apitest.reports import checked_script
    from apitest.tracing import session

    python_file.source(script)
    arguments = arguments or []
    end = arguments.index("--") if "--" in arguments else len(arguments)
    mixed, rest = arguments[:end], arguments[end + 1 :]
    if output is None and "-o" in mixed:
        at = mixed.index("-o")
        if at + 1 == len(mixed):
            raise UsageError("-o needs the name of a file")
        output = Path(mixed[at + 1])
        del mixed[at : at + 2]
    if output:
        _check_output(output, script)
    found = session.trace(script, [*mixed, *rest], check)
    text = "".join(f"{line}\n" for line in (*found.lines.values(), *(each.line for each in found.found)))
    if output is None:
        sys.stdout.write(text)
    elif text or not found.status:  # A script that fails at once must not cost an earlier trace.
        output.write_text(text, encoding="utf-8")
    if check:
        print(*checked_script.sentences(found), sep="\n", file=sys.stderr)
        raise typer.Exit(1 if found.status or found.found else 0 if found.counts[session.CALLS] else 3)
    notes = [f"{len(found.lines):,} distinct calls written; {found.unwritten.total():,} could not be written"]
    notes += [f"  {count:,} of {api}: {why}" for (api, why), count in found.unwritten.most_common()]
    if found.status:
        notes.append(f"The script {found.ending}: the lines are its calls until then.")
    elif not text:
        notes.append("Only the eager calls of the script's own process, and of its forks, are traced.")
    print(*notes, sep="\n", file=sys.stderr)
    raise typer.Exit(1 if found.status else 0 if text else 3)


def _check_output(output: Path, script: Path) -> None:
    if output.exists() and output.samefile(script):
        raise UsageError(f"-o {output} is the script itself: name another file")
    writable = os.access(output if output.exists() else output.parent, os.W_OK)
    if output.is_dir() or not output.parent.is_dir() or not writable:
        raise UsageError(f"cannot write {output}: name a file in a folder that exists and is writable")
