"""Write a made-up table of a million users and three recommenders, for ``statkern compare`` to read.

Usage: python examples/demo.py build/demo.csv

Each user has one held-out item, and the score is its NDCG@10. By construction "candidate" ranks that item a little
higher than "production" does, and "retrained" is exactly as good as "production".
"""

import argparse
from pathlib import Path

import numpy as np

USERS = 1_000_000
SKILL = {"production": 0.0, "candidate": 0.01, "retrained": 0.0}


def made_up_scores(rng):
    """NDCG@10 as an array of models × users. Some users are hard for every model, which is what pairing removes."""
    difficulty = rng.normal(2.5, 1.5, USERS)
    luck = rng.normal(0, 0.5, (len(SKILL), USERS))
    rank = np.ceil(np.exp(difficulty + luck - np.array(list(SKILL.values()))[:, None]))
    return np.where(rank <= 10, 1 / np.log2(rank + 1), 0).round(6)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path", type=Path, help="the CSV file to write")
    path = parser.parse_args().path
    path.parent.mkdir(parents=True, exist_ok=True)

    scores = made_up_scores(np.random.default_rng(0))
    with path.open("w") as file:
        file.write("user,model,ndcg\n")
        for model, own in zip(SKILL, scores.tolist(), strict=True):
            file.writelines(f"u{user},{model},{ndcg}\n" for user, ndcg in enumerate(own))
    print(f"Wrote made-up scores of {USERS:,} users and {len(SKILL)} models to {path}.")


if __name__ == "__main__":
    main()
