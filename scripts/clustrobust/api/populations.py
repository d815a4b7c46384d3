"""From what a caller gives `choose` to the samples or cells that are clustered."""

import os
import warnings
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.api.annotations import own_groups
from clustrobust.api.groups import Population
from clustrobust.choice.groups.markers import markers_of_cells, markers_of_samples
from clustrobust.choice.recipes import RECIPES
from clustrobust.data.evidence import Evidence
from clustrobust.data.frame import as_expression, as_frame
from clustrobust.data.known import Known
from clustrobust.data.single_cell.contents import Cells
from clustrobust.data.single_cell.files import holds_cells
from clustrobust.data.single_cell.h5ad import is_anndata
from clustrobust.data.single_cell.prepare import prepare_cells
from clustrobust.errors import InputError


def are_cells(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return holds_cells(Path(data).expanduser())
    return is_anndata(data) or (isinstance(data, pd.DataFrame) and "cells" in data.attrs.get("preparation", {}))


def samples_of(data: Any) -> Population:
    frame = as_frame(data)
    genes, record = as_expression(frame), frame.attrs.get("preparation", {})
    if not record and Evidence.of(genes.matrix).looks_linear:
        warnings.warn(
            "The values look unlogged, and are clustered as they stand. `read` prepares a file.", stacklevel=3
        )
    depths = dict(zip(record.get("sample_names", []), record.get("depths") or [], strict=False))
    known = Known(own_groups(genes, record), [depths.get(name, np.nan) for name in genes.samples] if depths else None)
    points = RECIPES["samples"].points(genes, record)
    return Population("samples", frame.columns, *points, known, partial(markers_of_samples, genes))


def cells_of(data: Any, options: Mapping[str, Any]) -> Population:
    """A path or an AnnData object is prepared as the workflow does. A matrix is an embedding."""
    source: Any
    if isinstance(data, str | os.PathLike):
        source, index = Path(data).expanduser().absolute(), None
    elif is_anndata(data):
        source, index = data, data.obs_names
    else:
        frame = _embedding(data)
        source, index = Cells("data", list(map(str, frame.index)), {}, {"X_data": frame}), frame.index
    prepared, record, known = prepare_cells(source, options)
    for warning in record["warnings"]:
        warnings.warn(warning, stacklevel=3)
    index = pd.Index(prepared.items, name="item") if index is None else index
    points = RECIPES["cells"].points(prepared, record)
    return Population("cells", index, *points, known, partial(markers_of_cells, source, options, record))


def _embedding(data: Any) -> pd.DataFrame:
    frame = None if hasattr(data, "tocsr") else as_frame(data)
    if frame is None or ((frame >= 0) & (frame % 1 == 0)).all(axis=None):
        raise InputError(
            "data looks like counts, but a plain matrix of cells is taken for an embedding. Pass "
            "anndata.AnnData(counts), with cells in rows."
        )
    return frame
