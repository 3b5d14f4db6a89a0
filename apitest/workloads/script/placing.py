"""Puts a Torch module on its device, offloading what does not fit."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

# The share of memory that weights may take; the rest is for activations.
_SHARE = 0.6
# In training a weight also has a gradient, and two moments in Adam. Together they may take this share.
_TRAINED_COPIES, _TRAINING_SHARE = 4, 0.8


def for_training(
    model: Any, device: str, memory: int, host_memory: int, spill: Path, log: Callable[[str], None]
) -> Any:
    tensors = (*model.parameters(), *model.buffers())
    size = sum(tensor.nbytes * (_TRAINED_COPIES if tensor.requires_grad else 1) for tensor in tensors)
    if size <= _TRAINING_SHARE * memory:
        return model.to(device)
    from apitest.workloads.script.offloading import OnDisk, Streamed

    model.to("cpu")
    on_disk = size > _TRAINING_SHARE * host_memory
    where = "to disk" if on_disk else "to the host"
    log(f"apitest: the {size // 2**20:,} MiB of weights, gradients and optimizer state are offloaded {where}")
    if on_disk:
        OnDisk(model, spill)
    if device != "cpu":
        Streamed(model, device)
    return model


def for_inference(
    model: Any, device: str, memory: int, host_memory: int, spill: Path, log: Callable[[str], None]
) -> Any:
    size = sum(tensor.nbytes for tensor in (*model.parameters(), *model.buffers()))
    if size <= _SHARE * memory:
        return model.to(device)
    from accelerate import dispatch_model, infer_auto_device_map

    room: dict[int | str, int] = {"cpu": int(_SHARE * host_memory)}
    if device != "cpu":
        room[0] = int(_SHARE * memory)
    # A block that adds its input to its output must have both on one device.
    blocks = {type(part).__name__ for parent in model.modules() if _is_stack(parent) for part in parent.children()}
    whole = getattr(model, "_no_split_modules", None) or blocks - {"Sequential", "ModuleList"}
    plan = infer_auto_device_map(model, max_memory=room, no_split_module_classes=list(whole))
    main = "cpu" if device == "cpu" else 0
    away = sum(where != main for where in plan.values())
    log(f"apitest: the model's {size // 2**20:,} MiB do not fit; {away} of its {len(plan)} parts are offloaded")
    if main in plan.values():
        return dispatch_model(model, plan, main_device=main, offload_dir=spill, force_hooks=True)
    # With no part on the device, dispatch_model would not run there.
    from accelerate import disk_offload

    return disk_offload(model, spill, execution_device=device)


def _is_stack(module: Any) -> bool:
    return type(module).__name__ in ("Sequential", "ModuleList")
