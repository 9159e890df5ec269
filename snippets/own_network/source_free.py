"""Ship a model, adapt it where the source images are not, and export it."""

from tempfile import TemporaryDirectory

import torch

from da_ref import data, deep

with TemporaryDirectory() as folder:
    source = data.image_folder(data.pacs("photo"))
    maker = deep.DeepAdapter(deep.SourceOnly, "microsoft/resnet-18", size=96, steps=20)
    maker.fit(source, source.labels).save(folder)
    shipped = deep.DeepAdapter.load(folder)  # from here on, nothing reads the source

target = data.image_folder(data.pacs("cartoon"))
adapted = shipped.adapt(target)
models = shipped, shipped.adapt(target, method=None), adapted
before, measured, after = (model.score(target, target.labels) for model in models)
print(f"accuracy: shipped {before:.2f}, statistics {measured:.2f}, SHOT {after:.2f}")

images = torch.rand(4, 3, 96, 96, generator=torch.Generator().manual_seed(0))
any_batch = [{0: torch.export.Dim.DYNAMIC}]
program = torch.export.export(adapted.network_, (images,), dynamic_shapes=any_batch)
logits = program.module()(images[:3])  # torch.export.save(program, path) stores it
print("order of the exported logits:", *adapted.classes_)

assert after > before + 0.15
assert torch.allclose(logits, deep.predict(adapted.network_, images[:3]), atol=1e-3)
# tolerance: 0.03
# tier: benchmark
