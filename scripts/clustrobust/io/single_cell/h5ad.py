"""Reading single cells from an h5ad file or an AnnData object."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import csr_array

from clustrobust.errors import InputError
from clustrobust.installation import cells_extra
from clustrobust.io.sample_table import Traits
from clustrobust.io.single_cell.contents import MAIN, RAW, Cells, Layer

_SYMBOLS = ("gene_symbols", "gene_symbol", "feature_name", "gene_name", "symbol")  # columns of `var`


def is_anndata(data: object) -> bool:
    """Without importing anndata, which may not be installed."""
    return hasattr(data, "obs_names") and hasattr(data, "obsm")


@contextmanager
def open_h5ad(path: Path, has_main: bool) -> Iterator[Cells]:
    """The file is opened for reading only. X and raw stay on disk."""
    with cells_extra(f"Reading {path.name}"):
        from anndata import read_h5ad

    try:
        with warnings.catch_warnings(action="ignore"):  # of old layouts, and of repeated names, which we check
            adata = read_h5ad(path, backed="r")
    except Exception as error:  # anndata has errors of many kinds for what it cannot decode
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path}: anndata cannot read it ({cause}). Upgrade anndata, or get a new copy.") from error
    with closing(adata.file):
        yield from_anndata(adata, str(path), has_main)


def from_anndata(adata: Any, place: str, has_main: bool = True) -> Cells:
    matrices = {MAIN: adata.X if has_main else None} | {name: adata.layers[name] for name in adata.layers if name}
    layers = [_layer(name, values, adata.var) for name, values in matrices.items() if values is not None]
    if adata.raw is not None:
        layers.append(_layer("raw.X" if RAW in matrices else RAW, adata.raw.X, adata.raw.var))
    by_name = {layer.name: layer for layer in layers if 0 not in layer.values.shape}
    embeddings = {name: values for name, values in adata.obsm.items() if values.ndim == 2}
    return Cells(place, list(map(str, adata.obs_names)), by_name, embeddings, _as_traits(adata.obs))


class _StoredSparse:
    """Slices of a sparse matrix's rows, from its file. anndata's own slicing fails under some versions of scipy."""

    def __init__(self, dataset: Any) -> None:
        self._dataset, self.shape = dataset, dataset.shape

    def __getitem__(self, rows: slice) -> csr_array:
        if self._dataset.format != "csr":
            return self._whole[rows]
        group = self._dataset.group
        starts = group["indptr"][rows.start : rows.stop + 1]
        data, indices = (group[name][starts[0] : starts[-1]] for name in ("data", "indices"))
        return csr_array((data, indices, starts - starts[0]), (len(starts) - 1, self.shape[1]))

    @cached_property
    def _whole(self) -> csr_array:
        return csr_array(self._dataset.to_memory())


def _as_traits(frame: pd.DataFrame) -> Traits:
    return {str(name): _texts(column) for name, column in frame.items()}


def _layer(name: str, values: Any, var: pd.DataFrame) -> Layer:
    symbols = next((_texts(var[column]) for column in _SYMBOLS if column in var), [""] * len(var))
    types = _texts(var["feature_types"]) if "feature_types" in var else []
    stored = _StoredSparse(values) if hasattr(values, "group") else values
    return Layer(name, stored, list(map(str, var.index)), symbols, types)


def _texts(column: pd.Series) -> list[str]:
    return ["" if absent else str(cell) for cell, absent in zip(column.tolist(), column.isna(), strict=True)]
