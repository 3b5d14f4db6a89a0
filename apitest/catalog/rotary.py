"""Rotary position embedding."""

from __future__ import annotations

from typing import Any

from apitest.catalog.kit import (
    UNSPECIFIED,
    Args,
    Draw,
    Tensor,
    Unjudged,
    arg,
    below,
    describe,
    reference,
    refuse_if,
    torch,
    waive,
)
from apitest.catalog.kit.rules import (
    floats,
    integers,
    promoted,
    requiring,
)


def _rotation(draw: Draw) -> dict[str, Tensor]:
    """The sine and cosine of one angle for both members of each pair."""
    sin, cos = draw.specs.sin, draw.specs.cos
    if sin is None or cos is None or sin.shape != cos.shape or not sin.shape or sin.shape[-1] % 2:
        return {}
    angle = _paired(draw.uniform((*sin.shape[:-1], sin.shape[-1] // 2), -3, 3), draw.args.use_neox_rotary_style)
    return {"sin": angle.sin(), "cos": angle.cos()}


def _paired(angle: Tensor, adjacent: bool) -> Tensor:
    return angle.repeat_interleave(2, -1) if adjacent else torch.cat([angle, angle], -1)


def _positions(args: Args) -> int:
    return 1 if args.sin is None else args.sin.shape[args.sin.ndim == 4]


def _without_unallocated(outputs: Any) -> list[Any]:
    """Eager mode gives a tensor of shape [0] for an absent k or v. A gradient for it would reach a null pointer."""
    return [None if hasattr(each, "data_ptr") and each.shape == [0] else each for each in outputs]


@reference(
    "incubate.nn.functional.fused_rotary_position_embedding",
    together=requiring(
        _rotation,
        q=floats("A B _ D"),
        k=floats("A B _ D"),
        v=floats("A B _ D"),
        sin=promoted("*T D"),
        cos=promoted("*T D"),
        position_ids=integers(lambda a: "B A" if a.time_major else "A B"),
    ),
    position_ids=below(_positions),
    no_grad=waive("sin", "cos", because="the backward kernel takes the tables of angles as constant"),
    # An angle that is computed is rounded at the size of its position.
    terms=lambda args: args.q.shape[not args.time_major] ** 2 if args.sin is None and args.q.itemsize > 2 else 2,
    evaluate=_without_unallocated,
    gpu_only=True,
)
def fused_rotary_position_embedding(
    q: Tensor,
    k: Tensor | None = None,
    v: Tensor | None = None,
    sin: Tensor | None = None,
    cos: Tensor | None = None,
    position_ids: Tensor | None = None,
    use_neox_rotary_style: bool = True,
    time_major: bool = False,
    rotary_emb_base: float = 10000.0,
) -> tuple[Any, ...]:
    refuse_if(q.shape[3] % 2, "q must end in an even size")
    length, width = q.shape[not time_major], q.shape[3]
    wide = torch.promote_types(q.dtype, torch.float32)
    if sin is None or cos is None:
        refuse_if(position_ids is not None or not use_neox_rotary_style, "this needs sin and cos")
        rates = rotary_emb_base ** -(torch.arange(0, width, 2, dtype=wide, device=q.device) / width)
        angle = _paired(torch.arange(length, device=q.device)[:, None] * rates, True)
        sin, cos = angle.sin(), angle.cos()
    refuse_if(sin.ndim not in (2, 4), "sin and cos must have two dimensions or four")
    if sin.ndim == 4 and (sin.shape[0], sin.shape[2]) != (1, 1):
        raise Unjudged("only one table of angles for all batches and heads is documented")
    tables = torch.stack([sin, cos]).to(wide).flatten(1, -2)
    refuse_if(position_ids is None and tables.shape[1] != length, "sin and cos must have one row for each position")
    tables = (tables[:, None] if position_ids is None else tables[:, position_ids]).unsqueeze(3)
    sines, cosines = tables.transpose(1, 2) if time_major else tables

    def rotated(x: Tensor) -> Tensor:
        if use_neox_rotary_style:
            turned = torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2)
        else:
            turned = torch.cat([-x[..., width // 2 :], x[..., : width // 2]], -1)
        return (x * cosines + turned * sines).to(x.dtype)

    return tuple(UNSPECIFIED if x is None else rotated(x) for x in (q, k, v))


describe(
    "incubate.nn.functional.fused_rotary_position_embedding",
    **dict.fromkeys("qkv", "N L H 2*D"),
    **dict.fromkeys(("sin", "cos"), arg.always("1 L 1 2*D")),
    position_ids=arg.typed("N L", "int64"),
    time_major=arg.never,
    rotary_emb_base=arg.never,
)
