"""A fitted `DeepAdapter` as a folder of safetensors and JSON files, which can run no code."""

import json
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, load_model, save_file, save_model
from torch import nn

from da_ref import deep
from da_ref.data.backbone import Backbone
from da_ref.deep.adapter.on_features import features_for
from da_ref.deep.networks.split import Direction, load_backbone

FORMAT = 1
SETTINGS, HEAD, FEATURES = "adapter.json", "head.safetensors", "features.safetensors"
BACKBONE = {"config.json", "model.safetensors", "preprocessor_config.json"}
ARGUMENTS = ("size", "frozen", "augment", "domain_statistics", "steps", "batch_size", "lr")
LEARNT = ("size_", "n_features_in_")
PLAIN = str | bool | int | float | None


def save(model: Any, folder: Path) -> None:
    """Store a fitted adapter."""
    if model.preprocess is not None:
        raise ValueError("JSON cannot hold a preprocess= step: store this model with pickle.")
    arguments = {name: np.array(getattr(model, name)).item() for name in ARGUMENTS}
    if isinstance(model.backbone, str | os.PathLike):
        arguments["backbone"] = os.fspath(model.backbone)
    if isinstance(model.random_state, int | np.integer):
        arguments["random_state"] = int(model.random_state)
    names = getattr(model, "feature_names_in_", None)
    settings = {
        "method": _describe(model.method),
        "arguments": arguments,
        "learnt": {name: int(getattr(model, name)) for name in LEARNT if hasattr(model, name)},
        "classes": {"values": model.classes_.tolist(), "dtype": model.classes_.dtype.str},
        "columns": None if names is None else names.tolist(),
    }
    _write(folder, model.network_, settings)


def load(cls: type[Any], folder: Path, backbone: nn.Module | None) -> Any:
    """The adapter that `save` stored."""
    network, settings = _read(folder, backbone)
    model = cls(_method(settings["method"]), **{"backbone": backbone, **settings["arguments"]})
    model.network_, classes = network, settings["classes"]
    model.classes_ = np.array(classes["values"], dtype=classes["dtype"])
    for name in set(LEARNT) & set(settings["learnt"]):
        setattr(model, name, settings["learnt"][name])
    if settings["columns"] is not None:
        model.feature_names_in_ = np.fromiter(settings["columns"], dtype=object)
    return model


def _describe(method: Any) -> dict[str, Any] | None:
    """A method of this package with plain settings. Others are left out: only `fit` needs them."""
    kind, options = getattr(method, "func", method), getattr(method, "keywords", {})
    ours = getattr(deep, getattr(kind, "__name__", ""), None) is kind is not None
    plain = all(isinstance(value, PLAIN) for value in options.values())
    return {"name": kind.__name__, "options": options} if ours and plain else None


def _method(stored: dict[str, Any] | None) -> Any:
    if stored is None:
        return None
    kind = getattr(deep, stored["name"])
    return partial(kind, **stored["options"]) if stored["options"] else kind


def _write(folder: Path, network: Any, settings: dict[str, Any]) -> None:
    """Store `Sequential(features, head)`. An earlier save gives way only once this one is whole."""
    features, head = network
    kind = "transformers" if isinstance(features[0], Backbone) else "module"
    kind = kind if isinstance(features[1], Direction) else "rows"
    earlier = _files(_settings(folder)["network"]) if (folder / SETTINGS).exists() else set()
    if taken := [name for name in sorted(_files(kind) - earlier) if (folder / name).exists()]:
        raise FileExistsError(f"folder: {folder} holds another {taken[0]}. Choose a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".saving.", dir=folder) as name:  # it may be a mounted volume
        new = Path(name)
        if kind == "transformers":
            _write_backbone(new, features[0])
        else:
            save_model(features, str(new / FEATURES))
        save_file(head.state_dict(), new / HEAD)
        text = json.dumps({"format": FORMAT, "network": kind, **settings}, indent=1)
        (new / SETTINGS).write_text(text, encoding="utf-8")
        for file in new.iterdir():
            file.replace(folder / file.name)
    for name in earlier - _files(kind):
        (folder / name).unlink(missing_ok=True)


def _files(kind: str) -> set[str]:
    return {SETTINGS, HEAD, *(BACKBONE if kind == "transformers" else [FEATURES])}


def _settings(folder: Path) -> dict[str, Any]:
    if not (folder / SETTINGS).is_file():
        raise FileNotFoundError(f"folder: {folder} holds no {SETTINGS}, so save did not write it.")
    try:
        settings = json.loads((folder / SETTINGS).read_text(encoding="utf-8"))
        version = settings["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{folder / SETTINGS} is damaged, or save did not write it.") from error
    if version != FORMAT:
        raise ValueError(
            f"folder: {folder} has format {version!r}, and this version of da_ref reads {FORMAT}. "
            "Upgrade da_ref."
        )
    return settings


def _read(folder: Path, backbone: nn.Module | None) -> tuple[nn.Sequential, dict[str, Any]]:
    """The network and the settings that `_write` stored."""
    settings = _settings(folder)
    kind = settings["network"]
    if (kind == "module") != (backbone is not None):
        raise ValueError(
            "Pass backbone= if, and only if, the model was trained on a module of your own: the "
            "folder holds that module's weights, but not its code."
        )
    with torch.random.fork_rng([]):
        if kind == "transformers":
            features = nn.Sequential(load_backbone(folder), Direction())
        else:
            features = _read_features(folder, backbone)
        weights = load_file(folder / HEAD)
        classes, width = weights["weight"].shape
        head = nn.Linear(width, classes)
    head.load_state_dict(weights)
    return nn.Sequential(features, head).eval(), settings


def _read_features(folder: Path, backbone: nn.Module | None) -> nn.Sequential:
    if backbone is None:
        weights = load_file(folder / FEATURES)
        columns, width = weights["0.basis"].shape
        features = features_for(columns, width, bool(weights["0.unit"]))
    else:
        features = nn.Sequential(load_backbone(backbone), Direction())
    load_model(features, folder / FEATURES)
    return features


def _write_backbone(folder: Path, backbone: Backbone) -> None:
    """In the library's own format, which it goes on reading when it renames its layers."""
    weights = {
        name: weight
        for name, weight in backbone.network.state_dict().items()
        if backbone.trained_pooler or "pooler" not in name
    }
    backbone.network.save_pretrained(folder, state_dict=weights)
    size, mean, std, bgr = backbone.inputs
    inputs = {"size": size, "image_mean": mean, "image_std": std, "do_normalize": True}
    text = json.dumps({**inputs, "do_flip_channel_order": bgr})
    (folder / "preprocessor_config.json").write_text(text, encoding="utf-8")
