"""Cases that kill, hang or flood their executors, through both dispatchers."""

import pytest

from tests.support.plugins.fault_kinds import Fault, sound_lines

SOUND = sound_lines(40)
HUGE = 'paddle.exp(Tensor([1000000, 1000000],"float32"), )'
SETTLED = [
    Fault.SEGFAULT,
    Fault.HANG,
    Fault.EXIT,
    Fault.WRONG,
    Fault.NOISY,
    Fault.HUNGRY,
    Fault.GREEDY,
    Fault.KILLED_ONCE,
    Fault.DIES_ONCE,
    Fault.SECRETS,
    Fault.CHILD,
    Fault.DEEP_SEGFAULT,
    Fault.REFERENCE_SEGFAULT,
    Fault.REFERENCE_HANG,
    Fault.REFERENCE_GREEDY,
    Fault.INPUTS_GREEDY,
    Fault.DIES_AT_THE_CAP,
    Fault.WAITS_AT_THE_CAP,
]


@pytest.fixture(scope="module")
def judged(either):
    lines = [*SOUND[:20], *(fault.line() for fault in SETTLED), HUGE, *SOUND[20:]]
    results = either.run(lines, "--plugin", "faults", "--timeout", "5", code=1)
    assert list(results) == lines
    return results


@pytest.mark.parametrize(
    ("fault", "verdict", "stage", "words"),
    [
        (Fault.SEGFAULT, "crash", "subject.forward", "SIGSEGV"),
        (Fault.CHILD, "crash", "subject.forward", "SIGSEGV"),
        (Fault.EXIT, "crash", "subject.forward", "status 7"),
        (Fault.HANG, "timeout", "subject.forward", "limit of 5 s"),
        (Fault.GREEDY, "oom", "subject.forward", ""),
        (Fault.REFERENCE_SEGFAULT, "reference_error", "reference.forward", "SIGSEGV"),
        (Fault.REFERENCE_HANG, "reference_error", "reference.forward", "limit of 5 s"),
        (Fault.REFERENCE_GREEDY, "unchecked", "reference.forward", "the subject fits"),
        (Fault.INPUTS_GREEDY, "bad_input", "inputs", "making their values does not"),
    ],
)
def test_a_death_is_booked_to_the_side_that_caused_it(judged, fault, verdict, stage, words):
    result = judged[fault.line()]
    assert (result["verdict"], result["stage"], result["flaky"]) == (verdict, stage, False)
    assert words in result["message"]


def test_the_neighbours_of_deadly_cases_are_judged_as_usual(judged):
    assert {(judged[line]["verdict"], judged[line]["flaky"]) for line in SOUND} == {("pass", False)}
    assert judged[Fault.WRONG.line()]["verdict"] == "mismatch"


def test_one_kill_from_outside_is_no_verdict(judged):
    result = judged[Fault.KILLED_ONCE.line()]
    assert (result["verdict"], result["flaky"]) == ("pass", False)


def test_a_case_that_outgrows_its_lease_runs_again_with_the_device_to_itself(judged):
    assert judged[Fault.HUNGRY.line()]["verdict"] == "pass"


@pytest.mark.parametrize("fault", [Fault.DIES_AT_THE_CAP, Fault.WAITS_AT_THE_CAP])
def test_our_own_cap_is_never_the_subjects_crash_or_timeout(judged, fault):
    assert (judged[fault.line()]["verdict"], judged[fault.line()]["flaky"]) == ("pass", False)


def test_a_case_larger_than_every_device_is_oom_without_running(judged):
    assert (judged[HUGE]["verdict"], judged[HUGE]["seconds"]) == ("oom", 0)


@pytest.mark.parametrize("subject", ["paddle", "torch"])
def test_a_subject_that_asks_at_once_for_more_than_the_host_has_is_oom_at_its_first_step(site, subject):
    line = 'paddle.tile(Tensor([1000, 1000],"float32"), list[2000,2000,], )'
    (result,) = site.run([line], "--subject", subject, code=1).values()
    assert (result["verdict"], result["stage"]) == ("oom", "subject.forward")
    assert "16000000000000" in result["message"] and result["details"]["memory"]["attempt"] == "first"


def test_a_death_that_does_not_come_back_is_flaky_and_fails_the_run(judged):
    result = judged[Fault.DIES_ONCE.line()]
    assert (result["verdict"], result["flaky"], result["fails"]) == ("pass", True, True)


def test_output_is_kept_with_its_case_and_bounded(judged):
    output = judged[Fault.NOISY.line()]["output"]
    assert output.startswith("noise") and "last words" in output and len(output) < 20_000
    assert "Segmentation fault" in judged[Fault.SEGFAULT.line()]["output"]
    assert not any("noise" in judged[line]["output"] for line in SOUND)


def test_paddles_crash_handler_has_room_to_print_its_trace(judged):
    result = judged[Fault.DEEP_SEGFAULT.line()]
    assert result["message"] == "the subject died of SIGSEGV"
    assert "egr::RunBackward" in result["output"]


def test_a_crash_whose_handler_never_ends_is_no_timeout(site):
    (result,) = site.run([Fault.STUCK_HANDLER.line()], "--plugin", "faults", "--timeout", "60", code=1).values()
    assert (result["verdict"], result["message"]) == ("crash", "the subject hung in its crash handler")


def test_an_executor_does_not_see_the_services_addresses(judged):
    output = judged[Fault.SECRETS.line()]["output"]
    assert "APITEST_HOME" in output and "URL" not in output


@pytest.mark.parametrize(("culprit", "code"), [(Fault.CORRUPTS, 1), (Fault.REFERENCE_CORRUPTS, 0)])
def test_a_death_caused_by_an_earlier_case_names_the_cases_before_it(either, culprit, code):
    victim = Fault.VICTIM if code else Fault.REFERENCE_VICTIM
    result = either.run([culprit.line(), victim.line()], "--plugin", "faults", code=code)[victim.line()]
    assert (result["verdict"], result["flaky"], result["details"]["after"]) == ("pass", True, [culprit.line()])
    assert "flaky" in either.last.stdout + either.last.stderr


def test_a_case_killed_three_times_is_left_for_the_next_resume(either):
    lines, options = [Fault.KILLED_ALWAYS.line(), *SOUND[:3]], ("--plugin", "faults")
    assert list(either.run(lines, *options, name="killed", code=3)) == SOUND[:3]
    assert "killed from outside 3 times" in either("status", "killed").stdout
    (either.folder / "spared").touch()
    assert {result["verdict"] for result in either.run(lines, *options, name="killed", code=0).values()} == {"pass"}


def test_a_run_sets_paddles_flags_for_its_own_executors(either):
    line = Fault.SECRETS.line()
    result = either.run([line], "--plugin", "faults", "--env", "FLAGS_call_stack_level=2", code=0)[line]
    assert "'FLAGS_call_stack_level': '2'" in result["output"]


def test_a_missing_plugin_is_bad_usage_and_no_verdict(either):
    assert either.run(SOUND[:2], "--plugin", "no_such_plugin", code=2) == {}
    assert "no_such_plugin" in either.last.stderr and "Traceback" not in either.last.stderr
