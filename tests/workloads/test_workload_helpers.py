"""What a script is given beyond its model: its host, loaded weights and shards, float images, and offloading."""

import copy
import io
import json
import pickle
import weakref
from contextlib import closing
from pathlib import Path

import numpy as np
import paddle
import pytest
import torch
import zstandard
from safetensors.numpy import load_file, save
from torch.utils.checkpoint import checkpoint

from apitest.workloads.script.loading import as_tensor, load, weights_in
from apitest.workloads.script.offloading import Streamed
from tests.support.site import Site


def written(write):
    write(file := io.BytesIO())
    return file.getvalue()


def by_torch(value, **options):
    return written(lambda file: torch.save(value, file, **options))


W = np.array([[1, 2], [3, 4.5]], "float32")
WEIGHTS = {
    "safetensors": save({"w": W}),
    "zstd": zstandard.compress(save({"w": W})),
    "torch": by_torch({"w": torch.tensor(W)}),
    "old torch": by_torch({"w": torch.tensor(W)}, _use_new_zipfile_serialization=False),
    "checkpoint": by_torch({"loss": np.float64(1), "model": {"w": torch.tensor(W).bfloat16().requires_grad_()}}),
    "paddle": written(lambda file: paddle.save({"w": paddle.to_tensor(W).astype("bfloat16")}, file)),
    "paddle checkpoint": written(lambda file: paddle.save({"epoch": 1, "model": {"w": paddle.to_tensor(W)}}, file)),
    "npz": written(lambda file: np.savez_compressed(file, w=W)),
}
SHARDS = [
    (by_torch([{"x": torch.ones(2), "y": np.arange(2), "name": "é"}]), [{"x": [1, 1], "y": [0, 1], "name": "é"}]),
    (zstandard.compress(save({"w": W})), {"w": W.tolist()}),
    (written(lambda file: np.save(file, W)), W.tolist()),
    (pickle.dumps((W, 3), 5), [W.tolist(), 3]),
    ('\ufeff{"a": 1}\r\n\r\n{"a": "\u2028"}\r\n'.encode(), [{"a": 1}, {"a": "\u2028"}]),
    (b'{\n"a": [1]\n}', {"a": [1]}),
]
# The same lines train in the sandbox and here.
TRAINING = """
import torch
torch.manual_seed(0)
model = place(torch.nn.Sequential(*(torch.nn.Linear(512, 512) for _ in range(96))))
optimizer = torch.optim.AdamW(model.parameters())
for _ in range(2):
    optimizer.zero_grad()
    for _ in range(2):
        sum(layer(torch.randn(2, 512)).square().mean() for layer in model).backward()
    optimizer.step()
"""
SCRIPT = f"""
from apitest.workloads.script import current_job
import numpy
job = current_job()
open("own.bin", "wb").write(job.shards[0])
job.save_report({{
    "host": job.host_id,
    "weights": [job.load_state_dict(source)["w"].float() for source in (None, "own.bin", job.shards[0])],
    "shards": [job.load_shard(index) for index in range(1, len(job.shards))],
    "kept": job.load_shard(2) is job.load_shard(2),
    "images": job.prepare_images(numpy.full((1, 3, 5, 5), 0.75)),
}})
place = job.place
{TRAINING}
job.save_model(model[-1])
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("helpers"))) as site:
        files = {"model": WEIGHTS["zstd"], "shard-0": WEIGHTS["checkpoint"], "script.py": SCRIPT.encode()}
        files |= {f"shard-{number}": data for number, (data, _) in enumerate(SHARDS, 1)}
        images = {"size": 1, "mean": [0.5] * 3, "std": [0.125] * 3}
        spec = {"script": "script.py", "model": "model", "shards": "shard-*", "images": images, "memory": "440MiB"}
        for name, data in (files | {"spec.json": json.dumps(spec).encode()}).items():
            (site.folder / name).write_bytes(data)
        site("workload", "spec.json", "--name", "w", env={"APITEST_HOST_NAME": "box"}, code=0)
        (result,) = site.results("w").values()
        return result | json.loads(Path(result["details"]["output"], "report.json").read_text())


def test_a_script_knows_its_host(trained):
    assert (trained["host"], trained["device"]) == ("box", "cpu.box")


def test_a_script_loads_its_model_a_file_or_bytes_as_a_state_dict(trained):
    assert trained["weights"] == [W.tolist()] * 3


def test_a_shard_comes_as_the_object_that_was_saved(trained):
    assert trained["shards"] == [value for _, value in SHARDS] and trained["kept"]


def test_a_script_prepares_float_images(trained):
    assert trained["images"] == [[[[pytest.approx(2)]]] * 3]


def test_a_model_trains_to_the_same_weights_in_less_memory_than_its_training_takes(trained):
    """Weights, gradients and moments take 384 MiB, and Torch itself 200."""
    assert "384 MiB of weights, gradients and optimizer state are offloaded to disk" in trained["output"]
    with torch.random.fork_rng():
        exec(TRAINING, plain := {"place": lambda model: model})  # noqa: S102
    saved = load_file(Path(trained["details"]["output"], "model.safetensors"))
    np.testing.assert_allclose(saved["weight"], plain["model"][-1].weight.detach(), atol=1e-6)


@pytest.mark.parametrize("framework", [torch, paddle], ids=lambda each: each.__name__)
@pytest.mark.parametrize("form", WEIGHTS)
def test_every_form_of_weights_becomes_tensors_of_either_framework(form, framework):
    ((name, value),) = weights_in(load(io.BytesIO(WEIGHTS[form]), framework.__name__, "it"), "it").items()
    tensor = as_tensor(value, framework.__name__)
    assert isinstance(tensor, framework.Tensor)
    assert (name, tensor.detach().to(framework.float32).tolist()) == ("w", W.tolist())


class Trap:
    def __reduce__(self):
        return print, ("the pickle ran",)


@pytest.mark.parametrize(
    "data",
    [
        pickle.dumps(Trap()),
        by_torch(Trap()),
        written(lambda file: np.save(file, np.array([Trap()]))),
        written(lambda file: np.savez(file, w=np.array([Trap()]))),
        WEIGHTS["safetensors"][:-1],
        WEIGHTS["torch"][:-30],
        b"\xff\xd8 a picture",
        b'{"w": [1]}',
        b"",
    ],
    ids=range(9),
)
def test_what_holds_code_or_no_weights_is_refused_by_name(data, capsys):
    with pytest.raises(ValueError, match=r"^shard 3 "):
        weights_in(load(io.BytesIO(data), "torch", "shard 3"), "shard 3")
    assert not capsys.readouterr().out


class Tangled(torch.nn.Module):
    """Uses weights outside their own layers, one of them twice, and computes a layer again for its gradient."""

    def __init__(self):
        super().__init__()
        self.words = torch.nn.Embedding(9, 8)
        self.block = torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0.0)
        self.again = torch.nn.Linear(8, 8)
        self.register_buffer("mix", torch.eye(9))

    def forward(self, words):
        hidden = checkpoint(self.again, self.block(self.words(words)), use_reentrant=False)
        return hidden @ self.words.weight.T @ self.mix


def test_weights_that_stay_on_the_host_get_the_gradients_of_a_model_on_the_device():
    """Float64 stands in for the device: `to` leads there too, and a product refuses operands from both places."""
    model, words = Tangled(), torch.tensor([[1, 5], [2, 8]])
    whole = copy.deepcopy(model).double()
    Streamed(model, torch.float64)
    for each in (model, whole):
        each(words).square().sum().backward()
    for ours, theirs in zip(model.parameters(), whole.parameters(), strict=True):
        assert ours.dtype == torch.float32
        torch.testing.assert_close(ours.grad, theirs.grad.float(), rtol=1e-4, atol=1e-4)


def test_no_copy_of_a_weight_stays_on_the_device_between_the_forward_and_the_backward_pass():
    model = torch.nn.Linear(4, 4)
    streamed, copies = Streamed(model, torch.float64), weakref.WeakValueDictionary()
    bring = streamed._brought
    streamed._brought = lambda tensor: copies.setdefault(len(copies) + id(tensor), bring(tensor))
    given = torch.ones(1, 4, dtype=torch.float64, requires_grad=True)
    loss = model(given).sum()
    assert [each for each in copies.values() if each is not given] == []
    loss.backward()
    torch.testing.assert_close(given.grad[0], model.weight.double().sum(0))
