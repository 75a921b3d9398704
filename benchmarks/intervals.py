"""How often the estimate's 99% interval holds the exact silhouette.

    python benchmarks/intervals.py [RUNS_PER_KIND]

Sampling is forced: at these sizes silhouette_estimate would often just be exact.
"""

import sys

import numpy as np
from cases import blobs

import clustergrade as cg
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.preconditions import checked_partition
from clustergrade.indices.silhouette_estimate import by_sampling

ROWS = 20_000


def kinds(random):
    X, y = blobs(ROWS, 8, 5, seed=random.integers(2**31))
    yield "blobs", X, y, "euclidean"
    angle, ring = random.random(ROWS) * 2 * np.pi, y % 2
    circle = np.c_[np.cos(angle), np.sin(angle)] * (1 + ring[:, None])
    yield "rings", circle + random.normal(size=(ROWS, 2)) / 10, ring, "euclidean"
    yield "heavy tails", X + random.standard_t(1.5, X.shape), y, "euclidean"
    rare = (random.random((ROWS, 6)) < 0.003) * 1.0
    yield "rare values", np.c_[y + random.normal(size=ROWS) / 100, rare], y, "euclidean"
    yield "far outliers", X * np.where(random.random((ROWS, 1)) < 0.001, 300, 1), y, "euclidean"
    yield "random labels", X, random.permutation(y), "euclidean"
    few = np.repeat([0, 1, 2], [4970, 20, 10])
    yield (
        "sizes 4970/20/10",
        random.normal(size=(5000, 2)) + 4 * np.eye(3, 2)[few],
        few,
        "euclidean",
    )
    yield "rare values, Chebyshev", np.c_[y[:8000], rare[:8000]], y[:8000], "chebyshev"


def main(runs=125, runs_per_table=25):
    results = {}
    for first in range(0, runs, runs_per_table):
        for name, X, y, metric in kinds(np.random.default_rng(first)):
            exact, groups = (
                cg.silhouette_score(X, y, metric=metric),
                checked_partition(MetricSpace(X, metric), y),
            )
            tolerance = 1e-3 if metric == "euclidean" else 5e-3
            for seed in range(first, min(first + runs_per_table, runs)):
                found = by_sampling(groups, tolerance, 0.99, np.random.default_rng(seed))
                held = found.low - 1e-12 <= exact <= found.high + 1e-12
                results.setdefault(name, []).append((held, found.margin))
    results["all"] = [run for kind in results.values() for run in kind]
    print("| Data | Held | Mean margin |\n|---|---|---|")
    for name, found in results.items():
        held, margins = zip(*found, strict=True)
        print(f"| {name} | {sum(held)} of {len(held)} | {np.mean(margins):.5f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
