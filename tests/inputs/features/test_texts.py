import numpy as np
import pandas as pd
import pytest

import clustergrade as cg
from clustergrade.inputs.features.select import choose_columns
from clustergrade.inputs.tables.table import load_table

FRAME = pd.DataFrame({"x": [1.5, None, 4, 9.5], "said": ["yes", "no", None, "no"]}, list("abcd"))


@pytest.mark.parametrize("text", ["said", FRAME["said"][::-1], FRAME["said"].tolist()])
def test_the_text_follows_the_kept_rows_and_is_never_clustered_on(text):
    columns = choose_columns(load_table(FRAME), use=["x", "said"], text=text)
    assert (columns.used, columns.descriptive) == (["x"], [])
    assert columns.texts.to_pylist() == ["yes", "", "no"]


def test_a_list_of_texts_is_checked_and_stays_out_of_the_command():
    rows, labels = np.array([[0.0], [1], [8], [9]]), [0, 0, 1, 1]
    assert "text=text" in cg.grade(rows, labels, text=list("abcd"))._report.command
    with pytest.raises(ValueError, match="each of the 4 rows"):
        cg.grade(rows, labels, text=["a"])
