"""What is known of Paddle's GPU build from its source, in its own words. The CPU build stands in for it."""

import sys
from types import SimpleNamespace
from unittest import mock

import paddle
import pynvml
import pytest

from apitest.cases.grammar import parse
from apitest.core import builds, framework_messages
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.devices import discovery
from apitest.executor import memory_caps
from apitest.executor.checker import Checker
from apitest.executor.protocol import Job, Launch
from apitest.executor.sides import paddle_kernels
from tests.executor.judging import outcome_of, raising

TAN = 'paddle.tan(Tensor([3],"float32"))'
FALLBACK = "FLAGS_enable_api_kernel_fallback"


@pytest.fixture
def on_a_gpu(monkeypatch):
    """Judges a line with a Paddle that takes the CPU for its GPU."""
    set_device = paddle.set_device
    monkeypatch.setattr(paddle, "set_device", lambda name: set_device("cpu"))
    monkeypatch.setattr(paddle.device, "synchronize", lambda name: None)
    yield lambda line: Checker(Options(subject="paddle:gpu"), "cpu", lambda stage: None).run(parse(line), "id")
    paddle.set_flags({FALLBACK: True})


def test_a_failed_launch_is_a_device_fault(on_a_gpu):
    assert on_a_gpu(TAN).verdict == "pass"
    error = OSError("(External) CUDA error(9), invalid configuration argument.")
    with mock.patch.object(paddle.base.core.eager, "_for_test_check_cuda_error", side_effect=error):
        assert on_a_gpu(TAN).verdict == "device_error"


@pytest.mark.parametrize(("dtypes", "verdict"), [((), "unsupported"), (("float64",), "error")])
def test_a_missing_kernel_does_not_fall_back_to_the_cpu(on_a_gpu, monkeypatch, dtypes, verdict):
    on_a_gpu(TAN)
    assert paddle.get_flags(FALLBACK) == {FALLBACK: False}
    monkeypatch.setattr(paddle_kernels, "registered", lambda kernel, device: frozenset(dtypes))
    words = "(NotFound) The kernel with key (GPU, Undefined(AnyLayout), float32) of kernel `tan` is not registered. "
    error = RuntimeError(f"{words}The current value of {FALLBACK}(bool, default true) is false.")
    with raising("tan", error), mock.patch("inspect.getdoc", return_value=""):
        assert on_a_gpu(TAN).verdict == verdict


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        *[(f"{each}.", "device_error") for each in ("CUBLAS error(13)", "CUSOLVER error(6)", "CUFFT error(6)")],
        *[(f"{each}.", "device_error") for each in ("CU error(700)", "CUSparse error(6)", "CURAND error(201)")],
        *[(f"{each}.", "oom") for each in ("CUBLAS error(3)", "CUFFT error(2)", "CU error(2)")],
        *[(f"{each}.", "error") for each in ("CUBLAS error(7)", "CUBLAS error(1)", "CUFFT error(8)")],
    ],
)
def test_a_librarys_status_is_read_by_its_number(words, verdict):
    with raising("tan", OSError(f"(External) {words}")):
        assert outcome_of(TAN).verdict == verdict


@pytest.mark.parametrize(("check", "system"), [("accuracy", True), ("performance", False), ("stability", False)])
def test_paddle_keeps_its_cache_where_a_check_needs_it(monkeypatch, check, system):
    gpu_paddle, gpu_torch = mock.MagicMock(), mock.MagicMock()
    gpu_torch.cuda.get_device_properties.return_value.total_memory = 2**36
    with mock.patch.dict(sys.modules, paddle=gpu_paddle, torch=gpu_torch):
        cap = memory_caps.CudaCap(Launch("gpu", frameworks=["paddle"], cards=1), print)
        cap.apply(Job(Options(check).to_json(), [], 2**30, 1))
    gpu_paddle.set_flags.assert_called_once_with({"FLAGS_use_system_allocator": system})


@pytest.mark.parametrize(
    "noise",
    [
        ["CUDA API Error: cudaVersion argument (12090) exceeds the driver version (12080)"],
        ["CUDA API Error: cudaErrorInvalidValue", "cudaVersion argument (12090) exceeds the driver version (12080)"],
        ["CUDA API Error: CUDA_ERROR_INVALID_VALUE", "    cuGetProcAddress_v2"],
        ["Program hit CUDA_ERROR_INVALID_VALUE (error 1) on a call to", "cuGetProcAddress_v2."],
    ],
)
def test_the_sanitizers_noise_is_no_finding_and_hides_none(noise):
    def printed(*lines):
        return "".join(f"========= {line}\n" for line in (*noise, "    Saved host backtrace", "", *lines))

    assert framework_messages.sanitizer_report(printed()) is None
    for finding in ("Invalid __global__ write of size 4 bytes", "CUDA API Error: CUDA_ERROR_INVALID_VALUE"):
        assert framework_messages.sanitizer_report(printed(finding, "    at cuMemcpy")).startswith(finding)


def test_paddle_is_not_imported_before_the_fork_beside_a_devices_plugin(tmp_path, monkeypatch):
    monkeypatch.setenv("CUSTOM_DEVICE_ROOT", str(tmp_path))
    assert builds.paddle_can_fork()
    (tmp_path / "libpaddle-custom-npu.so").touch()
    assert not builds.paddle_can_fork()

    monkeypatch.delenv("CUSTOM_DEVICE_ROOT")
    (tmp_path / "paddle_custom_device").mkdir()
    (tmp_path / "paddle_custom_device" / "libpaddle-custom-npu.so").touch()
    monkeypatch.setattr(builds, "find_spec", lambda name: SimpleNamespace(origin=tmp_path / "paddle" / "__init__.py"))
    assert not builds.paddle_can_fork()


def test_a_run_stops_when_nvml_fails(monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with mock.patch.object(pynvml, "nvmlInit", side_effect=pynvml.NVMLError(pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH)):
        with pytest.raises(UsageError, match=r"NVML cannot see the GPUs: .*mismatch"):
            discovery.choose("box", None)
        assert [device.kind for device in discovery.choose("box", "cpu")] == ["cpu"]


def test_a_lost_card_is_left_out_with_a_warning(monkeypatch, caplog):
    def handle(index):
        if index == 1:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)
        return index

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    with mock.patch.multiple(
        pynvml,
        nvmlInit=lambda: None,
        nvmlDeviceGetCount=lambda: 3,
        nvmlDeviceGetHandleByIndex=handle,
        nvmlDeviceGetUUID="GPU-{}".format,
        nvmlDeviceGetName=str,
        nvmlDeviceGetMemoryInfo=lambda _: SimpleNamespace(total=8, free=4),
    ):
        assert [gpu.number for gpu in discovery.choose("box", None)] == [0, 2]
    assert "GPU 1 does not answer: GPU is lost" in caplog.text


def test_torch_gets_only_what_paddle_leaves_of_the_lease_and_their_peaks_add_up_by_stage():
    gpu_paddle, gpu_torch = mock.MagicMock(), mock.MagicMock()
    gpu_torch.cuda.get_device_properties.return_value.total_memory = 100
    with mock.patch.dict(sys.modules, paddle=gpu_paddle, torch=gpu_torch):
        cap = memory_caps.CudaCap(Launch("gpu", frameworks=["paddle"], cards=1), print)

    def held(by_paddle, by_torch):
        gpu_paddle.device.cuda.memory_reserved.return_value = by_paddle
        gpu_paddle.device.cuda.max_memory_reserved.return_value = by_paddle
        gpu_torch.cuda.max_memory_allocated.return_value = by_torch

    held(0, 0)
    cap.apply(Job(Options().to_json(), [], 50, 1))
    cap.start_measuring()
    cap.begin_stage("subject.forward")
    gpu_torch.cuda.empty_cache.assert_called_once()
    held(40, 1)
    cap.begin_stage("reference.forward")
    gpu_torch.cuda.set_per_process_memory_fraction.assert_called_with(0.1, 0)
    held(20, 25)
    assert cap.peaks() == {"peak": 45, "subject": 41}
