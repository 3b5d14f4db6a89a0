"""Builds of a package named paddle that holds only a version, and the name of a fault that a plugin plants."""

import site
import venv
import zipfile

# With `--subject torch --check smoke`, so that no real Paddle has to be imported.
PLUGIN = """
import ctypes, paddle, torch
def exp(x, real=torch.exp):
    if paddle.FAULT == "raises":
        raise ValueError("planted")
    return ctypes.string_at(0) if paddle.FAULT == "dies" else real(x)
torch.exp = exp
"""


def _files(version, fault):
    return {
        "paddle/__init__.py": f"FAULT = {fault!r}\n",
        "paddle/version/__init__.py": f"full_version = '{version}'\ncommit = 'c0ffee{version}'\n",
    }


def environment(folder, version=None, fault=""):
    """It has our Torch. Without a version, it has no Paddle."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    files = {"torch/__init__.py": "", "torch/version.py": "__version__ = '2'"}
    if version:
        files = _files(version, fault) | {"ours.pth": "\n".join(site.getsitepackages())}
    for name, text in files.items():
        (packages / name).parent.mkdir(exist_ok=True)
        (packages / name).write_text(text)
    return folder


def wheel(folder, version, fault=""):
    folder.mkdir(exist_ok=True)
    path, about = folder / f"paddlepaddle-{version}-py3-none-any.whl", f"paddlepaddle-{version}.dist-info"
    files = _files(version, fault) | {
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: paddlepaddle\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path
