"""Small generated tables that the tests of the verbs, the command and the report share."""

from pathlib import Path

import numpy as np
import pandas as pd

SIX = Path(__file__).parent.parent / "examples" / "six_customers.csv"
HOSTILE = ["<script>alert(1)</script>", "[bold]x[/]", "Spend ($00s) in $", "\x1b[2Jwipe", "=1+1"]


def blobs(sizes=(60, 40, 20), columns=2, apart=12.0, seed=0):
    """Round clusters along a diagonal, and their labels."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    values = np.random.default_rng(seed).normal(size=(len(labels), columns))
    return values + apart * labels[:, None] / np.sqrt(columns), labels


def shop():
    """Three kinds of customer, 60, 40 and 20 of them, with an index, a text column and labels."""
    values, labels = blobs()
    frame = pd.DataFrame({"visits": 20 + values[:, 0], "spend": 5000 + 100 * values[:, 1]})
    frame["kind"] = np.array(["rare", "steady", "keen"])[labels]
    frame["town"] = np.where(labels == 0, "Oslo", ["Lima", "Pune"] * 60)
    return frame.set_axis([f"c{row}" for row in range(len(frame))])


def hostile():
    """Column names, labels and cells that a page, a terminal or a plot might act on."""
    values, labels = blobs([20] * 5, columns=5)
    frame = pd.DataFrame(values, columns=HOSTILE)
    return frame.assign(**{"<img src=x onerror=alert(1)>": np.array(HOSTILE)[labels]})


def untidy():
    """A table with a skewed column, gaps and one wild value."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 500),
            "spend": rng.lognormal(5, 1, 500).round(2) * (rng.random(500) < 0.8),
            "height": rng.normal(170, 9, 500).round(1),
            "change": rng.normal(0, 1, 500),
        }
    )
    frame.loc[:2, "height"] = np.nan
    frame.loc[7, "change"] = 1e6
    return frame
