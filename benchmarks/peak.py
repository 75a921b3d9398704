"""How near each main call comes to what this machine can do.

A silhouette's floor is the time of its remaining pairs, at one multiply-add a column at the rate of
a large matrix product, and one root a pair at the rate of a loop that does nothing else. Linear
scores have the floor of reading their input once for each pass.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from cases import CH, DB, HEADLINE, S, build
from counting import counted
from speed import best_time, seconds
from threadpoolctl import threadpool_limits

import clustergrade as cg
from clustergrade.distances.kernels.jit import lean_kernel
from clustergrade.distances.kernels.packing import aligned
from clustergrade.distances.kernels.simd_intrinsics import LANE_BYTES, load, root, store
from clustergrade.parallel.executor import thread_count

THREADS = thread_count()


def rate(prepare, work):
    """Of every core running its own copy of a call."""
    calls = [prepare() for _ in range(THREADS)]
    with ThreadPoolExecutor(THREADS) as pool, threadpool_limits(1):
        times = [best_time(lambda: list(pool.map(lambda call: call(), calls))) for _ in range(3)]
    return THREADS * work / min(times)


def product_rate(dtype, side=1536):
    return rate(lambda: partial(np.matmul, *np.ones((3, side, side), dtype)), side**3)


@lean_kernel
def _take_roots(values, sums, times):
    for _ in range(times):
        for at in range(0, len(values), LANE_BYTES // values.itemsize):
            store(sums, at, load(sums, at) + root(load(values, at)))


def root_rate(dtype, cached=1 << 10, times=1 << 17):
    """Of our own vector root, which is several times as fast as NumPy's."""

    def prepare():
        arrays = aligned(dtype, 2, cached)
        arrays[:] = 2
        return partial(_take_roots, *arrays, times)

    return rate(prepare, cached * times)


def bandwidth(size=1 << 28):
    return rate(lambda: np.ones(size // 8, np.int64).max, size)


def main():
    products = {size: product_rate(f"f{size}") for size in (8, 4)}
    roots, reading = {size: root_rate(f"f{size}") for size in (8, 4)}, bandwidth()
    for size in 8, 4:
        rates = f"{products[size] / 1e9:.0f} G multiply-adds, {roots[size] / 1e9:.1f} G roots"
        print(f"float{8 * size} on {THREADS} cores: {rates} a second")
    print(f"memory: {reading / 1e9:.0f} GB a second\n")
    print("| Call | Rows × columns, k | Pairs left | Ours | Floor | Share of peak |")
    print("|---|---|---|---|---|---|")
    for case in HEADLINE:
        if case.call not in (S, DB, CH) or case.variant in ("cosine", "manhattan"):
            continue
        X, y, _ = build(case)
        left, floor = "", X.nbytes * (2 if case.call == DB else 1) / reading
        if case.call == S:
            pairs = counted(X, y)[1].pairs
            left = f"{pairs / (len(X) ** 2 / 2):.0%}"
            floor = pairs * (case.columns / products[X.itemsize] + 1 / roots[X.itemsize])
        own = min(best_time(partial(getattr(cg, case.call), X, y)) for _ in range(3))
        print(f"| {case} | {left} | {seconds(own)} | {seconds(floor)} | {floor / own:.0%} |")


if __name__ == "__main__":
    main()
