"""Prints the manual's page of commands: python -m scripts.command_reference > docs/reference/commands.md"""

import re
from collections.abc import Iterator
from typing import Any

import typer

from apitest.cli import application

INTRODUCTION = """# Commands

`python -m scripts.command_reference` generates this page from the commands' own help. Every command prints data to
stdout and progress to stderr. See also the [exit codes](../quickstart.md#exit-codes), the [settings](settings.md) and
[`apitest-engine`](../how-to/move-from-paddleapitest.md).

## Output fields

`results --format jsonl` prints one object for each finished case:

| field | meaning |
|---|---|
| `id`, `case`, `api` | The case's id, its line as given (trimmed), and the API that it calls |
| `verdict`, `fails` | Its [verdict](verdicts.md), and whether it fails the run |
| `stage` | `config`, `inputs`, `judge`, or `subject` or `reference` with a step such as `.backward` |
| `message`, `group` | The cause, and the id of its [group](../how-to/triage-a-run.md). A plain `pass` has no group. |
| `flaky` | Whether it had a crash or failure that did not happen again |
| `seconds`, `build`, `device` | How long it took, and where it ran |
| `settings` | The run's settings, so that the rows can serve as a [baseline](../how-to/gate-ci.md) |
| `details`, `output` | The finding and measurements, which depend on the check, and what the case printed |

`--format csv` leaves out `settings`, `details` and `output`, and puts `'` before a cell that a spreadsheet would take
for a formula. `--format lines` prints only the config lines. Other commands print these fields:

| command | fields |
|---|---|
| `results --groups` | `group`, `verdict`, `fails`, `stage`, `cases`, `apis`, `cause`, `severity`, \
a hunt's `shrunk` line, the smallest case's `id` \
and `case` |
| `diff --format jsonl` | `change`, `id`, `case`, `api`, `verdict`, `group`, `message`, and for a case that failed \
before, `old_verdict` and `old_group` |
| `status --json` | `name`, `state`, `note`, `build`, `cases`, `finished`, `failing`, `flaky`, `skipped`, \
`duplicates`, `verdicts`, `running`, `waiting`, `passed_over`, `seconds_left` |
| `bugs --format jsonl` | `id`, `title`, `severity`, `state`, `owner`, `link`, `apis`, `line`, `cases`, `failing`, \
`first_build`, `last_build`, `first_at`, `last_at` (both in seconds since 1970) |
| `bugs show --json` | The same, and `groups`, `builds`, `history`, `merged` |
| `devices --json` | `id`, `host`, `name`, `state`, `note`, `total`, `free`, `leased` (all three in bytes), `slots`, \
`busy`, `retired`, `pools` |

A run's `state` is `running`, `complete`, `incomplete`, `cancelled`, `stopped` or `refused`.
"""


def _cell(text: str) -> str:
    return " ".join(text.replace(" <list[str]>", "").replace(" <str>", "").split()).replace("|", "\\|")


def commands(group: Any = None, start: str = "") -> Iterator[tuple[str, Any]]:
    """Each with its whole name, such as `bugs show`."""
    for word, command in getattr(group or typer.main.get_command(application()), "commands", {}).items():
        yield start + word, command
        yield from commands(command, f"{start}{word} ")


def _sections() -> Iterator[str]:
    first_in: dict[tuple[str, str], str] = {}
    for name, command in commands():
        context = command.make_context(name, [], resilient_parsing=True)
        usage = re.sub(
            r"{([\w|]+(?:\.\.\.)?)}(?:\.\.\.)?",
            r"\1",
            " ".join(["apitest", name, *command.collect_usage_pieces(context)]),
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
            yield f"As for [{owner}](#{owner.replace(' ', '-')}): {', '.join(flags)}.\n"


def page() -> str:
    return "\n".join([INTRODUCTION, *_sections()])


if __name__ == "__main__":
    print(page(), end="")
