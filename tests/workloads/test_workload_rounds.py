import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
import zstandard
from safetensors.numpy import load_file

from apitest.core.interruptions import Interrupted, Postponed
from apitest.workloads.cache import locked

TRAIN = """
    from safetensors.numpy import load_file
    weights = load_file(job.model_path)
    weights["weight"] += 0.01 * job.parameters.get("rate", 1)
    weights["count"] += 1
    job.save_model(weights)
"""


@pytest.fixture
def train(runner):
    def trained(position=0, previous=None, **settings):
        model = runner.model()
        return runner.run(
            TRAIN, position=position, previous=previous, task="training", model=model, rounds=9, **settings
        )

    return trained


def output(outcome, name="model.safetensors"):
    assert outcome.verdict == "pass", outcome.message
    return Path(outcome.details["output"], name)


def test_the_script_gets_its_round_and_its_statistics_are_live_and_bounded(runner):
    script = """
    for step in range(job.steps):
        job.report(step, loss=1 / (step + 1), norm=float("nan"))
    job.log("x" * 5_000_000), print("y" * 5_000_000), print("\\x1b[2Jdone"), time.sleep(0.5)
    job.save_report([job.round, job.step_offset, job.batch_size, job.device, job.parameters, job.model_path])
    """
    outcome = runner.run(script, position=2, rounds=3, steps=2000, batch_size=8, parameters={"a": "é"})
    assert output(outcome, "report.json").read_text() == '[3, 4000, 8, "cpu", {"a": "\\u00e9"}, null]'
    (loss,) = outcome.details["curves"].values()
    assert (loss[0], loss[-1]) == ([4000, 1], [5999, 1 / 2000])
    assert 256 <= len(loss) <= 512
    assert sorted(map(len, outcome.output.splitlines())) == [8, 2000, 2000]
    assert "\x1b" not in outcome.output
    assert any(seen["statistics"] == {"loss": 1 / 2000, "norm": "nan"} for seen in runner.lease.seen)


@pytest.mark.parametrize(
    ("script", "verdict", "message"),
    [
        ("{}['key']", "error", "KeyError at script.py:4: 'key' (its traceback"),
        ("sys.exit(137)", "error", "exited with status 137"),
        ("os.abort()", "crash", "Aborted"),
        ("held = b'x' * 2**28; time.sleep(60)", "oom", "lower batch_size"),
        ("bytearray(2**60)", "oom", "raise `memory`"),
        ("job.report(0, **{'x' * 2**20: 1}); time.sleep(60)", "error", "over the limit of 1 MiB"),
        ("job._channel.send('Shard', index=5); time.sleep(60)", "error", "shard 5, of 0"),
        ("job._channel.send('Other'); time.sleep(60)", "error", "not valid"),
        ("pass", "error", "must call save_model()"),
        ("os.symlink(job.model_path, 'model.safetensors')", "error", "one regular file"),
        ("open('a', 'w'); os.link('a', 'model.safetensors')", "error", "one regular file"),
        ("os.mkfifo('report.json')", "error", "one regular file"),
        ("open('model.safetensors', 'w').truncate(2**25)", "error", "over this model's limit"),
        ("open('model.safetensors', 'w').write('text')", "error", "not a whole safetensors"),
    ],
)
def test_each_way_to_fail_is_a_result_of_its_own_with_advice(runner, script, verdict, message):
    outcome = runner.run(script, task="training", model=runner.model(), memory="128MiB")
    assert outcome.verdict == verdict
    assert message in outcome.message
    assert not (runner.state / "output").exists()


def test_the_time_limit_is_a_timeout_even_if_the_script_then_ends_well(runner):
    assert runner.run("while not job.should_stop(): time.sleep(0.01)", timeout=0.5).verdict == "timeout"


def test_a_model_of_nans_fails_its_round_and_the_next_is_not_run(runner, train):
    script = TRAIN.replace("0.01", "float('nan')")
    failed = runner.run(script, task="training", model=runner.model())
    assert (failed.verdict, train(1, failed).verdict) == ("error", "bad_input")
    assert "diverged" in failed.message


def test_the_delta_and_the_full_model_lead_to_the_same_weights(runner, train):
    first = train()
    shutil.copytree(runner.state / "models", runner.folder / "held")
    by_delta = train(1, first)
    shutil.rmtree(runner.state / "models")
    on_another_machine = train(1, first)
    shutil.rmtree(runner.state / "models")
    shutil.copytree(runner.folder / "held", runner.state / "models")
    output(first, "delta.zst").write_bytes(output(first, "delta.zst").read_bytes()[:-50])
    after_damage = train(1, first)
    seconds = (by_delta, on_another_machine, after_damage)
    assert [each.details["model_from"] for each in seconds] == ["delta", "full", "full"]
    assert "the delta is not used" in after_damage.output
    assert len({output(each).read_bytes() for each in seconds}) == 1
    start, end = load_file(runner.folder / runner.model()), load_file(output(by_delta))
    np.testing.assert_allclose(end["weight"], start["weight"] + 0.02, atol=2e-5)
    assert end["count"] == 2


def test_a_stale_attempt_changes_nothing_that_counts(train):
    first = train()
    second = train(1, first)
    expected = output(train(2, second)).read_bytes()
    train(1, first, parameters={"rate": 50})
    assert output(train(2, second)).read_bytes() == expected


def test_a_damaged_full_model_is_never_trained_on(runner, train):
    first = train()
    shutil.rmtree(runner.state / "models")
    output(first).write_bytes(output(first).read_bytes()[:-1] + b"x")
    with pytest.raises(Postponed, match="sha256"):
        train(1, first)


def test_shards_come_decoded_from_paths_and_urls_and_the_next_round_goes_on_from_there(runner, server):
    server.drop_after = 5
    (runner.folder / "b.zst").write_bytes(zstandard.compress(b"second"))
    shards = [
        server.add("a", b"first"),
        "b.zst",
        server.add("c", zstandard.compress(b"third")),
        server.add("d", b""),
    ]
    script = "job.save_report([job.shards[job.first_shard + n].decode() for n in (0, 0, 1)])"
    first = runner.run(script, shards=shards, rounds=2)
    assert output(first, "report.json").read_text() == '["first", "first", "second"]'
    assert runner.report(script, shards=shards, rounds=2, position=1, previous=first) == ["third", "third", ""]


def test_the_first_shard_is_staged_and_only_the_next_is_prefetched(runner, server):
    shards = [server.add(str(number), bytes(1000)) for number in range(4)]
    runner.run("pass", shards=shards)
    assert server.requests.pop() == ("0", None)
    with pytest.raises(Interrupted):
        runner.run("job.shards[0], time.sleep(60)", shards=shards, grace=0.3, stop_when=lambda _: server.requests[1:])
    assert server.requests == [("0", None), ("1", None)]


def test_memory_and_the_cache_do_not_grow_with_the_shards(runner, server):
    shards = [server.add(str(number), bytes([number]) * 8_000_000) for number in range(20)]
    sizes = []
    script = "job.save_report([shard[0] for shard in job.shards])"

    def measure(progress):
        with locked(runner.state / "cache"):
            sizes.append(sum(path.stat().st_size for path in runner.state.glob("cache/*")))

    assert runner.report(script, shards=shards, cache="17MB", memory="64MiB", stop_when=measure) == list(range(20))
    assert 0 < max(sizes) <= 17_000_000


def test_waiting_for_a_download_is_not_the_scripts_time(runner, server):
    server.delay = 4
    outcome = runner.run("job.shards[1]", shards=["script.py", server.add("a", b"data")], timeout=3.5)
    assert outcome.verdict == "pass"


@pytest.mark.parametrize(
    ("data", "sha256", "message"),
    [
        (zstandard.compress(bytes(2**27)), None, "unpacks to more than the limit"),
        (zstandard.compress(b"data")[:-2], None, "cut short"),
        (b"data", hashlib.sha256(b"other").hexdigest(), "damaged or was changed"),
    ],
    ids=["bomb", "cut", "hash"],
)
def test_a_bad_shard_fails_the_round_even_if_the_script_would_carry_on(runner, server, data, sha256, message):
    script = "try: job.shards[0]\nexcept Exception: pass"
    outcome = runner.run(script, shards=[{"source": server.add("a", data), "sha256": sha256}], memory="100MiB")
    assert outcome.verdict == "bad_config"
    assert message in outcome.message
    assert not list(runner.state.glob("cache/*"))


@pytest.mark.timeout(30)
def test_a_round_that_waits_for_a_download_can_be_cancelled(runner, server):
    server.silent = True
    with pytest.raises(Interrupted):
        runner.run("pass", shards=[server.url("a")], model=server.url("m"), stop_when=lambda _: server.requests)


def test_rounds_can_meet_in_storage_that_is_named_by_a_url(runner, train):
    shared = f"memory://{runner.folder.name}"
    second = train(1, train(output=shared), output=shared)
    assert (second.verdict, second.details["model_from"]) == ("pass", "delta")
    assert second.details["output"].startswith(f"{shared}/round-2-")
