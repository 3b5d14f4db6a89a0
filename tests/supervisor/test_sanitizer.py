"""`--sanitizer`, with a stand-in that prints as compute-sanitizer does. benchmarks/gpu/prove.py uses the real one."""

import os

import pytest

from apitest.core import framework_messages
from apitest.supervisor import sanitizer
from tests.devices.stand_ins import install_sanitizer

OUT_OF_BOUNDS = """\
========= Invalid __global__ write of size 4 bytes
=========     at overrun+0x80
=========     Saved host backtrace up to driver entry point at kernel launch time
=========         Host Frame: cuLaunchKernel in libcuda.so.1
"""


def line(kind):
    return f'paddle.tan(Tensor([{kind}, 2],"float32"), )'


@pytest.fixture
def sanitized(site):
    site.env["PATH"] = f"{install_sanitizer(site.folder)}{os.pathsep}{site.env['PATH']}"
    options = ("--subject", "torch", "--sanitizer", "--plugin", "devices_gone_wrong", "--devices", "cpu")
    return lambda *lines: site.run(lines, *options, "--slots", "1", code=1)


def test_a_flood_of_output_hides_no_finding_and_is_never_a_pass(site, sanitized):
    buried, endless = line(309), line(310)
    assert {line: result["verdict"] for line, result in sanitized(buried, endless).items()} == {buried: "device_error"}
    assert "printed over 64 MiB" in site.last.stdout


def test_a_finding_that_is_printed_late_is_booked_to_its_own_case_and_outranks_its_pass(sanitized):
    late, shows = line(305), line(306)
    results = sanitized(late, shows)
    assert (results[late]["verdict"], results[late]["flaky"]) == ("device_error", False)
    assert results[late]["message"].startswith("Invalid __global__ write") and "overrun" in results[late]["output"]
    assert (results[shows]["verdict"], results[shows]["flaky"]) == ("pass", False)
    assert "'PYTORCH_NO_CUDA_MEMORY_CACHING': '1'" in results[shows]["output"]


def test_a_missing_sanitizer_is_bad_usage(site):
    assert "not on the PATH" in site("run", line(1), "--sanitizer-command", "no-such-sanitizer", code=2).stderr


@pytest.mark.parametrize(
    "heading",
    [
        "COMPUTE-SANITIZER",
        "ERROR SUMMARY: 2 errors",
        "Target application returned an error",
        "Error: process didn't terminate successfully",
        "Program hit CUDA_ERROR_INVALID_VALUE (error 1) on CUDA API call to cuGetProcAddress_v2.",
        'Program hit cudaErrorMemoryAllocation (error 2) due to "out of memory" on CUDA API call to cudaMalloc.',
    ],
)
def test_noise_is_no_finding_and_hides_none(heading):
    noise = f"========= {heading}\n=========     Host Frame: main\n========= \n"
    assert framework_messages.sanitizer_report(noise) is None
    assert (
        framework_messages.sanitizer_report(noise + OUT_OF_BOUNDS)
        == "Invalid __global__ write of size 4 bytes\nat overrun+0x80"
    )


@pytest.mark.parametrize(
    "command",
    ["sh -c id", "compute-sanitizer sh -c id", "compute-sanitizer --log-file=x", "compute-sanitizer '--tool memcheck'"],
)
def test_a_run_cannot_send_workers_a_command_of_its_own(command):
    assert "workers run only" in sanitizer.refusal(sanitizer.parse_command(command), trusted=False)


def test_workers_take_the_default_command_and_the_other_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install_sanitizer(tmp_path)))
    for command in (sanitizer.DEFAULT_COMMAND, "compute-sanitizer --tool racecheck"):
        assert sanitizer.refusal(sanitizer.parse_command(command), trusted=False) is None
