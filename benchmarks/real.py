"""The three verbs on real labelled data, beside the methods that people use on it.

python benchmarks/real.py PATH [--only SET...] [--methods METHOD...]

PATH holds a FAMILY_NAME.npz for each set: the rows `X`, reference labels `y` and perhaps `y2`, and
`pool`, labelings to choose among, with `pool_names`. A score is the adjusted Rand index (ARI) with
the better-matching reference. No method is told k. `find` gets X as it is; all others get the
`tab` family standardised. Times are warm: each method first runs on made-up rows.
"""

import argparse
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.preprocessing import StandardScaler

import clustergrade as cg

# UMAP changes to approximate neighbours, and so compiles more, from 4,096 rows.
WARM_UP_ROWS = 4200
RATIOS = [
    ("find: s", "umap_hdbscan: s"),
    ("find: s", "evoc: s"),
    ("find: s", "tutorial: s"),
    ("compare: s", "silhouette: loop s"),
    ("grade: s", "silhouette: scikit-learn s"),
    ("silhouette: s", "silhouette: scikit-learn s"),
]


class Dataset(NamedTuple):
    X: np.ndarray
    scaled: np.ndarray
    references: list[np.ndarray]
    pool: dict[str, np.ndarray]

    def ari(self, labels):
        return max(adjusted_rand_score(truth, labels) for truth in self.references)


def load(path):
    with np.load(path) as file:
        X = file["X"]
        scaled = StandardScaler().fit_transform(X) if path.name.startswith("tab_") else X
        pool = dict(zip(file["pool_names"].tolist(), file["pool"], strict=True))
        return Dataset(X, scaled, [file[name] for name in ("y", "y2") if name in file], pool)


def made_up(like):
    X, y = make_blobs(min(len(like), WARM_UP_ROWS), 20, centers=4, random_state=0)
    X = X.astype(like.dtype)
    return Dataset(X, X, [y], {"four": y, "two": y % 2})


def leiden(X):
    """At resolution 0.5, on the unweighted graph of the 15 nearest neighbours."""
    import graspologic_native

    graph = kneighbors_graph(X, 15)
    links = sparse.triu(graph + graph.T).tocoo()
    edges = [(str(i), str(j), 1.0) for i, j in zip(links.row, links.col, strict=True)]
    _, community = graspologic_native.leiden(edges, resolution=0.5, iterations=2, seed=1)
    return np.array([community[str(row)] for row in range(len(X))])


def umap_hdbscan(X):
    from umap import UMAP

    points = UMAP(n_components=min(5, X.shape[1]), min_dist=0, random_state=0).fit_transform(X)
    return without_noise(points, HDBSCAN(15, copy=True).fit_predict(points))


def evoc(X):
    from evoc import EVoC

    return without_noise(X, EVoC(random_state=0).fit_predict(X.astype(np.float32)))


def tutorial(X):
    """K-means for k = 2 to 10, and the highest silhouette."""
    sweep = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, 11))
    return max(sweep, key=lambda labels: silhouette_score(X, labels))


def without_noise(X, labels):
    """The references label every row, so noise goes to the nearest cluster."""
    if not (kept := labels >= 0).any():
        return labels
    return KNeighborsClassifier(1).fit(X[kept], labels[kept]).predict(X)


def timed(call, *arguments):
    start = time.perf_counter()
    return call(*arguments), time.perf_counter() - start


def run_find(data):
    found, seconds = timed(cg.find, data.X)
    row = {"ARI": data.ari(found.labels), "k": str(found.k), "verdict": found.verdict}
    picks = (found.pick(k=k) for k in found.levels["k"] if k != found.k)
    row["best level"] = max([row["ARI"], *(data.ari(each.labels) for each in picks)])
    return row | {"s": seconds}


def run_compare(data):
    ranked, seconds = timed(cg.compare, data.scaled, data.pool)
    scores = {name: data.ari(labels) for name, labels in data.pool.items()}
    share = scores[ranked.best] / max(scores.values())
    return {"pick over best": share, "verdict": ranked.verdict, "s": seconds}


def run_grade(data):
    graded, seconds = timed(cg.grade, data.scaled, data.references[0])
    kinds = ", ".join(sorted({each.kind for each in graded.findings}))
    row = {"verdict": graded.verdict}
    return row | {"findings": kinds, "share with findings": float(bool(kinds)), "s": seconds}


def run_faults(data):
    """Whether faults that are planted in the true labels are named, where those are sound."""
    truth = np.unique(data.references[0], return_inverse=True)[1]
    rows, neighbours = kneighbors_graph(data.scaled, 10).nonzero()
    if np.mean(truth[rows] == truth[neighbours]) < 0.85:
        return dict.fromkeys(["quiet", "shuffled", "joined", "halved"], np.nan)
    random, (second, largest) = np.random.default_rng(0), np.bincount(truth).argsort()[-2:]
    shuffled, moved = truth.copy(), random.random(len(truth)) < 0.25
    shuffled[moved] = random.permutation(truth[moved])
    halved = np.where(
        (truth == largest) & (random.random(len(truth)) < 0.5), truth.max() + 1, truth
    )

    def names(labels, kinds, cluster=None):
        findings = cg.grade(data.scaled, labels).findings
        return float(any(f.kind in kinds and cluster in (None, *f.clusters) for f in findings))

    joined = np.where(truth == second, largest, truth)
    return {
        "quiet": 1 - names(truth, ["misplaced", "no_structure"]),
        "shuffled": names(shuffled, ["misplaced"]),
        "joined": names(joined, ["merged"], largest) if truth.max() > 1 else np.nan,
        "halved": names(halved, ["split"], largest),
    }


def run_silhouette(data):
    """Ours, scikit-learn's, and its loop over the pool: what `compare` and `grade` replace."""
    X, truth = data.scaled.astype(np.float32), data.references[0]
    ours, theirs = (
        min(timed(score, X, truth)[1] for _ in range(2))
        for score in (cg.silhouette_score, silhouette_score)
    )
    pool = [labels for labels in data.pool.values() if len(set(labels)) > 1]
    loop = timed(lambda: [silhouette_score(data.scaled, labels) for labels in pool])[1]
    return {"s": ours, "scikit-learn s": theirs, "loop s": loop}


def peer(cluster):
    def run(data):
        labels, seconds = timed(cluster, data.scaled)
        return {"ARI": data.ari(labels), "s": seconds}

    return run


METHODS = {
    "find": run_find,
    "compare": run_compare,
    "grade": run_grade,
    "faults": run_faults,
    "silhouette": run_silhouette,
} | {cluster.__name__: peer(cluster) for cluster in (leiden, umap_hdbscan, evoc, tutorial)}


def line(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def header(*titles):
    print()
    line(*titles)
    print("|---" * len(titles) + "|")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("path", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="sets whose name has any of these")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    paths = [
        p for p in sorted(options.path.glob("*.npz")) if any(t in p.stem for t in options.only)
    ]
    if not paths:
        parser.error("no set matches")
    sets = {path.stem: load(path) for path in paths}
    # Code is compiled for each type of value, so the longest set of each type is imitated.
    longest = {d.X.dtype: d.X for d in sorted(sets.values(), key=lambda data: len(data.X))}
    rows = {name: {} for name in sets}
    for method in options.methods:
        for like in longest.values():
            METHODS[method](made_up(like))
        for place, (name, data) in enumerate(sets.items()):
            row = METHODS[method](data)
            if place == 0:
                header(method, *row)
            line(name, *row.values())
            rows[name] |= {f"{method}: {key}": value for key, value in row.items()}
    figures = pd.DataFrame.from_dict(rows, orient="index").select_dtypes("number")
    means = figures.groupby(lambda name: name.partition("_")[0]).mean().T
    means["all"] = figures.mean()
    header("Mean", *means.columns)
    for row in means.itertuples():
        line(*row)
    large = figures[[len(sets[name].X) >= 2000 for name in figures.index]]
    header("Speed from 2,000 rows", "Against", "Worst", "Median", "Best")
    for ours, theirs in RATIOS:
        if {ours, theirs} <= set(large) and len(large):
            line(ours, theirs, *(large[theirs] / large[ours]).quantile([0, 0.5, 1]))


if __name__ == "__main__":
    main()
