"""Reads a small YAML file as its nodes, which know their lines and keep their values as they were typed."""

from pathlib import Path

import yaml

from apitest.core import files
from apitest.core.errors import UsageError

_LIMIT = 4 * 2**20


class YamlFile:
    """With `secret`, no message quotes anything from the file."""

    def __init__(self, path: Path, secret: bool = False) -> None:
        self.path = path
        try:
            self.root: yaml.Node | None = yaml.compose(files.read_text(path, _LIMIT), yaml.SafeLoader)
        except yaml.reader.ReaderError:
            raise UsageError(f"{path}: this is not UTF-8 text; save it as UTF-8") from None
        except RecursionError:
            raise UsageError(f"{path}: this is nested too deeply") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            begun = f" {error.context} from line {error.context_mark.line + 1}," if error.context_mark else ""
            cause = "" if secret else f":{begun} {error.problem}"
            raise UsageError(f"{path}:{line}: this is not YAML{cause}") from None

    def fault(self, node: yaml.Node | None, message: str) -> UsageError:
        return UsageError(f"{self.path}:{node.start_mark.line + 1 if node else 1}: {message}")

    def mapping(self, node: yaml.Node | None, wanted: str) -> dict[str, yaml.Node]:
        """`wanted` shows what should stand there."""
        if not isinstance(node, yaml.MappingNode):
            raise self.fault(node, f"write `{wanted}`")
        found = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.fault(key, f"write `{wanted}`")
            if key.value in found:
                raise self.fault(key, "this name is given twice; keep one")
            found[key.value] = value
        return found
