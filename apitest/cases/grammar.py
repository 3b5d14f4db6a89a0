"""Reads a config line into a `Call`. A line is only data: nothing in it is ever evaluated."""

import json
import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any, NoReturn

from apitest.cases import literals
from apitest.cases.model import ITEM_BYTES, PYTHON_TYPES, Call, DType, Earlier, Place, Program, TensorSpec
from apitest.core.group_ids import NOT_DEFINED

MAX_LINE = 1_000_000
MAX_DEPTH = 32
MAX_RANK = 64
MAX_OFFSET = 65_536
MAX_STEPS = 64
_MAX_NUMBER = 400  # characters; the largest float64, written out, has 309
_MAX_DIMENSION = 2**63 - 1

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(
    # The plain spelling of a tensor is one token, since it is most of every line.
    r"""Tensor\(\[[0-9, ]*\],"\w+"\)"""
    r"|[A-Za-z_][A-Za-z0-9_.]*"
    rf"|{_NUMBER}j?"
    r"""|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*'|\#.*|//|\S"""
)
_CONSTANTS = {
    "None": None,
    "True": True,
    "False": False,
    "Ellipsis": Ellipsis,
    "inf": math.inf,
    "math.inf": math.inf,
    "nan": math.nan,
    "math.nan": math.nan,
    ".": 0.0,  # some traces drop a leading zero, so 0.5 is `.5` and `0.` is `.`
}
# Other names for a tensor's dtype, as NumPy takes them.
_DTYPE_SPELLINGS = {"int": "int64"}
_END = ""
_WORDS = {*_CONSTANTS, "list", "tuple", "slice", "complex", "Dtype", "VarType", "type", "Tensor", "Place", "paddle"}
_FIELDS = ("place", "is_contiguous", "strides", "offset", "values", "stop_gradient")


class ParseError(ValueError):
    def __init__(self, cause: str, column: int) -> None:
        super().__init__(f"column {column}: {cause}")
        self.cause = cause
        self.column = column


def parse(line: str) -> Call:
    if len(line) > MAX_LINE:
        raise ParseError(f"the line is longer than the limit of {MAX_LINE:,} characters", MAX_LINE + 1)
    return _Parser(line).program()


@lru_cache(maxsize=4096)
def _plain_tensor(token: str) -> TensorSpec | None:
    """The tensor in a one-token spelling, or None if it needs the full grammar to say what is wrong."""
    dimensions, _, dtype = token[len("Tensor([") : -len('")')].partition('],"')
    try:
        shape = tuple(map(int, dimensions.split(","))) if dimensions else ()
    except ValueError:
        return None
    valid = dtype in ITEM_BYTES and len(shape) <= MAX_RANK and max(shape, default=0) <= _MAX_DIMENSION
    return TensorSpec(shape, dtype) if valid else None


def _is_class(api: str) -> bool:
    return api.rpartition(".")[2][:1].isupper()


class _Parser:
    def __init__(self, line: str) -> None:
        self.line = line
        self.tokens: list[str] = _TOKEN.findall(line)
        if self.tokens and self.tokens[-1][0] == "#":
            self.tokens.pop()
        self.tokens += (_END, _END)
        self.at = 0
        self.named: dict[str, TensorSpec | Earlier] = {}
        # Where each name that is not used yet was defined.
        self.unused: dict[str, int] = {}

    def column(self, at: int) -> int:
        starts = (match.start() for index, match in enumerate(_TOKEN.finditer(self.line)) if index == at)
        return next(starts, len(self.line)) + 1

    def fail(self, cause: str, back: int = 0) -> NoReturn:
        raise ParseError(cause, self.column(self.at - back))

    def unexpected(self, wanted: str, back: int = 0) -> NoReturn:
        found = self.tokens[self.at - back]
        if found == _END or self.line.endswith("..."):
            self.fail(f"the line is cut short: expected {wanted}", back)
        undefined = wanted == "a value" and found.isidentifier() and found not in _WORDS
        self.fail(f"expected {wanted}, found {found[:40]!r}" + NOT_DEFINED * undefined, back)

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            self.unexpected(repr(token))

    def program(self) -> Call:
        steps: list[Call] = []
        unpacked: list[int] = []
        while True:
            names = self.names()
            if len(names) == 1 and self.tokens[self.at].partition("(")[0] == "Tensor":
                self.definition(names[0])
                continue
            if len(steps) == MAX_STEPS:
                self.fail(f"the program has more steps than the limit of {MAX_STEPS}")
            steps.append(self.step())
            unpacked.append(len(names) * (len(names) > 1))
            for item, name in enumerate(names):
                self.named[name] = Earlier(len(steps) - 1, item if len(names) > 1 else None)
            if self.tokens[self.at + 1] == _END or not self.accept(";"):
                break
        if self.tokens[self.at].startswith("paddle."):
            self.fail("a second call starts here: put each on a line of its own")
        if self.tokens[self.at] != _END:
            self.unexpected("the end of the line")
        for name, at in self.unused.items():
            raise ParseError(f"the tensor {name[:40]} is never used", self.column(at))
        return Program.of(steps, unpacked)

    def names(self) -> list[str]:
        """Those before a step's `=`."""
        names: list[str] = []
        while self.tokens[self.at + 1] in ("=", ",") and not self.tokens[self.at].startswith("paddle."):
            name = self.take()
            if name in _WORDS or not name.isidentifier():
                self.fail(f"{name[:40]!r} cannot name a tensor", back=1)
            names.append(name)
            if self.take() == "=":
                return names
        if names:
            self.unexpected("a name and '='")
        return names

    def definition(self, name: str) -> None:
        if name in self.named:
            self.fail(f"{name[:40]!r} is defined twice", back=2)
        self.unused[name] = self.at - 2
        self.named[name] = replace(self.value(0), name=name)
        self.expect(";")

    def step(self) -> Call:
        api = self.take()
        if not api.startswith("paddle.") or not all(api.split(".")):
            self.unexpected("the name of an API, such as paddle.abs", back=1)
        call = self.arguments(api, 0)
        if not _is_class(api) or self.tokens[self.at] not in ("(", "."):
            return call
        method = self.take() if self.accept(".") else ""
        if self.tokens[self.at - 1] == method and not method.isidentifier():
            self.unexpected("the name of a method", back=1)
        return call.then(self.arguments(method, 0) if self.tokens[self.at] == "(" else Call(method, (), {}))

    def arguments(self, api: str, depth: int) -> Call:
        self.limit_depth(depth)
        self.expect("(")
        args: list[Any] = []
        kwargs: dict[str, Any] = {}
        while not self.accept(")"):
            name = self.tokens[self.at]
            if self.tokens[self.at + 1] == "=" and name.isidentifier():
                if name in kwargs:
                    self.fail(f"the argument {name} is given twice")
                self.at += 2
                kwargs[name] = self.value(depth)
            elif kwargs and name != _END:
                self.fail("a positional argument follows a named one")
            else:
                args.append(self.value(depth))
            self.separator(")")
        return Call(api, tuple(args), kwargs)

    def separator(self, closer: str) -> None:
        token = self.tokens[self.at]
        if token == ",":
            self.at += 1
        elif token != closer:
            self.unexpected(f"',' or {closer!r}")

    def limit_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            self.fail(f"values are nested deeper than the limit of {MAX_DEPTH}", back=1)

    def items(self, closer: str, depth: int) -> list[Any]:
        self.limit_depth(depth + 1)
        values = []
        while not self.accept(closer):
            values.append(self.value(depth + 1))
            self.separator(closer)
        return values

    def value(self, depth: int) -> Any:
        token = self.take()
        if token.startswith("Tensor("):
            return _plain_tensor(token) or self.odd_tensor(token)
        if token in _CONSTANTS:
            return _CONSTANTS[token]
        if token == "list":
            self.expect("[")
            return self.items("]", depth)
        if token == "[":
            return self.items("]", depth)
        if token in ("tuple", "slice", "complex"):
            self.expect("(")
            return self.built(token, self.items(")", depth))
        if token in ("Dtype", "VarType", "type"):
            return self.dtype(token)
        if token == "Tensor":
            return self.tensor(depth)
        if token == "paddle.Size":
            self.at -= 1
            return list(self.dimensions())
        if token == "Place":
            return self.place()
        if len(token) > 1 and token[0] in "\"'":
            return self.text(token)
        if token in self.named:
            self.unused.pop(token, None)
            return self.named[token]
        if token.startswith("paddle.") and _is_class(token):
            return self.arguments(token, depth + 1)
        self.at -= 1
        return self.number()

    def built(self, kind: str, parts: list[Any]) -> Any:
        if kind == "tuple":
            return tuple(parts)
        if kind == "slice" and 1 <= len(parts) <= 3:
            return slice(*parts)
        if kind == "complex" and len(parts) == 2 and all(type(part) in (int, float) for part in parts):
            return complex(*(float(str(part)) for part in parts))
        self.fail(f"{kind}() takes {'one to three values' if kind == 'slice' else 'two real numbers'}", back=1)

    def text(self, token: str) -> str:
        if "\\" not in token:
            return token[1:-1]
        try:
            return json.loads(token, strict=False)
        except ValueError:
            self.fail("the text has an unknown escape: write a backslash as \\\\", back=1)

    def number(self) -> int | float | complex:
        real = self.signed()
        if self.tokens[self.at] in ("+", "-") and self.tokens[self.at + 1].endswith("j"):
            if isinstance(real, complex):
                self.fail("the real part of a complex number comes first")
            return complex(float(str(real)), self.signed().imag)
        return real

    def signed(self) -> int | float | complex:
        sign = self.take() if self.tokens[self.at] in ("+", "-") else ""
        token = self.tokens[self.at]
        if len(token) > _MAX_NUMBER:
            self.fail(f"a name or number is longer than the limit of {_MAX_NUMBER} characters")
        if not token.isascii():
            self.unexpected("a value")
        if token.isdigit():
            self.at += 1
            return int(sign + token)
        try:
            number = complex(sign + token) if token[1:].endswith("j") else float(sign + token.removeprefix("math."))
        except ValueError:
            self.unexpected("a value")
        self.at += 1
        return number

    def dtype(self, form: str) -> DType:
        self.expect("(")
        name = self.take()
        if name not in (PYTHON_TYPES if form == "type" else ITEM_BYTES):
            self.unexpected("a known type", back=1)
        self.expect(")")
        return DType(form, name)

    def place(self) -> Place:
        self.expect("(")
        kind = self.take()
        if not kind.isidentifier():
            self.unexpected("a device, such as cpu or gpu:0", back=1)
        index = self.whole() if self.accept(":") else None
        self.expect(")")
        return Place(kind, index)

    def whole(self) -> int:
        number = self.signed()
        if type(number) is not int or not 0 <= number <= _MAX_DIMENSION:
            self.unexpected("a whole number from 0 to 2^63 - 1", back=1)
        return number

    def dimension(self) -> int:
        # People who resize a case by hand write sizes such as 16777216//4.
        size = self.whole()
        while self.tokens[self.at] in ("*", "//"):
            multiply, operand = self.take() == "*", self.whole()
            if not (multiply or operand):
                self.fail("a size is divided by zero", back=1)
            size = size * operand if multiply else size // operand
            if size > _MAX_DIMENSION:
                self.fail("a size is over 2^63 - 1", back=1)
        return size

    def dimensions(self) -> tuple[int, ...]:
        wrapped = self.accept("paddle.Size")
        if wrapped:
            self.expect("(")
        self.expect("[")
        sizes: list[int] = []
        while not self.accept("]"):
            if len(sizes) == MAX_RANK:
                self.fail(f"a tensor has more dimensions than the limit of {MAX_RANK}")
            sizes.append(self.dimension())
            self.separator("]")
        if wrapped:
            self.expect(")")
        return tuple(sizes)

    def odd_tensor(self, token: str) -> TensorSpec:
        inner = _Parser(token.replace("(", " (", 1))
        inner.expect("Tensor")
        try:
            return inner.tensor()
        except ParseError as error:
            raise ParseError(error.cause, self.column(self.at - 1) + error.column - 2) from None

    def tensor(self, depth: int = 0) -> TensorSpec:
        self.limit_depth(depth)
        self.expect("(")
        shape = self.dimensions()
        self.expect(",")
        quoted = self.take()
        dtype = _DTYPE_SPELLINGS.get(quoted[1:-1], quoted[1:-1])
        if quoted[:1] not in ('"', "'") or dtype not in ITEM_BYTES:
            self.unexpected('a dtype in quotes, such as "float32"', back=1)
        self.separator(")")
        fields: dict[str, Any] = {}
        while not self.accept(")"):
            field = self.take()
            if field not in _FIELDS:
                self.unexpected(f"{', '.join(_FIELDS[:-1])} or {_FIELDS[-1]}", back=1)
            self.expect("=")
            fields[field] = self.field(field, shape, dtype, depth)
            self.separator(")")
        if not fields.pop("is_contiguous", True) and "strides" not in fields:
            self.fail("is_contiguous=False needs strides=[...]", back=1)
        return TensorSpec(shape, dtype, **fields)

    def field(self, field: str, shape: tuple[int, ...], dtype: str, depth: int) -> Any:
        start = self.at
        if field == "place":
            self.expect("Place")
            return self.place()
        if field == "strides":
            if len(strides := self.dimensions()) != len(shape):
                self.fail(f"{len(strides)} strides are given for {len(shape)} dimensions", back=1)
            return strides
        if field == "offset":
            if (offset := self.whole()) > MAX_OFFSET:
                self.fail(f"an offset is over the limit of {MAX_OFFSET:,}", back=1)
            return offset
        if field == "values":
            given = self.value(depth + 1)
            try:
                return literals.checked(given, shape, dtype)
            except ValueError as error:
                raise ParseError(str(error), self.column(start)) from None
        if not (truth := self.accept("True")):
            self.expect("False")
        return truth
