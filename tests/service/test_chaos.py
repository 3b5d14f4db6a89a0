from contextlib import closing

from tests.support.chaos import FAULTS, Chaos, essence, mixed_lines


def test_no_verdict_is_lost_doubled_or_changed_by_any_fault(fleet, postgres, redis):
    lines = mixed_lines(slow=500)
    expected = essence(fleet.run(lines, "--plugin", "faults", "--slots", "8", code=1))
    assert {verdict for verdict, _, _ in expected.values()} == {
        "pass",
        "mismatch",
        "crash",
        "reference_error",
        "bad_config",
    }
    with closing(Chaos(fleet, postgres, redis, seed=1, lines=lines, workers=2, controllers=1)) as chaos:
        chaos.rage(len(FAULTS), expected)
