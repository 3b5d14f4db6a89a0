"""Builds a Torch module from an installed library's own code: nothing is downloaded, nothing remote is run."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch


def settings(bundle: Path, name: str = "config.json") -> dict[str, Any]:
    path = bundle / name
    return json.loads(path.read_bytes()) if path.exists() else {}


def build(
    bundle: Path,
    weights: Path | None,
    first_round: bool,
    log: Callable[[str], None],
    architecture: str | None,
    config: dict[str, Any] | None,
    arguments: dict[str, Any],
) -> Any:
    config = {**settings(bundle), **(config or {})}
    if architecture:
        library, _, name = architecture.partition(":")
    elif "model_type" in config:
        library, name = "transformers", (config.get("architectures") or ["AutoModel"])[0]
    elif "architecture" in config:
        library, name = "timm", config["architecture"]
    else:
        raise ValueError("nothing says what to build: set model.architecture in the spec, as in timm:resnet18")
    if library == "transformers":
        model, unloaded = _transformers(name, {**config, **arguments}, weights)
    else:
        model = _timm(name, config, arguments) if library == "timm" else _torchvision(name, arguments)
        unloaded = _load_what_fits(model, weights) if weights else []
    if unloaded:
        # A new head is what `arguments` or another class is for; half a model left random is a mistake.
        asked_for = first_round and (arguments or (library == "transformers" and architecture))
        if not asked_for or 2 * len(unloaded) > len(model.state_dict()):
            raise ValueError(f"the weights do not fit {name}: {len(unloaded)} are lacking, as {unloaded[:3]}")
        log(f"apitest: these start at random, since the weights have none that fit: {', '.join(unloaded)}")
    return model


def _transformers(name: str, config: dict[str, Any], weights: Path | None) -> tuple[Any, list[str]]:
    import transformers

    kind: Any = getattr(transformers, name, None)
    if config.get("model_type") not in transformers.CONFIG_MAPPING or not hasattr(kind, "from_pretrained"):
        raise ValueError(
            f"transformers {transformers.__version__} has no {name} of the model_type "
            f"{config.get('model_type')!r}, and a bundle's own code is never run"
        )
    # Either could name code on a hub.
    config = {key: value for key, value in config.items() if "auto_map" not in key and "_implementation" not in key}
    if "num_labels" in config and len(config.get("id2label", ())) != config["num_labels"]:
        config = {key: value for key, value in config.items() if key not in ("id2label", "label2id")}
    made = transformers.CONFIG_MAPPING[config["model_type"]].from_dict(config)
    if weights is None:
        return (kind.from_config(made) if name.startswith("Auto") else kind(made)), []
    transformers.logging.disable_progress_bar()
    model, found = kind.from_pretrained(
        weights.parent,
        config=made,
        trust_remote_code=False,
        use_safetensors=True,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
    )
    misfits = [each if isinstance(each, str) else each[0] for each in found["mismatched_keys"]]
    return model, sorted([*found["missing_keys"], *misfits])


def _timm(name: str, config: dict[str, Any], arguments: dict[str, Any]) -> Any:
    import timm

    if not timm.is_model(name):  # Which also keeps out its hf-hub: names.
        raise ValueError(f"timm {timm.__version__} has no model {name!r}")
    stated = {key: config[key] for key in ("num_classes", "global_pool") if key in config}
    return timm.create_model(name, pretrained=False, **{**stated, **config.get("model_args", {}), **arguments})


def _torchvision(name: str, arguments: dict[str, Any]) -> Any:
    import inspect

    from torchvision.models import get_model_builder

    builder = get_model_builder(name)
    # Detection and segmentation models would download their backbones.
    none = {key: None for key in ("weights", "weights_backbone") if key in inspect.signature(builder).parameters}
    return builder(**{**arguments, **none})


def _load_what_fits(model: torch.nn.Module, weights: Path) -> list[str]:
    from safetensors.torch import load_file

    wanted = model.state_dict()
    fitting = {
        name: tensor
        for name, tensor in load_file(weights).items()
        if name in wanted and tensor.shape == wanted[name].shape
    }
    return list(model.load_state_dict(fitting, strict=False).missing_keys)
