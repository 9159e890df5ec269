"""Two ways to put a scaler before CORAL, so that the target is scaled too."""

from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from da_ref.data import draw_shapes, shape_features
from da_ref.shallow import CORAL

source, ys = draw_shapes(1000, rng=0)
target, yt = draw_shapes(1000, style="target", rng=1)
Xs, Xt = shape_features(source), shape_features(target)

inside = CORAL(preprocess=StandardScaler()).fit(Xs, ys, Xt).score(Xt, yt)

with config_context(enable_metadata_routing=True):
    pipeline = make_pipeline(StandardScaler(), CORAL(), transform_input=["Xt"])
    around = pipeline.fit(Xs, ys, Xt=Xt).score(Xt, yt)

scale = StandardScaler().fit(Xs).transform  # the mistake: Xt is left as it was
forgotten = CORAL().fit(scale(Xs), ys, Xt).score(scale(Xt), yt)

print("scaler              accuracy")
print(f"in preprocess       {inside:8.3f}")
print(f"in a pipeline       {around:8.3f}")
print(f"not applied to Xt   {forgotten:8.3f}")

assert inside == around > forgotten + 0.1
# tolerance: 0.01
