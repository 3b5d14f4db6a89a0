"""Sorts the cases that did not pass by what went wrong, so that one bug is one group."""

import re
from hashlib import blake2b

from apitest.verdicts import Outcome

_NUMBERS = re.compile(r"\[[-\d, ]*\]|(?<![A-Za-z\d])[-+]?\d[\d.,]*(?:e[-+]?\d+)?")


def cause(outcome: Outcome) -> str:
    """The first line of the message, without its numbers and shapes."""
    return _NUMBERS.sub("#", outcome.message.partition("\n")[0])


def group_id(api: str, outcome: Outcome) -> str:
    key = "\n".join((api, outcome.verdict, outcome.stage, cause(outcome)))
    return blake2b(key.encode(errors="replace"), digest_size=5).hexdigest()
