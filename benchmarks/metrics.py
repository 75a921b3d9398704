"""How well find does under metrics without centres, on generated data with and without groups.

python benchmarks/metrics.py [DRAWS]
"""

import sys

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import clustergrade as cg

ROWS = 400
PLACES = np.array([[-17, 180], [60, 10], [35, 139], [-30, -60], [5, 30], [45, -100]])


def draw(metric, groups, random):
    labels = random.integers(0, groups, ROWS)
    if metric == "jaccard":
        scaffolds = random.random((groups, 512)) < 0.1
        return random.random((ROWS, 512)) < np.where(scaffolds[labels], 0.7, 0.03), labels
    if metric == "haversine":
        north, east = (PLACES[labels] + random.normal(0, 3, (ROWS, 2))).T
        return pd.DataFrame({"lat": north, "lon": (east + 180) % 360 - 180}), labels
    if metric == "precomputed":
        rows = random.normal(0, 4, (groups, 10))[labels] + random.normal(size=(ROWS, 10))
        return cdist(rows, rows, "cityblock"), labels
    means = random.lognormal(1.5, 1, (groups, 60))[labels]
    return random.poisson(means * random.gamma(3, 1 / 3, means.shape)), labels


def main(draws=10):
    print("metric       mean ARI  least ARI  none, of draws without groups")
    for metric in "jaccard", "braycurtis", "precomputed", "haversine":
        random, scores, none = np.random.default_rng(0), [], 0
        for at in range(draws):
            rows, labels = draw(metric, 2 + at % 5, random)
            scores.append(adjusted_rand_score(labels, cg.find(rows, metric=metric).labels))
            none += cg.find(draw(metric, 1, random)[0], metric=metric).verdict == "none"
        print(
            f"{metric:12} {np.mean(scores):8.3f} {min(scores):10.3f}  {none} of {draws}", flush=True
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
