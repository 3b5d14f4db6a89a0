"""Runs as a script in the sandbox, and turns tensor-only pickles into safetensors. It refuses any other."""

import pickle
import sys
import zipfile
from pathlib import Path
from typing import Any

from apitest.workloads.script.job import current_job

_ARRAYS = {
    ("collections", "OrderedDict"),
    ("_codecs", "encode"),
    ("numpy", "dtype"),
    ("numpy", "ndarray"),
    *((f"numpy.{core}.multiarray", "_reconstruct") for core in ("core", "_core")),
}
# Where training checkpoints keep their weights.
_WRAPPERS = ("state_dict", "model_state_dict", "model")
_PADDLES_NAMES = "StructuredToParameterName@@"
_REFUSAL = "it holds more than tensors (a pickled module, say) or is damaged: save a state dict as safetensors"


class _OnlyArrays(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ARRAYS:
            raise pickle.UnpicklingError(f"{module}.{name} is not allowed")
        return super().find_class(module, name)


def _load(path: Path) -> Any:
    if not zipfile.is_zipfile(path):
        with path.open("rb") as file:
            loaded = _OnlyArrays(file).load()
        # Torch's older format starts with a pickled number.
        if not isinstance(loaded, int):
            return loaded
    import torch

    with path.open("rb") as file:
        return torch.load(file, map_location="cpu", weights_only=True)


def main() -> None:
    job = current_job()
    tensors: dict[str, Any] = {}
    try:
        for name in job.parameters["files"]:
            loaded = _load(job.folder.parent / name)
            tensors |= next((loaded[key] for key in _WRAPPERS if isinstance(loaded.get(key), dict)), loaded)
        tensors.pop(_PADDLES_NAMES, None)
        job.save_model(tensors)
    except (MemoryError, ImportError):
        raise
    except Exception:
        sys.exit(_REFUSAL)


if __name__ == "__main__":
    main()
