"""Data and work that are not in this process's memory: files, Dask and PyTorch."""

import os
import socket
import tracemalloc
from functools import partial

import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster

import clustergrade as cg
from clustergrade.distances.row_blocks import take_rows
from clustergrade.parallel import dask_executor
from clustergrade.parallel.executor import run

STREAMED = {
    "davies_bouldin": cg.davies_bouldin_score,
    "calinski_harabasz": cg.calinski_harabasz_score,
    "inertia": cg.inertia_score,
    "cosine": partial(cg.silhouette_score, metric="cosine"),
    "sqeuclidean": partial(cg.silhouette_score, metric="sqeuclidean"),
    "manhattan": partial(cg.silhouette_score, metric="manhattan"),
    "estimate": lambda X, y: cg.silhouette_estimate(X, y, random_state=0).value,
}


def blobs(rows, columns=8):
    random = np.random.default_rng(0)
    labels = random.integers(0, 5, rows)
    return random.normal(size=(5, columns))[labels] + random.normal(size=(rows, columns)), labels


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as workers,
        Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def on_disk(tmp_path_factory):
    path, (X, labels) = tmp_path_factory.mktemp("big") / "rows.npy", blobs(200_000, 128)
    np.save(path, X)
    return np.load(path, mmap_mode="r"), labels


@pytest.mark.parametrize("name", [name for name in STREAMED if name != "manhattan"])
def test_a_memory_mapped_file_is_never_held_whole(name, on_disk):
    X, labels = on_disk
    expected = STREAMED[name](np.asarray(X), labels)
    tracemalloc.start()
    with cg.config_context(threads=1):
        score = STREAMED[name](X, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert score == expected
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("name", STREAMED)
def test_dask_arrays_stream_to_the_same_bits(name, client):
    X, labels = blobs(70_000)
    expected, chunked = STREAMED[name](X, labels), da.from_array(X, chunks=(25_000, 5))
    assert STREAMED[name](chunked, da.from_array(labels)) == expected
    with cg.config_context(client=client):
        assert STREAMED[name](chunked, labels) == expected


@pytest.mark.parametrize("metric", ["euclidean", "chebyshev"])
def test_workers_return_the_same_bits(metric, client):
    X, labels = blobs(12_000, 20)
    expected = (
        cg.silhouette_samples(X, labels, metric=metric),
        cg.dunn_score(X, labels, metric=metric),
    )
    with cg.config_context(client=client):
        assert (cg.silhouette_samples(X, labels, metric=metric) == expected[0]).all()
        assert cg.dunn_score(da.from_array(X, chunks=5000), labels, metric=metric) == expected[1]


def test_tiles_do_run_on_the_workers(client):
    here = os.getpid()
    with cg.config_context(client=client):
        score = cg.dunn_score(*blobs(200), metric=lambda x, y: 1 if os.getpid() != here else np.nan)
    assert score == 1


def test_a_killed_worker_changes_nothing(client, tmp_path):
    def dies_once(shared, task):
        if task == 5 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return shared[task]

    with cg.config_context(client=client):
        assert list(run(dies_once, range(40), np.arange(40) * 2, remote=True)) == list(
            range(0, 80, 2)
        )
    assert (tmp_path / "died").exists()


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(dask_executor, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with (
            pytest.raises(ValueError, match=f"No Dask scheduler answers at {address}"),
            dask_executor.connect(address),
        ):
            pass


@pytest.mark.parametrize(
    ("dtype", "metric"),
    [(dtype, "euclidean") for dtype in ("float64", "float32", "bfloat16", "int32")]
    + [("bfloat16", "cosine"), ("int32", "manhattan"), ("float32", "canberra")],
)
def test_tensors_are_scored_where_they_lie(dtype, metric):
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    X, labels = blobs(2500 if metric == "euclidean" else 300, 30)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tensor = torch.tensor(X * 9, device=device, requires_grad=True).to(getattr(torch, dtype))
    same = tensor.detach().double().cpu().numpy()
    for score in cg.silhouette_score, cg.dunn_score:
        found = score(tensor, torch.tensor(labels, device=device), metric=metric)
        assert found == pytest.approx(score(same, labels, metric=metric), rel=1e-5)
    assert cg.davies_bouldin_score(tensor, labels) == pytest.approx(
        cg.davies_bouldin_score(same, labels)
    )


def test_the_estimate_on_a_device_and_an_unusable_device():
    pytest.importorskip("torch", reason="PyTorch is not installed")
    X, labels = blobs(30_000)
    with cg.config_context(device="cpu"):
        found = cg.silhouette_estimate(X, labels, tolerance=0.005, random_state=0)
    assert found.low < cg.silhouette_score(X, labels) < found.high
    with (
        cg.config_context(device="cuda:99"),
        pytest.raises(ValueError, match="'cuda:99' cannot be used"),
    ):
        cg.silhouette_score(X, labels)


def test_rows_are_taken_from_an_unaligned_array_without_copying_it():
    values = np.random.default_rng(0).normal(size=(100_000, 8))
    unaligned = np.frombuffer(b" " + values.tobytes(), offset=1).reshape(values.shape)
    tracemalloc.start()
    picked = take_rows(unaligned, np.arange(0, 100_000, 1000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 10
    assert (picked == values[::1000]).all()
    labels = np.arange(3000) % 3
    for score in cg.silhouette_score, cg.davies_bouldin_score:
        assert score(unaligned[:3000], labels) == score(values[:3000], labels)


@pytest.mark.parametrize("total", [1000, None])
def test_batches_keep_the_order_and_shorten_towards_a_known_end(total):
    batches = list(dask_executor._batches(iter(range(1000)), total, longest=40, ahead=8))
    assert [task for batch in batches for task in batch] == list(range(1000))
    assert (len(batches[0]), len(batches[-1])) == (40, 1 if total else 40)
