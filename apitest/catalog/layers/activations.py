"""Activations and dropout as layers."""

from apitest.catalog import dropout  # noqa: F401 (its entries must come first)
from apitest.catalog.kit import other_name, thin_layer
from apitest.catalog.kit.rules import floats
from apitest.catalog.nn import activations  # noqa: F401

_F = "nn.functional."

for _name in ("Hardswish", "Mish", "ReLU", "ReLU6", "Sigmoid", "Softsign", "Swish", "Tanh", "Tanhshrink"):
    thin_layer(_name, of=_F + _name.lower())
thin_layer("CELU", of=_F + "celu", takes="alpha")
thin_layer("ELU", of=_F + "elu", takes="alpha")
thin_layer("GELU", of=_F + "gelu", takes="approximate")
thin_layer("GLU", of=_F + "glu", takes="axis")
thin_layer("Hardshrink", of=_F + "hardshrink", takes="threshold")
thin_layer("Hardsigmoid", of=_F + "hardsigmoid", slope=1 / 6)
thin_layer("Hardtanh", of=_F + "hardtanh", takes="min max")
thin_layer("LeakyReLU", of=_F + "leaky_relu", takes="negative_slope")
thin_layer("LogSigmoid", of=_F + "log_sigmoid")
thin_layer("LogSoftmax", of=_F + "log_softmax", takes="axis")
thin_layer("Maxout", of=_F + "maxout", takes="groups axis")
thin_layer("RReLU", of=_F + "rrelu", takes="lower upper")
thin_layer("SELU", of=_F + "selu", takes="scale alpha")
thin_layer("Silu", of=_F + "silu", takes="inplace")
thin_layer("Softmax", of=_F + "softmax", takes="axis")
thin_layer("Softmax2D", of=_F + "softmax", axis=-3, rules={"x": floats("N C H W|C H W")})
thin_layer("Softplus", of=_F + "softplus", takes="beta threshold")
thin_layer("Softshrink", of=_F + "softshrink", takes="threshold")
thin_layer("ThresholdedReLU", of=_F + "thresholded_relu", takes="threshold value")
other_name("nn.SiLU", of="nn.Silu")

thin_layer("Dropout", of=_F + "dropout", takes="p inplace axis mode")
thin_layer("Dropout2D", of=_F + "dropout2d", takes="p data_format")
thin_layer("Dropout3D", of=_F + "dropout3d", takes="p data_format")
thin_layer("AlphaDropout", of=_F + "alpha_dropout", takes="p")
thin_layer("FeatureAlphaDropout", of=_F + "feature_alpha_dropout", takes="p")
