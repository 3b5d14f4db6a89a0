import pynvml
import pytest

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.core.units import MIB
from apitest.devices import discovery, nvidia, vendors
from apitest.devices.model import visible
from apitest.scheduling.heartbeat import Heartbeat
from apitest.store import fleet
from tests.devices.stand_ins import ILUVATAR, KUNLUN, install_smi


@pytest.fixture
def smi(tmp_path, monkeypatch):
    monkeypatch.setattr(nvidia, "samples", lambda host: [])
    for variable in vendors.VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    return lambda name, table: monkeypatch.setenv("PATH", str(install_smi(tmp_path, name, table)))


def gpus(wanted="gpu"):
    return [(gpu.id, gpu.name, gpu.free // MIB) for gpu in discovery.choose("box", wanted)]


@pytest.mark.parametrize(
    ("setting", "indexes"),
    [
        (None, [0, 1, 2]),
        ("", []),
        ("-1", []),
        ("2, 0", [2, 0]),
        ("1,7,0", [1]),
        ("GPU-b,GPU-a1", [2, 0]),
        ("GPU-a", []),
    ],
)
def test_visible_devices_are_read_as_cuda_reads_them(setting, indexes):
    assert visible(["GPU-a1", "GPU-a2", "GPU-b"], setting) == indexes


def test_kunlun_cards_are_read_from_their_table_and_processes_are_no_cards(smi):
    smi("xpu-smi", KUNLUN)
    assert gpus() == [("gpu.kunlun-box-0", "P800 OAM", 97792), ("gpu.kunlun-box-1", "P800 OAM", 98304)]


def test_an_iluvatar_card_that_shows_no_memory_is_not_given_its_neighbours(smi):
    smi("ixsmi", ILUVATAR)
    assert [(name, free) for name, _, free in gpus()] == [("gpu.iluvatar-box-0", 32652), ("gpu.iluvatar-box-2", 30720)]
    with pytest.raises(UsageError, match="no GPU 1"):
        gpus("gpu:0-2")


def test_a_vendors_own_variable_hides_cards(smi, monkeypatch):
    smi("xpu-smi", KUNLUN)
    monkeypatch.setenv("XPU_VISIBLE_DEVICES", "1")
    assert gpus("gpu:0") == [("gpu.kunlun-box-1", "P800 OAM", 98304)]


@pytest.mark.parametrize(
    ("ids", "environment"),
    [
        ([], {"CUDA_VISIBLE_DEVICES": ""}),
        (["gpu.GPU-b", "gpu.GPU-a"], {"CUDA_VISIBLE_DEVICES": "GPU-b,GPU-a"}),
        (["gpu.iluvatar-my-box-2"], {"CUDA_VISIBLE_DEVICES": "2"}),
        (["gpu.kunlun-box-3"], {"CUDA_VISIBLE_DEVICES": "", "XPU_VISIBLE_DEVICES": "3"}),
    ],
)
def test_an_executor_sees_only_its_own_cards(ids, environment):
    assert vendors.visibility(ids) == environment


def test_a_gpu_that_nvml_reports_lost_is_quarantined_and_the_others_keep_their_numbers(monkeypatch, database):
    lost = set()

    def handle(index):
        if index in lost:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_GPU_IS_LOST)
        return index

    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(nvidia, "_UUIDS", {})
    monkeypatch.setattr(pynvml, "nvmlInit", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: 2)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", handle)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetUUID", "GPU-{}".format)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetName", str)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMemoryInfo", lambda _: pynvml.c_nvmlMemory_t(total=9, free=9))
    heartbeat = Heartbeat(Settings(host_name="box"), "default", "build", discovery.choose("box", "gpu"), 1)
    with database.write() as conn:
        heartbeat.arrive(conn)
        lost.add(0)
        for _ in range(3):
            heartbeat.beat(conn)
        found = fleet.read_devices(conn, ["gpu.GPU-0", "gpu.GPU-1"]).values()
    assert [(device.number, device.state) for device in found] == [(0, "quarantined"), (1, "ready")]
