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
    as_sample_table,
    checked,
    item_limit,
    listed,
    own_groups,
    texts,
)
from clustrobust.api._clustering import make_ready, one_thread, spectral_threshold
from clustrobust.api.clusters import Population
from clustrobust.api.gene_modules import ScoredCandidates
from clustrobust.data.dataframe import as_expression, as_frame
from clustrobust.data.normalize import Evidence
from clustrobust.data.prepare_cells import prepare_cells
from clustrobust.errors import InputError, TooLargeError, outcome_of
from clustrobust.io.limits import too_many_items
from clustrobust.io.sample_table import Annotations, conditions_of, gather_labels
from clustrobust.io.single_cell.contents import Cells
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.selection.clusters import Clustering
from clustrobust.selection.constraints import refuse_cells, refuse_idle
from clustrobust.selection.genes.candidates import Clusterer
from clustrobust.selection.genes.folds import plan_folds
from clustrobust.selection.genes.steps import Scored, Scores, score
from clustrobust.selection.markers import markers_of_cells, markers_of_samples
from clustrobust.selection.resampling import SubsetClusterer
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.selection.stored import Unscored, without_results
from clustrobust.store.status import Status

Result = TypeVar("Result")


# From what a caller gives `choose` to the samples or cells that are clustered.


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
    known = Annotations(
        own_groups(genes, record), [depths.get(name, np.nan) for name in genes.samples] if depths else None
    )
    points = STEPS_BY_ITEMS["samples"].points(genes, record)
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
    points = STEPS_BY_ITEMS["cells"].points(prepared, record)
    return Population("cells", index, *points, known, partial(markers_of_cells, source, options, record))


def _embedding(data: Any) -> pd.DataFrame:
    frame = None if hasattr(data, "tocsr") else as_frame(data)
    if frame is None or ((frame >= 0) & (frame % 1 == 0)).all(axis=None):
        raise InputError(
            "data looks like counts, but a plain matrix of cells is taken for an embedding. Pass "
            "anndata.AnnData(counts), with cells in rows."
        )
    return frame


# `clustrobust.choose`: clusters of genes, samples or cells, from the algorithm and setting with the best evidence.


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
        For genes and samples, genes x samples on a log scale, with NaN for a gap; `read` prepares a file. For cells,
        an AnnData object, which is left unchanged; the path of an h5ad file or of Cell Ranger's output; or a matrix
        of cells x dimensions, which is taken for an embedding.
    items : {"genes", "samples", "cells"}, optional
        What is clustered. By default genes, unless the data are single cells.
    algorithms : list of str, optional
        By default, for genes, every built-in but paraclique and Leiden, and all that `settings` adds; for samples,
        Ward, average and complete linkage; and for cells, Leiden.
    settings : dict, optional
        As `settings` in a config, such as `{"ward": {"values": [10, 40]}}`. A plug-in's `estimator` may be a class or
        an instance.
    sample_table : DataFrame or path, optional
        A row for each sample. For genes, replicates of one condition stay in one fold. Otherwise it is as `labels`.
        By default, a GEO DataSet's own groups.
    condition : str or list of str, optional
        For genes, the table's columns that make a condition, or "none". By default, a column headed "condition" or
        "group", or else all whose words repeat.
    threshold : float, optional
        Of paraclique's graph. By default the spectral pick.
    labels, batch : str, path, list of them, Series or DataFrame, optional
        What is known of samples or cells: files, columns of `obs`, or values under the items' names. They are compared
        with the clusters, and have no part in the choice.
    layer, embedding : str, optional
        For cells, the matrix to start from, or the entry of `obsm` to cluster. By default the counts.
    limits : dict, optional
        `{"items": N}` raises the most genes or cells that are accepted, from 200,000.
    seed : int
        The source of all that is random.
    threads : int
        The result does not depend on it.
    **wishes
        `take`, `min_modules`, `max_modules`, `min_size` and `max_size`, as in `Choice.take`.

    Returns
    -------
    Choice, for genes; or GroupChoice
        With `verdict`, `labels`, `members`, `clusters`, `candidates` and more.

    Warns
    -----
    UserWarning
        For each algorithm that has no result, as the others compete without it; and if clusters of samples or cells
        mainly follow a batch or sequencing depth.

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
    given = checked("choose", items=items, algorithms=texts(algorithms), settings=settings, threshold=threshold)
    how, constraints_ = checked("choose", seed=seed, threads=threads), as_constraints(constraints)
    starts = checked("choose", layer=layer, embedding=embedding)
    items = items or ("cells" if are_cells(data) else "genes")
    if are_cells(data):
        refuse_cells(items)
    optional = {"condition": condition, "threshold": threshold, "labels": labels, "batch": batch} | starts | constraints
    refuse_idle(items, (name for name, value in optional.items() if value is not None))
    settings = {name: _with_lists(options) for name, options in given.get("settings", {}).items()}
    entered, most = candidate_algorithms(settings, given.get("algorithms"), items), item_limit(limits)
    check_take(constraints_.take, entered, items)
    if items == "genes":
        conditions = texts(condition) or []
        return _scored(data, entered, sample_table, conditions, given.get("threshold"), most, **how).choice(
            constraints_
        )

    population = samples_of(data) if items == "samples" else cells_of(data, starts)
    rows = as_expression(as_frame(data)).rows if items == "samples" else population.data.rows
    _refuse_too_many(len(rows), most, items)
    names, known = population.data.items, population.known.traits
    usual = list(known) if items == "samples" else []
    compared = [*usual, *as_labels(sample_table, names), *as_labels(labels, names)]
    gathered = gather_labels(names, known, compared, as_labels(batch, names))
    return population.choice(_clusterings(population, entered, **how), gathered, constraints_)


def _refuse_too_many(count: int, limit: int, items: str) -> None:
    if refusal := too_many_items(count, limit, items == "cells"):
        raise TooLargeError(refusal)


def _with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: listed(value) if name == "values" else value for name, value in options.items()}


def _try_each(entered: Sequence[Algorithm], work: Callable[[Algorithm], Result]) -> tuple[dict[str, Result], Unscored]:
    """As in the workflow, where each is a job, an algorithm's failure of any kind leaves the others to compete."""
    results, statuses = {}, {}
    for algorithm in entered:
        try:
            results[algorithm.name], statuses[algorithm.name] = work(algorithm), Status("ok")
        except Exception as error:
            statuses[algorithm.name] = Status(*outcome_of(error))
    unscored = without_results(statuses)
    for name, _, reason in unscored:
        warnings.warn(f"{name} has no result: {reason}", stacklevel=4)
    return results, unscored


def _clusterings(population: Population, entered: Sequence[Algorithm], seed: int, threads: int) -> list[Clustering]:
    def resample(algorithm: Algorithm) -> Sequence[Clustering]:
        make_ready(algorithm, population.data, threads)
        with one_thread():
            clusterer = SubsetClusterer(algorithm.name, algorithm.plan, seed, threads)
            return STEPS_BY_ITEMS[population.items].clusterings(clusterer, population.data.matrix)

    return [own for clusterings in _try_each(entered, resample)[0].values() for own in clusterings]


def _scored(
    data: Any,
    entered: Sequence[Algorithm],
    sample_table: Any,
    condition: list[str],
    threshold: float | None,
    most_items: int,
    seed: int,
    threads: int,
) -> ScoredCandidates:
    frame = as_frame(data)
    genes = as_expression(frame)
    _refuse_too_many(len(genes.rows), most_items, "genes")
    groups = own_groups(genes, frame.attrs.get("preparation", {}))
    table = None if sample_table is None else as_sample_table(sample_table)
    traits = table.of(genes.samples) if table else groups
    conditions, source = conditions_of(genes.samples, groups, table, condition)
    folds = plan_folds(conditions, seed, source)

    def run(algorithm: Algorithm) -> Scored:
        method = algorithm.method
        make_ready(algorithm, genes, threads)
        with one_thread():
            of_graph = (threshold or spectral_threshold(genes, False, threads)) if method.needs_graph else None
            clusterer = Clusterer(algorithm.plan, genes, seed, threads, of_graph)
            return score(algorithm.name, clusterer, folds, method.most_work)

    scores = Scores(folds, *_try_each(entered, run))
    with one_thread():
        return ScoredCandidates(frame.index, genes, traits, scores, scores.evidence())
