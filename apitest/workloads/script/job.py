"""All that a script is given."""

import io
import json
import operator
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, Literal, SupportsFloat, SupportsIndex, overload

from apitest.workloads.script.channel import REPORT, WEIGHTS, Channel

_MAX_LOG = 100_000  # characters; even as JSON escapes they fit one message

started: list["Job"] = []


def current_job() -> "Job":
    """The job of the round that is running this script."""
    if not started:
        raise RuntimeError("this script is a workload: name it in a spec, and run `apitest workload SPEC`")
    return started[0]


class Shards(Sequence[bytes]):
    """The spec's shards, decoded. Only the one last asked for is kept, and the one after it is prefetched."""

    def __init__(self, channel: Channel, count: int) -> None:
        self._channel = channel
        self._count = count
        self._last: tuple[tuple[int, str], Any] | None = None

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> bytes: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[bytes]: ...
    def __getitem__(self, index: Any) -> Any:
        return self._read(index, "bytes", lambda file: file.read())

    def _read(self, index: SupportsIndex, form: str, read: Callable[[BinaryIO], Any]) -> Any:
        index = operator.index(index)
        if not -self._count <= index < self._count:
            raise IndexError(f"there is no shard {index}: the spec has {self._count}")
        index %= self._count
        last = self._last
        if last is None or last[0] != (index, form):
            last = self._last = None  # So that two are never held at once.
            last = self._last = ((index, form), self._channel.shard(index, read))
        return last[1]


@dataclass(frozen=True, kw_only=True)
class Job:
    host_id: str
    """The name of the machine that runs this round, as in the id of its device `cpu.<host>`."""
    framework: Literal["torch", "paddle"]
    training: bool
    device: str
    """`cpu`, or the leased GPU in the framework's words: `cuda` or `gpu`."""
    memory: int
    """The bytes that the script may use on its device."""
    host_memory: int
    parameters: dict[str, Any]
    batch_size: int
    steps: int
    """How many steps this round is to take."""
    round: int
    """Counts from 1."""
    rounds: int
    shards: Shards
    first_shard: int
    """The shard after the last one that the round before read. It is on disk already."""
    folder: Path
    """The working directory, and the only place that can be written. It is gone after the round."""
    _channel: Channel = field(repr=False)
    _model: dict[str, Any] = field(repr=False)
    _images: dict[str, Any] = field(repr=False)

    @property
    def step_offset(self) -> int:
        """How many steps the earlier rounds took."""
        return (self.round - 1) * self.steps

    @property
    def bundle(self) -> Path:
        """The folder of the model's weights, and of its config.json and the like if it came with any."""
        return self.folder.with_name("model")

    @property
    def model_path(self) -> Path | None:
        """The safetensors file that this round starts from, or None if there are no weights yet."""
        path = self.bundle / WEIGHTS
        return path if path.exists() else None

    def log(self, text: object) -> None:
        self._channel.send("Log", text=str(text)[:_MAX_LOG])

    def report(self, step: SupportsIndex, /, **statistics: SupportsFloat) -> None:
        """Adds a point to each named curve. `step` counts within the round; the offset is added."""
        torch = sys.modules.get("torch") if self.device == "cuda" else None
        self._channel.send(
            "Statistics",
            step=self.step_offset + operator.index(step),
            values={name: repr(_number(value)) for name, value in statistics.items()},
            taken=torch.cuda.memory_reserved() if torch else 0,
        )

    def should_stop(self) -> bool:
        """Whether the round was cancelled or is out of time. The script is killed if it does not end soon."""
        return self._channel.stop_asked()

    def save_model(self, model: Any) -> None:
        """Saves a Torch module, a Paddle layer, or a mapping of names to tensors or arrays."""
        from apitest.workloads.script.saving import save

        save(model if isinstance(model, Mapping) else model.state_dict(), self.folder / WEIGHTS)

    def save_report(self, report: Any) -> None:
        """Saves JSON values, with arrays and tensors as lists, as the round's report.json."""
        text = json.dumps(report, default=lambda value: value.tolist())
        (self.folder / REPORT).write_text(text, encoding="utf-8")

    def build_model(self) -> Any:
        """The Torch module that the spec or the bundle describes, with this round's weights, on the CPU."""
        from apitest.workloads.script.building import build

        return build(self.bundle, self.model_path, self.round == 1, self.log, **self._model).train(self.training)

    def load_weights(self, model: Any) -> Any:
        """Puts this round's weights, if there are any, into a Torch module or Paddle layer of your own."""
        from apitest.workloads.script.saving import load

        if self.model_path:
            load(model, self.model_path, self.framework)
        return model

    def load_state_dict(self, source: str | os.PathLike[str] | bytes | None = None) -> dict[str, Any]:
        """A file of weights, or its bytes, as the framework's tensors on the CPU. By default, this round's model."""
        from apitest.workloads.script.loading import as_tensor, load, weights_in

        if source is None and (source := self.model_path) is None:
            raise ValueError("this round has no weights yet: name a `model` in the spec, or give a file")
        what = "the data" if isinstance(source, bytes) else os.fspath(source)
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            weights = weights_in(load(file, self.framework, what), what)
        return {name: as_tensor(weights.pop(name), self.framework) for name in list(weights)}

    def load_shard(self, index: SupportsIndex) -> Any:
        """A shard as the object that was saved in it. It is kept until another shard is asked for."""
        from apitest.workloads.script.loading import load

        return self.shards._read(index, "object", lambda file: load(file, self.framework, f"shard {index}"))

    def place(self, model: Any, *, offload: bool = True) -> Any:
        """Moves a model to the device. With `offload`, what does not fit of a Torch module is kept elsewhere."""
        if self.framework == "paddle" or not offload:
            model.to(self.device)
            return model
        from apitest.workloads.script import placing

        place = placing.for_training if self.training else placing.for_inference
        return place(model, self.device, self.memory, self.host_memory, self.folder / "offload", self.log)

    def prepare_images(self, images: Any, *, white: float = 1.0) -> Any:
        """Makes one float32 [N, C, H, W] tensor on the device. A float image goes from 0 to `white`."""
        from apitest.workloads.script.images import prepare

        batch = prepare(images, self.bundle, self._images, white)
        if self.framework == "paddle":
            import paddle

            return paddle.to_tensor(batch, place=self.device)
        import torch

        return torch.from_numpy(batch).to(self.device)


def _number(value: Any) -> float:
    # Torch warns at float() of a tensor that has a gradient.
    return float(value.item() if hasattr(value, "item") else value)
