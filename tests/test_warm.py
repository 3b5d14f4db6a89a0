"""The warm processes of tests/support/warm.py. If they fell out of use, the suite would only get slower."""

import os

import pytest

pytestmark = pytest.mark.skipif(os.environ.get("TEST_WARM") == "", reason="they are turned off")

LINE = 'paddle.abs(Tensor([2],"float32"), )'
PLUGIN = """
import os, sys, torch
real = torch.abs
torch.abs = lambda x: print(sys.orig_argv, os.environ["FAULTS_FOLDER"], "paddle" in sys.modules) or real(x)
"""


@pytest.mark.parametrize(
    ("subject", "env", "warm"),
    [("paddle", {}, True), ("torch", {}, True), ("torch", {"OMP_NUM_THREADS": "2"}, False)],
)
def test_a_fork_server_is_warm_unless_its_imports_would_differ(site, subject, env, warm):
    (site.folder / "telling.py").write_text(PLUGIN)
    said = site.run([LINE], "--plugin", "telling", "--subject", subject, env=env, code=0)[LINE]["output"]
    assert ("warm.py" in said) == warm
    assert f"{site.folder} {subject == 'paddle'}" in said


def test_a_command_is_warm(site):
    site.write(["import psutil; print(psutil.Process().parent().cmdline())"], "telling.py")
    assert "warm.py" in site("trace", "telling.py").stderr


def test_a_library_that_a_test_replaces_is_imported_anew(site):
    (site.folder / "typer.py").write_text("raise SystemExit(9)")
    site("--version", code=9)
