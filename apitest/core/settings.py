"""The service's settings, each read from the environment as APITEST_<NAME>."""

import os
import socket
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from apitest.core.errors import UsageError

WEB_PORT = 8555

Positive = Annotated[float, msgspec.Meta(gt=0)]
Amount = Annotated[int, msgspec.Meta(ge=0)]


# By msgspec, since importing pydantic-settings would double the time of `apitest --help`.
class Settings(msgspec.Struct, frozen=True, rename=lambda name: f"APITEST_{name.upper()}"):
    home: str = ".apitest"
    database_url: str | None = None
    broker_url: str | None = None
    # Containers on one machine share its memory, so they must agree on its name.
    host_name: str = msgspec.field(default_factory=socket.gethostname)
    reserve_mib: Amount = 2048
    reserve_share: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0.05
    margin_mib: Amount = 512
    margin_factor: Annotated[float, msgspec.Meta(ge=1)] = 1.25
    lease_seconds: Annotated[float, msgspec.Meta(ge=3)] = 10.0
    stall_seconds: Positive = 600.0
    start_seconds: Positive = 180.0
    max_start_failures: Amount = 5
    max_outside_kills: Amount = 3
    web_auth: str | None = None
    flower_auth: str | None = None
    webhook_url: str | None = None
    webhook_seconds: Annotated[float, msgspec.Meta(gt=0, le=600)] = 5.0
    web_url: str | None = None
    log_format: Literal["text", "json"] = "text"

    @classmethod
    def load(cls) -> "Settings":
        try:
            return msgspec.convert({name: value for name, value in os.environ.items() if value}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"a setting in the environment is wrong: {error}".replace("$.", "")) from None

    @property
    def home_path(self) -> Path:
        return Path(self.home).expanduser().absolute()

    def make_home(self) -> Path:
        """For its owner alone, since runs hold signed URLs and the values of `--env`."""
        try:
            self.home_path.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make {self.home_path}: {error.strerror}; set APITEST_HOME") from None
        return self.home_path

    @property
    def broker_file(self) -> Path:
        """Where `apitest up` leaves the URL of its Redis, so that further workers can join it."""
        return self.home_path / "broker.url"

    def broker(self) -> str:
        if self.broker_url:
            return self.broker_url
        if self.broker_file.exists():
            return self.broker_file.read_text()
        raise UsageError("no Redis is known: set APITEST_BROKER_URL, or start `apitest up`")
