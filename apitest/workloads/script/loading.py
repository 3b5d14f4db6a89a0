"""Opens weights and shards by what they hold, whatever they are called. No code that is in them is ever run."""

import importlib
import io
import json
import pickle
import zipfile
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np

from apitest.workloads.script.saving import kind_of

_ARRAYS = {
    ("collections", "OrderedDict"),
    ("builtins", "tuple"),
    ("_codecs", "encode"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    *((f"numpy.{core}.multiarray", name) for core in ("core", "_core") for name in ("_reconstruct", "scalar")),
    *((f"numpy.{core}.numeric", "_frombuffer") for core in ("core", "_core")),
}
_ZSTD = b"\x28\xb5\x2f\xfd"
# Torch's older format starts with this number, pickled.
_OLD_TORCH = 0x1950A86A20F9469CFC6C
# Where training checkpoints keep their weights.
_WRAPPERS = ("state_dict", "model_state_dict", "model")
_PADDLES_NAMES = "StructuredToParameterName@@"
_FORMATS = "safetensors, .npy, .npz, JSON, JSON lines, or tensors and plain values saved by Torch, Paddle or pickle"


class _OnlyArrays(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAYS:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed")
        return super().find_class(module, name)


def load(file: BinaryIO, framework: str, what: str) -> Any:
    """Safetensors come as the framework's tensors, and all else as it was saved. `what` names the file in errors."""
    try:
        return _load(file, framework)
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # Each format has errors of its own.
        raise ValueError(f"{what} is damaged, or is none of these: {_FORMATS}") from error


def _load(file: BinaryIO, framework: str) -> Any:
    head = file.read(9)
    file.seek(0)
    if head.startswith(_ZSTD):
        import zstandard

        with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as plain:
            return _load(io.BytesIO(plain.read()), framework)
    if head[4:] == b"\0\0\0\0{":  # The length of a header, and its start.
        return importlib.import_module(f"safetensors.{framework}").load(file.read())
    if head.startswith(b"\x93NUMPY"):
        return np.load(file)
    if head.startswith(b"PK"):
        names = zipfile.ZipFile(file).namelist()
        file.seek(0)
        return dict(np.load(file)) if all(name.endswith(".npy") for name in names) else _by_torch(file)
    if head.startswith(b"\x80"):
        loaded = _OnlyArrays(file).load()
        return _by_torch(file) if isinstance(loaded, int) and loaded == _OLD_TORCH else loaded
    text = file.read().decode("utf-8-sig")
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        return [json.loads(line) for line in text.split("\n") if line.strip()]


def _by_torch(file: BinaryIO) -> Any:
    import torch

    file.seek(0)
    arrays: list[Any] = [np.ndarray, np.dtype, np.empty(0).__reduce__()[0], np.float64().__reduce__()[0]]
    with torch.serialization.safe_globals([*arrays, *(type(np.dtype(code)) for code in "?bhilBHILefdFD")]):
        return torch.load(file, map_location="cpu", weights_only=True)


def weights_in(loaded: Any, what: str) -> dict[str, Any]:
    """The tensors by name, out of a checkpoint if need be."""
    if isinstance(loaded, Mapping):
        inner = next((loaded[key] for key in _WRAPPERS if isinstance(loaded.get(key), Mapping)), loaded)
        # Paddle saves a tensor that is no part of a state dict together with its name.
        found = {
            name: value[1] if isinstance(value, tuple) and len(value) == 2 else value
            for name, value in inner.items()
            if name != _PADDLES_NAMES
        }
        if found and all(map(kind_of, found.values())):
            return found
    raise ValueError(f"{what} holds no state dict, which maps names to tensors and to nothing else")


def as_tensor(value: Any, framework: str) -> Any:
    """An array or a tensor of either framework, as this framework's tensor on the CPU."""
    library = importlib.import_module(framework)
    if kind_of(value) == framework:
        return value
    if kind_of(value) == "torch":
        # NumPy has no bfloat16, and Paddle takes uint16 for it.
        torch = importlib.import_module("torch")
        value = value.detach().view(torch.uint16 if value.dtype == torch.bfloat16 else value.dtype).numpy()
    if framework == "paddle":
        return library.to_tensor(value, place="cpu")
    tensor = library.from_numpy(np.array(value))
    return tensor.view(library.bfloat16) if tensor.dtype == library.uint16 else tensor
