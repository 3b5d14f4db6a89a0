"""Where --custom_device_vs_gpu keeps its recordings, by tester/bos_config.yaml.

Keys reach the executors through the environment, which is neither stored nor printed.
"""

import configparser
import os
import re
from pathlib import Path

import yaml

from apitest.compat.yaml_file import YamlFile
from apitest.core.errors import UsageError

CONFIG = Path("tester/bos_config.yaml")

_ENDPOINT = "AWS_ENDPOINT_URL"
_VARIABLES = {
    "ak": "AWS_ACCESS_KEY_ID",
    "sk": "AWS_SECRET_ACCESS_KEY",
    "sts": "AWS_SESSION_TOKEN",
    "endpoint": _ENDPOINT,
}
_BUCKET = re.compile(r"(?:(?:bos|s3)://?)?([a-z0-9][a-z0-9.-]*(?:/[^?@]*)?)")


def connect() -> str:
    """The URL of the recordings. It sets the variables that reaching them takes."""
    file = YamlFile(CONFIG, secret=True)
    nodes = file.mapping(file.root, "bos_path: BUCKET/FOLDER")
    given = {name: node.value.strip() for name, node in nodes.items() if isinstance(node, yaml.ScalarNode)}
    path = given.get("bos_path", "")
    if path.startswith(("/", "./", "../")):
        return str(Path(path).absolute())
    bucket = _BUCKET.fullmatch(path)
    if not bucket:
        wanted = "bos_path must be BUCKET/FOLDER, or a local folder that starts with / or ./"
        raise file.fault(nodes.get("bos_path"), wanted)
    settings = _of_bcecmd(Path(given["bos_conf_path"]).expanduser()) if given.get("bos_conf_path") else {}
    settings |= {name: value for name, value in given.items() if value}
    found = {variable: settings[name] for name, variable in _VARIABLES.items() if settings.get(name)}
    # With no endpoint, a bucket of that name at Amazon would get the recordings.
    if not (found.get(_ENDPOINT) or os.environ.get(_ENDPOINT) or path.startswith("s3:")):
        raise UsageError(f"{CONFIG}: add `endpoint:` with the S3 address of the bucket's region, or set {_ENDPOINT}")
    os.environ.update(found)
    return f"s3://{bucket[1].rstrip('/')}"


def _of_bcecmd(folder: Path) -> dict[str, str]:
    """The keys and the region's address, from the files that BOS's own client keeps."""
    stored = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        stored.read([folder / "config", folder / "credentials"], encoding="utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise UsageError(f"{folder}: `config` or `credentials` here is not as bcecmd writes it") from None
    values = dict(stored["Defaults"]) if stored.has_section("Defaults") else {}
    if values.get("domain", "").endswith(".bcebos.com"):
        values["endpoint"] = f"https://s3.{values['domain']}"
    return values
