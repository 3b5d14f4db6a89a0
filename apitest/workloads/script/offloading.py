"""Trains a Torch module whose weights, gradients and optimizer state do not fit. The script's loop stays as it is."""

import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from apitest.core.processes import libc

# How an optimizer starts its state for a weight.
_COPIES = (torch.zeros_like, torch.full_like, torch.empty_like, torch.clone, torch.Tensor.clone)
_TRIM_BYTES = 16 * 2**20


class _Mode(TorchFunctionMode):
    def __init__(self, call: Callable[..., Any]) -> None:
        super().__init__()
        self.call = call

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self.call(func, args, kwargs or {})


class OnDisk:
    """Keeps them in mapped files, whose pages the kernel takes back when it needs the memory."""

    def __init__(self, model: torch.nn.Module, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.addresses: set[int] = set()
        self.gradients: dict[torch.Tensor, torch.Tensor] = {}
        self.stepping = ExitStack()
        self.untrimmed = 0
        for weight in model.parameters():
            weight.data = self._spilled(weight.data)
            if weight.requires_grad:
                weight.register_post_accumulate_grad_hook(self._spill_gradient)
        register_optimizer_step_pre_hook(self._before_step)
        register_optimizer_step_post_hook(lambda *_: self.stepping.close())

    def _spilled(self, tensor: torch.Tensor) -> torch.Tensor:
        if not tensor.numel():
            return tensor
        self._trim(tensor.nbytes)
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
            # A full disk is then an exception here, and no signal at some later write.
            os.posix_fallocate(file.fileno(), 0, tensor.nbytes)
        flat = torch.from_file(file.name, shared=True, size=tensor.numel(), dtype=tensor.dtype)
        self.addresses.add(flat.data_ptr())
        return flat.as_strided(tensor.shape, torch.empty_like(tensor, device="meta").stride()).copy_(tensor).detach()

    def _spill_gradient(self, weight: torch.Tensor) -> None:
        gradient, kept = weight.grad, self.gradients.get(weight)
        if gradient is None or gradient is kept or gradient.is_sparse or gradient.requires_grad:
            return
        if kept is None:
            weight.grad = self.gradients[weight] = self._spilled(gradient)
        else:
            self._trim(gradient.nbytes)
            weight.grad = kept.copy_(gradient)

    def _trim(self, freed: int) -> None:
        """malloc would keep what the copies in memory took, in holes that it seldom fills again."""
        self.untrimmed += freed
        if self.untrimmed > _TRIM_BYTES:
            self.untrimmed = 0
            libc.malloc_trim(0)

    def _before_step(self, optimizer: torch.optim.Optimizer, *_: Any) -> None:
        self.stepping.close()  # A step that raised has left it open.
        # The first step makes the state of all weights at once, so each part must go to disk as it is made.
        if any(
            weight in self.gradients and weight not in optimizer.state
            for group in optimizer.param_groups
            for weight in group["params"]
        ):
            self.stepping.enter_context(_Mode(self._spill_state))

    def _spill_state(self, func: Any, args: Any, kwargs: Any) -> Any:
        result = func(*args, **kwargs)
        is_state = func in _COPIES and args and not args[0].is_sparse and args[0].data_ptr() in self.addresses
        return self._spilled(result) if is_state else result


class Streamed:
    """Leaves them on the host. Each operation gets its weights copied to the device, and again for its gradient."""

    def __init__(self, model: torch.nn.Module, device: Any) -> None:
        self.model = model
        self.device = device
        self.weights = {id(weight) for weight in model.parameters()}
        # The modules that are running, by thread: checkpointing calls them again in one of autograd's.
        self.running: dict[int, list[ExitStack]] = {}
        for module in model.modules():
            for name, buffer in module.named_buffers(recurse=False, remove_duplicate=False):
                setattr(module, name, buffer.to(device))
            module.register_forward_pre_hook(self._enter, prepend=True)
            module.register_forward_hook(self._leave, always_call=True)

    def _enter(self, module: torch.nn.Module, _: Any) -> None:
        running, entered = self.running.setdefault(threading.get_ident(), []), ExitStack()
        if not running:
            entered.enter_context(_Mode(self._call))
        if module is self.model:
            entered.enter_context(torch.autograd.graph.saved_tensors_hooks(self._pack, self._unpack))
        running.append(entered)

    def _leave(self, *_: Any) -> None:
        self.running[threading.get_ident()].pop().close()

    def _call(self, func: Any, args: Any, kwargs: Any) -> Any:
        if func == torch.Tensor.device.__get__ and id(args[0]) in self.weights:
            return torch.empty(0).to(self.device).device
        # A shape or a dtype needs no copy.
        if getattr(func, "__name__", "") != "__get__" or func.__self__.__name__ in ("T", "mT", "data"):
            args, kwargs = tree_map_only(torch.Tensor, self._brought, (args, kwargs))
        return func(*args, **kwargs)

    def _brought(self, tensor: torch.Tensor) -> torch.Tensor:
        if id(tensor) not in self.weights:
            return tensor
        copy: Any = tensor.to(self.device)
        copy.host_weight = tensor
        return copy

    def _pack(self, tensor: torch.Tensor) -> Any:
        weight = getattr(tensor if tensor._base is None else tensor._base, "host_weight", None)
        return tensor.detach() if weight is None else (weight, tensor.shape, tensor.stride(), tensor.storage_offset())

    def _unpack(self, packed: Any) -> torch.Tensor:
        return packed[0].detach().to(self.device).as_strided(*packed[1:]) if isinstance(packed, tuple) else packed
