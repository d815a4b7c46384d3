"""From single cells to the coordinates that are clustered: principal components, or the file's own embedding."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse, vstack

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.schema import unknown
from clustrobust.data.expression import Expression
from clustrobust.data.normalize_cells import (
    COUNTS,
    LINEAR,
    LOGGED,
    SCALED,
    UNLOGGED,
    likely_scale,
    linear_blocks,
    log_blocks,
    survey,
)
from clustrobust.data.prepare import FIRST_IDS, LARGEST_VALUE
from clustrobust.errors import InputError, TooLargeError
from clustrobust.io.limits import MAX_CELLS
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import Annotations
from clustrobust.io.single_cell.contents import GENE_EXPRESSION, Cells, Layer
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.single_cell.read import open_cells
from clustrobust.io.source import ReadOptions
from clustrobust.io.spreadsheet_cells import plain_number

VARIABLE_GENES, COMPONENTS = 2000, 30
FEWEST_CELLS_PER_GENE = 3  # in which a gene must be seen
BINS = 20  # of mean expression
CLIP = 10  # standard deviations

PICTURE = 3  # an embedding with no more dimensions is meant for drawing
_PREFERRED = (COUNTS, LINEAR, LOGGED, SCALED)
_PARTIAL = re.compile("spliced|ambiguous|nascent|mature|velocity", re.IGNORECASE)  # RNA velocity's layers
_PICTURES = re.compile("umap|tsne", re.IGNORECASE)
_PCA = ("x_pca", "pca")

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


# From a matrix of cells x genes to its principal components, with no dense copy.


def variable_genes(layer: Layer, scale: str, cell_count: int, top: int) -> Ints:
    """Those whose variance over mean stands out most among genes of a similar mean (Satija et al. 2015).

    Values that were scaled have lost what would tell genes apart, so all are kept.
    """
    if scale == SCALED:
        return np.arange(len(layer.genes))
    seen, sums, squares = np.zeros((3, len(layer.genes)))
    for block in linear_blocks(layer, scale):
        for total, weights in ((seen, block.data > 0), (sums, block.data), (squares, block.data**2)):
            total += np.bincount(block.indices, weights, len(total))
    means = sums / cell_count
    variances = (squares - sums * means) / (cell_count - 1)
    genes = np.flatnonzero((seen >= FEWEST_CELLS_PER_GENE) & (variances > 1e-12 * squares / cell_count))
    if len(genes) <= top:
        return genes
    dispersions = pd.Series(np.log(variances[genes] / means[genes]))
    peers = dispersions.groupby(pd.cut(np.log1p(means[genes]), BINS, labels=False))
    standing = ((dispersions - peers.transform("mean")) / peers.transform("std")).fillna(1)  # 1 if it has no peers
    return np.sort(genes[np.argsort(-standing.to_numpy(), kind="stable")[:top]])


def principal_components(layer: Layer, scale: str, rows: Ints, genes: Ints) -> Floats:
    """Of the logged genes, each standardised and clipped. A scaled matrix is taken as it is."""
    from sklearn.decomposition import PCA  # slow to import, and reading the cells again for markers needs none

    matrix = vstack([block[:, genes] for block in log_blocks(layer, scale)], format="csr")
    matrix = matrix[rows] if len(rows) < matrix.shape[0] else matrix
    if scale != SCALED:
        _standardise(matrix)
    count = min(COMPONENTS, min(matrix.shape) - 1)
    return np.ascontiguousarray(PCA(count, svd_solver="arpack", random_state=0).fit_transform(matrix))


def _standardise(matrix: csr_array) -> None:
    """In place, but for subtracting the means, which would fill in the zeros. PCA does that as it goes."""
    cells, genes = matrix.shape
    means = np.bincount(matrix.indices, matrix.data, genes) / cells
    squares = np.bincount(matrix.indices, matrix.data**2, genes)
    deviations = np.sqrt(np.maximum(squares - cells * means**2, 0) / (cells - 1))
    deviations[deviations == 0] = 1
    matrix.data /= deviations[matrix.indices]
    np.minimum(matrix.data, (CLIP + means / deviations)[matrix.indices], out=matrix.data)


# Whether to start from a file's counts, its own embedding, or values that were normalised already.


class Start(NamedTuple):
    layer: Layer | None  # the genes' values, which also give depths and markers
    embedding: str | None


def find_start(cells: Cells, layer: str | None, embedding: str | None) -> Start:
    """What is named; or else counts; or else the file's embedding; or else its least processed values."""
    for flag, name, known in (("layer", layer, cells.layers), ("embedding", embedding, cells.embeddings)):
        if name and name not in known:
            fault = unknown(flag, name, known) if known else f"it has no {flag}. Leave the option out."
            raise InputError(f"{cells.place}: --{flag} {name}: {fault}")
    if layer:
        return Start(cells.layers[layer], embedding)
    scales = {own: likely_scale(own) for own in cells.layers.values() if not _PARTIAL.search(own.name)}
    best = min(scales, key=lambda own: (_PREFERRED.index(scales[own]), "count" not in own.name.lower()), default=None)
    if not embedding and (best is None or scales[best] != COUNTS):
        embedding = _evident_embedding(cells)
    if best is None and embedding is None:
        flags = {"--layer": list(cells.layers), "--embedding": list(cells.embeddings)}
        remedy = [f"give {flag} one of {listing(names)}" for flag, names in flags.items() if names]
        raise InputError(
            f"{cells.place} has no counts and no embedding such as X_pca. Save the counts in X, or "
            f"{', or '.join(remedy) or 'principal components in obsm'}."
        )
    return Start(best, embedding)


def other_embeddings(cells: Cells) -> list[str]:
    return [name for name, values in cells.embeddings.items() if values.shape[1] > PICTURE]


def picture_of(cells: Cells) -> tuple[str, list[list[float]] | None]:
    """The name of the file's UMAP or t-SNE, and each cell's place in it."""
    for name, values in sorted(cells.embeddings.items(), key=lambda entry: "umap" not in entry[0].lower()):
        if _PICTURES.search(name) and 1 < values.shape[1] <= PICTURE:
            with suppress(TypeError, ValueError):  # it is only for drawing
                return name, np.asarray_chkfinite(values, float)[:, :2].round(4).tolist()
    return "", None


def _evident_embedding(cells: Cells) -> str | None:
    """obsm also holds what is no embedding, such as antibodies' counts. scanpy begins an embedding's name with X_."""
    if pca := [name for name in cells.embeddings if name.lower() in _PCA]:
        return pca[0]
    named = [name for name in other_embeddings(cells) if name.startswith("X_")]
    if len(named) > 1:
        raise InputError(
            f"{cells.place} has no counts, and several embeddings. Give --embedding one of {listing(named)}."
        )
    return next(iter(named), None)


# From single cells to the coordinates that are clustered, with a record of what was done.


class PreparedCells(NamedTuple):
    data: Expression  # its items are the cells, and its samples the dimensions
    record: dict[str, Any]
    known: Annotations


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
    applicable = (*_OPTIONS, *ReadOptions.__annotations__) if is_table else _OPTIONS
    if idle := [name for name, value in options.items() if name not in applicable and value and value != "none"]:
        raise InputError(f"--{idle[0].replace('_', '-')} does not apply to these single cells. Leave it out.")
    if options.get("transform") not in (None, "auto", "none", "logcpm"):
        raise InputError("For single cells, --transform is logcpm for counts, or none for values that are logged.")
    with open_cells(
        source, ReadOptions.of(**{name: options.get(name) for name in ReadOptions.__annotations__})
    ) as cells:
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
    return PreparedCells(data, record, Annotations(cells.traits, depths, *picture_of(cells)))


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
