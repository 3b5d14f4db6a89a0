"""What a script may see: libraries, its GPU and its own folder, by way of bubblewrap."""

import json
import os
import shutil
import site
import subprocess
from collections.abc import Iterable
from pathlib import Path

import apitest
from apitest.core.interruptions import Postponed

PACKAGE = Path(apitest.__file__).resolve().parent
INSIDE = Path("/job")

_ISOLATE = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_KERNEL = ("--proc", "/proc", "--dev", "/dev")
_PREFIXES = ("/", "/usr", "/usr/local")
_UNDER_A_PREFIX = ("bin", "sbin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg")
_SYSTEM = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/sys", "/usr/local/cuda")
_SEARCH_PATHS = ("PYTHONPATH", "LD_LIBRARY_PATH")
_TUNING = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


def check() -> None:
    """Raises `Postponed` unless a sandbox can really be made here."""
    remedy = "install bubblewrap and allow user namespaces, or run the script unconfined with --no-sandbox"
    if not (bwrap := shutil.which("bwrap")):
        raise Postponed(f"there is no sandbox, since bwrap is not installed: {remedy}")
    command = [bwrap, *_ISOLATE, *_read_only(_installed(_PREFIXES)), *_KERNEL, "/bin/true"]
    tried = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if tried.returncode:
        raise Postponed(f"the sandbox does not work here ({' '.join(tried.stderr.split())}): {remedy}")


def environment(python: str, work: Path, gpu: str | None) -> dict[str, str]:
    """A script's whole environment. `work` is its folder as it sees it."""
    return {
        **{name: value for name, value in os.environ.items() if name in _TUNING or name.startswith("FLAGS_")},
        **{name: os.pathsep.join(found) for name in _SEARCH_PATHS if (found := _search_path(name))},
        "PATH": f"{Path(python).parent}:/usr/local/bin:/usr/bin:/bin",
        "HOME": str(work),
        # Else the new HOME would hide what was installed with `pip install --user`.
        "PYTHONUSERBASE": site.getuserbase(),
        "TMPDIR": str(work / "tmp"),
        "USER": "workload",
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "PYTHONFAULTHANDLER": "1",
        "HF_HUB_OFFLINE": "1",
        "NVIDIA_TF32_OVERRIDE": "0",
        "CUDA_VISIBLE_DEVICES": gpu or "",
    }


def command(root: Path, python: str, gpu: bool, private: list[Path]) -> list[str]:
    """The start of a command that sees `root` as `INSIDE`, and nothing of the `private` folders."""
    asked = subprocess.run([python, "-P", PACKAGE / "workloads/script/paths.py"], capture_output=True, check=False)
    if asked.returncode:
        raise Postponed(f"{python} does not start: it must be Python 3.11 or later")
    told = json.loads(asked.stdout.splitlines()[-1])
    private = [path.resolve() for path in private]
    # A checkout or a home folder gets on the import path easily, and holds more than libraries.
    personal = [*private, Path.cwd(), Path.home(), *([PACKAGE] if _in_a_checkout() else [])]
    libraries = [
        path
        for path in map(Path, (*told["imports"], *_search_path("LD_LIBRARY_PATH")))
        if not any(inner.is_relative_to(path.resolve()) for inner in personal)
    ]
    visible = [*_installed((*_PREFIXES, *told["prefixes"])), *map(Path, _SYSTEM), *libraries, PACKAGE]
    arguments = [str(shutil.which("bwrap")), *_ISOLATE, *_read_only(visible), *_KERNEL]
    for hidden in _seen_through(visible, private):
        arguments += ["--tmpfs", hidden, "--remount-ro", hidden]
    for node in Path("/dev").glob("nvidia*") if gpu else ():
        arguments += ["--dev-bind", str(node), str(node)]
    return [
        *arguments,
        *("--ro-bind", str(root), str(INSIDE)),
        *("--bind", str(root / "work"), str(INSIDE / "work")),
        *("--tmpfs", "/dev/shm"),
        *("--remount-ro", "/dev", "--remount-ro", "/"),
        *("--chdir", str(INSIDE / "lib")),
    ]


def _in_a_checkout() -> bool:
    return PACKAGE.parent.name not in ("site-packages", "dist-packages")


def _search_path(name: str) -> list[str]:
    return [str(Path(entry).absolute()) for entry in os.environ.get(name, "").split(os.pathsep) if entry]


def _installed(prefixes: Iterable[str]) -> list[Path]:
    return [Path(prefix, name) for prefix in prefixes for name in _UNDER_A_PREFIX]


def _read_only(paths: list[Path]) -> list[str]:
    present = {path for path in paths if path.exists()}
    outermost = sorted(str(path) for path in present if present.isdisjoint(path.parents))
    return [word for path in outermost for word in ("--ro-bind", path, path)]


def _seen_through(visible: list[Path], private: list[Path]) -> list[str]:
    """Where the private folders would show in the sandbox, innermost first."""
    places = {
        str(path / folder.relative_to(path.resolve()))
        for path in visible
        for folder in private
        if folder.is_dir() and folder.is_relative_to(path.resolve())
    }
    return sorted(places, reverse=True)
