"""A plugin whose faults a test turns on and off between runs, by making and removing files."""

import os
from pathlib import Path

import paddle

_FOLDER = Path(os.environ["FAULTS_FOLDER"])
_exp, _sin = paddle.exp, paddle.sin


def exp(x):
    return _exp(x) * 1.01 if (_FOLDER / "exp-is-wrong").exists() else _exp(x)


def sin(x):
    """Wrong once for each time that the file is made."""
    switch = _FOLDER / "sin-is-wrong-once"
    wrong = switch.exists()
    switch.unlink(missing_ok=True)
    return _sin(x) * 1.01 if wrong else _sin(x)


paddle.exp, paddle.sin = exp, sin
