"""Starts a fork server or an executor under any interpreter, whether or not apitest is installed there.

It loads this package alone by its path. Adding the folder above to `sys.path` would also bring in the service's
Paddle, and hide the one under test.
"""

import importlib
import importlib.util
import sys
from pathlib import Path


def main(role: str, *arguments: str) -> None:
    spec = importlib.util.spec_from_file_location("apitest", Path(__file__).parent.parent / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules["apitest"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    importlib.import_module(f"apitest.executor.{role}").main(*arguments)


def command(python: str, role: str, *arguments: str) -> list[str]:
    return [python, "-u", __file__, role, *arguments]


if __name__ == "__main__":
    sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).resolve().parent]
    main(*sys.argv[1:])
