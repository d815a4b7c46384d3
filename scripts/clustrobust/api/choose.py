"""`clustrobust.choose`: clusters of genes, samples or cells, from a matrix in memory."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clustrobust.algorithms.candidates import candidate_algorithms, check_take
from clustrobust.algorithms.definition import Algorithm
from clustrobust.api._arguments import (
    as_constraints,
    as_labels,
    as_lists,
    as_sample_table,
    as_strings,
    checked,
    geo_sample_groups,
    item_limit,
)
from clustrobust.api._clustering import load_and_check_memory, one_thread, spectral_threshold
from clustrobust.api.clusters import PreparedInput
from clustrobust.api.gene_modules import ScoredCandidates
from clustrobust.data.dataframe import as_frame, labelled_as, on_log_scale
from clustrobust.data.expression import Expression
from clustrobust.data.prepare_cells import prepare_cells
from clustrobust.errors import InputError, TooLargeError, outcome_of
from clustrobust.io.conditions import Conditions, conditions_of
from clustrobust.io.limits import too_many_items
from clustrobust.io.sample_table import Annotations, Traits, gather_labels
from clustrobust.io.single_cell.contents import Cells
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.selection.clusters import Clustering
from clustrobust.selection.constraints import refuse_inapplicable, require_cells_as_items
from clustrobust.selection.genes.adjustment import Adjustment, adjust_samples
from clustrobust.selection.genes.candidates import Clusterer
from clustrobust.selection.genes.folds import plan_folds
from clustrobust.selection.genes.steps import Scored, Scores, score_algorithm
from clustrobust.selection.markers import markers_of_cells, markers_of_samples
from clustrobust.selection.resampling import SubsetClusterer
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.selection.stored import Unscored, unscored_algorithms
from clustrobust.store.status import Status

Result = TypeVar("Result")


def choose(
    data: Any,
    items: str | None = None,
    *,
    algorithms: Any = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    sample_table: Any = None,
    condition: Any = None,
    threshold: float | None = None,
    labels: Any = None,
    batch: Any = None,
    adjust: bool = True,
    layer: str | None = None,
    embedding: str | None = None,
    limits: Mapping[str, int] | None = None,
    seed: int = 1,
    threads: int = 1,
    **constraints: Any,
) -> Any:
    """Try many algorithms and settings, and choose the clusters with the best evidence, or say that there are none.

    Parameters
    ----------
    data : DataFrame, array, AnnData or path
        For genes and samples, genes x samples with NaN for missing values, as `read` returns it. Counts, and
        values too large to be logarithms, go through `read` first. For cells, an AnnData object, which is left
        unchanged; the path of an h5ad file or of Cell Ranger's output; or a matrix of cells x dimensions, which is
        treated as an embedding.
    items : {"genes", "samples", "cells"}, optional
        What is clustered. By default genes, unless the data are single cells.
    algorithms : list of str, optional
        By default, for genes, every built-in but paraclique and Leiden, and all that `settings` adds; for samples,
        Ward, average and complete linkage; and for cells, Leiden.
    settings : dict, optional
        As `settings` in a config, such as `{"ward": {"values": [10, 40]}}`. A plug-in's `estimator` may be a class or
        an instance.
    sample_table : DataFrame or path, optional
        A row for each sample. For genes, it says which samples are replicates, so that they are held out together.
        For samples and cells, it is used like `labels`. By default, a GEO DataSet's sample groups.
    condition : str or list of str, optional
        For genes, the table's columns that define a condition, or "none". By default, a column headed "condition" or
        "group", or else the columns that describe the design, such as treatment and time.
    threshold : float, optional
        The correlation threshold of paraclique's graph. By default, the spectral method picks it.
    labels : str, path, list of them, Series or DataFrame, optional
        Known labels of the samples or cells: files, columns of `obs`, or values indexed by their names. They are
        compared with the clusters, and play no part in the choice.
    batch : str, path, list of them, Series or DataFrame, optional
        The batch of each sample or cell, given like `labels`. For genes, its effect is removed, and the default is the
        sample table's column "batch". For samples and cells, it is compared with the clusters.
    adjust : bool
        For genes, whether to remove batch effects, size factors, offsets and the noise of outlying samples.
    layer, embedding : str, optional
        For cells, the matrix to start from, or the entry of `obsm` to cluster. By default the counts.
    limits : dict, optional
        `{"items": N}` changes the limit on the number of genes or cells, which is 200,000 by default.
    seed : int
        The seed for all random numbers.
    threads : int
        The number of threads. The result does not depend on it.
    **constraints
        `take`, `min_modules`, `max_modules`, `min_size` and `max_size`, as in `Choice.take`.

    Returns
    -------
    Choice for genes, or GroupChoice for samples and cells
        With `verdict`, `labels`, `members`, `clusters`, `candidates` and more.

    Warns
    -----
    UserWarning
        If an algorithm fails, in which case the choice is made among the others; if a table's names were matched to
        the data's in another spelling; if the values had to be log-transformed; if a sample is an outlier, or a batch
        cannot be removed; and if the clusters mainly follow a batch or sequencing depth.

    Notes
    -----
    docs/methods describes the methods. The result is that of `clustrobust choose` on the same file.

    Examples
    --------
    >>> import clustrobust
    >>> data = clustrobust.read("resources/demo/cho.tsv.gz", transform="none", top=300)
    >>> clustrobust.choose(data, algorithms=["ward", "kmeans"]).verdict
    'clusters'
    """
    if seed is None:
        raise InputError("choose: seed is None. Give a whole number, so that the choice can be repeated.")
    given = checked("choose", items=items, algorithms=as_strings(algorithms), settings=settings, threshold=threshold)
    execution = checked("choose", seed=seed, threads=threads)
    adjust = checked("choose", adjust=adjust).get("adjust", True)
    checked_constraints = as_constraints(constraints)
    cell_options = checked("choose", layer=layer, embedding=embedding)
    if _are_cells(data):
        items = items or "cells"
        require_cells_as_items(items)
    items = items or "genes"
    optional = {"condition": condition, "threshold": threshold, "labels": labels, "batch": batch}
    refuse_inapplicable(
        items, (name for name, value in (optional | cell_options | constraints).items() if value is not None)
    )
    settings = {name: _with_lists(options) for name, options in given.get("settings", {}).items()}
    to_try = candidate_algorithms(settings, given.get("algorithms"), items)
    limit = item_limit(limits)
    check_take(checked_constraints.take, to_try, items)

    if items != "cells":
        frame = as_frame(data)
        genes, record = on_log_scale(frame)
        _refuse_too_many(len(genes.rows), limit, items)  # for samples too, the limit is on genes
    if items == "genes":
        conditions, traits = _design(genes, record, sample_table, as_strings(condition) or [], batch)
        with one_thread():
            adjusted, adjustment = adjust_samples(genes, record, conditions, enabled=adjust)
        scores = _score_genes(genes, adjusted, adjustment, to_try, given.get("threshold"), **execution)
        with one_thread():
            index = labelled_as(genes.items, frame.index)
            scored = ScoredCandidates(index, adjusted, traits, scores, scores.evidence())
        return scored.choice(checked_constraints)

    if items == "samples":
        prepared = _prepare_samples(genes, record, labelled_as(genes.samples, frame.columns))
        default_labels = list(prepared.annotations.traits)
    else:
        prepared = _prepare_cells(data, cell_options)
        _refuse_too_many(len(prepared.data.rows), limit, items)
        default_labels = []
    names = prepared.data.items
    to_compare = [*default_labels, *as_labels(sample_table, names), *as_labels(labels, names)]
    gathered = gather_labels(names, prepared.annotations.traits, to_compare, as_labels(batch, names))
    return prepared.choice(_clusterings(prepared, to_try, **execution), gathered, checked_constraints)


def _refuse_too_many(count: int, limit: int, items: str) -> None:
    if refusal := too_many_items(count, limit, items == "cells"):
        raise TooLargeError(refusal)


def _with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: as_lists(value) if name == "values" else value for name, value in options.items()}


def _try_each(
    algorithms: Sequence[Algorithm], work: Callable[[Algorithm], Result]
) -> tuple[dict[str, Result], Unscored]:
    """If an algorithm fails in any way, the others go on, as they do in the workflow."""
    results, statuses = {}, {}
    for algorithm in algorithms:
        try:
            results[algorithm.name], statuses[algorithm.name] = work(algorithm), Status("ok")
        except Exception as error:
            statuses[algorithm.name] = Status(*outcome_of(error))
    unscored = unscored_algorithms(statuses)
    for name, _, reason in unscored:
        warnings.warn(f"{name} has no result: {reason}", stacklevel=4)
    return results, unscored


def _design(
    genes: Expression, record: Mapping[str, Any], sample_table: Any, condition: list[str], batch: Any
) -> tuple[Conditions, Traits]:
    groups = geo_sample_groups(genes, record)
    table = None if sample_table is None else as_sample_table(sample_table)
    batches = as_labels(batch, genes.samples, "batch")
    conditions = conditions_of(genes.samples, groups, table, condition, batches)
    for warning in conditions.notes:
        warnings.warn(warning, stacklevel=3)
    return conditions, table.rows_for(genes.samples).traits if table else groups


def _score_genes(
    unadjusted: Expression,
    genes: Expression,
    adjustment: Adjustment,
    algorithms: Sequence[Algorithm],
    threshold: float | None,
    seed: int,
    threads: int,
) -> Scores:
    folds = plan_folds(genes, adjustment.conditions, seed)

    def run(algorithm: Algorithm) -> Scored:
        method = algorithm.method
        load_and_check_memory(algorithm, genes, threads)
        with one_thread():
            graph_threshold = None
            if method.needs_graph:  # the workflow takes the study's threshold
                graph_threshold = threshold or spectral_threshold(unadjusted, signed=False, threads=threads)
            clusterer = Clusterer(
                algorithm.plan, genes, seed, threads, graph_threshold, removed_batches=adjustment.removed_batches
            )
            return score_algorithm(algorithm.name, clusterer, folds, method.most_work)

    return Scores(adjustment, folds, *_try_each(algorithms, run))


def _are_cells(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return holds_cells(Path(data).expanduser())
    return is_anndata(data) or (isinstance(data, pd.DataFrame) and "cells" in data.attrs.get("preparation", {}))


def _prepare_samples(genes: Expression, record: dict[str, Any], index: pd.Index) -> PreparedInput:
    depth_of = dict(zip(record.get("sample_names", []), record.get("depths") or [], strict=False))
    depths = [depth_of.get(name, np.nan) for name in genes.samples] if depth_of else None
    annotations = Annotations(geo_sample_groups(genes, record), depths)
    points, features = STEPS_BY_ITEMS["samples"].points(genes, record)
    return PreparedInput("samples", index, points, features, annotations, partial(markers_of_samples, genes))


def _prepare_cells(data: Any, options: Mapping[str, Any]) -> PreparedInput:
    """A path or an AnnData object is prepared as the workflow does. A matrix is an embedding."""
    source: Any
    if isinstance(data, str | os.PathLike):
        source, index = Path(data).expanduser().absolute(), None
    elif is_anndata(data):
        source, index = data, data.obs_names
    else:
        frame = _embedding(data)
        source, index = Cells("data", list(map(str, frame.index)), {}, {"X_data": frame}), frame.index
    prepared, record, annotations = prepare_cells(source, options)
    for warning in record["warnings"]:
        warnings.warn(warning, stacklevel=3)
    index = pd.Index(prepared.items, name="item") if index is None else index
    points, features = STEPS_BY_ITEMS["cells"].points(prepared, record)
    markers = partial(markers_of_cells, source, options, record)
    return PreparedInput("cells", index, points, features, annotations, markers)


def _embedding(data: Any) -> pd.DataFrame:
    frame = None if hasattr(data, "tocsr") else as_frame(data)
    if frame is None or ((frame >= 0) & (frame % 1 == 0)).all(axis=None):
        raise InputError(
            "data looks like counts, but a plain matrix of cells is treated as an embedding, such as principal "
            "components. For counts, pass anndata.AnnData(counts), with cells in rows."
        )
    return frame


def _clusterings(prepared: PreparedInput, algorithms: Sequence[Algorithm], seed: int, threads: int) -> list[Clustering]:
    def resample(algorithm: Algorithm) -> Sequence[Clustering]:
        load_and_check_memory(algorithm, prepared.data, threads)
        with one_thread():
            clusterer = SubsetClusterer(algorithm.name, algorithm.plan, seed, threads)
            return STEPS_BY_ITEMS[prepared.items].clusterings(clusterer, prepared.data.matrix)

    by_algorithm, _ = _try_each(algorithms, resample)
    return [clustering for clusterings in by_algorithm.values() for clustering in clusterings]
