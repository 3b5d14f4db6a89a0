"""Reads a user's Python file, and refuses one that does not compile."""

import importlib.util
import warnings
from pathlib import Path

from apitest.core import files
from apitest.core.errors import UsageError

MAX_BYTES = 2**20


def source(path: Path) -> str:
    try:
        text = files.read_text(path, MAX_BYTES, importlib.util.decode_source)
        with warnings.catch_warnings(action="ignore"):
            compile(text, str(path), "exec", dont_inherit=True)
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno or 1}: the script does not compile: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"{path}: the script does not compile: {error}") from None
    return text
