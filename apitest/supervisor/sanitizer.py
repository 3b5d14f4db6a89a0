"""compute-sanitizer: how an executor is launched under it, and which commands a worker will run."""

import re
import shlex
import shutil
from collections.abc import Sequence

from apitest.core.errors import UsageError

DEFAULT_COMMAND = "compute-sanitizer --target-processes all --error-exitcode=86"
# A caching allocator hands out parts of one large block, whose inner bounds the sanitizer cannot see.
ENVIRONMENT = {"PYTORCH_NO_CUDA_MEMORY_CACHING": "1", "FLAGS_use_system_allocator": "1"}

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
        return (
            "workers run only `compute-sanitizer` from their PATH, with the options that docs/how-to/use-gpus.md lists"
        )
    if not shutil.which(command[0]):
        return f"the sanitizer {command[0]} is not on the PATH: it comes with the CUDA toolkit"
    return None
