"""From single cells to the coordinates that are clustered, with a record of what was done."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from clustrobust.arrays import Floats, Ints
from clustrobust.data.cells import plain_number
from clustrobust.data.expression import Expression
from clustrobust.data.known import Known
from clustrobust.data.limits import MAX_CELLS
from clustrobust.data.notes import listing
from clustrobust.data.prepare import FIRST_IDS, LARGEST_VALUE
from clustrobust.data.single_cell.components import VARIABLE_GENES, principal_components, variable_genes
from clustrobust.data.single_cell.contents import GENE_EXPRESSION, Cells, Layer
from clustrobust.data.single_cell.files import holds_cells
from clustrobust.data.single_cell.read import open_cells
from clustrobust.data.single_cell.scales import COUNTS, LINEAR, LOGGED, SCALED, UNLOGGED, likely_scale, survey
from clustrobust.data.single_cell.start import PICTURE, find_start, other_embeddings, picture_of
from clustrobust.data.source import Reading
from clustrobust.errors import InputError, TooLargeError

FEWEST_CELLS, FEWEST_GENES = 50, 4
SHALLOW = 50  # counts in the median cell
_OPTIONS = ("layer", "embedding", "top", "transform")
_DEPTHS = ("total_counts", "n_counts", "nCount_RNA", "nUMI")  # columns of `obs`
_STEPS = {
    COUNTS: "the counts in {}: normalised to 10,000 a cell, logged and scaled",
    LINEAR: "the unlogged values in {}: normalised to 10,000 a cell, logged and scaled",
    LOGGED: "the logged values in {}: scaled, and not normalised again",
    SCALED: "the scaled values in {}, as they are",
}


class PreparedCells(NamedTuple):
    data: Expression  # its items are the cells, and its samples the dimensions
    record: dict[str, Any]
    known: Known


class _Coordinates(NamedTuple):
    rows: Ints
    matrix: Floats
    names: list[str]
    start: str  # in words
    scale: str | None  # of the layer
    depths: Floats | None


@contextmanager
def opened(source: Any, options: Mapping[str, Any]) -> Iterator[Cells]:
    """`options` are a dataset's, as in a sheet. Those that say how a table is read apply to nothing else."""
    is_table = isinstance(source, Path) and not holds_cells(source)
    applicable = (*_OPTIONS, *Reading.__annotations__) if is_table else _OPTIONS
    if idle := [name for name, value in options.items() if name not in applicable and value and value != "none"]:
        raise InputError(f"--{idle[0].replace('_', '-')} does not apply to these single cells. Leave it out.")
    if options.get("transform") not in (None, "auto", "none", "logcpm"):
        raise InputError("For single cells, --transform is logcpm for counts, or none for values that are logged.")
    with open_cells(source, Reading.of(**{name: options.get(name) for name in Reading.__annotations__})) as cells:
        yield cells


def prepare_cells(source: Any, options: Mapping[str, Any]) -> PreparedCells:
    """`source` is a path or an AnnData object. The record has the keys that `prepare` gives, and `cells`."""
    with opened(source, options) as cells:
        layer, embedding = find_start(cells, options.get("layer"), options.get("embedding"))
        _check_barcodes(cells)
        if embedding:
            found = _from_embedding(cells, embedding, layer)
        else:
            assert layer is not None
            found = _from_layer(cells, layer, options)
    empty = np.setdiff1d(np.arange(len(cells.barcodes)), found.rows).tolist()
    blank, least = [""] * len(cells.barcodes), min(3, len(found.names))
    data = Expression(cells.barcodes, blank, found.names, found.rows, found.matrix, least, {"it has no counts": empty})
    record = {
        "items": len(cells.barcodes),
        "samples": len(found.names),
        "transform": "embedding" if embedding else "pca",
        "transform_reason": found.start,
        "scale": "none",
        "min_samples": least,
        "top": options.get("top"),
        "usable": len(found.rows),
        "too_sparse": len(empty),
        **dict.fromkeys(("constant", "filtered", "non_positive", "gaps", "with_symbol"), 0),
        **dict.fromkeys(("organism", "platform", "id_column"), ""),
        "first_ids": cells.barcodes[:FIRST_IDS],
        "sample_names": found.names,
        "sample_groups": {},
        "left_out": [entry._asdict() for entry in cells.notes.left_out],
        "warnings": cells.notes.warnings,
        "cells": {
            "layer": layer.name if layer else None,
            "layer_scale": found.scale,
            "genes": len(layer.genes) if layer else 0,
            "embedding": embedding,
            "other_embeddings": [name for name in other_embeddings(cells) if name != embedding],
            "columns": list(cells.traits),
        },
    }
    depths = _listed_depths(cells) if found.depths is None else found.depths.tolist()
    return PreparedCells(data, record, Known(cells.traits, depths, *picture_of(cells)))


def _check_barcodes(cells: Cells) -> None:
    if repeated := [barcode for barcode, count in Counter(cells.barcodes).items() if count > 1]:
        raise InputError(
            f"{cells.place} has repeated barcodes, {len(repeated):,} in all: {listing(repeated, 3)}. Results could not "
            "be joined to them. Add each cell's sample to its barcode, or call adata.obs_names_make_unique()."
        )
    _require_cells(cells, len(cells.barcodes), "cells")


def _require_cells(cells: Cells, count: int, what: str) -> None:
    if count < FEWEST_CELLS:
        raise InputError(
            f"{cells.place} has too few {what} for a graph of neighbours: {count}, and at least {FEWEST_CELLS} are "
            "needed. For so few, save a table with genes in rows, and give --items samples."
        )


def _from_embedding(cells: Cells, name: str, layer: Layer | None) -> _Coordinates:
    values = cells.embeddings[name]
    try:
        matrix = np.array(values.toarray() if issparse(values) else values, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{cells.place}: {name} holds words. Give --embedding one that holds numbers.") from None
    if len(faults := np.flatnonzero(~(np.abs(matrix) < LARGEST_VALUE).all(axis=1))):
        raise InputError(
            f"{cells.place}: {name} has a missing (NaN) or infinite value for cell {cells.barcodes[faults[0]]!r}, and "
            f"{len(faults):,} such cells in all. Remove them, or compute the embedding again."
        )
    if not np.ptp(matrix, axis=0).any():
        raise InputError(f"{cells.place}: all cells lie on one point of {name}. Give another --embedding.")
    if matrix.shape[1] <= PICTURE:
        cells.notes.warn(
            f"{name} has only {matrix.shape[1]} dimensions. UMAP and t-SNE draw gaps that the data need not have, so "
            "prefer principal components."
        )
    scale = likely_scale(layer) if layer else None
    depths = survey(cells, layer).totals if layer and scale == COUNTS else None
    start = f"the file's own embedding {name}, of {matrix.shape[1]} dimensions, as it is"
    names = [f"{name}_{at + 1}" for at in range(matrix.shape[1])]
    return _Coordinates(np.arange(len(matrix)), matrix, names, start, scale, depths)


def _from_layer(cells: Cells, layer: Layer, options: Mapping[str, Any]) -> _Coordinates:
    found, totals = survey(cells, layer)
    scale = _scale_to_use(cells, layer, found, options)
    rows = np.arange(len(totals)) if scale == SCALED else np.flatnonzero(totals > 0)
    _require_cells(cells, len(rows), "cells with counts")
    genes = variable_genes(layer, scale, len(rows), options.get("top") or VARIABLE_GENES)
    if len(genes) < FEWEST_GENES:
        raise InputError(f"{cells.place}: only {len(genes)} genes vary, and at least {FEWEST_GENES} are needed.")
    others = [kind for kind in dict.fromkeys(layer.types) if kind != GENE_EXPRESSION]
    cells.notes.leave_out("features", others if len(layer.genes) < len(layer.ids) else [], "as they are no genes")
    if scale == COUNTS and (median := np.median(totals[rows])) < SHALLOW:
        cells.notes.warn(
            f"The median cell has only {median:,.0f} counts. If empty droplets are among the cells, give Cell Ranger's "
            "filtered matrix and not its raw one."
        )
    matrix = principal_components(layer, scale, rows, genes)
    start = f"{_STEPS[scale].format(layer.name)}; {matrix.shape[1]} principal components of {len(genes):,} genes"
    names = [f"PC{at + 1}" for at in range(matrix.shape[1])]
    has_depths = scale in UNLOGGED and not np.allclose(totals[rows], totals[rows[0]], rtol=1e-4)
    return _Coordinates(rows, matrix, names, start, scale, totals if has_depths else None)


def _scale_to_use(cells: Cells, layer: Layer, found: str, options: Mapping[str, Any]) -> str:
    transform = options.get("transform")
    if found == SCALED and transform == "logcpm":
        raise InputError(f"{cells.place}: {layer.name} has negative values, so it holds no counts. Drop --transform.")
    if found == SCALED and len(cells.barcodes) * len(layer.genes) > MAX_CELLS:
        raise TooLargeError(
            f"{cells.place}: {layer.name} is scaled and has over {MAX_CELLS:,} values, which is the limit for those. "
            "Save the counts or principal components in the file."
        )
    if transform == "logcpm":
        return found if found in UNLOGGED else LINEAR
    if transform == "none" and found != SCALED:
        if found != LOGGED:
            raise InputError(f"{cells.place}: {layer.name} is not on a log scale. Drop --transform none.")
    elif found != COUNTS and not options.get("layer") and transform != "none":
        cells.notes.warn(
            f"There are no counts and no embedding, so {layer.name} was used, which looks {found}. Confirm it with "
            f"--layer {layer.name}, or save the counts in the file."
        )
    return found


def _listed_depths(cells: Cells) -> list[float] | None:
    return next(([*map(plain_number, cells.traits[name])] for name in _DEPTHS if name in cells.traits), None)
