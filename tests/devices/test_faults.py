"""Device faults, the canary and `apitest devices`, through the real command, on two cards that exist as a table."""

import json
import os

import pytest
import sqlalchemy as sa

from apitest.store.schema import batches, holdings
from tests.devices.stand_ins import KUNLUN, install_smi
from tests.support.servers import until
from tests.support.site import Site

OPTIONS = ("--plugin", "devices_gone_wrong", "--subject", "paddle:cpu", "--reference", "torch:cpu", "--slots", "1")


def line(kind, columns=2):
    return f'paddle.tan(Tensor([{kind}, {columns}],"float32"), )'


SUBJECT, REFERENCE, CORRUPTS, VICTIM, SHOWS, HANGS, ROBBED, ABORTS = map(line, (201, 301, 302, 303, 206, 307, 208, 214))
SOUND = [line(1, columns) for columns in range(1, 80)]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    made = Site(tmp_path_factory.mktemp("cards"))
    made.env["PATH"] = f"{install_smi(made.folder, 'xpu-smi', KUNLUN)}{os.pathsep}{made.env['PATH']}"
    made.env |= {"APITEST_HOST_NAME": "box", "CUDA_VISIBLE_DEVICES": ""}
    yield made
    made.close()


def states(site):
    rows = map(json.loads, site("devices", "--json", code=0).stdout.splitlines())
    return {row["id"]: (row["state"], row["note"]) for row in rows}


@pytest.fixture(scope="module")
def judged(site):
    lines = [SUBJECT, REFERENCE, CORRUPTS, VICTIM, SHOWS, HANGS, ABORTS]
    return site.run(lines, *OPTIONS, "--devices", "gpu:1", "--timeout", "3", code=1)


def test_a_hang_on_a_gpu_is_booked_to_its_side(judged):
    assert (judged[HANGS]["verdict"], judged[HANGS]["stage"]) == ("reference_error", "reference.forward")


def test_a_device_fault_is_booked_to_the_side_that_causes_it_alone(judged):
    assert (judged[SUBJECT]["verdict"], judged[SUBJECT]["stage"]) == ("device_error", "subject.forward")
    assert (judged[REFERENCE]["verdict"], judged[REFERENCE]["stage"]) == ("reference_error", "reference.forward")
    assert "illegal memory access" in judged[SUBJECT]["message"]


def test_an_abort_on_freeing_memory_after_a_fault_is_a_device_fault(judged):
    assert (judged[ABORTS]["verdict"], judged[ABORTS]["stage"]) == ("device_error", "subject.forward")
    assert "CUDA error(700)" in judged[ABORTS]["message"]


def test_a_device_fault_that_an_earlier_case_prepared_in_torch_does_not_fail_the_run(judged):
    result = judged[VICTIM]
    assert (result["verdict"], result["flaky"], result["fails"]) == ("pass", True, False)
    assert result["details"]["after"] == [CORRUPTS]


def test_an_executor_is_told_its_card_in_its_vendors_way(judged):
    assert "'XPU_VISIBLE_DEVICES': '1'" in judged[SHOWS]["output"] and judged[SHOWS]["device"] == "gpu.kunlun-box-1"


def test_a_case_whose_memory_other_programs_take_after_the_grant_waits_for_them_and_repeats_its_step(site):
    (site.folder / "other_program").write_text(KUNLUN.replace("    0MiB / 98304MiB", "98300MiB / 98304MiB"))
    running = site.start("run", ROBBED, "--name", "robbed", *OPTIONS, "--devices", "gpu:1")
    until(lambda: not (site.folder / "other_program").exists(), 60)
    until(lambda: "other processes leave" in site("status", "robbed").stdout, 60)
    with site.database().read() as conn:  # a heartbeat that was under way may cost a second try
        assert conn.execute(sa.select(batches.c.kills, batches.c.alone)).all() in ([(1, False)], [(2, False)])
    (site.folder / "table").write_text(KUNLUN)
    assert running.wait(60) == 0, site.logs()
    assert site.results("robbed")[ROBBED]["verdict"] == "pass"


def run_refused(site, kind, refusal, code):
    """The verdict of a case whose allocation is refused in these words, and the leases that it was tried under."""
    (site.folder / "tries").unlink(missing_ok=True)
    (site.folder / "refusal").write_text(refusal)
    (result,) = site.run([line(kind)], *OPTIONS, "--devices", "gpu:1", "--slots", "4", code=code).values()
    return result["verdict"], (site.folder / "tries").read_text().splitlines()


def test_a_case_with_a_whole_card_leaves_a_gap_for_small_ones_but_is_oom_only_without_it(site):
    # Each try with the whole card is followed by one of the subject by itself.
    tries = [*["early try, shared"] * 3, *["last try, alone"] * 2]
    assert run_refused(site, 211, "CUDA out of memory", code=1) == ("oom", tries)


@pytest.mark.parametrize(
    ("kind", "refusal", "verdict", "tries"),
    [
        (211, "CUDA out of memory. Tried to allocate 96.50 GiB. GPU 0 has a total capacity of 96.00 GiB", "oom", 2),
        (211, "CUDA out of memory. Tried to allocate more than 1EB memory.", "oom", 2),
        (211, "Out of memory error on GPU 0. Cannot allocate 1.250000TB memory on GPU 0", "oom", 2),
        (211, "CUDA out of memory. Tried to allocate 95.50 GiB. GPU 0 has a total capacity of 96.00 GiB", "oom", 5),
        (211, "DefaultCPUAllocator: can't allocate memory: you tried to allocate 200000000000 bytes", "oom", 5),
        (213, "CUDA out of memory. Tried to allocate 4000.00 GiB.", "pass", 1),
    ],
    ids=["torch", "torch-absurd", "paddle", "less-than-the-card", "of-the-host", "only-once"],
)
def test_a_subject_that_asks_twice_for_more_than_any_card_has_is_oom_without_a_retry(
    site, kind, refusal, verdict, tries
):
    given, leases = run_refused(site, kind, refusal, code=int(verdict == "oom"))
    assert (given, len(leases)) == (verdict, tries)


def test_what_a_case_on_a_card_takes_of_the_host_is_not_counted_twice(site):
    def taken():
        with site.database().read() as conn:
            return conn.scalar(sa.select(holdings.c.taken).where(holdings.c.device_id == "cpu.box")) or 0

    running = site.start("run", line(212, 30000), "--name", "holding", *OPTIONS, "--devices", "gpu:1")
    until(lambda: taken() >= 2**28, 60)
    (site.folder / "let-go").touch()
    assert running.wait(60) == 0, site.logs()


def test_a_card_that_fails_the_canary_is_quarantined_and_its_cases_go_elsewhere(site):
    (site.folder / "broken").write_text("0")
    results = site.run(SOUND, *OPTIONS, code=0)
    assert len(results) == len(SOUND)
    assert {(each["verdict"], each["flaky"], each["device"]) for each in results.values()} == {
        ("pass", False, "gpu.kunlun-box-1")
    }
    state, note = states(site)["gpu.kunlun-box-0"]
    assert state == "quarantined" and "failed the canary" in note
    assert site.run(SOUND, *OPTIONS, "--devices", "gpu:0", code=3) == {} and "quarantined" in site.last.stdout


def test_a_device_is_drained_and_enabled_by_its_number_or_the_start_of_its_id(site):
    site("devices", "drain", "gpu:1", code=0)
    assert "drained" in site("devices", code=0).stdout
    assert "could be" in site("devices", "enable", "gpu.kunlun", code=2).stderr
    site("devices", "enable", "kunlun-box-1", code=0)
    assert states(site)["gpu.kunlun-box-1"] == ("ready", None)


def test_an_odd_number_of_gpus_cannot_be_paired(site):
    assert "even number" in site("run", SOUND[0], "--dual-gpu", "--devices", "gpu:1", code=2).stderr
