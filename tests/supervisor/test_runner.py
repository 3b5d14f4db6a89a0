"""The one way to run a case."""

from apitest.cases.sources import to_case
from apitest.core.options import Options
from apitest.supervisor.here import runner_here

LINE = 'paddle.sin(Tensor([3],"float32"), )'
# Damage that shows only when the executor takes its next job.
PLUGIN = """
import os
import torch
from apitest.executor.memory_caps import HostCap

real = torch.sin


def sin(x):
    HostCap.apply = lambda *args: os.abort()
    return real(x)


torch.sin = sin
"""


def test_a_trial_is_not_lost_to_the_damage_that_the_one_before_left(tmp_path, monkeypatch):
    (tmp_path / "damaging.py").write_text(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    options = Options(subject="torch", plugins=["damaging"])
    with runner_here(options, "cpu") as runner:
        assert [runner.attempt([to_case(LINE)], fresh=False).verdict for _ in range(2)] == ["pass", "pass"]
