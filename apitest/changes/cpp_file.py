"""Splits a file of C++ or CUDA into what it declares, defines and registers, each with the words that it uses."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from apitest.changes.macros import WORD, Macro, arguments_at

# The macros that all other ways to register a kernel or an operator end in. Their first argument is its name.
REGISTRATION = re.compile(
    r"PD_REGISTER_(KERNEL(_FOR_ALL_\w+)?|(GENERAL|STRUCT|BUILTIN|PLUGIN|CPU|NON_CPU)_KERNEL)"
    r"|PD_CUSTOM_KERNEL_REGISTER(_FOR_ALL_DTYPE)?|PD_BUILD_(PHI_KERNEL|(DOUBLE_)?(GRAD_)?OP)"
    r"|REGISTER_(OPERATOR|OP_WITHOUT_GRADIENT|OP_([A-Z]+_)?KERNEL(_FUNCTOR)?)"
)
_BETWEEN = re.compile(r'(?:[\s;}]+|#[^\n]*|(?:inline\s+)?namespace\b[\w\s:]*\{|extern\s*""\s*\{)*')
_MARK = re.compile(r"[(){};]|#[ \t]*(if|el|endif|)[^\n]*")
_PIECE = re.compile(r"#[^\n]*|operator\s*[<>=-]+|->|\w+|\s+|.")
_DECORATION = re.compile(
    r"\b(?:__\w+|decltype|alignas|noexcept|[A-Z][A-Z\d_]+)\s*\((?:[^()]|\([^()]*\))*\)(?=\s*[\w*&])"
)
_FUNCTION = re.compile(r"(?:\b([A-Z]\w*)\s*::\s*~?)?(operator\b[^(]*|\b\w+\s*)\(")
_CLASS = re.compile(r"\b(?:class|struct|union|enum)\b")
# A macro that names itself would be expanded for ever.
_MOST_EXPANSIONS, _LONGEST_CALL = 5000, 20_000


@dataclass
class Part:
    name: str
    words: set[str]
    # False for a declaration, which runs nothing.
    defines: bool = True


@dataclass
class Registration(Part):
    backend: str = ""


@dataclass
class CppFile:
    parts: list[Part] = field(default_factory=list)
    # The macros that may register or define kernels, and could not be expanded.
    unread: set[str] = field(default_factory=set)

    @property
    def registrations(self) -> list[Registration]:
        return [part for part in self.parts if isinstance(part, Registration)]


def parse(code: str, own: dict[str, list[Macro]], included: Callable[[str], list[Macro]]) -> CppFile:
    def macros(name: str) -> list[Macro]:
        return own.get(name) or (included(name) if name.isupper() else [])

    found = CppFile()
    found.parts += [Part(name, set(WORD.findall(each.body))) for name, all_ in own.items() for each in all_]
    pasting = {name: all_ for name, all_ in own.items() if any("##" in each.body for each in all_)}
    at = expansions = 0
    while (at := _BETWEEN.match(code, at).end()) < len(code):  # type: ignore[union-attr]
        name = word[0] if (word := WORD.match(code, at)) else ""
        arguments, end = arguments_at(code, at + len(name))
        fitting = [each for each in macros(name) if arguments or each.parameters is None]
        if arguments and REGISTRATION.fullmatch(name):
            backend = arguments[1] if name.startswith("PD_") and "BACKEND" not in name and arguments[1:] else ""
            for kernel in [each.body for each in macros(arguments[0]) if each.parameters is None] or arguments[:1]:
                found.parts.append(Registration(kernel, set(WORD.findall(code, at, end)), backend=backend))
        elif fitting and (expansions := expansions + 1) < _MOST_EXPANSIONS and end - at < _LONGEST_CALL:
            end = end if any(each.parameters for each in fitting) else at + len(name)
            code, end = " ".join([*(each.expanded(arguments or []) for each in fitting), code[end:]]), 0
        elif fitting or (arguments and name.isupper()):
            found.unread.update([name] if fitting or re.search("REGIST|KERNEL", name) else [])
        else:
            head, end = _extent(code, at)
            words = _words(code[at:end], pasting)
            if own_name := _name(code[at:head]):
                defines = head < end - 1 or "=" in _outside_brackets(code[at:head]) or name == "typedef"
                found.parts.append(Part(own_name, words, defines))
            elif found.parts:  # the body of a registration or of a constructor
                found.parts[-1].words |= words
        at = end
    return found


def _extent(code: str, start: int) -> tuple[int, int]:
    """Where a statement's body or semicolon is, and where the statement ends."""
    depth, head, before_branches = 0, None, []
    for mark in _MARK.finditer(code, start):
        sign = mark[0]
        if mark[1] == "if":
            before_branches.append(depth)
        elif mark[1] == "el":
            depth = before_branches[-1] if before_branches else 0
        elif mark[1]:
            del before_branches[-1:]
        if head is None and depth == 0 and sign in ("{", ";"):
            head = mark.start()
        depth += (sign in ("(", "{")) - (sign in (")", "}"))
        if depth <= 0 and sign in ("}", ";"):
            return mark.start() if head is None else head, mark.end()
    return len(code), len(code)


def _words(code: str, pasting: dict[str, list[Macro]]) -> set[str]:
    words = set(WORD.findall(code))
    for name in words & pasting.keys():
        for use in re.finditer(rf"\b{name}\b", code):
            arguments = arguments_at(code, use.end())[0] or []
            words.update(word for macro in pasting[name] for word in WORD.findall(macro.expanded(arguments)))
    return words


def _outside_angles(head: str) -> str:
    """Within a template's arguments, an angle between brackets is a comparison."""
    kept, angles, brackets = [], 0, 0
    for piece in _PIECE.findall(head):
        brackets += bool(angles) * ((piece == "(") - (piece == ")"))
        angles += piece == "<" and not brackets
        kept.append(" " if angles or piece[0] == "#" else piece)
        angles -= piece == ">" and angles > 0 and not brackets
    return "".join(kept)


def _outside_brackets(head: str) -> str:
    return _outside_angles(head).partition("(")[0]


def _name(head: str) -> str:
    """A method goes by the name of its class, which its callers must name too."""
    head = _outside_angles(head)
    if "(" in _DECORATION.sub(" ", head) or _CLASS.search(head):
        head = _DECORATION.sub(" ", head)
    before = re.split(r"[=\[]|(?<!:):(?!:)", head)[0] if "operator" not in head else head
    if head.lstrip().startswith((",", "using namespace")):
        return ""
    if function := _FUNCTION.search(before):
        return function[1] or function[2].strip()
    return next((word for word in reversed(WORD.findall(before)) if word != "final"), "")
