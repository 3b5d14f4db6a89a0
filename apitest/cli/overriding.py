"""The options that a user types, put over those of a stored run."""

from dataclasses import replace

import typer

from apitest.core.options import Options

# These state one rule between them, so any of them replaces all.
_RULE = {"atol", "rtol", "bitwise", "thresholds"}


def typed_in(context: typer.Context) -> set[str]:
    return {name for name in context.params if getattr(context.get_parameter_source(name), "name", "") != "DEFAULT"}


def overridden(stored: Options, given: Options, typed: set[str]) -> Options:
    defaults = vars(Options())
    names = {name for name, value in vars(given).items() if name in typed or value != defaults[name]}
    if names & _RULE:
        names |= _RULE
    return replace(stored, **{name: getattr(given, name) for name in names})
