"""Redis: reaching one, and starting one of our own."""

import os
import secrets
import shutil
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis

from apitest.core.errors import UsageError
from apitest.core.settings import Settings
from apitest.service.children import Child, stop_all

INSTALL_REDIS = "install it with `apt-get install redis-server` or `conda install -c conda-forge redis-server`"
_START_SECONDS = 20.0


def ping(url: str) -> None:
    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as client:
            client.ping()
    except ValueError:
        raise UsageError("APITEST_BROKER_URL must read redis://:PASSWORD@HOST:PORT/0") from None
    except redis.RedisError as error:
        raise UsageError(f"cannot use Redis: {error} Check APITEST_BROKER_URL, or start `apitest up`") from None


def free_port(preferred: int = 0) -> int:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def own_redis(settings: Settings) -> Iterator[tuple[str, Child]]:
    """A Redis on loopback, with a password and no disk. Its URL lies in the home folder while it runs."""
    program = shutil.which("redis-server")
    if program is None:
        raise UsageError(f"redis-server is not on the PATH: {INSTALL_REDIS}, or name one in APITEST_BROKER_URL")
    port, password = free_port(), secrets.token_hex(24)
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    # In a file, since every user can read a command line.
    config = settings.home_path / "redis.conf"
    _write_private(config, f'bind 127.0.0.1\nport {port}\nrequirepass {password}\nsave ""\nlogfile /dev/null\n')
    child = Child("Redis", [program, str(config), "--dir", str(settings.home_path)])
    try:
        _await_start(url, child)
        _write_private(settings.broker_file, url)
        yield url, child
    finally:
        stop_all([child], patience=5)
        config.unlink(missing_ok=True)
        settings.broker_file.unlink(missing_ok=True)


def _await_start(url: str, child: Child) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while True:
        try:
            return ping(url)
        except UsageError:
            if child.process.poll() is not None or time.monotonic() > deadline:
                raise UsageError("redis-server did not start; run it by hand to see why") from None
            time.sleep(0.05)


def _write_private(path: Path, text: str) -> None:
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
