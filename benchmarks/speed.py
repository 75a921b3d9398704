"""Times each call beside its fastest peer, warm and with all checks, and prints a table.

python benchmarks/speed.py            the headline table, with peak memory
python benchmarks/speed.py --wide     shapes that nothing was tuned for, worst first
"""

import argparse
import math
import time
import tracemalloc
import warnings
from contextlib import ExitStack

from cases import HEADLINE, WIDE, build
from peers import peers_for
from threadpoolctl import threadpool_limits

import clustergrade as cg

# Each call is repeated until this much time has gone, and its best time counts.
SECONDS_PER_CALL = 0.3


def best_time(call):
    times, answered = [], False
    while sum(times) < SECONDS_PER_CALL and len(times) < 200:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        answered |= not isinstance(result, float) or math.isfinite(result)
    # genieclust gives up at once on a cluster of one, and that is no time to compare with.
    return min(times) if answered else math.inf


def peak_megabytes(call):
    """What NumPy and Python allocate beyond the input."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def seconds(value):
    return f"{value:.3g} s" if value >= 1 else f"{value * 1e3:.3g} ms"


def measure(case, with_peers, with_memory):
    X, y, options = build(case)
    arguments = (X,) if case.call == "find" else (X, y)

    def ours():
        return getattr(cg, case.call)(*arguments, **options)

    peers = peers_for(case.call, X, options) if with_peers else []
    if case.rows < 2000:  # small calls are compared with scikit-learn, or SciPy for Dunn
        peers = [peer for peer in peers if peer.package != "genieclust"]
    with ExitStack() as limits:
        if "one thread" in case.variant:
            limits.enter_context(cg.config_context(threads=1))
            limits.enter_context(threadpool_limits(1))
        ours()
        time.sleep(0.2)  # idle BLAS threads spin for a while after building the case
        own = best_time(ours)
        times = {p.name: best_time(lambda p=p: p.function(X, y, **options)) for p in peers}
    name = min(times, key=times.get, default="none")
    ratio = times.get(name, float("nan")) / own
    cells = [case, seconds(own), f"{name}, {seconds(ratio * own)}", f"{ratio:.1f}×"]
    cells += [f"{peak_megabytes(ours):.0f} MB"] if with_memory else []
    return ratio, "| " + " | ".join(map(str, cells)) + " |"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--wide", action="store_true")
    parser.add_argument(
        "--only", nargs="+", default=[""], help="rows that contain any of these texts"
    )
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    cases = [
        c for c in (WIDE if options.wide else HEADLINE) if any(t in str(c) for t in options.only)
    ]
    heads = ["Call", "Rows × columns, k", "Ours", "Fastest peer", "Ratio"]
    heads += [] if options.wide else ["Our peak memory"]
    print("| " + " | ".join(heads) + " |\n" + "|---" * len(heads) + "|")
    rows = (measure(case, not options.no_peers, not options.wide) for case in cases)
    for _, line in sorted(rows) if options.wide else rows:
        print(line, flush=True)


if __name__ == "__main__":
    main()
