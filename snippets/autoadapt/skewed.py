"""Photographs whose classes are thinned up to 20 to 1: every pair, many draws."""

import matplotlib.pyplot as plt

from da_ref.data import embed, image_folder, office31, pacs
from da_ref.evaluate import benchmark
from da_ref.shallow import AutoAdapt

office = {d: image_folder(office31(d)) for d in ["amazon", "dslr", "webcam"]}
styles = {
    d: image_folder(pacs(d)) for d in ["art_painting", "cartoon", "photo", "sketch"]
}
SETS = {
    "Office-31, DINOv2": (office, "facebook/dinov2-small", range(5)),
    "Office-31, ResNet-50": (office, "microsoft/resnet-50", range(5)),
    "PACS, DINOv2": (styles, "facebook/dinov2-small", range(5)),
    "PACS, more draws": (styles, "facebook/dinov2-small", range(5, 15)),
}
_, ax = plt.subplots(figsize=(6.4, 4), num="runs")
print(f"{'features':<20}  baseline  AutoAdapt   worst")
for (title, (folders, network, seeds)), marker in zip(SETS.items(), "os^v"):
    domains = {name: (embed(f, network), f.labels) for name, f in folders.items()}
    board = benchmark({"AutoAdapt": AutoAdapt()}, domains, seeds, skew=20)
    before, after = board.scores[board.baseline], board.scores["AutoAdapt"]
    worst = board.worst("AutoAdapt")
    print(f"{title:<20}  {before.mean():8.3f}  {after.mean():9.3f}  {worst:+.3f}")
    ax.plot(before.ravel(), (after - before).ravel(), marker, markersize=4, label=title)
    assert board.gain("AutoAdapt").low > 0.02 and (after < before - 0.05).mean() < 0.05

ax.axhline(0, color="grey", linestyle=":")
ax.set(xlabel="accuracy of the baseline", ylabel="change with AutoAdapt")
ax.legend()
plt.show()
# tolerance: 0.01
# tolerance: 0.08 for worst
# tier: benchmark
