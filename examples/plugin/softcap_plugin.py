"""A plugin: it loads a custom operator into Paddle, and says what the operator should compute."""

from pathlib import Path

from paddle.utils.cpp_extension import load_op_meta_info_and_register_op

from apitest.catalog.kit import Tensor, custom_operator, torch

# An operator that is installed as a package is loaded by importing that.
load_op_meta_info_and_register_op(str(Path(__file__).with_name("softcap.so")))


@custom_operator("softcap", elementwise=True, held_as_float32="cap")
def softcap(x: Tensor, cap: float) -> Tensor:
    return cap * torch.tanh(x / cap)
