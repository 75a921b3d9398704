import pytest

import clustergrade as cg
from clustergrade.distances import row_blocks as points
from clustergrade.distances.mean_distances import prune_plan as rivals
from clustergrade.distances.metrics import dispatch as metrics
from clustergrade.distances.summaries import extreme_pairs as extremes
from clustergrade.distances.tiling import schedule as tiles


@pytest.fixture(params=["plain", "differences", "products", "tables", "torch"])
def path(request, monkeypatch):
    """Sends small data down each path that large data takes, in many small tiles."""
    if request.param == "plain":
        yield request.param
        return
    from clustergrade.distances.backends import simd as vector_backend

    backend_for = metrics.backend_for

    def small_tiles(*arguments):
        backend = backend_for(*arguments)
        backend.side, backend.table_side, backend.cost = 70, 24, 1e3
        backend.finds_nearest &= request.param != "tables"
        return backend

    monkeypatch.setattr(metrics, "backend_for", small_tiles)
    monkeypatch.setattr(points, "_COMPILE_FROM_ROWS", 0)
    monkeypatch.setattr(points, "_FEWEST_VALUES", 1 << 11)
    monkeypatch.setattr(rivals, "_WORTH_SHARING", 2e5)
    monkeypatch.setattr(rivals, "_PAIRS_PER_ROW", 0)
    for module in tiles, rivals, extremes:
        monkeypatch.setattr(module, "TILE_OVERHEAD", 1.0)
    monkeypatch.setattr(extremes, "_SEED_ROWS", 2)
    products = request.param == "products"
    monkeypatch.setattr(vector_backend, "_PRODUCTS_FROM_COLUMNS", 0 if products else 10**9)
    device = None
    if request.param == "torch":
        torch = pytest.importorskip("torch", reason="PyTorch is not installed")
        device = "cuda" if torch.cuda.is_available() else "cpu"
    with cg.config_context(device=device):
        yield request.param
