"""As much of C's preprocessor as it takes to see what a file defines and registers. Every branch of an #if counts."""

import re
from collections import defaultdict
from typing import NamedTuple

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:[^"\\\n]|\\.)*"|'(?:\\.[^'\n]{0,8}|[^'\\\n])'""", re.DOTALL
)
_DEFINE = re.compile(r"#[ \t]*define[ \t]+(\w+)(?:\(([^)\n]*)\))?(.*)")
_QUOTING = re.compile(r"(?<!#)#\s*\w+")
_OPENING = re.compile(r"\s*\(")
_PUNCTUATION = re.compile(r"[(),]")
WORD = re.compile(r"[A-Za-z_]\w*")


class Macro(NamedTuple):
    # None if it is used without brackets.
    parameters: tuple[str, ...] | None
    body: str

    def expanded(self, arguments: list[str]) -> str:
        values = dict(zip(self.parameters or (), arguments, strict=False))
        if self.parameters and self.parameters[-1].endswith("..."):
            rest = ", ".join(arguments[len(self.parameters) - 1 :])
            values[self.parameters[-1].removesuffix("...").strip() or "__VA_ARGS__"] = rest
        body = WORD.sub(lambda word: values.get(word[0], word[0]), _QUOTING.sub('""', self.body))
        return re.sub(r"\s*##\s*", "", body)


def code_of(data: bytes) -> str:
    """Without comments and the contents of literals, and with continued lines joined."""
    text = re.sub(r"\\[ \t]*\r?\n", " ", data.decode("utf-8-sig", errors="replace"))
    return _NOT_CODE.sub(lambda found: " " if found[0][0] == "/" else '""', text)


def macros_in(code: str) -> dict[str, list[Macro]]:
    found = defaultdict(list)
    for define in _DEFINE.finditer(code):
        parameters = None if define[2] is None else tuple(each.strip() for each in define[2].split(","))
        found[define[1]].append(Macro(parameters, define[3].strip()))
    return dict(found)


def arguments_at(code: str, start: int) -> tuple[list[str] | None, int]:
    """Those of the call whose bracket opens there, if one does, and where the call ends."""
    if not (opening := _OPENING.match(code, start)):
        return None, start
    arguments, depth, begin = [], 1, opening.end()
    for mark in _PUNCTUATION.finditer(code, begin):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if depth == 0 or (depth == 1 and mark[0] == ","):
            arguments.append(code[begin : mark.start()].strip())
            begin = mark.end()
        if depth == 0:
            return arguments, begin
    return None, start
