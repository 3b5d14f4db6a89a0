"""Reads a user's Python file, and refuses one that does not compile."""

import importlib.util
import warnings
from pathlib import Path

from apitest.core.errors import UsageError

MAX_BYTES = 2**20


def source(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UsageError(f"{path} is larger than the limit of 1 MiB")
        text = importlib.util.decode_source(data)
        with warnings.catch_warnings(action="ignore"):
            compile(text, str(path), "exec", dont_inherit=True)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8: save it as UTF-8") from None
    except SyntaxError as error:
        raise UsageError(f"{path}:{error.lineno or 1}: the script does not compile: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError) as error:
        raise UsageError(f"{path}: the script does not compile: {error}") from None
    return text
