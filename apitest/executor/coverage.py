"""Lists the catalog beside the installed Paddle's operators. It imports Paddle, so it runs as a program.

Its arguments are the file to write, as JSON, and the plugins to load.
"""

import importlib.util
import json
import sys
from pathlib import Path

from apitest import catalog
from apitest.catalog import Entry
from apitest.core.errors import UsageError
from apitest.executor.checker import preload

_PUBLIC = (
    *("", ".Tensor", ".nn.functional", ".linalg", ".fft", ".signal", ".vision.ops", ".geometric"),
    *(".incubate.nn.functional", ".sparse", ".sparse.nn.functional"),
)


def _operators() -> set[str]:
    from apitest.executor.sides.paddle import find, is_operator

    found = set()
    for namespace in (f"paddle{each}" for each in _PUBLIC):
        owner = find(namespace)
        for api in (f"{namespace}.{name}" for name in getattr(owner, "__all__", None) or dir(owner)):
            function = find(api)
            if callable(function) and not catalog.refusal(api) and (catalog.lookup(api) or is_operator(api, function)):
                found.add(api)
    return found


def _judged_by(entry: Entry) -> str:
    if entry.shape_only:
        return "shape and dtype"
    if entry.judge:
        return "statistics" if entry.random else "properties"
    return "equality" if entry.exact else "tolerance"


def _row(api: str) -> dict[str, str | None]:
    entry = catalog.lookup(api)
    if entry is None:
        return {"api": api, "family": None}
    family = entry.function.__module__.removeprefix("apitest.catalog.")
    return {"api": api, "family": family, "judged_by": _judged_by(entry)}


def main(path: str, *plugins: str) -> None:
    has_paddle = bool(importlib.util.find_spec("paddle"))
    try:
        preload({"paddle"} if has_paddle else set())
        for plugin in plugins:
            catalog.load_plugin(plugin)
    except UsageError as error:
        sys.exit(str(error))
    apis = {*catalog.entries(), *(_operators() if has_paddle else ())}
    Path(path).write_text(json.dumps({"has_paddle": has_paddle, "rows": [_row(api) for api in sorted(apis)]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
