"""What a family of the catalog, or a plugin, is written with. docs/reference/catalog.md shows how."""

from apitest.cases.model import TensorSpec
from apitest.catalog.kit import arg
from apitest.catalog.kit.domains import (
    above,
    admits,
    any_finite,
    anything,
    axes,
    below,
    between,
    constant,
    distinct,
    distributions,
    each_element,
    each_matrix,
    indices,
    nonzero,
    normal,
    one_of,
    positive,
    positive_definite,
    probabilities,
    sparse,
    usually,
    well_conditioned,
)
from apitest.catalog.kit.draw import Domain, Draw
from apitest.catalog.kit.dtypes import dtype_named, floating, inexact, promote
from apitest.catalog.kit.entry import UNSPECIFIED, Args
from apitest.catalog.kit.lazy import F, Tensor, torch
from apitest.catalog.kit.objects import Part, layer, method, optimizer, part, thin_layer
from apitest.catalog.kit.registry import custom_operator, describe, other_name, reference, same
from apitest.catalog.kit.signals import Refused, Unjudged, refuse_if
from apitest.catalog.kit.sizes import broadcast, broadcast_numel, numel
from apitest.catalog.kit.statistics import ENOUGH, follows, happens, normal_cdf, samples, uniform_cdf
from apitest.catalog.kit.trial import Trial
from apitest.catalog.kit.waivers import OTHER_C_OP, float_attributes, waive

__all__ = [
    "ENOUGH",
    "OTHER_C_OP",
    "UNSPECIFIED",
    "Args",
    "Domain",
    "Draw",
    "F",
    "Part",
    "Refused",
    "Tensor",
    "TensorSpec",
    "Trial",
    "Unjudged",
    "above",
    "admits",
    "any_finite",
    "anything",
    "arg",
    "axes",
    "below",
    "between",
    "broadcast",
    "broadcast_numel",
    "constant",
    "custom_operator",
    "describe",
    "distinct",
    "distributions",
    "dtype_named",
    "each_element",
    "each_matrix",
    "float_attributes",
    "floating",
    "follows",
    "happens",
    "indices",
    "inexact",
    "layer",
    "method",
    "nonzero",
    "normal",
    "normal_cdf",
    "numel",
    "one_of",
    "optimizer",
    "other_name",
    "part",
    "positive",
    "positive_definite",
    "probabilities",
    "promote",
    "reference",
    "refuse_if",
    "same",
    "samples",
    "sparse",
    "thin_layer",
    "torch",
    "uniform_cdf",
    "usually",
    "waive",
    "well_conditioned",
]
