import pytest

import clustergrade as cg
from clustergrade.distances import row_blocks, tile_schedule
from clustergrade.distances.mean_distances import prune_plan
from clustergrade.distances.metrics import dispatch
from clustergrade.distances.summaries import extreme_pairs


@pytest.fixture(params=["plain", "differences", "products", "tables", "torch"])
def path(request, monkeypatch):
    """Sends small data down each path that large data takes, in many small tiles."""
    if request.param == "plain":
        yield request.param
        return
    from clustergrade.distances.backends import simd

    backend_for = dispatch.backend_for

    def small_tiles(*arguments):
        backend = backend_for(*arguments)
        backend.side, backend.table_side, backend.cost = 70, 24, 1e3
        backend.finds_nearest &= request.param != "tables"
        return backend

    monkeypatch.setattr(dispatch, "backend_for", small_tiles)
    monkeypatch.setattr(row_blocks, "_COMPILE_FROM_ROWS", 0)
    monkeypatch.setattr(row_blocks, "_FEWEST_VALUES", 1 << 11)
    monkeypatch.setattr(prune_plan, "_WORTH_SHARING", 2e5)
    monkeypatch.setattr(prune_plan, "_PAIRS_PER_ROW", 0)
    monkeypatch.setattr(prune_plan, "_ODDS", 0)
    for module in tile_schedule, prune_plan, extreme_pairs:
        monkeypatch.setattr(module, "TILE_OVERHEAD", 1.0)
    monkeypatch.setattr(extreme_pairs, "_SEED_ROWS", 2)
    products = request.param == "products"
    monkeypatch.setattr(simd, "_PRODUCTS_FROM_COLUMNS", 0 if products else 10**9)
    device = None
    if request.param == "torch":
        torch = pytest.importorskip("torch", reason="PyTorch is not installed")
        device = "cuda" if torch.cuda.is_available() else "cpu"
    with cg.config_context(device=device):
        yield request.param
