import ast

from apitest.bugs import choosing
from apitest.cases.sources import to_case
from apitest.core.verdicts import Outcome, Verdict
from apitest.store import results
from tests.bugs import stand_in_builds
from tests.support.stored import PASS, WRONG, line

# Paddle's own fault: overlapping windows should add up their gradients.
OVERLAPS = 'paddle.as_strided(Tensor([50],"float32"), shape=tuple(20,30,), stride=tuple(1,1,), )'


def test_a_case_is_named_by_its_id_its_line_or_its_group(desk):
    run = desk.store("red", {line("exp", 9): WRONG, line("exp", 2): WRONG, line("sin"): PASS})
    large, small, _ = results.read(desk.database, run)
    names = {large.id: large, large.id[:8].upper(): large, large.group: small}
    names[""" paddle.exp(Tensor([9], "float32"))\r\n"""] = large
    assert {name: choosing.choose(desk.database, run, name) for name in names} == names


def test_what_cannot_be_reproduced_is_refused_with_the_reason(desk):
    broken = Outcome(Verdict.BAD_CONFIG, "config", "the line is cut short")
    desk.store("red", {"paddle.abs(": broken, line("sin"): PASS} | {line("exp", n): WRONG for n in range(40)})
    starts = [to_case(line("exp", n)).id[0] for n in range(40)]
    refusals = {
        ("red", line("sin")): "did not fail",
        ("red", "paddle.abs("): "mend its line",
        ("red", max(starts, key=starts.count)): "starts several ids",
        ("red", line("cos")): "no finished case or group",
        ("red", ""): "no finished case or group",
        ("red", "%"): "no finished case or group",
        ("blue", "ab"): "blue",
        ("red", line("exp"), "-o", "."): "this is a folder",
        ("red", line("exp"), "--budget", "soon"): "a length of time",
        ("red",): "a run's name needs its case too",
        ("abc123",): "no run has a group",
        ("paddle.abs(",): "no call that can be run",
        ("paddle.os.system('ls')",): "no call that can be run",
        (f"{line('exp')}\n{line('sin')}",): "one config line",
        (line("exp"), "--python", "nowhere"): "neither a virtual environment",
        (line("exp"), "--subject", "torch", "--format", "unittest"): "a regression test is for Paddle",
    }
    for arguments, reason in refusals.items():
        assert reason in desk("repro", *arguments, code=2).err


def test_the_script_goes_to_a_file_and_the_bug_report_to_stdout(desk, site):
    desk.store("red", {OVERLAPS: WRONG})
    done = site("repro", "red", OVERLAPS, "-o", "out/bug.py", "--dump", "tensors", code=0)
    script = desk.read("out/bug.py")
    ast.parse(script)
    assert done.stdout.startswith(r"# paddle.as\_strided: gradient of x has wrong values")
    assert all(f"**{part}" in done.stdout for part in ("Build", "Expected", "What happens", "To reproduce"))
    assert script[script.index("\nimport ") :] in done.stdout
    assert "is not the run's" in done.stderr and "Shrunk from 50 to" in done.stderr
    assert len(list((site.folder / "tensors").glob("*.npz"))) == 3


def test_a_line_needs_no_run_and_is_tried_in_the_environment_that_is_named(site):
    sound = stand_in_builds.environment(site.folder / "sound", "9.0.0")  # with our own Paddle, the plugin raises
    site.write([stand_in_builds.PLUGIN], "planted.py")
    flags = ("--subject=torch", "--check=smoke", "--plugin=planted", "--python", sound)
    done = site("repro", f" {line('exp')}\r\n", *flags, code=3)
    assert "does not fail here: it is pass" in done.stderr and not done.stdout
    assert not (site.folder / "home").exists()
