"""An AnnData or its .h5ad file: one matrix, and the columns of ``obs`` beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from clustergrade.inputs.arrays.limits import check_memory
from clustergrade.inputs.arrays.matrix import as_matrix, is_sparse, on_host
from clustergrade.inputs.text.names import resolve_name
from clustergrade.utils.typing import Matrix

if TYPE_CHECKING:
    from anndata import AnnData

HDF5 = b"\x89HDF\r\n\x1a\n"
MAIN, COMPONENTS = "X", "X_pca"
# So many first rows show whether a matrix holds counts, before all of it is loaded.
_SCREENED_ROWS = 200
_FIRST = (
    "Normalise them and take principal components first (in Scanpy: pp.normalize_total, "
    "pp.log1p, pp.pca)"
)


class Annotated(NamedTuple):
    matrix: Matrix
    rep: str
    names: list[str] | None  # of the variables, where the matrix is X
    obs: pd.DataFrame
    note: str


def is_h5ad(path: Path) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as stream:
            return path.suffix.lower() == ".h5ad" or stream.read(len(HDF5)) == HDF5
    except OSError:
        return False  # the usual reader says why


def from_anndata(data: "AnnData", rep: str | None) -> Annotated:
    key, obs = _key(rep, data.obsm), data.obs.copy()
    if key in data.obsm:
        return _of_obsm(data.obsm[key], key, obs)
    return _of_main(data.X, data.var_names, obs, asked=rep is not None)


def read_h5ad(path: Path, rep: str | None) -> Annotated:
    """Only ``obs`` and the one matrix are read: even a backed AnnData would load every layer."""
    try:
        import anndata
        import h5py
    except ImportError as error:
        raise ValueError(
            "Reading .h5ad needs the anndata extra: pip install 'clustergrade[anndata]'."
        ) from error
    try:
        with h5py.File(path, "r") as file:
            if "obs" not in file or "var" not in file:
                raise ValueError("This HDF5 file is no .h5ad: it lacks obs or var.")
            if isinstance(file["obs"], h5py.Dataset):  # as anndata wrote it before 0.7
                return from_anndata(anndata.read_h5ad(path, backed="r"), rep)
            read, obsm = anndata.io.read_elem, file.get("obsm", {})
            key, obs = _key(rep, obsm), read(file["obs"])
            if key in obsm:
                return _of_obsm(read(obsm[key]), key, obs)
            main = file.get(MAIN)
            main = anndata.io.sparse_dataset(main) if isinstance(main, h5py.Group) else main
            return _of_main(main, read(file["var"]).index, obs, asked=rep is not None)
    except (OSError, KeyError) as error:
        raise ValueError(f"The .h5ad file is truncated or damaged ({error}).") from error


def _key(rep: str | None, obsm: Mapping[str, object]) -> str:
    if rep is None:
        return COMPONENTS if COMPONENTS in obsm else MAIN
    return resolve_name(str(rep), list(dict.fromkeys([*obsm, MAIN])), "representation")


def _of_obsm(entry: object, key: str, obs: pd.DataFrame) -> Annotated:
    return Annotated(as_matrix(entry), key, None, obs, f"The rows are those of obsm[{key!r}].")


def _of_main(stored: Matrix, names: "pd.Index[str]", obs: pd.DataFrame, asked: bool) -> Annotated:
    """``stored`` may still be on disk."""
    if stored is None:
        raise ValueError(f"There is no X, and no {COMPONENTS}. Name an entry of obsm with --rep.")
    note = "The rows are those of X."
    if _are_counts(on_host(stored[:_SCREENED_ROWS])):
        if not asked:
            raise ValueError(
                f"X holds raw counts, whose distances mostly measure depth, and obsm has no "
                f"{COMPONENTS}. {_FIRST}, or name an entry of obsm with rep= (--rep). "
                "rep='X' takes the counts as they are."
            )
        note = f"X holds raw counts. {_FIRST}, unless the metric is meant for counts."
    if hasattr(stored, "to_memory"):
        stored = stored.to_memory()
    elif hasattr(stored, "read_direct"):
        check_memory(stored.nbytes, "X", "Name an entry of obsm with rep= (--rep).")
    return Annotated(as_matrix(stored), MAIN, list(map(str, names)), obs, note)


def _are_counts(block: Matrix) -> bool:
    """Zeros and ones alone are flags."""
    values = np.asarray(block.data if is_sparse(block) else block, np.float64)
    whole = values.size and values.min() >= 0 and (values == np.round(values)).all()
    return bool(whole and values.max() > 1)
