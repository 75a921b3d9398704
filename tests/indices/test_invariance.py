"""Every index in the registry goes through the same invariances."""

import numpy as np
import pytest

import clustergrade as cg
from clustergrade.indices.registry import INDICES


@pytest.fixture(params=INDICES.values(), ids=list(INDICES))
def index(request):
    return request.param


def blobs(rows, seed=0, apart=6):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 4, rows)
    # Multiples of 2**-10 move and scale without rounding.
    return np.round(
        (np.eye(4)[labels] * apart + random.normal(size=(rows, 4))) * 1024
    ) / 1024, labels


def score(index, *arguments, **options):
    return getattr(cg, f"{index.name}_score")(*arguments, **options)


@pytest.mark.parametrize("rows", [60, 2500])
def test_order_names_offset_and_unit_do_not_matter(index, rows):
    X, labels = blobs(rows)
    expected, order = score(index, X, labels), np.random.default_rng(1).permutation(rows)
    unit = 2.0**-600 if index.name == "inertia" else 1
    assert score(index, X[order], labels[order]) == pytest.approx(expected, rel=1e-9)
    assert score(index, X[:, ::-1], np.array(list("dcab"))[labels]) == pytest.approx(expected)
    assert score(index, X + 2.0**30, labels) == pytest.approx(expected, rel=1e-9)
    assert score(index, X * 2.0**-300, labels) == pytest.approx(expected * unit, rel=1e-9, abs=0)


def test_direction_is_as_registered(index):
    X, labels = blobs(200)
    assert index.direction * (score(index, X, labels) - score(index, X, labels[::-1])) > 0


def test_weights_are_copies(index):
    if not index.takes_weights:
        pytest.skip("takes no weights")
    X, labels = blobs(80)
    weights = np.arange(80) % 4 * (labels != 1)
    copies = score(index, X.repeat(weights, axis=0), labels.repeat(weights))
    assert score(index, X, labels, sample_weight=weights) == pytest.approx(copies, rel=1e-9)


def test_same_bits_for_any_number_of_threads(index):
    X, labels = blobs(9000, apart=3)
    # The linear scores share out only what is wide enough to be worth it.
    X = np.tile(X, 30 if index.name in ("davies_bouldin", "calinski_harabasz", "inertia") else 1)
    with cg.config_context(threads=1):
        alone = score(index, X, labels)
    with cg.config_context(threads=3):
        assert score(index, X, labels) == alone


@pytest.mark.parametrize("rows", [60, 2500])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_value_is_named_even_in_a_noise_row(index, rows, bad):
    X, labels = blobs(rows)
    X[41, 2], labels[41] = bad, -1
    with pytest.raises(ValueError, match="row 41, column 2"):
        score(index, X, labels)


def test_one_huge_row_among_thousands(index):
    X, labels = blobs(2500)
    X[41], labels[41] = 1e160, 3
    if index.name != "inertia":
        assert score(index, X, labels) == pytest.approx(
            score(index, X * 2.0**-400, labels), abs=0, rel=1e-9
        )
    else:
        assert score(index, X, labels) == np.inf
