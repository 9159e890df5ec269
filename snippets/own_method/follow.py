"""A method of your own, beside ours on every pair of PACS."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from da_ref.data import embed, image_folder, pacs
from da_ref.evaluate import benchmark
from da_ref.shallow import SelfTraining


class Follow:
    """Cluster the target, starting from the source's class means."""

    def fit(self, Xs, ys, Xt):
        self.classes_ = np.unique(ys)
        means = [normalize(Xs[ys == k]).mean(axis=0) for k in self.classes_]
        self.clusters_ = KMeans(len(means), init=np.array(means)).fit(normalize(Xt))
        return self

    def predict(self, X):
        return self.classes_[self.clusters_.predict(normalize(X))]


paths = {name: pacs(name) for name in ["art_painting", "cartoon", "photo", "sketch"]}
domains = {name: (embed(p), image_folder(p).labels) for name, p in paths.items()}
methods = {"Follow": Follow(), "SelfTraining": SelfTraining()}

natural = benchmark(methods, domains, seeds=1)
skewed = benchmark(methods, domains, seeds=2, skew=20)
print(f"Natural classes\n{natural}\n\nSkewed classes\n{skewed}")

assert natural.gain("Follow").low > 0 > skewed.gain("Follow").high
# tolerance: 0.02
# tolerance: 0.06 for worst
# tier: benchmark
