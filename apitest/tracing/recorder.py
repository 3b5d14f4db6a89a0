"""Runs a script with Paddle's operators wrapped: `python -m apitest.tracing.recorder LOG SCRIPT [ARGS]`.

Each new call is appended to the log before it is made, so that the log holds a call that kills the process.
"""

import importlib.abc
import importlib.util
import os
import runpy
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from apitest.cases.model import Call
from apitest.cases.printing import print_call
from apitest.tracing.session import UNWRITTEN


class _Recorder:
    def __init__(self, log: str) -> None:
        # Appending keeps the lines of forked workers whole.
        self.log = os.open(log, os.O_WRONLY | os.O_APPEND)
        self.seen: set[str] = set()
        self.thread = threading.local()

    def install(self) -> None:
        from apitest.tracing import operators, values

        self.values = values
        operators.install(self.wrap)

    def wrap(self, api: str | None, function: Callable[..., Any]) -> Callable[..., Any]:
        def traced(*args: Any, **kwargs: Any) -> Any:
            if getattr(self.thread, "inside", False):
                return function(*args, **kwargs)
            self.thread.inside = True
            try:
                if api:
                    self.record(api, args, kwargs)
                return function(*args, **kwargs)
            finally:
                self.thread.inside = False

        return traced

    def record(self, api: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        describe = self.values.describe
        try:
            line = print_call(Call(api, describe(args), {name: describe(each) for name, each in kwargs.items()}))
        except Exception as error:  # Whatever goes wrong here, the script must not notice.
            why = str(error) if isinstance(error, self.values.Unwritable) else "an argument that cannot be read"
            line = f"{UNWRITTEN}{api} {why}"
        else:
            if line in self.seen:
                return
            self.seen.add(line)
        os.write(self.log, f"{line}\n".encode())


class _AfterImport(importlib.abc.MetaPathFinder):
    """Waits for the script to import Paddle, since it may first set flags that Paddle reads only then."""

    def __init__(self, then: Callable[[], None]) -> None:
        self.then = then
        self.finding = False

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "paddle" or self.finding:
            return None
        self.finding = True
        spec = importlib.util.find_spec(name)
        self.finding = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_wrap(module: ModuleType) -> None:
                load(module)
                sys.meta_path.remove(self)
                self.then()

            spec.loader.exec_module = load_and_wrap  # type: ignore[method-assign]
        return spec


def main(log: str, script: str, *arguments: str) -> None:
    sys.meta_path.insert(0, _AfterImport(_Recorder(log).install))
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).resolve().parent))
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
