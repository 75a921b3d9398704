"""Tiles on a PyTorch device. The same code runs on a GPU and on CPU tensors."""

import math
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import DTypeLike

from clustergrade.distances.backends.gemm import ProductBackend
from clustergrade.distances.row_blocks import Block, RowBlocks
from clustergrade.inputs.arrays.matrix import is_tensor
from clustergrade.utils.typing import Floats

_NORMS = {"cityblock": 1.0, "chebyshev": math.inf, "hamming": 0.0}
# Among fewer columns, so many pairs are close that float32 products would mostly be recomputed.
_FLOAT32_FROM_COLUMNS = 24
# A GPU wants large tiles (256 MB in float32); a CPU wants them in its cache.
_GPU_SIDE, _CPU_SIDE = 8192, 512


def checked_device(name: object) -> str:
    try:
        import torch
    except ImportError:
        raise ValueError("A device needs PyTorch: install clustergrade's [gpu] extra.") from None
    try:
        return str(torch.zeros(1, dtype=torch.float64, device=name).device)
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"The device {name!r} cannot be used: {cause}") from None


class DeviceBackend(ProductBackend):
    def __init__(self, metric: str, columns: int, dtype: DTypeLike, device: str) -> None:
        super().__init__(columns, rooted=metric == "euclidean")
        self.metric, self.device = metric, device
        self.side = _CPU_SIDE if device == "cpu" else _GPU_SIDE
        self.table_side = min(self.side, 2048)
        self.cost /= 1 if device == "cpu" else 200
        narrow = dtype == np.float32 and columns >= _FLOAT32_FROM_COLUMNS
        self.dtype = "float32" if narrow and self._has_full_float32() else "float64"

    @property
    def xp(self) -> ModuleType:  # type: ignore[override]
        return import_module("torch")

    def _has_full_float32(self) -> bool:
        """False where the user lets PyTorch trade digits for speed (TF32, bfloat16)."""
        try:
            return bool(self.xp.get_float32_matmul_precision() == "highest")
        except RuntimeError:  # raised once a back end's own setting is in use
            return False

    def place(self, values: Block) -> Block:
        dtype = getattr(self.xp, self.dtype)
        if is_tensor(values):
            return values.to(self.device, dtype)
        return self.xp.tensor(values, dtype=dtype, device=self.device)

    def fetch(self, values: Block) -> Floats:
        return values.cpu().numpy()  # type: ignore[no-any-return]

    def table(self, left: Block, right: Block) -> Block:
        with self.xp.autocast(self.device.partition(":")[0], enabled=False):
            if self.metric not in _NORMS:
                return super().table(left, right)
            table = self.xp.cdist(self.place(left), self.place(right), _NORMS[self.metric])
        return table / left.shape[1] if self.metric == "hamming" else table

    def hold(self, points: RowBlocks) -> Block:
        """All rows on the device. A tensor that needs no conversion stays as it lies."""
        if is_tensor(points.source) and not points.conversions:
            return points.source.to(self.device)
        held = self.place(np.empty((0, 0))).new_empty((points.rows, points.columns))
        for span, block in points.stream(lambda block: block):
            held[span] = self.place(block)
        return held
