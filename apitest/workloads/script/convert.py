"""Runs as a script in the sandbox, and turns tensor-only pickles into safetensors. It refuses any other."""

import sys
from typing import Any

from apitest.workloads.script.job import current_job
from apitest.workloads.script.loading import load, weights_in

_REFUSAL = "it holds more than tensors (a pickled module, say) or is damaged: save a state dict as safetensors"


def main() -> None:
    job = current_job()
    tensors: dict[str, Any] = {}
    try:
        for name in job.parameters["files"]:
            with (job.folder.parent / name).open("rb") as file:
                tensors |= weights_in(load(file, "numpy", name), name)
        job.save_model(tensors)
    except (MemoryError, ImportError):
        raise
    except Exception:
        sys.exit(_REFUSAL)


if __name__ == "__main__":
    main()
