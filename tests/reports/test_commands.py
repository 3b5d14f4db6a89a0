"""A page's commands carry the run's settings through a real shell."""

import subprocess
from dataclasses import fields

import typer
from hypothesis import given, settings
from hypothesis import strategies as st

from apitest.cli import run_options
from apitest.cli.shared import takes
from apitest.core.options import Options
from apitest.reports.page.commands import Commands

TEXT = st.text("ab '\"$`\\!*;#(é", min_size=1)
CHOICES = {
    "subject": st.sampled_from(["paddle", "paddle-static:gpu", "torch"]),
    "reference": st.sampled_from(["torch", "paddle:cpu"]),
    "inputs": st.sampled_from(["normal", "special"]),
    "seed": st.integers(-9, 9),
    "timeout": st.floats(0.001, 1e9),
    "amp": st.booleans(),
    "dual_gpu": st.booleans(),
    "sanitizer": st.lists(TEXT, max_size=2),
    "env": st.dictionaries(st.sampled_from(["FLAGS_a", "FLAGS_b"]), TEXT | st.just("1")),
    "plugins": st.sampled_from([[], ["a", "b.c"]]),
}
RULES = [
    {"atol": 0.0, "rtol": 1e-30},
    {"bitwise": True, "backward": False},
    {"order": 2},
    {"check": "performance", "max_ratio": 1.5},
]
# A command cannot or need not carry these. The page says so where it matters.
WITHOUT_A_FLAG = {"thresholds", "measure_only", "record", "workload", "hunt", "steps", "judge"}


def test_no_setting_is_forgotten():
    assert {*CHOICES, *(name for rule in RULES for name in rule), *WITHOUT_A_FLAG} == {f.name for f in fields(Options)}


@settings(max_examples=20)
@given(st.fixed_dictionaries(CHOICES), st.sampled_from(RULES), TEXT)
def test_a_command_gives_back_its_line_and_settings(chosen, rule, text):
    options, read, app = Options(**chosen, **rule), [], typer.Typer()

    @app.command()
    @takes(found=run_options.judging)
    def run(found: Options, line: str, devices: str = ""):
        read.extend((found, line, devices))

    command = Commands(options, "gpu").of(f"paddle.abs({text})", False)["Run it"]
    script = f'apitest() {{ shift; printf "%s\\0" "$@"; }}; {command}'
    app(
        subprocess.check_output(["/bin/sh", "-c", script], env=options.env, text=True).split("\0")[:-1],
        standalone_mode=False,
    )
    assert read == [options, f"paddle.abs({text})", "gpu"]
