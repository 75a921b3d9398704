import numpy as np
import pytest

from clustergrade.distances.row_blocks import is_large, sparing_the_compiler
from clustergrade.distances.space import MetricSpace
from clustergrade.indices.scoresheet import Scoresheet
from clustergrade.parallel.executor import run


@pytest.mark.parametrize(("shape", "compiled"), [((5000, 20), False), ((50_000, 20), True)])
def test_the_whole_table_decides_for_all_its_parts_and_threads(shape, compiled):
    with sparing_the_compiler(*shape):
        assert list(run(lambda _, rows: is_large(rows, 20), [2000, 5000])) == [compiled] * 2
    assert is_large(2000, 20)


def test_scores_are_the_same_without_the_compiler():
    X = np.random.default_rng(0).normal(size=(2000, 20))

    def values():
        scores = Scoresheet(MetricSpace(X), X[:, :5].argmax(axis=1)).scores()
        return [each.value for each in scores.values()]

    with sparing_the_compiler(*X.shape):
        plain = values()
    assert plain == pytest.approx(values(), rel=1e-9)
