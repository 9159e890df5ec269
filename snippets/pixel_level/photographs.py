"""FDA and FixMatch fine-tune a ResNet-18 on small photographs, for a few steps."""

from da_ref.data import image_folder, pacs
from da_ref.deep import FDA, DeepAdapter, FixMatch, SourceOnly

source, target = image_folder(pacs("photo")), image_folder(pacs("cartoon"))
# Both options are off so that the three methods differ in nothing but their losses.
recipe = {"augment": False, "domain_statistics": False, "size": 80, "steps": 30}

plain, measured = {}, {}
print("method      as trained  then statistics")
for method in SourceOnly, FDA, FixMatch:
    model = DeepAdapter(method, "microsoft/resnet-18", **recipe)
    model.fit(source, source.labels, target)
    plain[method] = model.score(target, target.labels)
    measured[method] = model.adapt(target, method=None).score(target, target.labels)
    print(f"{method.__name__:<10}  {plain[method]:10.2f}  {measured[method]:15.2f}")

assert min(plain[FDA], plain[FixMatch]) > plain[SourceOnly] + 0.04
assert measured[SourceOnly] > max(plain.values()) + 0.04
assert measured[SourceOnly] > max(measured.values()) - 0.02
# tolerance: 0.03
# tolerance: 0.05 for FDA
# tolerance: 0.05 for FixMatch
# tier: benchmark
