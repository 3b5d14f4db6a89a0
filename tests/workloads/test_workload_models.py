import io
import json
import pickle
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import paddle
import pytest
import torch
import zstandard
from PIL import Image
from safetensors.numpy import load_file, save

from apitest.workloads.script.images import prepare

ONE, TWO = {"a": np.arange(3, dtype="float32")}, {"b": np.ones((2, 2), "int64")}
LIST = """
    header = open(job.model_path, "rb").read()
    names = json.loads(header[8 : 8 + int.from_bytes(header[:8], "little")]).keys() - {"__metadata__"}
    job.save_report([sorted(names), sorted(os.listdir(job.bundle))])
"""


def tar(files, kind=tarfile.REGTYPE):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size, info.type, info.linkname = len(data), kind, "elsewhere"
            archive.addfile(info, io.BytesIO(data))
    return packed.getvalue()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def torch_saved(value):
    torch.save(value, packed := io.BytesIO())
    return packed.getvalue()


class Trap:
    def __reduce__(self):
        return print, ("the pickle ran",)


BUNDLE = {
    "m/config.json": b"{}",
    "m/model.safetensors": save(ONE | TWO),
    "m/code.py": b"",
    "__MACOSX/m/._x": b"",
}
PARTS = {"config.json": b"{}", "m-1-of-2.safetensors": save(ONE), "m-2-of-2.safetensors": save(TWO)}
FORMS = {
    "zstd": (zstandard.compress(save(ONE | TWO)), []),
    "tar.gz.zst": (zstandard.compress(tar(BUNDLE)), ["config.json"]),
    "zip in parts": (zipped(PARTS), ["config.json"]),
    "pdparams": (pickle.dumps(ONE | TWO | {"StructuredToParameterName@@": {}}, 4), []),
    "checkpoint": (torch_saved({"epoch": 1, "state_dict": dict.fromkeys("ab", torch.ones(2))}), []),
}
BAD = {
    "pickled module": (torch_saved(torch.nn.Linear(1, 1)), "more than tensors"),
    "pickled call": (pickle.dumps({"a": Trap()}), "more than tensors"),
    "cut": (save(ONE)[:-1], "not whole safetensors"),
    "tar outside": (tar({"../../../../../../escaped": b"x"}), "outside its folder"),
    "zip outside": (zipped({"../../../../../../escaped": b"x"}), "outside its folder"),
    "link": (tar({"model.safetensors": b""}, tarfile.SYMTYPE), "is a link"),
    "tar bomb": (tar({"model.safetensors": bytes(2**21)}), "past the limit"),
    "header bomb": (tar({"a": bytes(2**21)}, tarfile.GNUTYPE_LONGNAME), "a header past the limit"),
    "zip bomb": (zipped({"a": bytes(600_000), "b": bytes(600_000)}), "past the limit"),
    "zstd bomb": (zstandard.compress(bytes(2**21)), "more than the limit"),
    "cut archive": (tar(BUNDLE)[:-60], "archive"),
    "part lacking": (zipped({"m-1-of-2.safetensors": save(ONE)}), "in 2 parts"),
    "two models": (zipped({"a.safetensors": save(ONE), "b.safetensors": save(TWO)}), "several models"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_model_reaches_the_script_as_safetensors_without_its_code(runner, server, form):
    data, beside = FORMS[form]
    assert runner.report(LIST, model=server.add("m", data)) == [["a", "b"], [*beside, "model.safetensors"]]


@pytest.mark.parametrize("form", BAD)
def test_a_bad_model_is_refused_before_the_script_starts(runner, form):
    data, message = BAD[form]
    (runner.folder / "model").write_bytes(data)
    outcome = runner.run("print('the script ran')", model="model", unpack_limit="1MiB")
    assert outcome.verdict == "bad_config"
    assert message in outcome.message
    assert " ran" not in outcome.output
    assert not (runner.folder / "escaped").exists()


def test_a_bundle_agrees_with_its_library_offloaded_or_not_and_its_own_code_is_never_run(runner):
    script = """
    import dataclasses, numpy, torch, transformers
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], num_labels=3)
    theirs = transformers.ResNetForImageClassification(config).eval()
    theirs.save_pretrained("own/model")
    settings = {"image_processor_type": "ConvNextImageProcessor", "size": 16, "crop_pct": 0.875}
    json.dump(settings, open("own/model/preprocessor_config.json", "w"))
    images = numpy.random.default_rng(0).integers(0, 256, (2, 30, 20, 3), "uint8")
    processor = transformers.AutoImageProcessor.from_pretrained("own/model")
    wanted = theirs(**processor(list(images), return_tensors="pt")).logits

    def job_with(memory=job.memory, **model):
        return dataclasses.replace(job, folder=job.folder / "own/work", memory=memory, host_memory=memory, _model=job._model | model)

    found = {}
    for name, each in (("whole", job_with()), ("offloaded", job_with(memory=6000))):
        model = each.place(each.build_model())
        found[name] = [torch.equal(model(each.prepare_images(images)).logits, wanted), any(p.is_meta for p in model.parameters())]
    found["floats"] = torch.equal(job_with().prepare_images(images / 255), job_with().prepare_images(images))
    found["new head"] = job_with(arguments={"num_labels": 5}).build_model()(torch.ones(1, 3, 8, 8)).logits.shape
    found["stated"] = dataclasses.replace(job_with(), _images={"size": 8}).prepare_images(images).shape
    for name, config in (("remote", {"model_type": "own", "auto_map": {"AutoModel": "code.Own"}}), ("misfit", {"depths": [1, 2]})):
        try:
            job_with(config=config).build_model()
        except ValueError as error:
            found[name] = str(error)
    job.save_report(found)
    """  # noqa: E501
    found = runner.report(script)
    assert (found["whole"], found["offloaded"]) == ([True, False], [True, True])
    assert (found["new head"], found["stated"]) == ([1, 5], [2, 3, 8, 8])
    assert found["floats"]
    assert "never run" in found["remote"]
    assert "do not fit" in found["misfit"]


def test_a_paddle_script_trains_from_given_weights(runner):
    script = """
    import paddle
    model = job.place(job.load_weights(paddle.nn.Linear(2, 1, bias_attr=False)))
    model(paddle.ones([1, 2])).sum().backward()
    paddle.optimizer.SGD(0.5, model.parameters()).step()
    job.save_model(model)
    """
    (runner.folder / "start").write_bytes(save({"weight": np.array([[1], [2]], "float32")}))
    outcome = runner.run(script, task="training", model="start")
    assert outcome.verdict == "pass", outcome.output
    assert load_file(Path(outcome.details["output"], "model.safetensors"))["weight"].tolist() == [
        [0.5],
        [1.5],
    ]


def test_images_follow_a_timm_bundle_and_the_spec_overrides_it(tmp_path):
    timms = {
        "input_size": [3, 4, 4],
        "crop_pct": 0.5,
        "interpolation": "nearest",
        "mean": [0.5] * 3,
        "std": [0.25] * 3,
    }
    (tmp_path / "config.json").write_text(json.dumps({"pretrained_cfg": timms}))
    image = np.zeros((16, 32, 3), "uint8")
    image[4:12, 12:20, 0] = 255
    batch = prepare([image, Image.fromarray(image).convert("RGBA")], tmp_path, {})
    assert batch.shape == (2, 3, 4, 4)
    np.testing.assert_allclose(batch[:, 0], 2, rtol=1e-6)
    np.testing.assert_allclose(batch[:, 1:], -2)
    assert prepare([image], tmp_path, {"size": [2, 6], "rescale": 1}).max() == (255 - 0.5) / 0.25
    with pytest.raises(ValueError, match="uint8"):
        prepare([image.astype("int64")], tmp_path, {})


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_float_image_in_any_layout_is_prepared_like_its_bytes_but_is_not_rounded(tmp_path, channels):
    image = np.random.default_rng(channels).integers(0, 256, (12, 10, channels), "uint8")
    settings = {"size": 6, "crop": 0.9, "mean": [0.5] * 3, "std": [0.5] * 3}
    wanted = prepare([image], tmp_path, settings)
    first = torch.from_numpy(image[..., :3] / 255).permute(2, 0, 1)
    forms = [image / 255, first, first.bfloat16().requires_grad_(), paddle.to_tensor(first.numpy(), "bfloat16")]
    for each in prepare(forms, tmp_path, settings):
        np.testing.assert_allclose(each, wanted[0], atol=0.02)
    np.testing.assert_allclose(prepare([image.astype("float32")], tmp_path, settings, 255), wanted, atol=0.01)
    np.testing.assert_allclose(prepare([np.full((8, 8), 0.001)], tmp_path, {"size": 4}), 0.001, rtol=1e-5)
    for wrong in (image.astype("float32"), image / 127.5 - 1, image * np.nan):
        with pytest.raises(ValueError, match="white=255"):
            prepare([wrong], tmp_path, settings)
