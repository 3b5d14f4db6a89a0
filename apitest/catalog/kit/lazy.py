"""Stand-ins for Torch's modules, so that the catalog loads where Torch is not imported."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["F", "Tensor", "torch"]

if TYPE_CHECKING:
    import torch
    import torch.nn.functional as F
    from torch import Tensor
else:

    class _Module:
        def __init__(self, name: str) -> None:
            self.__name__ = name

        def __getattr__(self, name: str) -> Any:
            if name.startswith("__"):  # tools that inspect a module's globals must not import Torch
                raise AttributeError(name)
            value = getattr(importlib.import_module(self.__name__), name)
            setattr(self, name, value)
            return value

    class _AnyTensor(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, torch.Tensor)

    class Tensor(metaclass=_AnyTensor):
        """For annotations and `isinstance`."""

    torch = _Module("torch")
    F = _Module("torch.nn.functional")
