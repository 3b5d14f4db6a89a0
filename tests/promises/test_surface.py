"""The commands, flags, settings and Python names of a release are still there, and ask no more of their callers."""

import json

import pytest

from tests.promises import releases

VERDICTS = (
    "pass,tolerated,mismatch,unstable,error,crash,device_error,timeout,oom,bad_config,"
    "invalid,unsupported,unchecked,reference_error,bad_input"
)
DEVICE_FIELDS = {"id", "host", "name", "state", "note", "total", "free", "leased", "slots", "busy", "retired", "pools"}
# The other settings name places, and have tests of their own.
SETTINGS = {
    "APITEST_RESERVE_MIB": "0",
    "APITEST_RESERVE_SHARE": "0.5",
    "APITEST_MARGIN_MIB": "0",
    "APITEST_MARGIN_FACTOR": "1",
    "APITEST_LEASE_SECONDS": "3.5",
    "APITEST_STALL_SECONDS": "0.5",
    "APITEST_START_SECONDS": "0.5",
    "APITEST_MAX_START_FAILURES": "0",
    "APITEST_MAX_OUTSIDE_KILLS": "0",
    "APITEST_LOG_FORMAT": "json",
}


def test_every_command_flag_and_python_name_is_kept(release):
    old, new = json.loads((release / "surface.json").read_text()), json.loads(releases.surface())
    assert releases.losses(old, new) == []


def test_no_old_command_or_function_has_a_new_required_parameter(release):
    old, new = json.loads((release / "surface.json").read_text()), json.loads(releases.surface())
    added = [name for name in new if name not in old and ": " in name and name.partition(": ")[0] in old]
    assert [name for name in added if not new[name].get("optional")] == []


def test_the_package_runs_as_a_module(site):
    assert site("--version", code=0).stdout.startswith("apitest ")


def test_every_verdict_can_be_asked_for(desk):
    desk("enqueue", desk.write("empty.txt", ""), "--name", "empty", code=0)
    desk("results", "empty", "--verdict", VERDICTS, code=0)
    desk("results", "empty", "--verdict", "no_such_verdict", code=2)


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_is_still_read(desk, monkeypatch, name):
    monkeypatch.setenv(name, SETTINGS[name])
    desk("runs", code=0)
    monkeypatch.setenv(name, "nonsense")
    assert name in desk("runs", code=2).err


def test_the_home_and_the_database_are_where_the_settings_say(desk, monkeypatch):
    monkeypatch.setenv("APITEST_HOME", "elsewhere")
    desk("migrate")
    monkeypatch.setenv("APITEST_DATABASE_URL", "sqlite:///named.db")
    desk("migrate")
    assert (desk.folder / "elsewhere" / "apitest.db").exists() and (desk.folder / "named.db").exists()


def test_the_broker_is_where_the_setting_says(desk, monkeypatch, redis):
    monkeypatch.setenv("APITEST_BROKER_URL", redis.url)
    before = redis.client.info()["total_connections_received"]
    desk("doctor", "--servers-only", code=0)
    assert redis.client.info()["total_connections_received"] > before


def test_flowers_login_is_still_read(site):
    done = site("flower", env={"APITEST_FLOWER_AUTH": "no-password", "APITEST_BROKER_URL": "memory://"}, code=2)
    assert "APITEST_FLOWER_AUTH" in done.stderr


def test_a_device_has_the_same_fields_and_the_host_name_that_was_set(desk, monkeypatch):
    monkeypatch.setenv("APITEST_HOST_NAME", "named")
    devices = {row["id"]: row for row in map(json.loads, desk("devices", "--json").out.splitlines())}
    assert set(devices["cpu.named"]) >= DEVICE_FIELDS
