"""A line can call operators, and nothing else."""

import pytest

from apitest import catalog
from tests.executor.judging import outcome_of

X = 'Tensor([2],"float32")'


@pytest.mark.parametrize(
    "line",
    [
        'paddle.os.mkdir("made", )',
        'paddle.tensor.math.np.save("made", 1, )',
        f'paddle.save({X}, "made", )',
        f'paddle.async_save({X}, "made", )',
        'paddle.vision.ops.read_file("made", )',
        'paddle._C_ops.read_file("made", )',
        f'paddle._C_ops.save_combine(list[{X},], "made", )',
        f"paddle._C_ops.all_reduce({X}, 0, 0, )",
        "paddle._C_ops._run_custom_op()",
        f"paddle.Tensor.register_hook({X}, None, )",
        f"paddle.Tensor.__class__({X}, )",
        f"paddle.Tensor.__reduce_ex__({X}, 2, )",
        f"paddle.Tensor.data_ptr({X}, )",
        'paddle.abs.__globals__.get("paddle", )',
        'paddle.set_default_dtype("float64", )',
        'paddle.set_device("cpu", )',
        "paddle.seed(1, )",
        "paddle.enable_static()",
        "paddle.no_grad()",
        "paddle.Model(None, )",
        "paddle.fft.in_dynamic_or_pir_mode()",
        f"paddle.no_such_operator({X}, )",
    ],
)
def test_what_is_no_operator_is_bad_config_and_never_called(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    stages = []
    assert outcome_of(line, stages.append).verdict == "bad_config"
    assert "subject.forward" not in stages
    assert not list(tmp_path.iterdir())


def test_the_plainest_cases_are_refused_by_name_alone():
    assert "operator modules" in catalog.refusal("paddle.os.system")
    assert "no tensor operator" in catalog.refusal("paddle.save")
    assert catalog.refusal("paddle.some_future_operator") is None
