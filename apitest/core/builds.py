"""Names the build of an environment without importing its frameworks, which takes seconds.

Run as a script, it prints the build of the interpreter that runs it. So it imports only the standard library.
"""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

_SHORTEST_COMMIT = 7
_OLDEST_PYTHON = (3, 10)


def _version_facts(package: str, file: str) -> dict[str, str]:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return {}
    path = Path(spec.origin).parent / file
    text = path.read_text() if path.exists() else ""
    return dict(re.findall(r"^(\w+)\s*(?::[^=\n]+)?=\s*['\"]([^'\"\n]*)['\"]", text, re.MULTILINE)) or {"": ""}


def _paddle_facts() -> dict[str, str]:
    return _version_facts("paddle", "version/__init__.py")


def _has_device_plugin() -> bool:
    spec = find_spec("paddle")
    beside = str(Path(spec.origin).parent.with_name("paddle_custom_device")) if spec and spec.origin else ""
    folder = os.environ.get("CUSTOM_DEVICE_ROOT", beside)
    return bool(folder) and any(Path(folder).glob("*.so"))


def paddle_can_fork() -> bool:
    """A build for an accelerator, or a device's plugin, starts its driver on import. No driver survives a fork."""
    if _has_device_plugin():
        return False
    facts = _paddle_facts()
    accelerators = ("cuda_version", "xpu_xre_version", "xpu_version", "hip_version")
    return bool(facts) and all(facts.get(name, "False") in ("False", "None", "") for name in accelerators)


def current() -> str:
    """Such as `paddle=3.3.1@7688495... torch=2.13.0+cpu FLAGS_x=1`. A missing framework is left out."""
    parts = []
    if paddle := _paddle_facts():
        parts.append(f"paddle={paddle.get('full_version', 'unknown')}@{paddle.get('commit', 'unknown')}")
    if torch := _version_facts("torch", "version.py"):
        parts.append(f"torch={torch.get('__version__', 'unknown')}")
    parts += [f"{name}={value}" for name, value in sorted(os.environ.items()) if name.startswith("FLAGS_")]
    return " ".join(parts)


def of_interpreter(python: str) -> str:
    if python == sys.executable:
        return current()
    return _asked(python)


def cuda_of(python: str) -> tuple[int, ...]:
    """The version of CUDA that an interpreter's Paddle was built for, if any."""
    return tuple(map(int, re.findall(r"\d+", _asked(python, "cuda_version"))))


def _asked(python: str, *fact: str) -> str:
    return subprocess.run([python, __file__, *fact], capture_output=True, text=True, check=True).stdout.strip()


def installed(build: str) -> str:
    """The frameworks, without the flags."""
    return build.partition(" FLAGS_")[0]


def has(build: str, framework: str) -> bool:
    return any(part.startswith(f"{framework}=") for part in build.split())


def matches(expected: str | None, build: str) -> bool:
    """Whether a build is the one expected: in full, by Paddle's version, or by the start of its commit."""
    if expected is None or expected == build:
        return True
    paddle = re.match(r"paddle=(\S+)@(\S+)", build)
    if not paddle:
        return False
    return expected in (paddle[0], paddle[1]) or (len(expected) >= _SHORTEST_COMMIT and paddle[2].startswith(expected))


if __name__ == "__main__":
    assert sys.version_info >= _OLDEST_PYTHON
    print(_paddle_facts().get(sys.argv[1], "") if sys.argv[1:] else current())
