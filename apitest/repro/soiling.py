"""The errand that checks a case in soiled memory.

A kernel that leaves its output unwritten fails amid a run, but may pass in a fresh process, whose memory is zero.
"""

from typing import TYPE_CHECKING

from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.isolation.lifetime import libc
from apitest.verdicts import Outcome

if TYPE_CHECKING:
    from apitest.checks.checker import Checker

# glibc's mallopt(M_PERTURB, byte) fills each new allocation with the byte's complement: here 12.08 or -6328.7.
_M_PERTURB = -6
BYTES = (0xBE, 0x3A)


def soil() -> None:
    libc.mallopt(_M_PERTURB, BYTES[0])


def statement(byte: int = BYTES[0]) -> str:
    return f"# Fills new memory with {byte ^ 0xFF:#x}.\nctypes.CDLL(None).mallopt({_M_PERTURB}, {byte})"


def perform(checker: "Checker", line: str) -> Outcome:
    soil()
    call = parse(line)
    return checker.run(call, case_id(call))
