"""Preparing single cells for clustering: their principal components, or an embedding that the file already has.

From counts, the steps are to normalise and log-transform (see `normalize_cells.py`), select highly variable genes,
standardise them, and take principal components. No step makes a dense copy of the matrix.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse, vstack

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.schema import unknown
from clustrobust._utils.text import as_flag
from clustrobust.data.expression import Expression
from clustrobust.data.normalize_cells import (
    COUNTS,
    COUNTS_PER_CELL,
    LINEAR,
    LOGGED,
    SCALED,
    UNLOGGED,
    are_counts_behind,
    are_equal_totals,
    guess_scale,
    is_blank,
    linear_blocks,
    log_blocks,
    summarize_layer,
)
from clustrobust.data.prepare import FIRST_IDS, LARGEST_VALUE, MIN_SIZE
from clustrobust.errors import InputError, TooLargeError
from clustrobust.files import checksum
from clustrobust.io.limits import MAX_CELLS
from clustrobust.io.notes import listing
from clustrobust.io.patterns import flags
from clustrobust.io.sample_table import Annotations
from clustrobust.io.single_cell.contents import MAIN, RAW, Cells, Layer
from clustrobust.io.single_cell.files import files_behind, holds_cells
from clustrobust.io.single_cell.read import open_cells
from clustrobust.io.source import ReadOptions
from clustrobust.io.spreadsheet_cells import plain_number
from clustrobust.io.table.headings import plain

FEWEST_CELLS = 50
_FEWEST_GENES = 4
_LOW_DEPTH = 50  # counts in the median cell, below which empty droplets are suspected
# A droplet is empty if it has fewer counts than this, and also under this share of a typical cell's.
_EMPTY_COUNTS, _EMPTY_SHARE = 100, 0.1

_VARIABLE_GENES = 2000
_FEWEST_CELLS_PER_GENE = 3  # in which a gene must be detected
_EXPRESSION_BINS = 20
_CLIP = 10  # standard deviations
_COMPONENTS = 30

_CELL_OPTIONS = ("layer", "embedding", "top", "transform")
_PREFERRED_SCALES = (COUNTS, LINEAR, LOGGED, SCALED)  # the least processed first
_VELOCITY_LAYER = re.compile("spliced|ambiguous|nascent|mature|velocity", re.IGNORECASE)  # holds only some of the reads
# Such as counts, raw_counts, UMIs or raw.X, without the punctuation; but not ambient_counts or logcounts.
_RAW_LAYER = re.compile("(rna|gex|read|orig|original|x)?(raw|counts?|umis?)+(rna|gex|x|data|matrix)?")
_PCA_NAMES = ("x_pca", "pca")
_PLOT_EMBEDDING = re.compile("umap|densmap|t.?sne", re.IGNORECASE)
_PLOT_DIMENSIONS = 3  # an embedding with no more than this is meant for plotting
_DEPTH_COLUMNS = ("total_counts", "n_counts", "nCount_RNA", "nUMI")  # of `obs`

_NORMALISED = f"normalised to {COUNTS_PER_CELL:,} a cell, logged and scaled"
_STEPS_BY_SCALE = {
    COUNTS: "the counts in {}: " + _NORMALISED,
    LINEAR: "the unlogged values in {}: " + _NORMALISED,
    LOGGED: "the logged values in {}: scaled, and not normalised again",
    SCALED: "the scaled values in {}, as they are",
}


class PreparedCells(NamedTuple):
    data: Expression  # its items are the cells, and its samples the dimensions
    record: dict[str, Any]
    annotations: Annotations


class _Start(NamedTuple):
    layer: Layer | None  # the genes' values, which also give depths and markers
    embedding: str | None


class _Coordinates(NamedTuple):
    rows: Ints
    matrix: Floats
    names: list[str]
    description: str  # of the steps, for the user
    scale: str | None  # of the layer
    depths: Floats | None
    totals: Floats | None = None  # of each cell in the layer, even if they are not depths


def prepare_cells(source: Any, options: Mapping[str, Any]) -> PreparedCells:
    """`source` is a path or an AnnData object. The record has the keys that `prepare` gives, and `cells`."""
    with opened(source, options) as cells:
        layer, embedding = _choose_start(cells, options.get("layer"), options.get("embedding"))
        _check_barcodes(cells)
        if layer:
            _note_other_features(cells, layer)
        if embedding:
            found = _from_embedding(cells, embedding, layer)
        else:
            assert layer is not None
            found = _from_layer(cells, layer, options)
        digest = _digest(cells, layer) if layer else None
    empty = np.setdiff1d(np.arange(len(cells.barcodes)), found.rows).tolist()
    symbols = [""] * len(cells.barcodes)
    min_samples = min(MIN_SIZE, len(found.names))
    droplets = [cell for cell in empty if found.totals is not None and found.totals[cell] > 0]
    filtered_out = {"it has no counts": np.setdiff1d(empty, droplets).tolist()}
    if droplets:
        filtered_out["it has so few counts that it is probably an empty droplet"] = droplets
    data = Expression(cells.barcodes, symbols, found.names, found.rows, found.matrix, min_samples, filtered_out)
    record = {
        "items": len(cells.barcodes),
        "samples": len(found.names),
        "transform": "embedding" if embedding else "pca",
        "transform_reason": found.description,
        "scale": "none",
        "min_samples": min_samples,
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
            "digest": digest,
            "genes": len(layer.genes) if layer else 0,
            "embedding": embedding,
            "other_embeddings": [name for name in _clusterable_embeddings(cells) if name != embedding],
            "columns": list(cells.traits),
        },
    }
    depths = _depths_from_obs(cells) if found.depths is None else found.depths.tolist()
    return PreparedCells(data, record, Annotations(cells.traits, depths, *_plot_embedding(cells)))


@contextmanager
def opened(source: Any, options: Mapping[str, Any]) -> Iterator[Cells]:
    """Check a dataset's options, as the sheet has them, and open its cells. Read options apply only to a table."""
    is_table = isinstance(source, Path) and not holds_cells(source)
    applicable = (*_CELL_OPTIONS, *ReadOptions.__annotations__) if is_table else _CELL_OPTIONS
    given = [name for name, value in options.items() if value and value != "none"]
    if inapplicable := [name for name in given if name not in applicable]:
        raise InputError(f"{as_flag(inapplicable[0])} does not apply to these single cells. Leave it out.")
    if options.get("transform") not in (None, "auto", "none", "logcpm"):
        raise InputError("For single cells, --transform must be logcpm for counts, or none for log values.")
    read_options = ReadOptions.of(**{name: options.get(name) for name in ReadOptions.__annotations__})
    with open_cells(source, read_options) as cells:
        yield cells


@contextmanager
def reopened(source: Any, options: Mapping[str, Any], record: Mapping[str, Any]) -> Iterator[tuple[Cells, Layer]]:
    """The cells that `prepare_cells` gave this record of, and their layer."""
    with opened(source, options) as cells:
        layer = cells.layers.get(record["cells"]["layer"])
        if layer is None or _digest(cells, layer) != record["cells"]["digest"]:
            raise InputError(f"{cells.place} has changed since its cells were clustered. Run choose again.")
        yield cells, layer


def _digest(cells: Cells, layer: Layer) -> int:
    """Of the names and the first block of values, which is enough to notice that an object was normalised in place."""
    totals = next(layer.blocks()).sum(axis=1).astype(np.float32)
    return zlib.crc32("\n".join([*cells.barcodes, *layer.ids]).encode() + totals.tobytes())


def where_from(source: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """For the record, so that a result which is loaded later can read the genes again."""
    return {"sha256": checksum(files_behind(source)[0]), "read_from": [str(source.absolute()), dict(options)]}


def source_if_unchanged(record: Mapping[str, Any]) -> tuple[Path | None, dict[str, Any]]:
    """The source and the options in a record that has `where_from`."""
    name, options = record.get("read_from", ("", {}))
    is_there = name and Path(name).exists() and checksum(files_behind(Path(name))[0]) == record["sha256"]
    return Path(name) if is_there else None, options


def _check_barcodes(cells: Cells) -> None:
    if repeated := [barcode for barcode, count in Counter(cells.barcodes).items() if count > 1]:
        raise InputError(
            f"{cells.place} has repeated barcodes, {len(repeated):,} in all: {listing(repeated, 3)}. The results could "
            "not be matched to the cells. Add each cell's sample to its barcode, or call adata.obs_names_make_unique()."
        )
    _require_cells(cells, len(cells.barcodes), "cells")


def _note_other_features(cells: Cells, layer: Layer) -> None:
    types = [kind for kind in dict.fromkeys(layer.other_types) if kind]
    if len(layer.genes) < len(layer.ids):
        cells.notes.leave_out("features", types, "because they are not genes")
    elif types:
        cells.notes.warn(f"{layer.name} has no genes, so its features of type {listing(types)} were treated as genes.")


def _require_cells(cells: Cells, count: int, what: str) -> None:
    if count < FEWEST_CELLS:
        raise InputError(
            f"{cells.place} has too few {what} to build a nearest-neighbour graph: {count}, and at least "
            f"{FEWEST_CELLS} are needed. To cluster so few, save a table with genes in rows, and give --items samples."
        )


# Choosing between the file's layers and embeddings.


def _choose_start(cells: Cells, layer: str | None, embedding: str | None) -> _Start:
    """Start from what the user names, or else counts, or else the file's embedding, or else its rawest values."""
    for flag, name, available in (("layer", layer, cells.layers), ("embedding", embedding, cells.embeddings)):
        if name and name not in available:
            problem = unknown(flag, name, available) if available else f"it has no {flag}. Leave the option out."
            raise InputError(f"{cells.place}: --{flag} {name}: {problem}")
    if layer:
        return _Start(cells.layers[layer], embedding)
    best, has_counts = _default_layer(cells)
    if not embedding and not has_counts:
        embedding = _default_embedding(cells)
    if best is None and embedding is None:
        names_by_flag = {"--layer": list(cells.layers), "--embedding": list(cells.embeddings)}
        remedies = [f"give {flag} one of {listing(names)}" for flag, names in names_by_flag.items() if names]
        raise InputError(
            f"{cells.place} has no counts and no embedding such as X_pca. Save the counts in X, or "
            f"{', or '.join(remedies) or 'principal components in obsm'}."
        )
    return _Start(best, embedding)


def _default_layer(cells: Cells) -> tuple[Layer | None, bool]:
    """The least processed matrix of expression values, and whether it holds counts.

    A layer may hold anything, such as the counts of ambient RNA. So it replaces X only if it is named as the raw
    counts, or if X was evidently made from it, or if X is scaled and the layer is normalised.
    """
    whole = [layer for layer in cells.layers.values() if not _VELOCITY_LAYER.search(layer.name)]
    scales = {layer: guess_scale(layer) for layer in whole if not is_blank(layer)}
    main = cells.layers.get(MAIN)
    if not scales:
        return main, False

    def is_expression(layer: Layer) -> bool:
        if main not in scales or layer is main or _RAW_LAYER.fullmatch(plain(layer.name)):
            return True
        if scales[layer] == COUNTS:
            return scales[main] != COUNTS and are_counts_behind(layer, main)
        return scales[main] == SCALED

    def preference(layer: Layer) -> tuple[int, int, bool]:
        name, usual = layer.name.lower(), ["counts", MAIN.lower(), RAW]
        place = usual.index(name) if name in usual else len(usual) + (not _RAW_LAYER.fullmatch(plain(name)))
        return _PREFERRED_SCALES.index(scales[layer]), place, "count" not in name

    best = min(filter(is_expression, scales), key=preference)
    if scales[best] != COUNTS and (others := [layer.name for layer in scales if scales[layer] == COUNTS]):
        cells.notes.warn(
            f"The layer {others[0]} has whole numbers, but was not used, as they may not be the cells' counts. If they "
            f"are, give {flags('--layer', others[:1])}."
        )
    return best, scales[best] == COUNTS


def _default_embedding(cells: Cells) -> str | None:
    """The PCA, or else the only entry of `obsm` whose name starts with X_. Others may be antibody counts, say."""
    if pca := [name for name in cells.embeddings if name.lower() in _PCA_NAMES]:
        return pca[0]
    named = [name for name in _clusterable_embeddings(cells) if name.startswith("X_")]
    if len(named) > 1:
        raise InputError(
            f"{cells.place} has no counts, and several embeddings. Give --embedding one of {listing(named)}."
        )
    return next(iter(named), None)


def _clusterable_embeddings(cells: Cells) -> list[str]:
    """A UMAP or t-SNE distorts distances, however many dimensions it has."""
    wide = [name for name, values in cells.embeddings.items() if values.shape[1] > _PLOT_DIMENSIONS]
    return [name for name in wide if not _PLOT_EMBEDDING.search(name)]


# Computing the coordinates.


def _from_embedding(cells: Cells, name: str, layer: Layer | None) -> _Coordinates:
    values = cells.embeddings[name]
    try:
        matrix = np.array(values.toarray() if issparse(values) else values, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{cells.place}: {name} holds text. Give --embedding the name of a numeric one.") from None
    invalid = np.flatnonzero(~(np.abs(matrix) < LARGEST_VALUE).all(axis=1))
    if len(invalid):
        raise InputError(
            f"{cells.place}: {name} has a missing (NaN) or infinite value for cell {cells.barcodes[invalid[0]]!r}. "
            f"Remove such cells ({len(invalid):,} in all), or compute the embedding again."
        )
    if not np.ptp(matrix, axis=0).any():
        raise InputError(f"{cells.place}: all cells have the same coordinates in {name}. Give another --embedding.")
    if name not in _clusterable_embeddings(cells):
        is_narrow = matrix.shape[1] <= _PLOT_DIMENSIONS
        cells.notes.warn(
            f"{name} {f'has only {matrix.shape[1]} dimensions' if is_narrow else 'is meant for plotting'}. UMAP and "
            "t-SNE can separate groups that are not separate in the data, so it is better to cluster principal "
            "components."
        )
    scale = guess_scale(layer) if layer else None
    depths = summarize_layer(cells, layer).totals if layer and scale == COUNTS else None
    description = f"the file's own embedding {name}, of {matrix.shape[1]} dimensions, as it is"
    names = [f"{name}_{at + 1}" for at in range(matrix.shape[1])]
    return _Coordinates(np.arange(len(matrix)), matrix, names, description, scale, depths)


def _from_layer(cells: Cells, layer: Layer, options: Mapping[str, Any]) -> _Coordinates:
    detected_scale, totals = summarize_layer(cells, layer)
    scale = _scale_to_use(cells, layer, detected_scale, options)
    rows: Ints = np.arange(len(totals)) if scale == SCALED else np.flatnonzero(totals > 0)
    _require_cells(cells, len(rows), "cells with counts")
    if scale == COUNTS:
        rows = _without_empty_droplets(cells, totals, rows)
    matrix, description = _components(cells, layer, scale, rows, options)
    names = [f"PC{at + 1}" for at in range(matrix.shape[1])]
    has_depths = scale in UNLOGGED and not are_equal_totals(totals[rows])
    return _Coordinates(rows, matrix, names, description, scale, totals if has_depths else None, totals)


def components_among(
    source: Any, options: Mapping[str, Any], record: Mapping[str, Any], rows: Ints
) -> tuple[Floats, str]:
    """The principal components of some cells alone, and the steps in words. `record` is that of `prepare_cells`."""
    with reopened(source, options, record) as (cells, layer):
        return _components(cells, layer, record["cells"]["layer_scale"], rows, options)


def _without_empty_droplets(cells: Cells, totals: Floats, rows: Ints) -> Ints:
    """The typical cell is that of the median count, and not the median cell, as most droplets may be empty."""
    ascending = np.sort(totals)
    typical = ascending[np.searchsorted(np.cumsum(ascending), ascending.sum() / 2)]
    least = min(_EMPTY_COUNTS, np.ceil(_EMPTY_SHARE * typical))
    kept = rows[totals[rows] >= least]
    _require_cells(cells, len(kept), f"cells with at least {least:.0f} counts")
    if len(kept) < len(rows):
        cells.notes.warn(
            f"Barcodes with under {least:.0f} counts were left out as empty droplets, {len(rows) - len(kept):,} in "
            f"all. A typical cell has {typical:,.0f}."
        )
    if (median := np.median(totals[kept])) < _LOW_DEPTH:
        cells.notes.warn(
            f"The median cell has only {median:,.0f} counts. If empty droplets are among the cells, give Cell Ranger's "
            "filtered matrix and not its raw one."
        )
    return kept


def _components(cells: Cells, layer: Layer, scale: str, rows: Ints, options: Mapping[str, Any]) -> tuple[Floats, str]:
    if len(rows) < len(cells.barcodes):
        layer = replace(layer, rows=rows)
    genes = _variable_genes(layer, scale, len(rows), options.get("top") or _VARIABLE_GENES)
    if len(genes) < _FEWEST_GENES:
        raise InputError(f"{cells.place}: only {len(genes)} genes vary, and at least {_FEWEST_GENES} are needed.")
    matrix, steps = _principal_components(layer, scale, genes), _STEPS_BY_SCALE[scale].format(layer.name)
    return matrix, f"{steps}; {matrix.shape[1]} principal components of {len(genes):,} genes"


def _scale_to_use(cells: Cells, layer: Layer, detected: str, options: Mapping[str, Any]) -> str:
    """The detected scale, unless --transform logcpm declares that values which look logged are counts."""
    transform = options.get("transform")
    if detected == SCALED and transform == "logcpm":
        raise InputError(
            f"{cells.place}: {layer.name} has negative values, so it does not hold counts. Leave out --transform."
        )
    if detected == SCALED and len(cells.barcodes) * len(layer.genes) > MAX_CELLS:
        raise TooLargeError(
            f"{cells.place}: {layer.name} is scaled and has over {MAX_CELLS:,} values, which is the limit for a scaled "
            "matrix. Save the counts or principal components in the file."
        )
    if transform == "logcpm":
        return detected if detected in UNLOGGED else LINEAR
    if transform == "none":
        if detected in UNLOGGED:
            raise InputError(f"{cells.place}: {layer.name} is not on a log scale. Leave out --transform none.")
    elif detected != COUNTS and not options.get("layer"):
        cells.notes.warn(
            f"There are no counts and no embedding, so {layer.name} was used. Its values look {detected}. Confirm it "
            f"with --layer {layer.name}, or save the counts in the file."
        )
    return detected


def _variable_genes(layer: Layer, scale: str, cell_count: int, top: int) -> Ints:
    """The `top` genes whose dispersion (variance / mean) is highest among genes of similar mean (Satija et al. 2015).

    Scaled values no longer have their means and variances, so all their genes are kept.
    """
    if scale == SCALED:
        return np.arange(len(layer.genes))
    detected, sums, squares = np.zeros((3, len(layer.genes)))
    for block in linear_blocks(layer, scale):
        for total, weights in ((detected, block.data > 0), (sums, block.data), (squares, block.data**2)):
            total += np.bincount(block.indices, weights, len(total))
    means = sums / cell_count
    variances = (squares - sums * means) / (cell_count - 1)
    genes = np.flatnonzero((detected >= _FEWEST_CELLS_PER_GENE) & (variances > 1e-12 * squares / cell_count))
    if len(genes) <= top:
        return genes
    dispersions = pd.Series(np.log(variances[genes] / means[genes]))
    bins = dispersions.groupby(pd.cut(np.log1p(means[genes]), _EXPRESSION_BINS, labels=False))
    z_scores = ((dispersions - bins.transform("mean")) / bins.transform("std")).fillna(1)  # 1 if alone in its bin
    return np.sort(genes[np.argsort(-z_scores.to_numpy(), kind="stable")[:top]])


def _principal_components(layer: Layer, scale: str, genes: Ints) -> Floats:
    """PCA of the log values of these genes, each standardised and clipped. A scaled matrix is used as it is."""
    from sklearn.decomposition import PCA  # slow to import, and not needed when the cells are reread for markers

    matrix = vstack([block[:, genes] for block in log_blocks(layer, scale)], format="csr")
    if scale != SCALED:
        _standardize_genes(matrix)
    count = min(_COMPONENTS, min(matrix.shape) - 1)
    return np.ascontiguousarray(PCA(count, svd_solver="arpack", random_state=0).fit_transform(matrix))


def _standardize_genes(matrix: csr_array) -> None:
    """Scale and clip each gene in place. Subtracting the means would fill in the zeros, so that is left to PCA."""
    cells, genes = matrix.shape
    means = np.bincount(matrix.indices, matrix.data, genes) / cells
    squares = np.bincount(matrix.indices, matrix.data**2, genes)
    deviations = np.sqrt(np.maximum(squares - cells * means**2, 0) / (cells - 1))
    deviations[deviations == 0] = 1
    matrix.data /= deviations[matrix.indices]
    np.minimum(matrix.data, (_CLIP + means / deviations)[matrix.indices], out=matrix.data)


# Annotations for the report.


def _plot_embedding(cells: Cells) -> tuple[str, list[list[float]] | None]:
    """The name of the file's UMAP or t-SNE, and each cell's coordinates in it."""
    for name, values in sorted(cells.embeddings.items(), key=lambda entry: "umap" not in entry[0].lower()):
        if _PLOT_EMBEDDING.search(name) and 1 < values.shape[1] <= _PLOT_DIMENSIONS:
            with suppress(TypeError, ValueError):  # it is only for plotting, so a faulty one is skipped
                return name, np.asarray_chkfinite(values, float)[:, :2].round(4).tolist()
    return "", None


def _depths_from_obs(cells: Cells) -> list[float] | None:
    """Each cell's total count, if scanpy or Seurat has recorded it."""
    for name in _DEPTH_COLUMNS:
        if name in cells.traits:
            return [plain_number(value) for value in cells.traits[name]]
    return None
