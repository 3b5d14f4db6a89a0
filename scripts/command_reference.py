"""Prints docs/commands.md from the commands themselves: python -m scripts.command_reference > docs/commands.md"""

import re
from collections.abc import Iterator

import typer

from apitest.cli import app

INTRODUCTION = """# Commands

This page is made from the commands' own help, by `python -m scripts.command_reference`. Data goes to stdout, and
progress to stderr. See also the [exit codes](quickstart.md#run-cases), the [settings](fleet.md#settings) and
[`apitest-engine`](from-paddleapitest.md).

`results --format jsonl` gives one object for each finished case:

| field | meaning |
|---|---|
| `id`, `case`, `api` | the case's id, its line as given (trimmed), and the API that it calls |
| `verdict`, `fails` | its [verdict](verdicts.md), and whether it fails the run |
| `stage` | `config`, `inputs`, `judge`, or `subject` or `reference` with a step such as `.backward` |
| `message`, `group` | the cause, and the id of the [group](triage.md) with that cause; a plain `pass` has no group |
| `flaky` | whether its executor died once, in a way that did not come back |
| `seconds`, `build`, `device` | how long it took, and where it ran |
| `settings` | what the run was judged under, so that the rows can serve as a [baseline](ci.md) |
| `details`, `output` | measurements, which depend on the check; and what it printed |

`csv` has the same columns but the last three, and puts `'` before a cell that a spreadsheet would take for a formula.
`lines` gives the config lines alone. `status --json` gives `name`, `state` (`running`, `complete`, `incomplete`,
`cancelled`, `stopped` or `refused`), `note`, `build`, `cases`, `finished`, `failing`, `flaky`, `skipped`, `duplicates`,
`verdicts`, `running` and `waiting`.
"""


def _cell(text: str) -> str:
    return " ".join(text.replace(" <list[str]>", "").replace(" <str>", "").split()).replace("|", "\\|")


def _sections() -> Iterator[str]:
    first_in: dict[tuple[str, str], str] = {}
    for name, command in typer.main.get_command(app).commands.items():
        context = command.make_context(name, [], resilient_parsing=True)
        usage = re.sub(
            r"{(\w+(?:\.\.\.)?)}(?:\.\.\.)?", r"\1", " ".join(["apitest", name, *command.collect_usage_pieces(context)])
        )
        yield f"## {name}\n\n`{usage}`\n\n{' '.join(command.help.split())}\n"
        rows, shared = [], {}
        for record in filter(None, (parameter.get_help_record(context) for parameter in command.params)):
            if record[0].startswith("-") and (owner := first_in.setdefault(record, name)) != name:
                shared.setdefault(owner, []).append(f"`{record[0].split()[0].rstrip(',')}`")
            else:
                rows.append(f"| `{_cell(record[0])}` | {_cell(record[1])} |")
        if rows:
            yield "\n".join(["| | |", "|---|---|", *rows, ""])
        for owner, flags in shared.items():
            yield f"As for [{owner}](#{owner}): {', '.join(flags)}.\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *_sections()])


if __name__ == "__main__":
    print(page(), end="")
