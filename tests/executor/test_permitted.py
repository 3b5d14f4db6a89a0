"""A line can call operators, and nothing else."""

import sys
from types import ModuleType

import pytest

from apitest import catalog
from apitest.cases.model import Call
from apitest.executor import coverage
from tests.executor.judging import outcome_of

X = 'Tensor([2],"float32")'


def refusal(api):
    return catalog.refusal(Call(api, (), {}))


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
    assert "operator modules" in refusal("paddle.os.system")
    assert "no tensor operator" in refusal("paddle.save")
    assert refusal("paddle.some_future_operator") is None


@pytest.mark.parametrize(
    "api",
    [
        "compat.seed",
        "compat.enable_torch_proxy",
        "nn.utils.weight_norm",
        "nn.utils.spectral_norm",
        "text.Imdb",
        "metric.Accuracy",
        "audio.save",
        "vision.image_load",
        "vision.transforms.functional.try_import",
        "incubate.layers.tdm_child",
        "incubate.layers.batch_fc",
        "distributed.all_reduce",
        "Tensor.set_tensor",
    ],
)
def test_the_neighbours_of_an_entry_stay_refused(api):
    assert refusal(f"paddle.{api}")


def test_an_operator_without_an_entry_is_found_in_any_public_module(monkeypatch):
    outcome_of(f"paddle.abs({X})")  # loads Paddle

    def novel(x: "Tensor"): ...  # noqa: F821

    module = ModuleType("paddle.novelties")
    vars(module).update(novel=novel, save_novel=novel, version=lambda: 1, __all__=["novel", "save_novel", "version"])
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr("paddle.novelties", module, raising=False)
    found = coverage._operators()
    assert {api for api in found if "novelties" in api} == {"paddle.novelties.novel"}
    assert refusal("paddle.novelties.novel")
    for home in ("compat", "special", "incubate.layers", "nn.utils", "text", "metric", "audio", "vision", "Tensor"):
        apis = [api for api in found if api.startswith(f"paddle.{home}.")]
        assert apis
        assert [api for api in apis if not catalog.lookup(api)] == []
