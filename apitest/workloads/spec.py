"""A workload as it is stored with its run. It holds no secret: signed URLs are kept apart, as links."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from apitest.core.units import GIB, MIB

MAX_ROUNDS = 10_000
# What a process holds of a GPU before its first tensor.
GPU_CONTEXT = 768 * MIB

Count = Annotated[int, Meta(ge=1, le=2**40)]
Size = Annotated[int, Meta(ge=1, le=2**60)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]


class Source(Struct, forbid_unknown_fields=True, frozen=True):
    source: Annotated[str, Meta(min_length=1)]
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}\Z")] | None = None


class Model(Struct, forbid_unknown_fields=True, frozen=True):
    source: Annotated[str, Meta(min_length=1)] | None = None
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-fA-F]{64}\Z")] | None = None
    architecture: Annotated[str, Meta(pattern=r"^(timm|torchvision|transformers):\w[\w.]*\Z")] | None = None
    config: dict[str, Any] | None = None
    arguments: dict[str, Any] = {}


class Images(Struct, forbid_unknown_fields=True, frozen=True, omit_defaults=True):
    # A list, since a bounded number in a union with a tuple crashes msgspec 0.23 in the garbage collector.
    size: Count | Annotated[list[Count], Meta(min_length=2, max_length=2)] | None = None
    crop: Annotated[float, Meta(gt=0, le=1)] | None = None
    interpolation: Literal["nearest", "bilinear", "bicubic", "lanczos"] | None = None
    rescale: Positive | None = None
    mean: Annotated[list[float], Meta(min_length=1)] | None = None
    std: Annotated[list[Positive], Meta(min_length=1)] | None = None


class Spec(Struct, forbid_unknown_fields=True, frozen=True, kw_only=True):
    version: Literal[1] = 1
    script: str
    # The text of the script and of the files beside it, by name, so that every round runs the same code.
    files: dict[str, str]
    framework: Literal["torch", "paddle"]
    task: Literal["training", "inference"] = "training"
    device: Literal["auto", "cpu", "gpu"] = "auto"
    model: Model = Model()
    shards: list[Source] = []
    images: Images = Images()
    parameters: dict[str, Any] = {}
    batch_size: Count = 1
    steps: Count = 1
    rounds: Annotated[int, Meta(ge=1, le=MAX_ROUNDS)] = 1
    memory: Size = 2 * GIB
    host_memory: Size = 4 * GIB
    disk: Size = 64 * GIB
    processes: Count = 256
    threads: Count = 4096
    timeout: Positive = 3600.0
    grace: Annotated[float, Meta(ge=0, le=600)] = 10.0
    cache: Size = 10 * GIB
    unpack_limit: Size = 32 * GIB
    output: str | None = None
    sandbox: bool = True


# The first release did not have these. A default is not stored, so that its runs resume and its workers take ours.
LATER_SETTINGS = ("disk", "processes", "threads")
MODEL_LINK = "model"


def shard_link(index: int) -> str:
    return f"shard {index}"


def public(location: str) -> str:
    """A path as it is, or a URL without its login and query, which is where signatures are."""
    if "://" not in location:
        return location
    parts = urlsplit(location)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
