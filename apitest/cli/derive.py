"""`derive`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from apitest.cli.shared import Sources
from apitest.core.errors import UsageError


class Kind(StrEnum):
    ZERO_SIZE = "zero-size"
    BIG_TENSOR = "big-tensor"


def derive(
    kind: Annotated[Kind, typer.Argument(metavar="zero-size|big-tensor", help="What to make of each line.")],
    sources: Sources,
    elements: Annotated[
        int | None,
        typer.Option(min=1, max=2**40, metavar="N", help="A big tensor has more elements than this. [default: 2^31]"),
    ] = None,
    plugin: Annotated[list[str] | None, typer.Option(metavar="MODULE", help="Also this module's entries.")] = None,
) -> None:
    """Print lines with an empty or a huge tensor, made from ordinary ones. Exits with 3 if there is none."""
    from apitest import catalog
    from apitest.cases import sources as reading
    from apitest.cases.printing import case_id, print_call
    from apitest.generate.derive import derived
    from apitest.supervisor.here import asking_reference

    if kind is Kind.BIG_TENSOR:
        elements = elements or 2**31
    elif elements:
        raise UsageError("--elements goes with big-tensor")
    given = reading.Sources(sources)
    read: set[str] = set()
    printed: set[str] = set()
    refused = barren = 0
    with asking_reference(plugin or []) as ask:
        for case in map(catalog.screened, given.cases()):
            if case.id in read:
                continue
            read.add(case.id)
            if case.call is None:
                refused += 1
                continue
            made = {case_id(call): call for call in derived(case.call, ask, elements)}
            barren += not made
            sys.stdout.writelines(f"{print_call(call)}\n" for key, call in made.items() if key not in printed)
            sys.stdout.flush()
            printed.update(made)
    print(
        f"{len(printed):,} lines from {len(read):,} calls; {barren:,} gave none that the reference accepts, "
        f"{refused:,} are refused (see `apitest lint`); {given.skipped:,} other lines skipped",
        file=sys.stderr,
    )
    raise typer.Exit(0 if printed else 3)
