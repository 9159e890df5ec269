"""Fine-tuning beside frozen features, with one backbone at one size."""

from functools import partial
from time import process_time

from da_ref import data, deep, shallow

net, scores, seconds = "microsoft/resnet-18", {}, {}
tuned = partial(deep.DeepAdapter, backbone=net, size=128)


def run(name, fit, *inputs):
    start, model = process_time(), fit(*inputs)
    seconds[name] = seconds.get(name, 0) + (process_time() - start) / 2
    scores.setdefault(name, []).append(model.score(inputs[-1], target.labels))
    return model


for pair in ("photo", "cartoon"), ("art_painting", "sketch"):
    source, target = (data.image_folder(data.pacs(domain)) for domain in pair)
    Xs, Xt = (data.embed(folder, net, size=128) for folder in (source, target))
    ys = source.labels
    run("frozen, source only", shallow.SourceOnly().fit, Xs, ys, Xt)
    run("frozen, unit length", shallow.UnitLength().fit, Xs, ys, Xt)
    run("frozen, AutoAdapt", shallow.AutoAdapt().fit, Xs, ys, Xt)
    control = run("tuned, source only", tuned(deep.SourceOnly).fit, source, ys, target)
    run("tuned, then statistics", partial(control.adapt, method=None), target)
    run("tuned, MCC", tuned(deep.MCC).fit, source, ys, target)

print("network, method         cartoon   sketch     mean  seconds")
for name, both in scores.items():
    print(f"{name:22}", *map("{:8.2f}".format, [*both, sum(both) / 2, seconds[name]]))

*others, statistics, mcc = (sum(both) / 2 for both in scores.values())
assert mcc > max(others) + 0.15 and mcc + 0.02 > statistics > max(others) + 0.1
# tolerance: 0.03
# tolerance: 0.05 for cartoon
# tolerance: 0.05 for sketch
# tolerance: x10 for seconds
# tier: benchmark
