"""The options of a run, which `run` and `enqueue` share."""

import logging
from typing import Annotated

import typer

from apitest.cli.shared import seconds
from apitest.core.errors import UsageError
from apitest.core.options import DEFAULT_TIMEOUT, Check, Inputs, Options
from apitest.runs.schedule import Schedule, new_name
from apitest.supervisor import sanitizer

log = logging.getLogger(__name__)

_SIDES = "paddle, torch, paddle-static, paddle-prim or paddle-cinn, each with an optional :DEVICE"


def judging(
    check: Annotated[Check, typer.Option(help="What to check.")] = Check.ACCURACY,
    subject: Annotated[str, typer.Option(metavar="SIDE", help=f"What is tested: {_SIDES}.")] = "paddle",
    reference: Annotated[
        str, typer.Option(metavar="SIDE", help="What it is compared with: such a side, or recorded:URL.")
    ] = "torch",
    inputs: Annotated[Inputs, typer.Option(help="special mixes in NaN, Inf, zeros and extremes.")] = Inputs.NORMAL,
    seed: Annotated[int, typer.Option(metavar="N", help="With a case's id, this decides its inputs.")] = 0,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="The subject's time for one case.")
    ] = DEFAULT_TIMEOUT,
    backward: Annotated[bool, typer.Option(help="Run the backward pass too, and check the gradients.")] = True,
    order: Annotated[int, typer.Option(metavar="1|2", help="With 2, also check the gradients' gradients.")] = 1,
    amp: Annotated[bool, typer.Option("--amp", help="Run under automatic mixed precision.")] = False,
    atol: Annotated[float | None, typer.Option(help="Judge by a fixed absolute tolerance.")] = None,
    rtol: Annotated[float | None, typer.Option(help="Judge by a fixed relative tolerance.")] = None,
    bitwise: Annotated[bool, typer.Option("--bitwise", help="Require equal results; NaN equals NaN.")] = False,
    max_ratio: Annotated[
        float | None, typer.Option(metavar="X", help="Fail a performance check at over X times the reference's time.")
    ] = None,
    record: Annotated[
        str | None, typer.Option(metavar="URL", help="Save the subject's results in a folder, or s3://BUCKET/PREFIX.")
    ] = None,
    dual_gpu: Annotated[
        bool, typer.Option("--dual-gpu", help="Run the reference and the comparison on a second GPU.")
    ] = False,
    sanitized: Annotated[
        bool, typer.Option("--sanitizer", help="Run under compute-sanitizer; a finding is a device_error.")
    ] = False,
    sanitizer_command: Annotated[
        str | None, typer.Option(metavar="COMMAND", help=f"Implies --sanitizer. [default: {sanitizer.DEFAULT_COMMAND}]")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="FLAGS_x=VALUE", help="Set one of Paddle's flags. May be repeated.")
    ] = None,
    plugin: Annotated[
        list[str] | None,
        typer.Option(metavar="MODULE", help="Load more catalog entries on the workers. May be repeated."),
    ] = None,
) -> Options:
    flags: dict[str, str] = {}
    for setting in env or []:
        name, equals, value = setting.partition("=")
        if not equals:
            raise UsageError(f"--env {name} lacks a value: write FLAGS_name=VALUE")
        if flags.get(name, value) != value:
            log.warning("--env %s is given different values, and only the last counts", name)
        flags[name] = value
    if sanitized and sanitizer_command is None:
        sanitizer_command = sanitizer.DEFAULT_COMMAND
    return Options(
        check=check,
        subject=subject,
        reference=reference,
        inputs=inputs,
        seed=seed,
        timeout=timeout,
        backward=backward,
        order=order,
        amp=amp,
        atol=atol,
        rtol=rtol,
        bitwise=bitwise,
        max_ratio=max_ratio,
        record=record,
        dual_gpu=dual_gpu,
        sanitizer=[] if sanitizer_command is None else sanitizer.parse_command(sanitizer_command),
        env=flags,
        plugins=sorted(set(plugin or [])),
    )


def scheduling(
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The run's name. The same name again resumes it.")
    ] = None,
    priority: Annotated[
        int, typer.Option(min=-1000, max=1000, metavar="N", help="A run with a higher one overtakes others.")
    ] = 0,
    deadline: Annotated[
        str | None, typer.Option(metavar="TIME", help="End the run as incomplete after this long, such as 30m.")
    ] = None,
    expect_build: Annotated[
        str | None, typer.Option(metavar="BUILD", help="Run only on this Paddle: its commit or version.")
    ] = None,
    series: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Add a run to this series, and fail only on what is worse than it accepts."),
    ] = None,
) -> Schedule:
    if expect_build is not None and not expect_build.strip():
        raise UsageError("--expect-build is empty: give Paddle's commit or version")
    limit = None if deadline is None else seconds("--deadline", deadline)
    return Schedule(new_name(series or "run") if name is None else name, priority, limit, expect_build, series)
