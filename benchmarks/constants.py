"""What each constant of the ranking is worth: `find`'s mean ARI with it taken away.

python benchmarks/constants.py REAL_PATH SUITE_PATH

Each set's candidates are fitted once and ranked again under each change, on the working sample.
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import real
import suite
from calibrate_find import blobs

import clustergrade as cg
from clustergrade.analysis import constants

CHANGES = {
    "INFORMATION_WEIGHT": 0.0,
    "CUT_COST": 1.0,
    "MODULARITY_WEIGHT": 0.0,
    "RESOLUTION": 1.0,
    "MIXTURE_WEIGHT": 0.0,
    "MODEL_BONUS": 0.0,
    "DEPTH": 1.0,
    "MOST_FROM_LINE": np.inf,
    "LINKS": 0.0,
    "THIN": 0.0,
    "SURE": 0.01,
    "LEAST_DIP": 0.0,
}


def sets(options):
    for path in sorted(options.real.glob("*.npz")):
        data = real.load(path)
        yield (
            path.name.partition("_")[0],
            data.X,
            False,
            [np.unique(y, return_inverse=True)[1] + 1 for y in data.references],
        )
    for _, X, references in suite.sets(options.suite):
        yield "suite", X, True, references
    for seed in range(12):
        X, truth = blobs(np.random.default_rng(seed), 4)
        yield "4σ blobs", X, True, [truth + 1]


def winner(searcher, name=None):
    with ExitStack() as patches:
        for module in [m for key, m in sys.modules.items() if key.startswith("clustergrade")]:
            if name in vars(module):
                patches.enter_context(mock.patch.object(module, name, CHANGES[name]))
        for merit in searcher._ranker._merits.values():
            merit.cuts, merit._untested = 0.0, None
        searcher._level = lambda *_: None  # the levels play no part in the winner
        return searcher._choose(searcher._fits, searcher._fits, None, False).winner.labels


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path)
    parser.add_argument("suite", type=Path)
    rows = []
    for family, X, raw, references in sets(parser.parse_args()):
        searcher = cg.find(X, raw=raw)._setting.searcher
        truths = [each[searcher.sample.index] for each in references]
        scores = {
            name: suite.agreement(winner(searcher, name), truths) for name in [None, *CHANGES]
        }
        rows.append({"family": family if raw else "real"} | {k or "": v for k, v in scores.items()})
    means = pd.DataFrame(rows).groupby("family", sort=False).mean().T
    real.header("Constant", "Value", "Changed to", *means.columns)
    for name, *scores in means.itertuples():
        values = (f"{getattr(constants, name):g}", f"{CHANGES[name]:g}") if name else ("", "")
        real.line(f"`{name}`" if name else "None changed", *values, *scores)


if __name__ == "__main__":
    main()
