"""Holds the references of operators that only a GPU has to the shapes and dtypes that Paddle infers for them.

Inference needs no GPU while a static program is only built. The calls are the `unsupported` lines in lines/.
"""

import ctypes
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from unittest.mock import patch

import paddle
import pytest

from apitest import catalog
from apitest.cases.grammar import parse
from apitest.cases.printing import case_id
from apitest.catalog.kit import UNSPECIFIED
from apitest.catalog.kit.registry import ENTRIES
from apitest.core.options import Options
from apitest.executor.checker import Checker
from apitest.executor.compare.values import dtype_name
from apitest.executor.sides.base import flatten

FUSED = "paddle.incubate.nn.functional."
NOT_BUILT = {
    "paddle.sparse.masked_matmul": "it takes only CSR, and a static program has only COO",
    "paddle.sparse.nn.functional.attention": "it takes only CSR, and a static program has only COO",
    "paddle.sparse.pca_lowrank": "its Python code needs eager mode and CUDA",
    FUSED + "fused_act_dequant": "its input is float8, for which no kernel can be declared from C",
    FUSED + "block_multihead_attention": "the reference gives no outputs",
    FUSED + "masked_multihead_attention": "the reference gives no outputs",
}
# Inference leaves the dtype at float32, and the kernel then allocates that of x.
NO_DTYPE_INFERRED = {FUSED + "fused_bias_dropout_residual_layer_norm"}
# Those that only a GPU build has, and `flashmask_attention` reads.
FLAGS = {"FLAGS_cudnn_deterministic": False, "FLAGS_flash_attn_version": 2}
# From int32 to bfloat16, in `C_DataType` of Paddle's device_ext.h.
C_DTYPES = range(8, 14)
NOTHING = ctypes.CFUNCTYPE(None)(lambda: None)

CALLS = {
    f"{path.stem}:{number}": call
    for path in sorted(Path(__file__).with_name("lines").glob("*.txt"))
    for number, line in enumerate(path.read_text().splitlines(), 1)
    if line.startswith("paddle.") and re.search(r" # unsupported(?! unchecked)", line)
    if (entry := catalog.entry_for(call := parse(line))) and entry.gpu_only and call.api not in NOT_BUILT
}


@cache
def checker():
    return Checker(Options(), "cpu", lambda stage: None)


@cache
def case_of(place):
    return checker().draws(CALLS[place], case_id(CALLS[place])).case()


def declare_kernel(name):
    """As a device's plugin does. Paddle builds an operator only for the dtypes that it has a kernel in."""
    phi, none = ctypes.CDLL(str(Path(paddle.__file__).with_name("libs") / "libphi_core.so")), ctypes.c_size_t(0)
    for dtype in C_DTYPES:
        phi.PD_RegisterPhiKernel(name.encode(), b"GPU", dtype, 0, *(none, None) * 3, NOTHING, NOTHING, None)
    pending = phi["_ZN3phi15CustomKernelMap8InstanceEv"]
    pending.restype = ctypes.c_void_p
    phi["_ZN3phi15CustomKernelMap21RegisterCustomKernelsEv"](ctypes.c_void_p(pending()))


def placeholder(item):
    name, shape, dtype = f"input{item.index}", list(item.spec.shape), item.spec.dtype
    if not item.sparse:
        return paddle.static.data(name, shape, dtype)
    rank = len(shape) - item.sparse.dense_dims
    indices = paddle.static.data(f"{name}_indices", [rank, 1], "int64")
    return paddle.sparse.sparse_coo_tensor(indices, paddle.static.data(name, [1, *shape[rank:]], dtype), shape)


def infer(place):
    """The structure of the outputs, and the shape and dtype of each, or None for one that is absent."""
    case, outputs = case_of(place), []
    with (
        paddle.pir_utils.IrGuard(),
        paddle.static.program_guard(paddle.static.Program()),
        patch("paddle.get_flags", return_value=FLAGS),
        patch("paddle.base.framework.get_flags", return_value=FLAGS),
    ):
        build = checker().sides.subject.operation(case)([*map(placeholder, case.inputs)])
        try:
            returned = build()
        except TypeError as error:
            if not (lacking := re.search(r"data type error for op: (\w+)", str(error))):
                raise
            declare_kernel(lacking[1])
            returned = build()
        structure = flatten(returned, outputs)
        return structure, [(list(x.shape), x.dtype.name.lower()) if x.initialized() else None for x in outputs]


@pytest.fixture(scope="module")
def builder():
    """Another process, since a kernel that is declared cannot be taken back. The cases are drawn before the fork."""
    for place in CALLS:
        case_of(place)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        yield pool


@pytest.mark.parametrize("place", CALLS, ids=lambda place: f"{place}-{CALLS[place].api.rpartition('.')[2]}")
def test_a_reference_gives_the_outputs_that_paddle_infers(builder, place):
    reference = checker().sides.reference.run(case_of(place), backward=False)
    assert not reference.failure
    structure, forms = builder.submit(infer, place).result()
    assert reference.structure == structure
    # After its outputs, a result lists the inputs that were written.
    for output, form in zip(reference.outputs, forms, strict=False):
        if output is UNSPECIFIED:
            continue
        assert form, "an absent output is an unallocated tensor in eager mode, so it must be UNSPECIFIED"
        shape, dtype = form
        assert output.ndim == len(shape)
        assert list(output.shape) == [
            size if known == -1 else known for size, known in zip(output.shape, shape, strict=True)
        ]
        assert dtype_name(output) == dtype or CALLS[place].api in NO_DTYPE_INFERRED


def test_each_operator_without_a_cpu_kernel_is_built_or_has_a_reason():
    assert {api for api, entry in ENTRIES.items() if entry.gpu_only} == {
        *(call.api for call in CALLS.values()),
        *NOT_BUILT,
    }


def test_an_unallocated_output_is_neither_compared_nor_given_a_gradient(monkeypatch):
    def rotary(q, k, v, sin, cos):
        absent = paddle.Tensor()
        absent.stop_gradient = False
        turned = paddle.stack([-q[..., 1::2], q[..., ::2]], -1).flatten(-2)
        return q * cos + turned * sin, absent, absent

    def backward(outputs, gradients):
        assert all(each._is_initialized() for each in outputs)
        real_backward(outputs, gradients)

    real_backward = paddle.autograd.backward
    monkeypatch.setattr("paddle.autograd.backward", backward)
    monkeypatch.setattr(FUSED + "fused_rotary_position_embedding", rotary)
    q, table = 'Tensor([2, 5, 3, 8],"float32")', 'Tensor([1, 5, 1, 8],"float32")'
    call = parse(f"{FUSED}fused_rotary_position_embedding({q}, None, None, {table}, {table})")
    outcome = checker().run(call, case_id(call))
    assert outcome.verdict == "pass", outcome.message
