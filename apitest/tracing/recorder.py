"""Runs a script with Paddle's operators wrapped: `python -m apitest.tracing.recorder LOG record|check SCRIPT [ARGS]`.

Each new call is appended to the log before it is made, so that the log holds a call that kills the process.
"""

import importlib.abc
import importlib.util
import json
import os
import runpy
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from apitest.cases.model import Call
from apitest.cases.printing import print_call
from apitest.tracing.session import COUNTS, FOUND, RUNNING, UNWRITTEN


class _Recorder:
    def __init__(self, log: str) -> None:
        # Appending keeps the lines of forked workers whole.
        self.log = os.open(log, os.O_WRONLY | os.O_APPEND)
        self.seen: set[str] = set()
        self.thread = threading.local()
        self.pid = os.getpid()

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
                return self.call(api, function, args, kwargs) if api else function(*args, **kwargs)
            finally:
                self.thread.inside = False

        return traced

    def call(self, api: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.record(api, args, kwargs)
        return function(*args, **kwargs)

    def end(self) -> None:
        pass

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


class _Checker(_Recorder):
    checking: Any = None

    def install(self) -> None:
        from apitest.tracing.checking import Checking

        self.checking = Checking(lambda found: self.say(FOUND, asdict(found)), lambda *call: self.say(RUNNING, call))
        super().install()

    def say(self, mark: str, content: Any) -> None:
        os.write(self.log, f"{mark}{json.dumps(content)}\n".encode())

    def call(self, api: str, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        # A data loader's forks hold no model, and Torch's threads do not survive a fork.
        if os.getpid() != self.pid:
            return function(*args, **kwargs)
        return self.checking.call(api, function, args, kwargs)

    def end(self) -> None:
        if self.checking:
            self.thread.inside = True
            self.checking.settle()
            self.say(COUNTS, self.checking.counts)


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


def main(log: str, mode: str, script: str, *arguments: str) -> None:
    recorder = _Checker(log) if mode == "check" else _Recorder(log)
    if mode == "check":
        importlib.import_module("torch")  # a GPU build of Paddle must come after it
    sys.meta_path.insert(0, _AfterImport(recorder.install))
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(Path(script).resolve().parent))
    try:
        runpy.run_path(script, run_name="__main__")
    finally:
        recorder.end()


if __name__ == "__main__":
    main(*sys.argv[1:])
