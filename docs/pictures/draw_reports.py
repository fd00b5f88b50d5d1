"""Draw the pictures of docs/reports.md from made-up scores: python docs/pictures/draw_reports.py"""

from pathlib import Path

import numpy as np

import statkern as stk

rng = np.random.default_rng(0)
level = rng.uniform(0.7, 0.9, 14)
lifts = {"linear": 0, "tree": -0.02, "knn": -0.003, "mlp": 0.018, "forest": 0.024, "boosting": 0.04}
scores = {name: level + lift + rng.normal(0, 0.01, len(level)) for name, lift in lifts.items()}

for name, result in {"forest": stk.compare(scores), "critical-difference": stk.rank_models(scores)}.items():
    result.plot().figure.savefig(Path(__file__).with_name(f"{name}.png"), dpi=100)
