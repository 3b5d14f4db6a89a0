"""Pooling, unpooling and local response normalization as layers."""

from apitest.catalog.kit import other_name, thin_layer
from apitest.catalog.nn import adaptive_pooling, normalization, pooling  # noqa: F401 (their entries must come first)

_F = "nn.functional."
_WINDOWS = "kernel_size stride padding"


def _pool(name: str, of: str, takes: str, ranks: tuple[int, ...] = (1, 2, 3), inputs: str = "x") -> None:
    for rank in ranks:
        thin_layer(f"{name}{rank}D", of=f"{_F}{of}{rank}d", takes=takes, inputs=inputs)


_pool("AvgPool", "avg_pool", f"{_WINDOWS} exclusive ceil_mode", (1,))
_pool("AvgPool", "avg_pool", f"{_WINDOWS} ceil_mode exclusive divisor_override data_format", (2, 3))
_pool("MaxPool", "max_pool", f"{_WINDOWS} return_mask ceil_mode", (1,))
_pool("MaxPool", "max_pool", f"{_WINDOWS} return_mask ceil_mode data_format", (2, 3))
_pool("LPPool", "lp_pool", f"norm_type {_WINDOWS} ceil_mode data_format", (1, 2))
_pool("AdaptiveAvgPool", "adaptive_avg_pool", "output_size", (1,))
_pool("AdaptiveAvgPool", "adaptive_avg_pool", "output_size data_format", (2, 3))
_pool("AdaptiveMaxPool", "adaptive_max_pool", "output_size return_mask")
_pool("FractionalMaxPool", "fractional_max_pool", "output_size kernel_size random_u return_mask", (2, 3))
_pool("MaxUnPool", "max_unpool", f"{_WINDOWS} data_format output_size", inputs="x indices output_size")

for _rank in (1, 2, 3):
    other_name(f"nn.AdaptiveAvgPool{_rank}d", of=f"nn.AdaptiveAvgPool{_rank}D")
    other_name(f"nn.AdaptiveMaxPool{_rank}d", of=f"nn.AdaptiveMaxPool{_rank}D")
    other_name(f"nn.MaxUnpool{_rank}d", of=f"nn.MaxUnPool{_rank}D")
other_name("nn.LPPool1d", of="nn.LPPool1D")
other_name("nn.LPPool2d", of="nn.LPPool2D")

thin_layer("LocalResponseNorm", of=_F + "local_response_norm", takes="size alpha beta k data_format")
