"""What a hunt does with a failure before it is stored."""

from apitest.cases.sources import to_case
from apitest.core.options import Options
from apitest.supervisor.here import runner_here
from apitest.supervisor.hunting import Hunted

PLUGIN = """
import paddle

real = paddle.cos
paddle.sin = lambda x: real(x)
paddle.cos = lambda x: real(paddle.nan_to_num(x))
"""


def test_a_fault_counts_as_special_only_if_its_shrunk_line_needs_such_values(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    special = {}
    with runner_here(Options(plugins=["planted"], backward=False), "cpu") as runner:
        for name in ("sin", "cos"):
            case = to_case(f'paddle.{name}(Tensor([16],"float32",values="some_nan"))')
            outcome = runner.check(case)
            assert (outcome.verdict, outcome.details["special"]) == ("mismatch", True)
            special[name] = "special" in Hunted(1).followed_up(runner, case, outcome).details
    assert special == {"sin": False, "cos": True}
