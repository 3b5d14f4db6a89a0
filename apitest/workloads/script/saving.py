"""Weights of either framework, to and from safetensors."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np


def save(tensors: Mapping[str, Any], path: Path) -> None:
    kinds = {kind_of(tensor) for tensor in tensors.values()}
    if None in kinds:
        other = next(tensor for tensor in tensors.values() if not kind_of(tensor))
        raise TypeError(f"a model holds only tensors, not a {type(other).__name__}")
    if len(kinds) != 1:
        raise TypeError("a model is saved as tensors of one framework, or as NumPy arrays; and at least one")
    kind = kinds.pop()
    if kind == "torch":
        # Tied weights share memory, which safetensors refuses; only those are copied.
        seen: set[int] = set()
        plain = {}
        for name, tensor in tensors.items():
            storage = tensor.untyped_storage().data_ptr()
            plain[name] = tensor.detach().to("cpu", copy=storage in seen).contiguous()
            seen.add(storage)
    elif kind == "paddle":
        plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    else:
        plain = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    importlib.import_module(f"safetensors.{kind}").save_file(plain, path, metadata={"format": "pt"})


def load(model: Any, path: Path, framework: str) -> None:
    tensors = importlib.import_module(f"safetensors.{framework}").load_file(path)
    if framework == "torch":
        model.load_state_dict(tensors)
        return
    # Paddle only warns, and would train on from random weights.
    ours, theirs = (
        {(name, tuple(tensor.shape)) for name, tensor in each.items()} for each in (model.state_dict(), tensors)
    )
    if ours != theirs:
        raise ValueError(f"the weights do not fit the layer, at {sorted(ours ^ theirs)[:5]}")
    model.set_state_dict(tensors)


def kind_of(tensor: Any) -> str | None:
    """The library whose tensor or array it is."""
    packages = {kind.__module__.partition(".")[0] for kind in type(tensor).__mro__}
    return next((name for name in ("torch", "paddle", "numpy") if name in packages), None)
