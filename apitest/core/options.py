"""The settings that decide a run's verdicts. They are stored with the run and sent to every executor."""

import math
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from apitest.core.enums import StrEnum
from apitest.core.errors import UsageError

DEFAULT_TIMEOUT = 600.0
RECORDED = "recorded:"
# Goes up when a stricter judgement or other inputs may change the verdicts of a build that has not changed.
JUDGE = 2

_SIDE = re.compile(r"(paddle|torch|paddle-static|paddle-prim|paddle-cinn)(:[a-z][a-z0-9_]*)?|recorded:.+")
_MODULE = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*")


class Check(StrEnum):
    ACCURACY = "accuracy"
    SMOKE = "smoke"
    STABILITY = "stability"
    PERFORMANCE = "performance"


class Inputs(StrEnum):
    NORMAL = "normal"
    SPECIAL = "special"


@dataclass(frozen=True)
class Options:
    """Every field is a JSON value with a default, so that a run stored without it still opens."""

    check: str = Check.ACCURACY
    subject: str = "paddle"
    reference: str = "torch"
    inputs: str = Inputs.NORMAL
    seed: int = 0
    timeout: float = DEFAULT_TIMEOUT
    backward: bool = True
    amp: bool = False
    atol: float | None = None
    rtol: float | None = None
    bitwise: bool = False
    # API -> [atol, rtol]. With any, all APIs are compared exactly, and a near miss of these is `tolerated`.
    thresholds: dict[str, list[float]] = field(default_factory=dict)
    # In a performance check, how many times the reference's time the subject may take.
    max_ratio: float | None = None
    # Whether differences of value are only measured, and fail nothing.
    measure_only: bool = False
    # Where the subject's results are saved, for a later `recorded:URL`.
    record: str | None = None
    # Whether the reference and the comparison use a second GPU.
    dual_gpu: bool = False
    # The command that the executor is launched under; empty for none.
    sanitizer: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    plugins: list[str] = field(default_factory=list)
    # The spec of a run whose cases are the rounds of a script.
    workload: dict[str, Any] | None = None
    # Whether `fuzz` writes the run's lines. Its cases then note their kernels, and each new group is shrunk.
    hunt: bool = False
    # Up to which derivative the gradients are judged.
    order: int = 1
    # The most steps of a hunt's programs.
    steps: int = 1
    # The version of the judge that the run began under. It keeps that version's inputs.
    judge: int = JUDGE

    def __post_init__(self) -> None:
        for flag, side in (("--subject", self.subject), ("--reference", self.reference)):
            if not _SIDE.fullmatch(side):
                raise UsageError(
                    f"{flag} {side!r} is no side: use paddle, torch, paddle-static, paddle-prim or paddle-cinn, "
                    "each with an optional :DEVICE, or recorded:URL"
                )
        for flag, value, choices in (("--check", self.check, Check), ("--inputs", self.inputs, Inputs)):
            if value not in set(choices):
                raise UsageError(f"{flag} {value!r} is none of {', '.join(choices)}")
        self._settle_recordings()
        if not 0 < self.timeout < math.inf:
            raise UsageError("--timeout must be a number of seconds above 0")
        for flag, tolerance in (("--atol", self.atol), ("--rtol", self.rtol)):
            if tolerance is not None and not 0 <= tolerance < math.inf:
                raise UsageError(f"{flag} must be a finite number, 0 or more")
            if tolerance is not None and self.bitwise:
                raise UsageError(f"--bitwise and {flag} state different rules: give one of them")
        if self.max_ratio is not None and not (self.check == Check.PERFORMANCE and 0 < self.max_ratio < math.inf):
            raise UsageError("--max-ratio takes a number above 0, and goes with --check performance")
        if self.order not in (1, 2):
            raise UsageError("--order must be 1 or 2")
        if self.order == 2 and not (self.backward and self.check == Check.ACCURACY):
            raise UsageError("--order 2 goes with the accuracy check, and with gradients")
        for name in self.env:
            if not re.fullmatch(r"FLAGS_\w+", name):
                raise UsageError(f"--env sets only Paddle's FLAGS_* variables, not {name!r}")
        for name in self.plugins:
            if not _MODULE.fullmatch(name):
                raise UsageError(f"--plugin takes the name of a module installed on the workers, not {name!r}")

    def _settle_recordings(self) -> None:
        if self.record is not None:
            object.__setattr__(self, "record", _store("--record", self.record))
        for role in ("subject", "reference"):
            side = getattr(self, role)
            if not side.startswith(RECORDED):
                continue
            url = _store(f"--{role}", side.removeprefix(RECORDED))
            object.__setattr__(self, role, RECORDED + url)
            if self.check != Check.ACCURACY:
                raise UsageError(f"--{role} recorded:URL goes with --check accuracy: a recording cannot be run")
            if self.record and Path(self.record).resolve() == Path(url).resolve():
                raise UsageError(f"--record would overwrite what --{role} reads: record somewhere else")

    @property
    def sides(self) -> tuple[str, ...]:
        return (self.subject,) if self.check == Check.SMOKE else (self.subject, self.reference)

    @property
    def frameworks(self) -> set[str]:
        """What the executor must import. Torch is always among them: it makes the inputs."""
        return {"torch", "paddle"} if any(side.startswith("paddle") for side in self.sides) else {"torch"}

    @property
    def uses_recordings(self) -> bool:
        return bool(self.record) or any(side.startswith(RECORDED) for side in self.sides)

    @property
    def makes_graphs(self) -> bool:
        return any(side.startswith("paddle-") for side in self.sides)

    @property
    def states_tolerance(self) -> bool:
        return bool(self.measure_only or self.bitwise or self.thresholds or (self.atol, self.rtol) != (None, None))

    @property
    def needs_gpu(self) -> bool:
        return self.dual_gpu or any(side.endswith(":gpu") for side in self.sides)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def differences(self, other: "Options") -> list[str]:
        """Each setting that differs, as `name: ours, not theirs`."""
        theirs = other.to_json() | {"judge": self.judge}
        ours = self.to_json()
        found = {key: f"{key}: {value}, not {theirs[key]}" for key, value in ours.items() if value != theirs[key]}
        # These two may hold tokens.
        if "env" in found:
            names = sorted({name for name, _ in self.env.items() ^ other.env.items()})
            found["env"] = f"env: another value of {', '.join(names)}"
        if "workload" in found:
            found["workload"] = (
                "workload: another spec" if self.workload and other.workload else "only one is a workload"
            )
        return list(found.values())


def _store(flag: str, url: str) -> str:
    """The place of recordings as every worker can read it, whatever its own working folder."""
    if re.fullmatch(r"s3://[\w.-]+(/[^?]*)?", url) and "::" not in url:
        return url.rstrip("/")
    folder = url.removeprefix("file://")
    if not folder.strip() or re.search("://|::", folder):
        # The URL is not repeated, as it may hold a key.
        raise UsageError(
            f"{flag} takes a folder or s3://BUCKET/PREFIX; the endpoint and keys go in the workers' "
            "AWS_ENDPOINT_URL, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        )
    return str(Path(folder).expanduser().absolute())
