"""Two maps make a whole estimator. Here they standardise each domain."""

from da_ref.data import draw_shapes, shape_features
from da_ref.shallow import SourceOnly, Standardize, UnitLength
from da_ref.shallow.base import Adapter


class Mine(Adapter):
    def _map_source(self, Xs, ys, Xt):  # called once, by fit: the rows to train on
        self.mean_, self.std_ = Xt.mean(axis=0), Xt.std(axis=0) + 1e-8
        return (Xs - Xs.mean(axis=0)) / (Xs.std(axis=0) + 1e-8)

    def _map_target(self, X):  # called for all rows that are predicted
        return (X - self.mean_) / self.std_


source, ys = draw_shapes(1000, rng=0)
target, yt = draw_shapes(1000, style="target", rng=1)
Xs, Xt = shape_features(source), shape_features(target)

scores = {}
print("method       accuracy")
for method in SourceOnly, UnitLength, Standardize, Mine:
    scores[method] = method().fit(Xs, ys, Xt).score(Xt, yt)
    print(f"{method.__name__:<11}  {scores[method]:8.3f}")

assert abs(scores[Mine] - scores[Standardize]) < 0.01
assert scores[Mine] > max(scores[SourceOnly], scores[UnitLength])
# tolerance: 0.01
