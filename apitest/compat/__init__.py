"""`apitest-engine`: the flags, exit codes and log folder of PaddleAPITest's engineV4.py, on apitest's core."""

import sys

from apitest.compat import flags
from apitest.core import logs
from apitest.core.errors import UsageError


def main() -> int:
    logs.for_command()
    try:
        given = flags.read(sys.argv[1:])
        from apitest.compat import running

        return running.run(given)
    except UsageError as error:
        print(f"apitest-engine: {logs.safe(str(error))}".replace("\n", " "), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 1
