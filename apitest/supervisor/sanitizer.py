"""compute-sanitizer: how an executor is launched under it, and what in its output is a finding."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence

from apitest.core.errors import UsageError

DEFAULT_COMMAND = "compute-sanitizer --target-processes all --error-exitcode=86"
# A caching allocator hands out parts of one large block, whose inner bounds the sanitizer cannot see.
ENVIRONMENT = {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1", "FLAGS_use_system_allocator": "1"}

# A report is a heading, and the indented lines after it.
_REPORT = re.compile(r"========= (\S.*)(?:\n=========  .*)*")
_REMARK = re.compile(
    r"COMPUTE-SANITIZER|[A-Z]+ SUMMARY|Target application returned|Warning(?!: Race)|Variable environment"
    r"|Error: (process didn't terminate|Target application terminated)|The application may have|No CUDA-MEMCHECK"
)
# What it counts as errors, though no kernel is at fault. A failed allocation is settled as any other is.
_NOISE = re.compile(
    r"CUDA.{0,20}version.*newer than.*driver|newer than the driver|CUDA_ERROR_INVALID_VALUE.*cuGetProcAddress_v2"
    r"|invalid argument.*cuGetProcAddress_v2|cudaErrorMemoryAllocation|CUDA_ERROR_OUT_OF_MEMORY",
    re.IGNORECASE,
)
# Options that neither load code nor write files.
_HARMLESS = re.compile(
    r"compute-sanitizer( --(tool|target-processes|error-exitcode|padding|leak-check|report-api-errors|print-limit"
    r"|racecheck-report|track-stream-ordered-races|show-backtrace|launch-timeout|destroy-on-device-error)[ =]\w+)*"
)


def parse_command(text: str) -> list[str]:
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise UsageError(f"--sanitizer-command cannot be read: {error}") from None
    if not words:
        raise UsageError(f"--sanitizer-command is empty: give one such as `{DEFAULT_COMMAND}`")
    return words


def refusal(command: Sequence[str], trusted: bool) -> str | None:
    """Why this machine will not run the command. Only `apitest run` is `trusted`: code never travels to workers."""
    if not (trusted or (_HARMLESS.fullmatch(" ".join(command)) and " " not in "".join(command))):
        return "workers run only `compute-sanitizer` from their PATH, with the options that docs/gpus.md lists"
    if not shutil.which(command[0]):
        return f"the sanitizer {command[0]} is not on the PATH: it comes with the CUDA toolkit"
    return None


def output_since(descriptor: int, start: int = 0) -> tuple[str, int]:
    """What has been printed from an offset on, and where that ends."""
    size = os.fstat(descriptor).st_size
    start = start if start <= size else 0
    printed = os.pread(descriptor, size - start, start)
    return printed.decode(errors="replace"), start + len(printed)


def finding(output: str) -> str | None:
    """The first report of a fault, in full."""
    for report in _REPORT.finditer(output):
        if not (_REMARK.match(report[1]) or _NOISE.search(report[1])):
            return re.sub(r"(?m)^=+ +", "", report[0].partition("\n=========     Saved host")[0])
    return None


def has_noise(output: str) -> bool:
    """Whether the sanitizer's exit code may stand for nothing more than noise."""
    return bool(_NOISE.search(output))
