"""Between dtypes, and between complex numbers and their parts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from apitest.catalog.fitting import common_shape, one_dtype
from apitest.catalog.kit import (
    Args,
    Draw,
    Tensor,
    TensorSpec,
    arg,
    broadcast,
    describe,
    dtype_named,
    inexact,
    numel,
    positive,
    reference,
    refuse_if,
    same,
    torch,
    usually,
)

_EXACT: dict[str, Any] = {"elementwise": True, "exact": True}


def _converting(target: Callable[[Args], torch.dtype]) -> dict[str, Any]:
    """An integer or a float8 has no documented value for a float that is out of its range, or not finite."""

    def values(draw: Draw, spec: TensorSpec) -> Tensor:
        dtype, x = target(draw.args), draw.anything(spec)
        if dtype == torch.bool:
            return x if x.dtype.itemsize == 1 and inexact(x.dtype) else x.masked_fill_(draw.chance(spec, 0.4), 0)
        if x.is_floating_point() and x.itemsize > 1 and (dtype.itemsize == 1 or not inexact(dtype)):
            most = (torch.finfo if inexact(dtype) else torch.iinfo)(dtype).max
            x = x.where(x.abs() < min(most, torch.finfo(x.dtype).max), x.sign())
        return x.abs() if inexact(x.dtype) and not dtype.is_signed else x

    def together(draw: Draw) -> dict[str, Tensor]:
        dtype = target(draw.args)
        bounded = dtype != torch.bool and (dtype.itemsize == 1 or not inexact(dtype))
        # What is made here gets no special values.
        return {"x": values(draw, draw.specs.x)} if bounded and inexact(dtype_named(draw.specs.x.dtype)) else {}

    return {"x": usually(values), "together": together, "size": lambda args: numel(args.x), **_EXACT}


def _convert(x: Tensor, dtype: torch.dtype) -> Tensor:
    if x.is_complex() and not (dtype.is_complex or dtype == torch.bool):
        return x.real.to(dtype, copy=True)
    return x.to(dtype)


@reference("cast", "Tensor.astype", **_converting(lambda args: args.dtype))
def cast(x: Tensor, dtype: torch.dtype) -> Tensor:
    return _convert(x, dtype)


@reference("Tensor.type_as", **_converting(lambda args: args.other.dtype))
def type_as(x: Tensor, other: Tensor) -> Tensor:
    return _convert(x, other.dtype)


def _method(dtype: str, *names: str) -> None:
    options = _converting(lambda args: dtype_named(dtype))
    reference(*(f"Tensor.{name}" for name in (dtype, *names)), **options)(lambda x: _convert(x, dtype_named(dtype)))


_method("bool")
_method("uint8", "byte")
_method("int8", "char")
_method("int16", "short")
_method("int32", "int")
_method("int64", "long")
_method("bfloat16")
_method("float16", "half")
_method("float32", "float")
_method("float64", "double")
_method("complex64", "cfloat")
_method("complex128", "cdouble")

same("real", **_EXACT)


@reference("conj", **_EXACT)
def conj(x: Tensor) -> Tensor:
    return x.conj().clone()


def _complex(x: Tensor) -> Tensor:
    refuse_if(not x.is_complex(), "x must be complex")
    return x


@reference("imag", **_EXACT)
def imag(x: Tensor) -> Tensor:
    return _complex(x).imag


@reference("as_real", "view_as_real", exact=True, view=True)
def as_real(x: Tensor) -> Tensor:
    return torch.view_as_real(_complex(x))


def _check_parts(*parts: Tensor) -> None:
    refuse_if(any(each.dtype not in (torch.float32, torch.float64) for each in parts), "float32 or float64 is needed")
    one_dtype(*parts)
    common_shape(*[each.shape for each in parts])


@reference("complex", size=broadcast("real", "imag"), **_EXACT)
def from_parts(real: Tensor, imag: Tensor) -> Tensor:
    _check_parts(real, imag)
    return torch.complex(real, imag)


@reference("as_complex", "view_as_complex", exact=True, view=True)
def as_complex(x: Tensor) -> Tensor:
    refuse_if(x.shape[-1:] != (2,), "the last dimension must be 2")
    _check_parts(x)
    # Convention: the result is a view, so Paddle's kernel and Torch both demand this by name; the docstring is silent.
    refuse_if(x.numel() and x.stride(-1) != 1, "the two parts must lie side by side")
    paired = x.stride(-1) == 1 and not any(step % 2 for step in (x.storage_offset(), *x.stride()[:-1]))
    return torch.view_as_complex(x) if paired else torch.complex(x[..., 0], x[..., 1])


@reference("polar", abs=positive, elementwise=True, size=broadcast("abs", "angle"))
def polar(abs: Tensor, angle: Tensor) -> Tensor:
    _check_parts(abs, angle)
    return torch.complex(abs * angle.cos(), abs * angle.sin())


describe("cast", dtype=arg.any_dtype)
describe("Tensor.type_as", other=arg.typed("_", *arg.DTYPES))
describe("real", "imag", "as_real", dtypes=arg.COMPLEX)
describe("as_complex", x="* 2")
describe("complex", real="~S", imag="~S")
describe("polar", abs="~S", angle="~S")
