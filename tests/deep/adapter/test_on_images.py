from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torch import nn

from da_ref import data, deep
from da_ref.deep import DeepAdapter
from da_ref.deep.adapter.images import Images, Stored
from da_ref.deep.networks.small import seeded
from da_ref.deep.networks.split import features_and_head, split

TOKENS = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "image_size": 16}
CONFIGS = {
    "resnet": {"embedding_size": 8, "hidden_sizes": [8] * 4, "depths": [1] * 4},
    "vit": {**TOKENS, "patch_size": 8, "intermediate_size": 16},
    "dinov2": {**TOKENS, "patch_size": 8},
    "convnext": {"hidden_sizes": [8] * 4, "depths": [1] * 4},
}


def write_images(root, light):
    rng = np.random.default_rng(0)
    for channel, name in enumerate(["red", "green"]):
        (root / name).mkdir()
        for i in range(8):
            pixels = rng.uniform(0, 20, (12, 12, 3)) + 80 * np.eye(3)[channel] + light
            Image.fromarray(pixels.astype(np.uint8)).save(root / name / f"{i}.png")
    return data.image_folder(root)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("source"), light=0)


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("target"), light=np.array([150, 0, 0]))


@pytest.fixture(scope="module", params=CONFIGS)
def pretrained(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    config = transformers.AutoConfig.for_model(request.param, **CONFIGS[request.param])
    with seeded(0):
        transformers.AutoModelForImageClassification.from_config(config).save_pretrained(folder)
    return folder


def own():
    with seeded(0):
        lower = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU())
        return nn.Sequential(lower, nn.Conv2d(8, 8, 3))


def small(method=deep.MCC, **settings):
    defaults = {"backbone": own(), "size": 8, "frozen": 0.5, "steps": 4, "batch_size": 6}
    return DeepAdapter(method, **defaults | settings)


@contextmanager
def hardware(bfloat16):
    with (
        patch("torch.backends.cpu.get_cpu_capability", return_value="AVX512"),
        patch("torch.cpu.get_capabilities", return_value={"avx512_bf16": bfloat16}),
    ):
        yield


def test_the_layers_of_a_split_compute_the_whole_network_at_another_size(pretrained):
    (features, head), x = features_and_head(pretrained, 5), torch.rand(2, 3, 32, 32)
    lower, upper = split(features, None)
    torch.testing.assert_close(upper(lower(x)).flatten(1), features(x))
    assert head(features(x)).shape == (2, 5)
    assert {p for p in features.parameters() if not p.requires_grad} == set(lower.parameters())
    assert bool(len(lower)) == (features.network.config.model_type != "convnext")


def test_a_fine_tuned_model_is_saved_loaded_and_adapted(pretrained, source, target, tmp_path):
    model = small(backbone=pretrained, size=32, frozen=None, steps=2)
    proba = model.fit(source, source.labels, target).predict_proba(target)
    model.save(tmp_path)
    loaded = DeepAdapter.load(tmp_path)
    assert (loaded.adapt(target.root).predict_proba(target) != proba).any()
    np.testing.assert_array_equal(loaded.predict_proba(target), proba)
    assert list(loaded.classes_) == ["green", "red"]
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".safetensors"}


@pytest.mark.parametrize("method", [deep.MCC, deep.ADDA, deep.SHOT, deep.FixMatch, deep.FDA])
def test_only_the_upper_layers_of_a_copy_are_trained(method, source, target):
    model = small(method)
    before = deepcopy(model.backbone)
    tuned = model.fit(source, source.labels, target).network_[0][0]
    torch.testing.assert_close(model.backbone.state_dict(), before.state_dict(), rtol=0, atol=0)
    assert torch.equal(tuned[0][0].weight, before[0][0].weight)
    assert 0 < (tuned[1].weight - before[1].weight).abs().max() < 1e-3  # less than one head step


def test_frozen_layers_that_measure_each_domain_undo_a_change_of_light(source, target):
    def score(**settings):
        model = small(partial(deep.MCC, weight=0), **settings).fit(
            [source] * 2, [source.labels] * 2, target
        )
        return model.score(target, target.labels)

    assert score() == 1
    assert score(domain_statistics=False) == 0.5


def test_adapt_without_a_method_changes_only_the_statistics(source, target):
    model = small(deep.SourceOnly).fit(source, source.labels)
    adapted = model.adapt(target.root, method=None)
    for fitted, folder in [(model, source), (adapted, target)]:
        convolution, normalisation, _ = fitted.network_[0][0][0]
        mean = deep.predict(convolution, Images(folder, None, 8)).mean((0, 2, 3))
        torch.testing.assert_close(normalisation.running_mean, mean, atol=0.02, rtol=0)
    assert all(map(torch.equal, model.network_.parameters(), adapted.network_.parameters()))


def test_what_is_stored_is_what_the_final_frozen_layers_compute(pretrained, source, target):
    class Keeping(deep.MCC):
        def refresh(self, batches):
            seen.append(self(torch.cat(list(batches))))

    seen = []  # at 32 pixels, a ResNet's last map is one pixel
    model = small(Keeping, backbone=pretrained, size=32, frozen=1, augment=False, lr=1e-12)
    with hardware(bfloat16=False):
        model.fit(source, source.labels, target)
    logits = deep.predict(model.network_, Images(target, None, 32))
    torch.testing.assert_close(seen[0], logits, atol=1e-3, rtol=0)


def test_a_processor_with_bfloat16_uses_it_by_default(pretrained, source, target):
    class Noting(deep.MCC):
        def losses(self, batch):
            dtypes.append(self(batch.xt).dtype)
            return super().losses(batch)

    def fitted(bfloat16):
        model = small(Noting, backbone=pretrained, size=64, frozen=None, steps=1)
        with hardware(bfloat16):
            model.fit(source, source.labels, target)
        assert {weight.dtype for weight in model.network_.parameters()} == {torch.float32}
        return model.predict_proba(target)

    dtypes = []
    rounded, exact = fitted(True), fitted(False)
    assert dtypes == [torch.bfloat16, torch.float32]
    np.testing.assert_allclose(rounded, exact, atol=0.15)


def test_the_control_learns_nothing_from_the_target(source, target):
    models = [small(deep.SourceOnly).fit(source, source.labels, Xt) for Xt in (target, None)]
    np.testing.assert_array_equal(*(model.predict_proba(target) for model in models))


def test_frozen_layers_see_each_view_once_and_labels_stay_with_their_images(source, tmp_path):
    layers, seen = nn.Identity(), []
    layers.register_forward_hook(lambda _, x, out: seen.append(len(out)))
    images = Images(source, np.arange(16), 8, augment=True)
    plain, mirrored = images.plain(range(16)), []
    with (tmp_path / "store").open("w+b") as file, seeded(0):
        stored = Stored(images, layers, torch.device("cpu"), file)
        for x, row in (stored[i % 16] for i in range(200)):
            mirrored.append(torch.equal(x, plain[row].flip(2)))
            assert mirrored[-1] or torch.equal(x, plain[row])
    assert len(seen) == 32 and 0.3 < np.mean(mirrored) < 0.7


@pytest.mark.parametrize(("method", "frozen"), [(deep.SHOT, 0.5), (deep.FixMatch, 0)])
def test_a_killed_fit_resumes_exactly(method, frozen, source, target, tmp_path, monkeypatch):
    def fitted(**settings):
        model = small(method, frozen=frozen, steps=6, **settings)
        return model.fit(source, source.labels, target).predict_proba(target)

    def killed(self, batch, losses=method.losses):
        return 1 / 0 if batch.progress > 0.5 else losses(self, batch)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(method, "losses", killed)
        fitted(checkpoint=tmp_path / "run.pt")
    np.testing.assert_array_equal(fitted(checkpoint=tmp_path / "run.pt"), fitted())
    with pytest.raises(ValueError, match="another run"):
        fitted(checkpoint=tmp_path / "run.pt", size=10)


def test_a_checkpoint_knows_other_images_of_the_same_names_and_sizes(tmp_path):
    def fit(colours):
        for i, colour in enumerate(colours):
            Image.new("RGB", (8, 8), colour).save(tmp_path / f"{i}.bmp")
        lazy = nn.Sequential(nn.Flatten(), nn.LazyLinear(4))
        small(backbone=lazy, checkpoint=tmp_path / "run.pt").fit(tmp_path, [0, 1], tmp_path)

    fit(["red", "green"])
    fit(["red", "green"])
    with pytest.raises(ValueError, match="its source's content was"):
        fit(["green", "red"])


def test_save_replaces_an_earlier_save_and_no_other_file(pretrained, source, target, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for backbone in (pretrained, own()):
        model = small(backbone=backbone, size=32, frozen=None, steps=1)
        model.fit(source, source.labels, target).save(tmp_path)
    left = {file.name for file in tmp_path.iterdir()}
    assert left == {"notes.txt", "adapter.json", "head.safetensors", "features.safetensors"}


def test_an_own_module_is_stored_without_its_code(source, target, tmp_path):
    model = small().fit(source, source.labels, target)
    model.save(tmp_path)
    with pytest.raises(ValueError, match="Pass backbone="):
        DeepAdapter.load(tmp_path)
    loaded = DeepAdapter.load(tmp_path, own())
    np.testing.assert_array_equal(loaded.predict_proba(target), model.predict_proba(target))


def test_what_cannot_work_on_images_is_named(source, target):
    for model, labels, message in [
        (DeepAdapter(), source.labels, "need backbone="),
        (small(), source.labels[1:], "15 labels for 16 rows"),
        (small(backbone=nn.Conv2d(3, 4, 1)), source.labels, "frozen must be 0 or 1"),
        (small(size=0), source.labels, "size must be"),
        (small(size=4), source.labels, "cannot take RGB images of size=4"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            model.fit(source, labels, target)
    with pytest.raises(TypeError, match="need backbone="):
        DeepAdapter(deep.ERM).fit([source] * 2, [source.labels] * 2)
