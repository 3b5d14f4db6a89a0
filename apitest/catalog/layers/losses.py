"""Losses and distances as layers without parameters."""

from apitest.catalog.kit import other_name, thin_layer
from apitest.catalog.nn import class_losses, losses, normalization, sequence_losses  # noqa: F401 (entered first)

_F = "nn.functional."


def _loss(name: str, of: str, takes: str, inputs: str = "input label") -> None:
    thin_layer(name, of=_F + of, takes=takes, inputs=inputs)


_loss("BCELoss", "binary_cross_entropy", "weight reduction")
_loss("BCEWithLogitsLoss", "binary_cross_entropy_with_logits", "weight reduction pos_weight", "logit label")
_loss("CosineEmbeddingLoss", "cosine_embedding_loss", "margin reduction", "input1 input2 label")
_loss("CrossEntropyLoss", "cross_entropy", "weight ignore_index reduction soft_label axis use_softmax label_smoothing")
_loss(
    "CTCLoss", "ctc_loss", "blank reduction zero_infinity", "log_probs labels input_lengths label_lengths norm_by_times"
)
_loss("GaussianNLLLoss", "gaussian_nll_loss", "full epsilon reduction", "input label variance")
_loss("HingeEmbeddingLoss", "hinge_embedding_loss", "margin reduction")
_loss("KLDivLoss", "kl_div", "reduction log_target")
_loss("L1Loss", "l1_loss", "reduction")
_loss("MarginRankingLoss", "margin_ranking_loss", "margin reduction", "input other label")
_loss("MSELoss", "mse_loss", "reduction")
_loss("MultiLabelMarginLoss", "multi_label_margin_loss", "reduction")
_loss("MultiLabelSoftMarginLoss", "multi_label_soft_margin_loss", "weight reduction")
_loss("MultiMarginLoss", "multi_margin_loss", "p margin weight reduction")
_loss("NLLLoss", "nll_loss", "weight ignore_index reduction")
_loss("PoissonNLLLoss", "poisson_nll_loss", "log_input full epsilon reduction")
_loss("RNNTLoss", "rnnt_loss", "blank fastemit_lambda reduction", "input label input_lengths label_lengths")
_loss("SmoothL1Loss", "smooth_l1_loss", "reduction delta is_huber")
_loss("SoftMarginLoss", "soft_margin_loss", "reduction")
_loss("TripletMarginLoss", "triplet_margin_loss", "margin p epsilon swap reduction", "input positive negative")
_loss(
    "TripletMarginWithDistanceLoss",
    "triplet_margin_with_distance_loss",
    "distance_function margin swap reduction",
    "input positive negative",
)
other_name("nn.HuberLoss", of="nn.SmoothL1Loss")

thin_layer("CosineSimilarity", of=_F + "cosine_similarity", takes="axis eps", inputs="x1 x2")
thin_layer("PairwiseDistance", of=_F + "pairwise_distance", takes="p epsilon keepdim", inputs="x y")
