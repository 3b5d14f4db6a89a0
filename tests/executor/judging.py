"""Runs lines in this process, against the real Paddle with a fault or none."""

from unittest import mock

import paddle

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.core.options import Options
from apitest.executor.checker import Checker


def outcome_of(line, announce=lambda stage: None, only=None, **options):
    call = parse(line)
    return Checker(Options(**options), "cpu", announce).run(call, case_id(call), only)


def spoiled(name, change):
    """While it is entered, `paddle.<name>` returns `change(result, *args)`."""
    function = getattr(paddle, name)
    return mock.patch.object(paddle, name, lambda *args, **kwargs: change(function(*args, **kwargs), *args))


def raising(name, error):
    return mock.patch.object(paddle, name, side_effect=error)
