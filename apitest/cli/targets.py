"""The case that `repro` and `bisect` are given: a line, or something that a run has stored."""

from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from apitest.cli.overriding import overridden, typed_in
from apitest.cli.shared import connect
from apitest.core.errors import UsageError
from apitest.core.options import Options

if TYPE_CHECKING:
    from apitest.bugs.choosing import Target


def target(context: typer.Context, name: str, run: str | None, given: Options, devices: str | None) -> "Target":
    from apitest.bugs import choosing

    if given.record:
        raise UsageError(f"{context.info_name} records nothing: leave out --record")
    if run is None and not choosing.is_id(name):
        return replace(choosing.of_line(name, given), devices=devices)
    found = choosing.stored(connect()[1], run, name)
    return replace(found, options=overridden(found.options, given, typed_in(context)), devices=devices or found.devices)
