"""Which names outside the catalog a line may call: only operators, which compute and do nothing else."""

import re

from apitest.catalog.kit.entry import CUSTOM

_NAMESPACES = re.compile(
    r"paddle(\.(Tensor|_C_ops|linalg|fft|signal|special|geometric|vision\.ops|audio\.functional|nn\.quant"
    r"|(sparse|incubate|compat)(\.nn\.functional)?|nn\.functional(\.flash_attention)?"
    r"|tensor(\.(math|linalg|logic|manipulation|creation|search|stat|random|attribute|ops))?))?"
)
# The modules that define operators. Much else can be reached through them, such as what they import.
_DEFINING = re.compile(
    r"paddle\.(tensor\.(?!to_string|array|layer_function_generator)\w+|fft|signal|vision\.ops"
    r"|(incubate\.|sparse\.|compat\.)?nn\.functional(\.\w+)*|compat|geometric(\.\w+)+|sparse\.\w+"
    r"|audio\.functional\.\w+|nn\.quant\.quantized_linear|incubate\.(operators|tensor)\.\w+"
    r"|base\.dygraph\.(generated_tensor_methods_patch|math_op_patch)|base\.libpaddle\.pir\.ops)"
)
# Words in the names of what touches files, other processes, the network, raw memory or lasting state.
_EFFECTS = re.compile(
    r"(^|_)(save|load|file|print|printoptions|seed|rng|flags|hooks?|static|compat|enable|disable|register"
    r"|default|device|guard|patch|summary|flops|dump|dlpack|mmap|memcpy|share|shared|uva|pin|cuda|backward"
    r"|apply|func|pylayer|program|run|jit|feed|fetch|parameter|global|var(?=_)|assert|check|debug|sync|wait"
    r"|barrier|comm|nccl|bkcl|xccl|distributed|dist(?=_)|dgc|push|pull|send|recv|allgather|allreduce|alltoall"
    r"|dtensor|mesh|array|builtin|strings"
    r"|reshard|engine|kernel|stream|tensorrt|autocast|tdm|pyramid|nop|depend)(_|$)"
    r"|^(ap|c|p|mp|partial|all|set|get)_"
    r"|^(broadcast|reduce|reduce_scatter|data|batch|grad|set|coalesce_tensor|shard_tensor)_?$"
)
# Where a function that takes tensors is still no operator. All the rest of Paddle should have entries.
_NO_OPERATORS = re.compile(
    r"\.(amp|asp|autograd|base|cc|cuda|device|distributed|distribution|framework|hub|inference|io|jit|onnx|optimizer"
    r"|profiler|static|xpu)\.|^paddle\.utils\.|^paddle\.audio\.\w+$"
    # These take arrays, layers or decoders, or hand out a tensor's own memory or gradient.
    r"|\.from_numpy$"
    r"|^paddle\.nn\.(utils\.)?((remove_)?weight_norm|spectral_norm|dynamic_decode)$"
    r"|^paddle\.Tensor\.(\w*grad\w*|\w*rows|data_ptr|value|create_tensor|reconstruct_from_|is_dist)$"
)


def why_never(api: str) -> str | None:
    """What the name alone tells."""
    if api == CUSTOM:
        return None
    namespace, _, name = api.rpartition(".")
    if not _NAMESPACES.fullmatch(namespace):
        return f"{api} is not in one of Paddle's operator modules, so a line may not call it"
    if name.startswith("_") or _EFFECTS.search(name):
        return f"{api} is no tensor operator, so a line may not call it"
    return None


def defines_operators(module: str) -> bool:
    return bool(_DEFINING.fullmatch(module))


def wants_an_entry(api: str) -> bool:
    """Whether a public function of this name that takes tensors is an operator. It permits nothing."""
    name = api.rpartition(".")[2]
    return not (name.startswith("_") or _EFFECTS.search(name) or _NO_OPERATORS.search(api))
