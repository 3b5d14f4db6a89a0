"""Sees which of Paddle's Python code a call runs, and reads what the branches that it did not take would call."""

import dis
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

import paddle

from apitest.cases.kernels import plain_name
from apitest.executor.sides import paddle_kernels

_PACKAGE = f"{Path(paddle.__file__).parent}/"
# All APIs pass through these, and from them nearly everything could be called. So only what ran there counts.
_FRAMEWORK = re.compile(
    r"paddle\.(amp|autograd(?!\.autograd)|decomposition|device|distributed|framework|jit|pir|pir_utils|profiler|static|utils"
    r"|base(?!\.dygraph\.\w*(math_op|methods)_patch)|nn\.layer\.layers|tensor\.to_string)(\..*)?"
)
_LOOKUPS = {
    dis.opmap[name]: name for name in ("LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM") if name in dis.opmap
}
_PADDING = (dis.opmap.get("CACHE"), dis.EXTENDED_ARG)
# The lowest bit of their argument is a flag.
_FLAGGED = ["LOAD_GLOBAL"] * (sys.version_info >= (3, 11)) + ["LOAD_ATTR"] * (sys.version_info >= (3, 12))

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**", "matmul": "@"}
_SIGNS |= {"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SYNTAX = [
    *((method, f"a {sign} b") for method, sign in (_SIGNS | _COMPARISONS).items()),
    *((method, f"a {sign}= b") for method, sign in _SIGNS.items()),
    *((method, f"if a {sign} b: a") for method, sign in _COMPARISONS.items()),
    *{"neg": "-a", "invert": "~a", "getitem": "a[b]", "setitem": "a[b] = c"}.items(),
    *{"getitem": "a[b:c]", "setitem": "a[b:c] = d"}.items(),
]
# By an instruction's two bytes, the method that it may call on a tensor. Each version of Python has other ones.
_METHODS = {
    (step.opcode, step.arg or 0): f"__{method}__"
    for method, source in _SYNTAX
    for step in dis.get_instructions(compile(source, "", "exec"))
    if re.match("BINARY|INPLACE|UNARY|COMPARE|STORE_S", step.opname)
}

# A function's code, and the name of its module.
Function = tuple[CodeType, str]


class Mentions(NamedTuple):
    operators: set[str]
    files: set[str]
    functions: set[Function]


@contextmanager
def watching(ran: set[Function]) -> Iterator[None]:
    def note(frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code.co_filename.startswith(_PACKAGE):
            ran.add((frame.f_code, frame.f_globals.get("__name__", "")))

    earlier = sys.gettrace()
    sys.settrace(note)
    try:
        yield
    finally:
        sys.settrace(earlier)


def reached(api: str, target: Any, ran: Iterable[Function]) -> tuple[set[str], set[str]]:
    """The operators that an API and the code that it ran may call, and the files of all that, within the package.

    Where the code has a sign such as `+`, its method `__add__` counts as an operator.
    """
    found = Mentions(set(), set(), set())
    _note(found, api.rpartition(".")[2], target)
    waiting = [*found.functions, *ran]
    seen = set(waiting)
    while waiting:
        code, module = waiting.pop()
        found.files.add(code.co_filename)
        if not _FRAMEWORK.fullmatch(module):
            operators, files, functions = _mentions(code, module)
            found.operators.update(operators)
            found.files.update(files)
            waiting += (each for each in functions - seen if not each[0].co_name.endswith("_static"))
            seen |= functions
    return found.operators, {file.removeprefix(_PACKAGE) for file in found.files if file.startswith(_PACKAGE)}


@cache
def _mentions(code: CodeType, module: str) -> Mentions:
    found = Mentions(set(), set(), {(each, module) for each in code.co_consts if isinstance(each, CodeType)})
    names = vars(sys.modules[module]) if module in sys.modules else {}
    # An operator may also be looked up by its name.
    found.operators.update(paddle_kernels.operators() & {each for each in code.co_consts if isinstance(each, str)})
    steps = _METHODS.keys() & zip(code.co_code[::2], code.co_code[1::2], strict=True)
    found.operators.update(_METHODS[step] for step in steps)
    value = None
    values: dict[tuple[str, int], Any] = {}
    for step, name in _lookups(code):
        if step == "LOAD_GLOBAL":
            value = names.get(name)
        elif step == "IMPORT_FROM":
            values |= {(name, id(vars(each).get(name))): vars(each).get(name) for each in _holders().get(name, ())}
            continue
        else:
            # What is no module may be a tensor.
            is_module = step == "NEXT_ATTRIBUTE" and isinstance(value, ModuleType)
            value = vars(value if is_module else paddle.Tensor).get(name)
        values[name, id(value)] = value
    for (name, _), value in values.items():
        _note(found, name, value)
    return found


def _lookups(code: CodeType) -> Iterator[tuple[str, str]]:
    """The names that it loads. `dis` would take twenty times as long, and each new executor reads them anew."""
    data, high, follows = code.co_code, 0, False
    for number, low in zip(data[::2], data[1::2], strict=True):
        if number not in _PADDING:
            if step := _LOOKUPS.get(number):
                name = code.co_names[(high | low) >> (step in _FLAGGED)]
                yield "NEXT_ATTRIBUTE" if follows and step in ("LOAD_ATTR", "LOAD_METHOD") else step, name
            follows = bool(step)
        high = (high | low) << 8 if number == dis.EXTENDED_ARG else 0


def _note(found: Mentions, name: str, value: Any) -> None:
    if value is None or isinstance(value, ModuleType):
        return
    value = value.fget if isinstance(value, property) else value
    while inspect.isfunction(value):
        if value.__code__.co_filename.startswith(_PACKAGE):
            found.functions.add((value.__code__, value.__globals__.get("__name__", "")))
        if (value := getattr(value, "__wrapped__", None)) is None:
            return
    if inspect.isclass(value):
        modules = (sys.modules.get(getattr(each, "__module__", "")) for each in value.__mro__)
        found.files.update(getattr(each, "__file__", None) or "" for each in modules)
        return
    if inspect.isroutine(value):
        if not _is_paddles(value):
            return
        found.operators.update({plain_name(value.__name__)} & paddle_kernels.operators())
    # A constant, or a function from C++, does not say where it was defined. Any module that has it may be that place.
    found.files.update(str(each.__file__) for each in _holders().get(name, ()) if vars(each).get(name) is value)


def _is_paddles(routine: Any) -> bool:
    owner = getattr(routine, "__objclass__", routine)
    return owner is paddle.Tensor or (getattr(owner, "__module__", None) or "").startswith("paddle")


@cache
def _holders() -> dict[str, list[ModuleType]]:
    """By name, the modules of Paddle that have something of that name."""
    holders = defaultdict(list)
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "paddle" and vars(module).get("__file__"):
            for each in vars(module):
                holders[each].append(module)
    return holders
