"""What `apitest doctor` looks at."""

import platform
import re
import shutil
import subprocess
from collections.abc import Iterator
from enum import StrEnum
from importlib import metadata
from typing import NamedTuple

from apitest.core import builds
from apitest.core.errors import UsageError
from apitest.core.options import Options
from apitest.core.settings import Settings
from apitest.core.units import amount
from apitest.devices import discovery, nvidia
from apitest.devices.model import CPU
from apitest.executor import boot
from apitest.scheduling import pools
from apitest.scheduling.packing import Room
from apitest.service import broker, preparing
from apitest.store import fleet, leases, migrate
from apitest.store.database import Database
from apitest.store.fleet import DeviceState
from apitest.supervisor.launcher import executor_environment, program_and_build

_INSTALL_PADDLE = "name the environment of the build under test with --python; without one, only --subject torch works"
_INSTALL_TORCH = "`apitest prepare FOLDER --python VENV` adds it to a build of Paddle; `pip install '.[cpu]'` gets both"
_APART = """Torch may need newer CUDA libraries than Paddle has: try `apitest prepare` with another --torch
or give it PyTorch's index for CPUs as --index-url, and then use --reference torch:cpu"""
_CONTROLLER_SILENCE = 10.0


class Level(StrEnum):
    OK = "ok"
    NOTE = "note"
    WRONG = "wrong"


class Finding(NamedTuple):
    level: Level
    fact: str
    remedy: str = ""


def versions() -> Finding:
    driver = f", NVIDIA driver {version}" if (version := nvidia.driver_version()) else ""
    return Finding(Level.OK, f"apitest {metadata.version('apitest')} on {platform.platform()}{driver}")


def machine(
    settings: Settings, python: str | None, subject: str = "paddle", reference: str = "torch"
) -> Iterator[Finding]:
    samples = discovery.sample_all(settings.host_name)
    try:
        program, build = program_and_build(python)
    except UsageError as error:
        yield Finding(Level.WRONG, str(error))
    else:
        yield from _frameworks(
            settings, program, build, Options(subject=subject, reference=reference), len(samples) > 1
        )
    for device in samples:
        room = Room(device, settings)
        fact = f"{device.id} ({device.name}): {amount(device.free)} free of {amount(device.total)}"
        if room.budget() >= room.ask(0):
            yield Finding(Level.OK, fact)
        else:
            yield Finding(Level.WRONG, f"{fact}, too little for any case", "free some, or lower APITEST_RESERVE_MIB")
    for trouble in (troubles := nvidia.troubles()):
        yield Finding(Level.WRONG, trouble, "see `nvidia-smi`; after a driver update, the machine must restart")
    if not troubles and all(device.kind == CPU for device in samples):
        yield Finding(Level.NOTE, "no GPU is visible", "if there is one, check `nvidia-smi` and CUDA_VISIBLE_DEVICES")


def _frameworks(settings: Settings, program: str, build: str, options: Options, gpus: bool) -> Iterator[Finding]:
    has_paddle, cuda = builds.has(build, "paddle"), builds.cuda_of(program)
    if not has_paddle and "paddle" in options.frameworks:
        yield Finding(Level.WRONG, "Paddle is not installed", _INSTALL_PADDLE)
    if not builds.has(build, "torch"):
        beside = f"run `{preparing.command_for(program, cuda)}`, and then give --python FOLDER"
        yield Finding(Level.WRONG, "Torch is not installed", beside if has_paddle else _INSTALL_TORCH)
        return
    command = boot.command(program, "probe", "torch", *["paddle"] * has_paddle)
    try:
        done = subprocess.run(
            command, env=executor_environment({}), capture_output=True, text=True, timeout=settings.start_seconds
        )
    except subprocess.TimeoutExpired:
        yield Finding(
            Level.WRONG, f"{build} did not import in {settings.start_seconds:g} s", "raise APITEST_START_SECONDS"
        )
        return
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        yield Finding(
            Level.WRONG,
            f"{build} does not import: {cause}",
            _APART if cuda else "reinstall the framework that it names",
        )
        return
    yield Finding(Level.OK, build)
    for name in re.findall(r"(?m)^(\w+): no GPU$", done.stdout) if gpus else ():
        if name == "paddle":
            yield Finding(Level.WRONG, "paddle cannot use the GPUs", "install its CUDA build, or use --devices cpu")
        else:
            level = Level.NOTE if options.reference == "torch:cpu" else Level.WRONG
            yield Finding(level, "torch cannot use the GPUs", "install its CUDA build, or use --reference torch:cpu")


def servers(settings: Settings) -> Iterator[Finding]:
    yield _redis(settings)
    try:
        database = Database.open(settings)
        with database.read() as conn:
            workers = fleet.live_workers(conn, settings.lease_seconds)
            devices, holdings = fleet.read_devices(conn), leases.read_holdings(conn)
            silence = leases.seconds_since_expiry_check(conn)
    except UsageError as error:
        yield Finding(Level.WRONG, str(error), "check APITEST_DATABASE_URL, and that the server is running")
        return
    yield Finding(Level.OK, f"database {database.label}, schema {migrate.VERSIONS[-1]}")
    served = [found for found in workers if not pools.is_local(found.pool)]
    for found in served:
        yield Finding(
            Level.OK, f"worker for {pools.queue(found.pool, found.device_id)}, {found.slots} slots: {found.build}"
        )
    if not served:
        yield Finding(Level.NOTE, "no worker is running", "`apitest run` needs none; for `enqueue`, start `apitest up`")
    elif silence > _CONTROLLER_SILENCE:
        yield Finding(Level.WRONG, "no controller is running", "start `apitest controller`")
    for device in devices.values():
        if device.state != DeviceState.READY:
            yield Finding(
                Level.NOTE, f"{device.id} is {device.state}", f"`apitest devices enable {device.id}` uses it again"
            )
    for held in holdings:
        if held.retired and held.leads:
            yield Finding(Level.WRONG, f"a slot on {held.device_id} is retired: {held.retired}", "restart its worker")


def _redis(settings: Settings) -> Finding:
    if not (settings.broker_url or settings.broker_file.exists()):
        if shutil.which("redis-server"):
            return Finding(Level.OK, "redis-server is there for `apitest up`")
        return Finding(Level.NOTE, "redis-server is missing, which `apitest up` needs", broker.INSTALL_REDIS)
    try:
        broker.ping(settings.broker())
    except UsageError as error:
        return Finding(Level.WRONG, str(error))
    return Finding(Level.OK, f"Redis answers at {settings.broker()}")
