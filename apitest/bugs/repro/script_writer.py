"""Puts a script together, and the bug report around it. Whatever comes from a line or a message stays text."""

import ast
import os
import re
import shlex
import textwrap
from dataclasses import dataclass, field

from apitest.bugs.repro import unittest_writer
from apitest.cases.sources import api_of
from apitest.core import framework_messages, wording
from apitest.core.logs import printable
from apitest.core.options import Check, Options
from apitest.core.verdicts import Verdict
from apitest.executor import heap
from apitest.supervisor import sanitizer
from apitest.supervisor.shrinking import Fault

_WIDTH = 116
_LONGEST_TITLE = 110
_LONGEST_FACT = 1500
# In an order that works: a GPU build of Paddle must come after Torch.
_IMPORTS = {
    r"\bctypes\.": "import ctypes",
    r"\bfaulthandler\.": "import faulthandler",
    r"\bresource\.": "import resource",
    r"\bsubprocess\.": "import subprocess",
    r"\bsys\.": "import sys",
    r"\bunittest\.": "import unittest",
    r"\b(nan|inf)\b": "from math import inf, nan",
    r"\bPath\(": "from pathlib import Path",
    r"(?m)^def .*\bAny\b": "from typing import Any",
    r"\bnp\.": "import numpy as np",
    r"\btorch\.": "import torch",
    r"\bpaddle\.": "import paddle",
}
_EXPECTED = {
    Verdict.UNSTABLE: "Two runs on the same inputs give the same result.",
    Verdict.ERROR: "The call returns a result: its arguments are valid.",
    Verdict.CRASH: "The call returns a result, or raises an exception. It does not kill the process.",
    Verdict.DEVICE_ERROR: "The call returns a result, or raises an exception, with no fault on the device.",
    Verdict.TIMEOUT: "The call ends within the time limit.",
    Verdict.OOM: "The call fits the device's memory.",
    Verdict.NOT_REFUSED: "The call raises an exception: its arguments are not valid.",
}


@dataclass(frozen=True)
class Setting:
    """Where a fault was met. `original` is the run's line, and `companion` the name of the script's archive."""

    options: Options
    build: str
    device: str
    on_host: bool
    memory: int
    original: str
    companion: str
    # Whether the script is a regression test.
    for_test: bool = False


@dataclass(frozen=True)
class Script:
    fault: Fault
    setting: Setting
    lines: list[str]
    # Whether it reads its companion.
    arrays: bool
    # Whether the call is ruled out, so that an exception is a right answer.
    may_raise: bool = False
    # Whether it fills new memory first, so that what a kernel leaves unwritten is not zero by luck.
    fills: bool = False
    repeats: int = 1
    # Whether it failed otherwise than its case, or not at all. In another process it may then do anything.
    erratic: bool = False
    plugins: list[str] = field(default_factory=list)


def title(script: Script) -> str:
    outcome = script.fault.outcome
    headline = _happens(script).partition("\n")[0]
    if frames := framework_messages.crash_frames(outcome.output):
        headline += f" in {frames[0]}"
    stage = ", backward" * outcome.stage.endswith("backward")
    api = outcome.details.get("api") or api_of(script.fault.line)
    return printable(textwrap.shorten(f"{api}{stage}: {headline}", _LONGEST_TITLE))


def _facts(script: Script) -> dict[str, str]:
    fault, setting, options = script.fault, script.setting, script.setting.options
    facts = {
        "Build": f"{setting.build}, on {setting.device}",
        "Call": fault.line,
        "Shrunk from": setting.original if setting.original != fault.line else "",
        "After": "\n".join(fault.before),
        "Expected": _expected(script),
        "What happens": _happens(script),
        "Run it under": shlex.join(options.sanitizer),
    }
    return {name: printable(text[:_LONGEST_FACT]) for name, text in facts.items() if text}


def _happens(script: Script) -> str:
    """For a reader who does not know what a subject is."""
    outcome = script.fault.outcome
    if outcome.finding is None or outcome.flaky:
        return outcome.message
    return wording.message(outcome.finding, script.setting.options.subject, "expected", "the process")


def _expected(script: Script) -> str:
    options, verdict = script.setting.options, script.fault.outcome.verdict
    if verdict == Verdict.ERROR and options.check == Check.SMOKE:
        return "The call returns a result."
    if verdict != Verdict.MISMATCH:
        return _EXPECTED[verdict]
    where = (finding := script.fault.outcome.finding) and finding.result
    if not where:
        return "The result has the property that the script asserts at its end."
    return f"{where[0].upper()}{where[1:]} agrees with {options.reference}, as the script's last check states."


def script(script: Script) -> str:
    notes = [title(script), ""]
    for name, text in _facts(script).items():
        for at, row in enumerate(text.splitlines()):
            notes += textwrap.wrap(row, _WIDTH, initial_indent="    " if at else f"{name}: ", subsequent_indent="    ")
    notes += ["", "It exits with 0 once the fault is fixed."]
    # Python looks for an encoding in the first two lines, so no text from outside stands there.
    header = ["#!/usr/bin/env python3", "#", *(f"# {note}".rstrip() for note in notes)]
    return "\n".join([*header, _code(script)])


def methods(script: Script) -> list[str]:
    """Of a regression test: those that must fail, the innermost first."""
    return unittest_writer.methods(script.fault, _body(script), script.erratic) if script.setting.for_test else []


def _code(script: Script) -> str:
    setting, lines = script.setting, _body(script)
    if setting.for_test:
        lines = unittest_writer.test(script.fault, lines, script.erratic, setting.options.timeout)
    code = "\n".join([*lines, *([] if setting.for_test else ["", "print('The fault did not show.')"]), ""])
    imports = [text for pattern, text in _IMPORTS.items() if re.search(pattern, code)]
    # A message in a test may name Torch, and a script has its own import above each function that it quotes.
    imports = [text for text in imports if text != ("import torch" if setting.for_test else "from typing import Any")]
    imports += [f"import {plugin}" for plugin in script.plugins]
    return "\n".join([*_environment(setting), *imports, code])


def _body(script: Script) -> list[str]:
    fault, setting = script.fault, script.setting
    verdict, first, body = fault.outcome.verdict, [], script.lines
    last = ast.parse("\n".join(body)).body[-1].lineno - 1
    if script.arrays:
        first.append(f"saved = np.load(Path(__file__).with_name({setting.companion!a}))")
    if verdict == Verdict.TIMEOUT:
        first.append(f"faulthandler.dump_traceback_later({setting.options.timeout:g}, exit=True)")
    if verdict == Verdict.OOM and setting.on_host:
        first.append(f"resource.setrlimit(resource.RLIMIT_DATA, ({setting.memory}, {setting.memory}))  # what was free")
    if script.fills:
        first.append(heap.filling())
    if not setting.on_host and setting.options.subject.startswith("paddle") and ":cpu" not in setting.options.subject:
        body = [*body, "paddle.device.synchronize()"]
    if verdict == Verdict.NOT_REFUSED and setting.for_test:
        body = [*body[:last], "with self.assertRaises(Exception):", *_indented(body[last:])]
    elif verdict == Verdict.NOT_REFUSED:
        ending = ["except Exception:", "    pass", "else:", "    raise AssertionError('the call was not refused')"]
        body = [*body[:last], "try:", *_indented(body[last:]), *ending]
    elif script.may_raise:
        own = ["except AssertionError:", "    raise"] * (verdict == Verdict.MISMATCH)
        body = ["", "try:", *_indented(body[1:]), *own, "except Exception:", "    pass  # the call is not valid"]
    if script.repeats > 1:
        loop = f"for attempt in range({script.repeats}):  # the fault does not show every time"
        body = ["", loop, *_indented(body[1:])]
    return "\n".join([*([""] if first else []), *first, *body]).split("\n")


def _indented(lines: list[str]) -> list[str]:
    return [f"    {row}".rstrip() for row in lines]


def _environment(setting: Setting) -> list[str]:
    variables = {name: value for name, value in os.environ.items() if name.startswith("FLAGS_")} | setting.options.env
    variables |= {} if setting.on_host else {"NVIDIA_TF32_OVERRIDE": "0"}
    variables |= sanitizer.ENVIRONMENT if setting.options.sanitizer else {}
    lines = [f"os.environ[{name!a}] = {value!a}" for name, value in sorted(variables.items())]
    return ["import os", "", *lines, ""] if lines else []


def report(script: Script) -> str:
    """In Markdown."""
    parts = ["# " + re.sub(r"([\\`*_\[\]<>&@#!|~$])", r"\\\1", title(script))]
    for name, text in _facts(script).items():
        parts += [f"**{name}**", _fenced(text, "text")]
    companion = " It needs its .npz file beside it." * script.arrays
    parts += [f"**To reproduce**, run this. It exits with 0 once the fault is fixed.{companion}"]
    return "\n\n".join([*parts, _fenced(_code(script).rstrip(), "python")]) + "\n"


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
