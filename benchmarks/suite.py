"""How well `find` recovers the reference labels of a benchmark suite, beside ready-made methods.

python benchmarks/suite.py PATH [--ours-only] [--each]

PATH holds sets in the layout of github.com/gagolews/clustering-data-v1. A method's score on a set
is its adjusted Rand index with the best-matching reference, over the rows that are not noise there.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier

import clustergrade as cg

VOTERS = {"silhouette": 1, "davies_bouldin": -1, "calinski_harabasz": 1, "dunn": 1}
MOST_K = 50


def sets(folder):
    for path in sorted(folder.rglob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        references = [np.loadtxt(each) for each in path.parent.glob(f"{name}.labels*.gz")]
        yield f"{path.parent.name}/{name}", np.loadtxt(path), references


def agreement(labels, references):
    return max(adjusted_rand_score(truth[truth > 0], labels[truth > 0]) for truth in references)


def ready_made(X):
    sweep = [KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in range(2, MOST_K + 1)]
    scores = [
        [sign * getattr(cg, f"{name}_score")(X, labels) for labels in sweep]
        for name, sign in VOTERS.items()
    ]
    yield "k-means, k = 2..10, highest silhouette", sweep[np.argmax(scores[0][:9])]
    vote = np.bincount(np.argmax(scores, axis=1)).argmax()
    yield f"k-means, k up to {MOST_K}, vote of four indices", sweep[vote]
    mixtures = (GaussianMixture(k, random_state=0).fit(X) for k in range(2, MOST_K + 1))
    yield "Gaussian mixture by BIC", min(mixtures, key=lambda fit: fit.bic(X)).predict(X)
    labels = HDBSCAN(15, copy=True).fit_predict(X)
    if (kept := labels >= 0).any():
        labels = KNeighborsClassifier(1).fit(X[kept], labels[kept]).predict(X)
    yield "HDBSCAN, noise given to the nearest cluster", labels


def ours(X):
    found = cg.find(X, raw=True)
    return "**`find(X, raw=True)`**", found.labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("--ours-only", action="store_true")
    parser.add_argument("--each", action="store_true", help="also print every set's scores")
    options, table = parser.parse_args(), {}
    warnings.simplefilter("ignore")
    for name, X, references in sets(options.path):
        for method, labels in [*([] if options.ours_only else ready_made(X)), ours(X)]:
            table.setdefault(method, []).append(agreement(labels, references))
        if options.each:
            print(f"{name:28}", *(f"{scores[-1]:.2f}" for scores in table.values()), flush=True)
    print("| Method | Mean ARI |\n|---|---|")
    for method in sorted(table, key=lambda method: np.mean(table[method])):
        print(f"| {method} | {np.mean(table[method]):.3f} |")


if __name__ == "__main__":
    main()
