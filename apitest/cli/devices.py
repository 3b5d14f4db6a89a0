"""`apitest devices`: lists the fleet's devices, and takes one out of service or back in."""

import json
from enum import StrEnum
from typing import Annotated

import typer

from apitest.cli.shared import connect
from apitest.core.errors import UsageError


class Action(StrEnum):
    DRAIN = "drain"
    ENABLE = "enable"


def devices(
    action: Annotated[
        Action | None, typer.Argument(help="drain lets running batches end and grants no more; enable undoes that.")
    ] = None,
    device: Annotated[
        str | None, typer.Argument(metavar="[DEVICE]", help="Its id or the start of it, or cpu or gpu:N for one here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a device.")] = False,
) -> None:
    """List the devices, or drain or enable one."""
    from apitest.devices import discovery
    from apitest.reports import devices as report
    from apitest.store import fleet
    from apitest.store.fleet import DeviceState

    if action and not device:
        raise UsageError(f"`apitest devices {action}` needs a DEVICE; `apitest devices` lists them")
    settings, database = connect()
    here = discovery.sample_all(settings.host_name)
    with database.write() as conn:
        served = {worker.device_id for worker in fleet.live_workers(conn, settings.lease_seconds)}
        # A worker samples its own devices, and numbers them as it sees them.
        fleet.save_samples(conn, [sample for sample in here if sample.id not in served])
        if action and device:
            chosen = discovery.named(device, here, fleet.read_devices(conn))
            state = DeviceState.DRAINED if action is Action.DRAIN else DeviceState.READY
            fleet.update_device(conn, chosen, state=state, note=None)
            print(f"{chosen} is {state}")
            return
        rows = report.read(conn, settings)
    if as_json:
        print("\n".join(json.dumps(vars(row)) for row in rows))
    else:
        report.show(rows)
