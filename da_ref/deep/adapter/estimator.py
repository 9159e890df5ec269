"""A deep method with the interface of the fixed-feature estimators."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted
from torch import nn

from da_ref._folds import generator
from da_ref._sources import is_several
from da_ref._validation import check_count
from da_ref.data.backbone import Backbone, default_device
from da_ref.deep.adapter import on_features, storage
from da_ref.deep.adapter.folders import as_folder, is_folder, labelled_folders
from da_ref.deep.adapter.images import Images
from da_ref.deep.adapter.on_images import CHUNK, FineTuning, normalises
from da_ref.deep.adapter.training import MethodFactory, method_class
from da_ref.deep.networks.split import check_size, load_backbone
from da_ref.deep.self_training.mcc import MCC
from da_ref.deep.self_training.shot import SHOT
from da_ref.deep.training.inference import predict
from da_ref.deep.training.state import own_state
from da_ref.shallow.base import Adapter

OWN_SIZE = 224  # for a module of the caller's, which states no size


class DeepAdapter(Adapter):
    """Train a deep method with one call, on fixed features or on folders of images.

    On features it trains a small network. With a `backbone` it fine-tunes that. Either way the
    head starts as logistic regression on the source, and every class counts the same.
    `DeepAdapter(deep.SourceOnly)` is the control: the same network and steps, without adapting.

    Args:
        method: A class such as `MCC`; with other settings, `partial(MCC, weight=2)`.
        backbone: A `transformers` model's name or folder, or your own module from images
            (n, 3, size, size) in [0, 1] to features. It is copied.
        size: The side to which images are resized. By default the backbone's own, or 224.
        frozen: The share of the backbone's blocks that is not trained, and so computed once. By
            default 0.75 for a ResNet, a ViT or DINOv2, and 0 for any other network.
        augment: Whether to mirror images, and to crop those that are not computed once. Switch
            it off if a mirror changes the class, as for digits.
        domain_statistics: Whether frozen batch-normalisation layers measure each domain anew.
        steps: By default 150 on features and 40 on images.
        batch_size: Rows per domain and step; by default 64 on features and 32 on images.
        lr: The learning rate; by default 0.0005 on features and 0.001 on images. A backbone gets
            0.3 of it, or 0.03 if it has no batch normalisation. A stage with an optimiser of its
            own, as in ADDA, CyCADA and PixelDA, keeps that method's rates.
        device: By default a GPU, if there is one and the inputs are images.
        checkpoint: A file to save the run in. If it exists, `fit` goes on from there.
        preprocess: For features: a transformer, fitted on the source and applied to all rows.
        random_state: Fixes the run.

    Attributes:
        classes_: The source's labels, sorted: the order of the logits.
        network_: `nn.Sequential(features, head)`, on the CPU: from target inputs to logits.
        size_: The side of the images, if there is a backbone.
    """

    estimator = None  # the head takes the place of a scikit-learn classifier
    _min_rows = 1
    _reads_source = True

    def __init__(
        self,
        method: MethodFactory = MCC,
        backbone: str | os.PathLike[str] | nn.Module | None = None,
        *,
        size: int | None = None,
        frozen: float | None = None,
        augment: bool = True,
        domain_statistics: bool = True,
        steps: int | None = None,
        batch_size: int | None = None,
        lr: float | None = None,
        device: str | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        preprocess: Any = None,
        random_state: Any = None,
    ) -> None:
        self.method, self.backbone, self.size, self.frozen = method, backbone, size, frozen
        self.augment, self.domain_statistics = augment, domain_statistics
        self.steps, self.batch_size, self.lr = steps, batch_size, lr
        self.device, self.checkpoint = device, checkpoint
        self.preprocess, self.random_state = preprocess, random_state

    def fit(self, Xs: Any, ys: Any, Xt: Any = None) -> Self:
        """Train on the source and adapt to the target. If that fails, the model is left unfitted.

        Args:
            Xs: Source rows; with a backbone, an image folder or its path. Or a list of sources.
            ys: Their labels, of any one type; or a list of these, one for each source.
            Xt: The unlabelled target, of the same kind. A method that uses none needs none.

        Returns:
            The model itself.
        """
        with self._fitting():
            if Xt is None and (kind := method_class(self.method)).uses_target:
                raise ValueError(f"{kind.__name__} needs a target, Xt.")
            settings = self._settings(self.checkpoint)
            train = self._fit_features if self.backbone is None else self._fit_images
            with own_state(torch.device("cpu"), settings["seed"]):
                self.network_ = train(Xs, ys, Xt, settings)
        return self

    def adapt(
        self,
        Xt: Any,
        method: MethodFactory | None = SHOT,
        *,
        checkpoint: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Adapt a fitted or loaded model to a target, with no source data.

        Args:
            Xt: The unlabelled target: rows, or an image folder or its path.
            method: A source-free method. None trains nothing, and only gives every
                batch-normalisation layer of the backbone the target's statistics.
            checkpoint: A file to save this run in, and to go on from.

        Returns:
            A new model. This one is left as it is.
        """
        check_is_fitted(self)
        if method is not None and (kind := method_class(method)).uses_source:
            raise ValueError(f"{kind.__name__} needs the source: use fit, or a method like SHOT.")
        if method is None and not normalises(self.network_):
            raise ValueError("This network has no batch normalisation to measure: pass a method.")
        settings = self._settings(checkpoint)
        with own_state(torch.device("cpu"), settings["seed"]):
            model = deepcopy(self)
            if method is None:
                self._tuning().measure(model.network_, [Images(Xt, None, self.size_)])
                model.network_.cpu()
            elif not hasattr(self, "size_"):
                on_features.adapt_network(method, model.network_, self._check_rows(Xt), **settings)
            else:
                backbone, head = model.network_.get_submodule("0.0"), model.network_[1]
                model.network_ = self._tuning().run(
                    method, backbone, head, [], np.zeros(0, int), as_folder(Xt, "Xt"), **settings
                )
        return model

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Store the network, the class names and the preprocessing, as safetensors and JSON.

        Args:
            folder: It is made if need be. An earlier save in it is replaced, and no other file is.
        """
        check_is_fitted(self)
        storage.save(self, Path(folder).expanduser().resolve())

    @classmethod
    def load(cls, folder: str | os.PathLike[str], backbone: nn.Module | None = None) -> Self:
        """Open what `save` stored. Nothing is downloaded, and no stored code is run.

        Args:
            folder: The folder.
            backbone: If the model was trained on your own module: one of the same form.

        Returns:
            A fitted model that predicts what the saved one did.
        """
        return storage.load(cls, Path(folder).expanduser().resolve(), backbone)

    def _fit_features(self, Xs: Any, ys: Any, Xt: Any, settings: Any) -> nn.Sequential:
        if any(map(is_folder, [Xt, *(Xs[:1] if isinstance(Xs, list | tuple) else [Xs])])):
            raise TypeError("Images need backbone=, such as backbone='microsoft/resnet-18'.")
        stand_in = Xs[0] if is_several(Xs) else Xs
        source, codes, target = self._prepare(Xs, ys, stand_in if Xt is None else Xt)
        domains = self._split_sources(source), codes, None if Xt is None else target
        return on_features.fit_network(self.method, *domains, **settings)

    def _fit_images(self, Xs: Any, ys: Any, Xt: Any, settings: Any) -> nn.Sequential:
        if self.preprocess is not None:
            raise ValueError("preprocess is for features, and cannot be used with a backbone.")
        sources, self.classes_, codes = labelled_folders(Xs, ys)
        target = None if Xt is None else as_folder(Xt, "Xt")
        backbone = load_backbone(self.backbone)
        own = backbone.size if isinstance(backbone, Backbone) else OWN_SIZE
        self.size_ = check_size(backbone, own if self.size is None else self.size)
        return self._tuning().run(self.method, backbone, None, sources, codes, target, **settings)

    def _check_rows(self, X: Any) -> np.ndarray:
        """Checked rows; of images, their logits, which take less memory than features."""
        check_is_fitted(self)
        if not hasattr(self, "size_"):
            return super()._check_rows(X)
        device = self._tuning().device
        network = self.network_ if device.type == "cpu" else deepcopy(self.network_).to(device)
        return predict(network, Images(as_folder(X, "X"), None, self.size_), CHUNK).double().numpy()

    def _logits(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self, "size_"):
            return X
        features, head = self.network_
        trained = nn.Sequential(features[1], head)  # type: ignore[index]
        return predict(trained, on_features.project(features, X), len(X)).double().numpy()

    def _tuning(self) -> FineTuning:
        device = default_device() if self.device is None else torch.device(self.device)
        return FineTuning(self.size_, self.frozen, self.augment, self.domain_statistics, device)

    def _settings(self, checkpoint: Any) -> dict[str, Any]:
        """The arguments for `deep.fit`; those left as None fall to the defaults."""
        given = {name: getattr(self, name) for name in ("steps", "batch_size", "lr", "device")}
        if self.steps is not None:
            check_count(self.steps, "steps")
        return {
            **{name: value for name, value in given.items() if value is not None},
            "seed": int(generator(self.random_state).integers(2**31)),
            "checkpoint": checkpoint,
            "progress": self.backbone is not None,
        }
