"""Default `find` on many embeddings, beside EVoC.

python benchmarks/embeddings.py SET.npz ROWS... [--ours-only]

Each row is a noisy blend of two rows of one class of SET, at unit length.
"""

import argparse
import tracemalloc
from pathlib import Path

import numpy as np
from real import evoc, header, line, timed
from sklearn.metrics import adjusted_rand_score

import clustergrade as cg


def enlarged(path, rows):
    with np.load(path) as file:
        X, classes = file["X"], np.unique(file["y"], return_inverse=True)[1]
    random, order = np.random.default_rng(0), classes.argsort()
    starts = classes[order].searchsorted(np.arange(classes.max() + 2))
    first = random.integers(0, len(X), rows)
    truth = classes[first]
    second = order[random.integers(starts[truth], starts[truth + 1])]
    large = np.empty((rows, X.shape[1]), np.float32)
    for start in range(0, rows, 10_000):
        part = slice(start, start + 10_000)
        blend = random.random((len(first[part]), 1), np.float32)
        block = blend * X[first[part]] + (1 - blend) * X[second[part]]
        block += 0.02 * random.standard_normal(block.shape, np.float32)
        large[part] = block / np.linalg.norm(block, axis=1, keepdims=True)
    return large, truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--ours-only", action="store_true", help="and trace its memory")
    options = parser.parse_args()
    methods = {"find": lambda X: cg.find(X).labels} | ({} if options.ours_only else {"EVoC": evoc})
    for method in methods.values():
        method(enlarged(options.path, 7000)[0])
    header("Rows", "Method", "ARI", "s", "MB beyond the input")
    for rows in options.rows:
        X, truth = enlarged(options.path, rows)
        for name, method in methods.items():
            if options.ours_only:
                tracemalloc.start()
            labels, seconds = timed(method, X)
            peak = round(tracemalloc.get_traced_memory()[1] / 1e6) or ""
            tracemalloc.stop()
            line(f"{rows:,}", name, adjusted_rand_score(truth, labels), seconds, peak)


if __name__ == "__main__":
    main()
