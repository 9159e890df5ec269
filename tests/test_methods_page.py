"""The table of every method lists every method."""

import re
from pathlib import Path

from da_ref import deep, shallow

PAGE = Path(__file__).parents[1] / "docs" / "methods.md"
# A base class, a way to run any method, and the source models that SHOT and TTT start from.
NOT_METHODS = {"Method", "DeepAdapter", "SmoothedSource", "RotationNet"}


def test_every_public_method_is_listed():
    exported = [getattr(part, name) for part in (deep, shallow) for name in part.__all__]
    methods = {
        f"{item.__module__}.{item.__name__}"
        for item in exported
        if isinstance(item, type)
        and (hasattr(item, "fit") or hasattr(item, "forward"))
        and item.__name__ not in NOT_METHODS
    }
    assert set(re.findall(r"\]\[(da_ref\.[\w.]+)\]", PAGE.read_text("utf-8"))) == methods
