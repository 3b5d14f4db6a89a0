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

# Public, though they declare no `__all__`.
_PUBLIC = ("paddle.Tensor", "paddle.incubate.layers")


def _operators() -> set[str]:
    import inspect
    import re

    from apitest.catalog.kit.permitted import wants_an_entry
    from apitest.executor.sides.paddle import find, is_operator

    def takes_tensors(api: str, function: object) -> bool:
        if not inspect.isroutine(function):
            return False
        hints = {name: hint for name, hint in getattr(function, "__annotations__", {}).items() if name != "return"}
        text = re.split(r"Returns:|Examples?:", function.__doc__ or "")[0]
        # What is given the attributes of a parameter makes one, and so is a layer.
        if any(name.endswith("_attr") for name in hints) or "Static Graph" in text:
            return False
        typed = "Tensor" in str(hints) or re.search(r"\w ?\([^()]*Tensor[^()]*\) ?:", text)
        return bool(typed) or api.startswith("paddle.Tensor.") or is_operator(api, function)

    modules = [name for name in sys.modules if re.fullmatch(r"paddle(\.[a-z]\w*)*", name)]
    found = set()
    for namespace in {*_PUBLIC, *(name for name in modules if getattr(find(name), "__all__", None))}:
        owner = find(namespace)
        # A package also exports what it does not declare; a plain module only imports that.
        names = dir(owner) if hasattr(owner, "__path__") or namespace in _PUBLIC else owner.__all__
        for api in (f"{namespace}.{name}" for name in names):
            function = find(api)
            if callable(function) and (catalog.lookup(api) or (wants_an_entry(api) and takes_tensors(api, function))):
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
