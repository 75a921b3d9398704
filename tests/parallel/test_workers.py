"""Calls work from several threads, in a forked child and from a read-only install."""

import multiprocessing
import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import clustergrade as cg
from clustergrade.parallel.executor import run

X = np.random.default_rng(0).normal(size=(6000, 5))
LABELS = (X[:, 0] > 0) + 2 * (X[:, 1] > 0)


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def blas_threads(*_):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_calls_agree_and_give_back_the_blas_setting():
    expected = cg.silhouette_score(X, LABELS)
    with threadpool_limits(2), ThreadPoolExecutor(4) as callers:
        before = blas_threads()
        assert set(callers.map(lambda _: cg.silhouette_score(X, LABELS), range(12))) == {expected}
        assert all(inside <= {1} for inside in run(blas_threads, range(3)))
        assert blas_threads() == before


def test_an_error_in_a_task_reaches_the_caller_and_stops_the_rest():
    started = []
    with pytest.raises(ZeroDivisionError), cg.config_context(threads=2):
        list(run(lambda _, task: (started.append(task), 1 / task), range(1000)))
    assert len(started) < 100


def test_nested_runs_do_not_wait_for_each_other():
    assert list(run(lambda _, n: sum(run(pow, range(n), 2)), range(6))) == [0, 1, 3, 7, 15, 31]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_forked_child():
    expected = cg.silhouette_score(X, LABELS)
    with (
        warnings.catch_warnings(action="ignore"),
        multiprocessing.get_context("fork").Pool(1) as pool,
    ):
        assert pool.apply_async(cg.silhouette_score, (X, LABELS)).get(60) == expected


def test_small_data_needs_no_heavy_import():
    code = """
import sys, clustergrade as cg
for score in (cg.silhouette_score, cg.dunn_score, cg.davies_bouldin_score,
              cg.calinski_harabasz_score):
    score([[0], [1], [5], [7]], [0, 0, 1, 1])
print({"numba", "sklearn", "pandas", "matplotlib", "torch", "dask"} & set(sys.modules))
"""
    assert python(code) == "set()"


def test_nowhere_to_keep_compiled_code_and_only_generic_vectors():
    """Numba finds no folder, as on a read-only install, and may use no wide instructions."""
    code = """
from numba.core import caching
caching.CacheImpl._locator_classes.clear()
import numpy as np, clustergrade as cg
X = np.random.default_rng(0).normal(size=(6000, 5))
print(cg.silhouette_score(X, (X[:, 0] > 0) + 2 * (X[:, 1] > 0)))
"""
    score = float(python(code, NUMBA_CPU_NAME="generic"))
    assert score == pytest.approx(cg.silhouette_score(X, LABELS), abs=1e-11)
