"""Prints the commands, flags and Python names that programs may use, as JSON with one line for each."""

import dataclasses
import inspect
import io
import json
import pkgutil
import re
import sys
import tomllib
from contextlib import redirect_stdout, suppress
from pathlib import Path

import typer

from apitest import tasks
from apitest.catalog import kit
from apitest.cli import application
from apitest.workloads import script

SCRIPTS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["scripts"]
# Users are handed objects of these classes, and never make one.
HANDED = (kit.Draw, kit.Trial, script.Job)
# These stand for Torch's names, or only annotate.
ALIASES = ("Args", "Domain", "F", "Tensor", "torch")


def traits(**facts):
    """Only what holds is listed, so that a later release may allow more, and never less."""
    return {name: fact for name, fact in facts.items() if fact}


def help_of(name):
    sys.argv = [name, "--help"]
    with redirect_stdout(io.StringIO()) as printed, suppress(SystemExit):
        pkgutil.resolve_name(SCRIPTS[name])()
    return printed.getvalue()


def commands(name, command):
    yield name, "exists"
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    context = command.make_context(name, [], resilient_parsing=True)
    for each in command.params:
        # Only the help shows the choices in every version of Typer.
        choices = re.search(r"[<\[{]([\w-]+(?:\|[\w-]+)+)[>\]}]", (each.get_help_record(context) or [""])[0])
        facts = traits(
            takes="nothing" if getattr(each, "is_flag", False) else "a value",
            choices=choices and dict.fromkeys(choices[1].split("|"), True),
            many=each.multiple or each.nargs == -1,
            optional=not each.required,
        )
        for flag in [f"argument {arguments.index(each)}"] if each in arguments else each.opts + each.secondary_opts:
            yield f"{name}: {flag}", facts
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(f"{name} {word}", inner)


def engine_flags():
    for flag, value in re.findall(r"^  (--\w+)((?: \S+)*)", help_of("apitest-engine"), re.MULTILINE):
        choices = re.findall(r"\w+", value) if "{" in value else ()
        facts = traits(takes="a value" if value else "nothing", choices=dict.fromkeys(choices, True), optional=True)
        yield f"apitest-engine: {flag}", facts | traits(many="..." in value, alone=value.startswith(" ["))


def parameters(name, function):
    for position, each in enumerate(inspect.signature(function).parameters.values(), 1):
        stars = {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind)
        facts = traits(
            position=each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD) and position,
            by_name=each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY),
            optional=bool(stars) or each.default is not each.empty,
            default=isinstance(each.default, bool | int | float | str | None) and repr(each.default),
        )
        yield f"{name}: {stars or each.name}", facts


def names(name, value):
    yield name, "exists"
    if inspect.isclass(value) and issubclass(value, Exception):
        yield f"{name}(Exception)", "exists"
        return
    if callable(value) and value not in HANDED:
        yield from parameters(name, value)
    if inspect.isclass(value):
        fields = [each.name for each in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
        for member in sorted({*dir(value), *fields}):
            if not member.startswith("_"):
                yield from names(f"{name}.{member}", getattr(value, member, None))


def everything():
    yield "apitest --help", re.search(r"Usage: \w+", help_of("apitest"))[0]
    yield from commands("apitest", typer.main.get_command(application()))
    yield "apitest-engine", "exists"
    yield from engine_flags()
    for module in (kit, script):
        for name in module.__all__:
            value = getattr(module, name)
            yield from names(f"{module.__name__}.{name}", None if name in ALIASES else value)
    for name, task in sorted(tasks.app.tasks.items()):
        if name.startswith("apitest."):
            yield from names(f"task {name}", task.run)


if __name__ == "__main__":
    print("{", ",\n".join(f"{json.dumps(name)}: {json.dumps(facts)}" for name, facts in everything()), "}", sep="\n")
