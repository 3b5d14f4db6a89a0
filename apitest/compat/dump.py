"""--use_dump: a single case's tensors, with its stages and environment in dump.yaml."""

import logging
import os
import platform
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from apitest.bugs.repro import dump
from apitest.core import files
from apitest.core.options import Check, Options
from apitest.core.results import Result
from apitest.core.verdicts import Role, Verdict
from apitest.reports.log_folder.classes import class_of
from apitest.supervisor.here import runner_here

log = logging.getLogger(__name__)

ABOUT = "dump.yaml"
_FORMAT = 1
# Only these: the rest of an environment may hold secrets.
_VARIABLES = ("FLAGS_", "CUDA_VISIBLE_DEVICES")


def write(folder: Path, result: Result, options: Options, devices: str) -> None:
    """The case runs once more, on the same inputs."""
    for name in (ABOUT, *dump.FILES):
        with files.writing(folder):
            (folder / name).unlink(missing_ok=True)  # another case's file must not pass for this one's
    paths: list[Path] = []
    if result.verdict != Verdict.BAD_CONFIG:
        with runner_here(replace(options, record=None), devices) as runner:
            paths, trouble = dump.save(runner, result.case, folder, result.details.get("draw", 0))
        if trouble:
            log.warning("the dump is cut short: %s", trouble.message.partition("\n")[0])
    variables = {name: value for name, value in (os.environ | options.env).items() if name.startswith(_VARIABLES)}
    about: dict[str, Any] = {
        "format": _FORMAT,
        "api": result.api,
        "config": result.case,
        "class": class_of(result),
        "verdict": result.verdict,
        "message": result.message,
        "stage": result.stage,
        "stages": _stages(result, options),
        "seed": options.seed,
        "files": [path.name for path in paths],
        "environment": {
            "build": result.build,
            "device": result.device,
            "python": platform.python_version(),
            "platform": platform.platform(),
            "variables": variables,
        },
    }
    with files.replacing(folder / ABOUT) as stream:
        yaml.safe_dump(about, stream, sort_keys=False)


def _stages(result: Result, options: Options) -> list[dict[str, str]]:
    """The stages of the case, up to the stage that decided it."""
    roles = [role for role in Role if role != Role.REFERENCE or options.check != Check.SMOKE]
    before = roles[: roles.index(Role.of(result.stage))] if Role.of(result.stage) in roles else roles
    stages = [{"name": role.value, "status": "ran"} for role in before]
    return [*stages, {"name": result.stage, "status": result.verdict}]
