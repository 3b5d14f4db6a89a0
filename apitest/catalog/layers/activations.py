"""Activations and dropout as layers."""

from apitest.catalog import dropout  # noqa: F401 (its entries must come first)
from apitest.catalog.kit import thin_layer
from apitest.catalog.nn import activations  # noqa: F401

_F = "nn.functional."

thin_layer("Softplus", of=_F + "softplus", takes="beta threshold")
thin_layer("Softmax", of=_F + "softmax", takes="axis")
thin_layer("Dropout", of=_F + "dropout", takes="p inplace axis mode")
