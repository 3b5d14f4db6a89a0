"""Results recorded by one run and compared by another."""

import json
from unittest import mock

import paddle
import psutil
import pytest
import safetensors
import safetensors.torch

from apitest.core.errors import UsageError
from apitest.core.interruptions import Postponed
from apitest.core.options import Options
from tests.executor.judging import outcome_of, raising, spoiled
from tests.support.s3 import S3

GOOD, WRONG_IF_ASKED, UNRECORDED = (f'paddle.tanh(Tensor([{length}],"float32"), )' for length in (10, 16, 9))


@pytest.fixture
def s3():
    server = S3()
    yield server
    server.close()


def record(folder, line=GOOD, **options):
    outcome_of(line, check="smoke", record=str(folder), **options)
    return next(folder.glob("*/*.safetensors"))


def compare(folder, line=GOOD, **options):
    return outcome_of(line, reference=f"recorded:{folder}", **options)


def test_results_are_recorded_and_compared_through_s3(site, s3):
    listening = [each for each in psutil.Process(s3.process.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    url, plugin = "s3://bucket/nightly", ("--plugin", "modes")
    site.run([GOOD, WRONG_IF_ASKED], "--check", "smoke", "--record", url, *plugin, env=s3.env, code=0)
    assert len(s3.files.ls("bucket/nightly/normal-0")) == 2

    expected = {GOOD: "pass", WRONG_IF_ASKED: "mismatch", UNRECORDED: "reference_error"}
    results = site.run(expected, "--reference", f"recorded:{url}", *plugin, env=s3.env | {"TANH_IS_WRONG": "1"}, code=1)
    assert {line: row["verdict"] for line, row in results.items()} == expected

    s3.stop()
    assert not site.run([GOOD], "--reference", f"recorded:{url}", env=s3.env, code=2)
    assert "cannot be reached" in site.last.stderr
    assert not any(s3.secret.encode() in path.read_bytes() for path in site.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "line",
    [
        'paddle.conj(Tensor([3, 2],"complex128"), )',
        'paddle.reshape(Tensor([2, 3],"bfloat16"), list[6,], )',
        'paddle.topk(Tensor([4, 9],"float32"), 3, )',
        'paddle.tanh(Tensor([0, 3],"float32"), )',
        'paddle.tanh_(Tensor([],"float64"), )',
        'paddle.Tensor.item(Tensor([1],"float32"), )',
        'paddle.Tensor.tolist(Tensor([2, 2],"bool"), )',
    ],
)
def test_a_recording_keeps_every_bit(tmp_path, line):
    record(tmp_path, line)
    assert compare(tmp_path, line, bitwise=True).verdict == "pass"
    assert not list(tmp_path.rglob("*.part"))


def test_a_wrong_gradient_is_found_whichever_side_is_the_recording(tmp_path):
    def hooked(result, x):
        result.register_hook(lambda gradient: gradient * 1.01)
        return result

    record(tmp_path)
    with spoiled("tanh", hooked):
        assert compare(tmp_path).details["where"] == "gradient of x"
        record(tmp_path)
    assert outcome_of(GOOD, subject=f"recorded:{tmp_path}").verdict == "mismatch"


def test_a_refusal_is_recorded(tmp_path):
    line = 'paddle.add(Tensor([2],"float32"), Tensor([3],"float32"), )'
    record(tmp_path, line)
    assert compare(tmp_path, line).verdict == "invalid"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": "0"}, "other inputs"),
        ({"version": 2}, "format 2"),
        ({"amp": "float16"}, "--amp"),
        ({"gradients": {}}, "no gradients"),
        ({"output_gradients": {"0": "0"}}, "other gradients"),
        ({"outputs": [{"tensor": "absent"}]}, "cannot be read"),
    ],
)
def test_a_recording_that_does_not_fit_is_no_pass_and_no_fault(tmp_path, change, cause):
    path = record(tmp_path)
    with safetensors.safe_open(path, "pt") as opened:
        header = json.loads(opened.metadata()["apitest"]) | change
    path.write_bytes(safetensors.torch.save(safetensors.torch.load(path.read_bytes()), {"apitest": json.dumps(header)}))
    outcome = compare(tmp_path)
    assert outcome.verdict == "reference_error"
    assert cause in outcome.message


def test_a_cut_or_missing_recording_blames_nobody(tmp_path):
    path = record(tmp_path)
    assert compare(tmp_path, seed=1).verdict == "reference_error"
    path.write_bytes(path.read_bytes()[:-4])
    assert compare(tmp_path).verdict == "reference_error"
    assert outcome_of(GOOD, subject=f"recorded:{tmp_path}").verdict == "unchecked"
    with raising("tanh", ValueError("no")):
        assert compare(tmp_path).verdict == "reference_error"


def test_a_store_that_fails_in_mid_run_gives_no_verdict(tmp_path):
    (tmp_path / "normal-0").write_text("a file, where the folder should go")
    with pytest.raises(Postponed, match="cannot be reached"):
        record(tmp_path)
    with pytest.raises(UsageError, match="cannot be reached"):
        compare(tmp_path / "mistyped")


def test_a_result_that_cannot_be_stored_is_never_a_pass(tmp_path):
    with mock.patch.object(paddle, "tanh", return_value=range(3)):
        record(tmp_path)
        assert "cannot hold" in compare(tmp_path).message


@pytest.mark.parametrize(
    "options",
    [
        {"record": "s3://key:hunter2@bucket/x"},
        {"reference": "recorded:s3://bucket/x?secret=hunter2"},
        {"record": ""},
        {"record": "here", "reference": "recorded:./here/"},
        {"check": "stability", "subject": "recorded:here"},
    ],
)
def test_a_place_that_would_leak_a_key_or_agree_with_itself_is_refused(options):
    with pytest.raises(UsageError) as refusal:
        Options(**options)
    assert "hunter2" not in str(refusal.value)
