"""`apitest prepare`, against stand-ins that have the pins of Paddle's and Torch's real GPU wheels."""

import ast
import json
import subprocess
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def pins(suffix, **versions):
    return {f"nvidia-{name.replace('_', '-')}{suffix}": version for name, version in versions.items()}


_SAME_FOR_11 = pins("-cu11", cuda_runtime="11.8.89", cublas="11.11.3.6", cufft="10.9.0.58", cusolver="11.4.1.48")
_TOOLKIT = pins("", cuda_runtime="13.0.96", cublas="13.1.0.3", cufile="1.15.1.6", nvjitlink="13.0.88")
# By CUDA: Paddle's release and pins, Torch's, and the libraries that Torch must get for itself.
RELEASES = {
    "11.8": (
        ("3.0.0", _SAME_FOR_11 | pins("-cu11", cudnn="8.9.6.50", nccl="2.19.3")),
        ("2.6.0", _SAME_FOR_11 | pins("-cu11", cudnn="9.1.0.70", nccl="2.21.5")),
        {"nvidia-cudnn-cu11"},
    ),
    "12.6": (
        ("3.2.0", pins("-cu12", cuda_runtime="12.6.77", cublas="12.6.4.1", cudnn="9.5.1.17", nccl="2.25.1")),
        ("2.6.0", pins("-cu12", cuda_runtime="12.4.127", cublas="12.4.5.8", cudnn="9.1.0.70", nccl="2.21.5")),
        set(),
    ),
    "13.0": (
        (
            "3.3.0",
            pins("", cuda_runtime="13.0.88", cublas="13.0.2.14", nvjitlink="13.0.88")
            | pins("-cu13", cudnn="9.13.0.50", nccl="2.28.3"),
        ),
        ("2.11.0", {"cuda-toolkit[all]": "13.0.2"} | pins("-cu13", cudnn="9.19.0.56", nccl="2.28.9")),
        {"nvidia-cufile"},
    ),
}
SHOW = """
import importlib.metadata, json, paddle, torch
print(json.dumps([paddle.__file__, {each.name: each.version for each in [*importlib.metadata.distributions()][::-1]}]))
"""


def package(name, version, needs=(), files=()):
    """The files of a distribution, by their paths."""
    found, info = dict(files), f"{name.replace('-', '_')}-{version}.dist-info"
    if name.startswith("nvidia-"):
        found[f"nvidia/{name}/lib/lib{name}.so.{version.partition('.')[0]}"] = version
    head = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    found[f"{info}/METADATA"] = head + "".join(f"Requires-Dist: {each}\n" for each in needs)
    found[f"{info}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    return found | {f"{info}/RECORD": "".join(f"{path},,\n" for path in found)}


def publish(folder, name, version, *more):
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in package(name, version, *more).items():
            wheel.writestr(path, text)


def exact(versions, marker='platform_system == "Linux"'):
    return [f"{name}=={version}; {marker}" for name, version in versions.items()]


def set_up(site, cuda):
    """Paddle's environment, and an index that has Torch."""
    (release, paddles), (torch, torchs), _ = RELEASES[cuda]
    theirs, wheels = site.folder / "paddle env", site.folder / "wheels"
    venv.create(theirs, symlinks=True)
    (packages,) = theirs.glob("lib/*/site-packages")
    version = f"full_version = '{release}'\ncuda_version = '{cuda}'\n"
    files = {"paddle/__init__.py": "", "paddle/version/__init__.py": version}
    installed = package("paddlepaddle-gpu", release, exact(paddles), files)
    for name, version in (paddles | {"numpy": "2.2.0", "typing-extensions": "4.5.0"}).items():
        installed |= package(name, version)
    for path, text in installed.items():
        (packages / path).parent.mkdir(parents=True, exist_ok=True)
        (packages / path).write_text(text)
    needs = [*exact(torchs), "typing-extensions>=4.10.0", "triton==3.2.0", 'optree; extra == "optree"']
    files = {"torch/__init__.py": "", "torch/version.py": f"__version__ = '{torch}'"}
    publish(wheels, "torch", torch, needs, files)
    publish(wheels, "cuda-toolkit", "13.0.2", exact(_TOOLKIT, 'extra == "all"'))
    others = dict.fromkeys(("fsspec", "mpmath", "numpy", "safetensors", "setuptools", "typing-extensions"), "99.0")
    for name, version in (torchs | _TOOLKIT | others).items():
        publish(wheels, name.partition("[")[0], version) if "[" not in name else None
    site.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "PIP_CONFIG_FILE": "/dev/null"}
    site.env.pop("PIP_CONSTRAINT", None)
    return theirs


def contents(folder):
    return {path: path.read_bytes() for path in folder.glob("lib/**/*") if path.is_file()}


@pytest.mark.parametrize("cuda", RELEASES)
def test_the_command_that_doctor_prints_adds_torch_and_changes_nothing_of_paddles(site, cuda):
    (_, paddles), (torch, _), own_libraries = RELEASES[cuda]
    theirs, made = set_up(site, cuda), site.folder / "executors"
    before, index = contents(theirs), ["--index-url", (site.folder / "index").as_uri()] * (cuda == "11.8")
    advice = " ".join(site("doctor", "--self-test", "--python", theirs, code=1).stdout.split())
    assert "apitest prepare FOLDER --python" in advice and ("--index-url URL" in advice) == bool(index)

    site("prepare", made, "--python", theirs, *index, code=0)
    assert contents(theirs) == before
    paddle, versions = json.loads(subprocess.check_output([made / "bin" / "python", "-B", "-I", "-c", SHOW]))
    assert Path(paddle).is_relative_to(theirs)
    assert (versions["torch"], versions["numpy"], versions["typing-extensions"]) == (torch, "2.2.0", "99.0")
    libraries = [*made.glob("lib/*/site-packages/nvidia/*/lib/*")]
    assert {each.parts[-3] for each in libraries if not each.is_symlink()} == own_libraries
    assert {each.parts[-3]: each.read_text() for each in libraries if each.is_symlink()} == paddles


def test_bad_input_names_its_cause_and_leaves_nothing_behind(site):
    theirs, made = set_up(site, "11.8"), site.folder / "executors"
    venv.create(site.folder / "bare", symlinks=True)
    index = ("--index-url", (site.folder / "index").as_uri())
    for arguments, cause in [
        ((made, "--python", site.folder / "bare"), "has no Paddle"),
        ((made, "--python", theirs), "give --index-url"),
        ((theirs, "--python", theirs, *index), "exists already"),
        ((made, "--python", theirs, *index, "--torch", "new one"), "is no version"),
        ((made, "--python", theirs, *index, "--torch", "2.7.9"), "pip could not install torch==2.7.9"),
    ]:
        assert cause in site("prepare", *arguments, code=2).stderr
        assert not made.exists() and (theirs / "bin" / "python").exists()


def test_the_executors_code_is_that_of_python_3_10():
    """Only its syntax and imports. docs/reference/measurements.md has the run on that version."""
    newer = {"enum.StrEnum", "typing.Self", "typing.Never", "typing.assert_never", "datetime.UTC", "tomllib"}
    for path in (each for part in ("executor", "catalog", "cases") for each in ROOT.glob(f"apitest/{part}/**/*.py")):
        statements = ast.parse(path.read_text(), feature_version=(3, 10)).body
        imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
        names = {f"{getattr(each, 'module', '')}.{name.name}".lstrip(".") for each in imports for name in each.names}
        assert not names & newer, path


def test_the_self_test_proves_what_a_cpu_can_show_and_fails_where_an_assumption_does(site):
    report = site("doctor", "--self-test", "--devices", "cpu", code=0).stdout
    assert "ok    the subject cannot pass its lease" in report and "ok    the size of a failed allocation" in report
    assert "note  a failed launch is seen\n      not tried: it needs a GPU" in report
    (site.folder / "sitecustomize.py").write_text("import resource\nresource.setrlimit = lambda *_: None\n")
    site.env["PYTHONPATH"] = f"{site.folder}:{site.env['PYTHONPATH']}"
    report = site("doctor", "--self-test", "--devices", "cpu", "--subject", "torch", code=1).stdout
    assert "wrong the subject cannot pass its lease" in report
