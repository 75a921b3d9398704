"""Times reading a clean CSV file against ``pandas.read_csv``, and the column steps on arrays.

python benchmarks/reading.py [MEGABYTES]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from clustergrade.analysis.describe.segments import Description
from clustergrade.analysis.preprocessing.pipeline import prepare
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.label_source import labels_from
from clustergrade.inputs.tables.table import load_table

RNG = np.random.default_rng(0)
# The files repeat a block of this many cells; neither reader gains from that.
BLOCK_CELLS = 400_000
REPEATS = 4


def floats(rows: int, columns: int = 16) -> pd.DataFrame:
    return pd.DataFrame(RNG.normal(size=(rows, columns))).add_prefix("x")


def counts(rows: int) -> pd.DataFrame:
    return pd.DataFrame(RNG.poisson(40, (rows, 16))).add_prefix("n")


def customers(rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "customer_id": RNG.integers(10**7, 10**8, rows),
            "city": RNG.choice(["Zürich", "Lima", "Portland, OR"], rows),
            "joined": np.datetime64("2015-01-01") + RNG.integers(0, 3000, rows),
            "age": RNG.integers(18, 90, rows),
            "income": np.where(RNG.random(rows) < 0.02, np.nan, RNG.integers(9, 999, rows) * 100),
            **{f"spend_{j}": RNG.lognormal(4, 1, rows).round(2) for j in range(5)},
        }
    )


TABLES = {
    "16 columns of floats": lambda: floats(BLOCK_CELLS // 16),
    "16 columns of small counts": lambda: counts(BLOCK_CELLS // 16),
    "customers: text, dates, gaps": lambda: customers(BLOCK_CELLS // 10),
    "768 columns of floats": lambda: floats(BLOCK_CELLS // 768, 768).round(6),
}


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def ready_to_score(path: Path) -> None:
    table = load_table(path, text_columns=["segment"])
    labels_from(table, "segment")
    choose_columns(table, label_columns=["segment"])


def time_file(title: str, frame: pd.DataFrame, path: Path, megabytes: int) -> None:
    frame["segment"] = RNG.choice(["north", "south", "east"], len(frame))
    header, _, body = frame.to_csv(index=False).encode().partition(b"\n")
    path.write_bytes(header + b"\n" + body * max(round(megabytes * 1e6 / len(body)), 1))
    calls = [lambda: pd.read_csv(path), lambda: load_table(path), lambda: ready_to_score(path)]
    # In turns, so that a busy moment slows all three alike.
    peer, ours, whole = np.min([list(map(seconds, calls)) for _ in range(REPEATS)], axis=0)
    print(f"| {title} | {peer:.2f} s | {ours:.2f} s | {ours / peer:.2f} | {whole / peer:.2f} |")


def time_array(rows: int, columns: int, dtype: str) -> None:
    """The float32 array stands for embeddings; the others have a unit for each column."""
    units = np.logspace(0, 3 * (dtype == "float64"), columns, dtype=dtype)
    table = load_table(RNG.standard_normal((rows, columns), dtype=dtype) * units)
    codes = RNG.integers(0, 10, rows)
    chosen = choose_columns(table, fill=True)
    steps = [
        lambda: choose_columns(table, fill=True),
        lambda: prepare(chosen),
        lambda: Description(table, chosen, codes).segments,
    ]
    times = " | ".join(f"{seconds(step):.3f} s" for step in steps)
    print(f"| {rows:,} × {columns:,} {dtype} | {times} |")


def main(megabytes: int = 200) -> None:
    print(f"| {megabytes} MB CSV | pandas | clustergrade | Ratio | With labels and columns |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for title, make in TABLES.items():
            time_file(title, make(), Path(folder) / "table.csv", megabytes)
    print("\n| Array | Choose columns | Prepare | Describe segments |\n|---|---|---|---|")
    for shape in [(30_000, 16, "float64"), (1_000_000, 16, "float64"), (50_000, 2048, "float32")]:
        time_array(*shape)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
