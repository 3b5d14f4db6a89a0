"""Users' lines and the frameworks' messages reach a terminal only through here, as plain text."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from apitest.core.logs import printable
from apitest.core.verdicts import FAILING, PASSING

# Where no terminal sets a width, nothing should be wrapped or cut.
_PIPE_WIDTH = 100_000


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)
    if not made.is_terminal:
        made.width = _PIPE_WIDTH
    return made


def text(value: object, style: str = "", limit: int | None = None) -> Text:
    shown = str(value)
    return Text(printable(shown if limit is None or len(shown) <= limit else shown[: limit - 1] + "…"), style)


def verdict(name: str) -> Text:
    return Text(name, "bold red" if name in FAILING else "green" if name in PASSING else "yellow")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    """A heading that ends in `>` is that of a column of numbers."""
    made = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        made.add_column(heading.rstrip(">"), justify="right" if heading.endswith(">") else "left", overflow="fold")
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return made
