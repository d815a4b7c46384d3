"""`clustrobust.choose` and `clustrobust.grade`: clusters of genes, samples or cells, from a matrix in memory."""

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Ints
from clustrobust._utils.schema import unknown
from clustrobust.algorithms.candidates import candidate_algorithms, check_take
from clustrobust.algorithms.definition import Algorithm
from clustrobust.api._arguments import (
    as_clusters,
    as_constraints,
    as_labels,
    as_lists,
    as_sample_table,
    as_strings,
    checked,
    geo_sample_groups,
    item_limit,
)
from clustrobust.api._clustering import load_and_check_memory, one_thread, spectral_threshold, try_each
from clustrobust.api._display import warned
from clustrobust.api._progress import Bar, progress_bar
from clustrobust.api.clusters import Analysis
from clustrobust.api.gene_modules import GeneWork
from clustrobust.api.result import Origin
from clustrobust.data.annotations import Annotated
from clustrobust.data.dataframe import as_frame, as_input, labelled_as
from clustrobust.data.expression import Expression
from clustrobust.data.prepare_cells import PreparedCells, prepare_cells, where_from
from clustrobust.errors import InputError, TooLargeError
from clustrobust.io.conditions import Conditions, conditions_of
from clustrobust.io.given_clusters import GivenClusters, clusters_of_genes
from clustrobust.io.limits import too_many_items
from clustrobust.io.sample_table import Annotations, Traits
from clustrobust.io.single_cell.contents import Cells
from clustrobust.io.single_cell.files import holds_cells
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.selection.compare_labels import batch_levels
from clustrobust.selection.constraints import refuse_inapplicable, require_cells_as_items, survival_columns
from clustrobust.selection.genes.adjustment import Adjustment, adjust_samples
from clustrobust.selection.genes.candidates import Clusterer
from clustrobust.selection.genes.folds import plan_folds
from clustrobust.selection.genes.steps import Scored, Scores, score_algorithm
from clustrobust.selection.points import Prepared
from clustrobust.selection.resampling import Progress
from clustrobust.store.layout import name_of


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
    survival: str | Sequence[str] | None = None,
    layer: str | None = None,
    embedding: str | None = None,
    limits: Mapping[str, int] | None = None,
    seed: int = 1,
    threads: int = 1,
    progress: bool = True,
    **constraints: Any,
) -> Any:
    """Try many algorithms and settings, and choose the clusters with the best evidence, or say that there are none.

    Parameters
    ----------
    data : DataFrame, array, AnnData, or the path of single cells
        For genes and samples, genes x samples with NaN for missing values, as `read` returns it. Counts, and
        values too large to be logarithms, go through `read` first. For cells, an AnnData object, which is left
        unchanged; the path of an h5ad file or of Cell Ranger's output; or a matrix of cells x dimensions, which is
        treated as an embedding.
    items : {"genes", "samples", "cells"}, optional
        What is clustered. By default genes, unless the data are single cells.
    algorithms : list of str, optional
        By default, for genes, every built-in but paraclique and Leiden, and all that `settings` adds; for samples,
        Ward, average linkage and Leiden; and for cells, Leiden.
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
        The batch of each sample or cell, given like `labels`. Its effect is removed. For genes, the default is the
        sample table's column "batch".
    adjust : bool
        Whether to remove the batch effect, and to deal with outlying samples. For genes, also size factors and offsets.
    survival : pair of str, optional
        For samples, the columns of `labels` or `sample_table` that have the time and the event, which is 1 or 0.
    layer, embedding : str, optional
        For cells, the matrix to start from, or the entry of `obsm` to cluster. By default the counts.
    limits : dict, optional
        `{"items": N}` changes the limit on the number of genes or cells, which is 200,000 by default.
    seed : int
        The seed for all random numbers.
    threads : int
        The number of threads. The result does not depend on it.
    progress : bool
        Whether a call that takes over two seconds shows a progress bar, here and in the result's methods.
    **constraints
        `take`, `min_modules`, `max_modules`, `min_size` and `max_size`, as in `Choice.take`.

    Returns
    -------
    Choice for genes, or GroupChoice for samples and cells
        With `verdict`, `labels`, `members`, `clusters`, `candidates` and more. Its `save` writes the command's files.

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
    options = {name: value for name, value in locals().items() if name not in ("data", "items", "constraints")}
    return warned(_analyse("choose", data, items, None, constraints, **options))


def grade(data: Any, clusters: Any, items: str | None = None, **options: Any) -> Any:
    """Say which of the clusters that you already have are stable, and which should be merged.

    Parameters
    ----------
    data : DataFrame, array, AnnData or path
        As for `choose`.
    clusters : Series, DataFrame, list, path or str
        The cluster of each gene, sample or cell: indexed by their names, in their order, in a file, or as the name of a
        column of `obs` or `labels`. A missing value, -1 and WGCNA's "grey" mean no cluster.
    items : {"genes", "samples", "cells"}, optional
        What was clustered. By default genes, unless the data are single cells.
    **options
        Those of `choose`, except `take` and the limits on the number and size of clusters.

    Returns
    -------
    Choice for genes, or GroupChoice for samples and cells
        Its `clusters` table also has your `label` for each cluster, and the one to `merge_with`. The `verdict` is that
        of `choose` on these data.

    Examples
    --------
    >>> import clustrobust
    >>> data = clustrobust.read("resources/demo/golub.tsv.gz", transform="none")
    >>> graded = clustrobust.grade(data, data.columns.str[:3], items="samples")
    >>> graded.clusters[["label", "grade"]].to_numpy().tolist()
    [['ALL', 'stable'], ['AML', 'stable']]
    """
    defaults = choose.__kwdefaults__ or {}
    if others := [name for name in options if name not in defaults]:
        raise InputError(f"grade: {unknown('option', others[0], defaults)}")
    if clusters is None:
        raise InputError("grade: clusters is None. Give the cluster of each gene, sample or cell.")
    return warned(_analyse("grade", data, items, clusters, {}, **defaults | options))


def _analyse(
    place: str, data: Any, items: str | None, clusters: Any, constraints: Mapping[str, Any], **options: Any
) -> Any:
    """`options` are the keyword arguments of `choose`."""
    if options["seed"] is None:
        raise InputError(f"{place}: seed is None. Give a whole number, so that the choice can be repeated.")

    def valid(*names: str) -> dict[str, Any]:
        return checked(place, **{name: options[name] for name in names})

    given = checked(place, items=items, algorithms=as_strings(options["algorithms"])) | valid("settings", "threshold")
    execution, cell_options = valid("seed", "threads"), valid("layer", "embedding")
    adjust, checked_constraints = valid("adjust").get("adjust", True), as_constraints(constraints)
    if _are_cells(data):
        items = items or "cells"
        require_cells_as_items(items)
    items = items or "genes"
    refuse_inapplicable(items, (name for name, value in {**options, **constraints}.items() if value is not None))
    settings = {name: _with_lists(values) for name, values in given.get("settings", {}).items()}
    to_try = candidate_algorithms(settings, given.get("algorithms"), items, [checked_constraints.take])
    limit = item_limit(options["limits"])
    check_take(checked_constraints.take, to_try, items)

    config = {"seed": execution["seed"], "settings": settings, "choose": {"items": items, "adjust": adjust}}
    config |= {"algorithms": given["algorithms"]} if "algorithms" in given else {}
    rows: Ints
    if items == "cells":
        with progress_bar("Reading the cells", 1, options["progress"]):
            source, index, (matrix, record, in_file) = _prepare_cells(data, cell_options)
        rows = np.arange(len(index))
    else:
        frame = as_frame(data)
        source, (matrix, record, rows) = None, as_input(frame)
        if items == "genes":
            index = labelled_as([matrix.items[row] for row in rows], frame.index)
        else:
            index, in_file = labelled_as(matrix.samples, frame.columns), _sample_annotations(matrix, record)
            rows = np.arange(len(index))
    _refuse_too_many(len(matrix.rows), limit, items)  # for samples too, the limit is on genes
    origin = Origin(
        record.get("dataset") or "data", record, config, index, rows, execution["threads"], options["progress"]
    )

    if items == "genes":
        modules = None if clusters is None else _given_modules(clusters, matrix, rows)
        condition = as_strings(options["condition"]) or []
        conditions, traits = _design(matrix, record, options["sample_table"], condition, options["batch"])
        with progress_bar(origin.dataset, len(to_try) + 3, origin.shows_progress) as bar:
            bar.step("technical effects")
            with one_thread():
                adjusted, adjustment = adjust_samples(matrix, record, conditions, enabled=adjust)
            scores = _score_genes(matrix, adjusted, adjustment, to_try, given.get("threshold"), bar, **execution)
            bar.step("shuffled data")
            with one_thread():
                work = GeneWork(matrix, adjusted, traits, scores, scores.evidence())
            return work.choice(origin, checked_constraints, bar.step("modules"), modules)

    names = matrix.samples if items == "samples" else matrix.items
    asked = {
        "labels": [*as_labels(options["sample_table"], names), *as_labels(options["labels"], names)],
        "batch": as_labels(options["batch"], names, "batch"),
        "survival": None if options["survival"] is None else survival_columns(options["survival"]),
        "clusters": None if clusters is None else as_clusters(clusters, names),
    }
    annotated = Annotated(names, in_file, asked, list(in_file.traits) if items == "samples" else [])
    compared = annotated.compared()
    batches = batch_levels(compared.labels, named_only=True)
    prepared = Prepared(items, matrix, record, batches, adjust, execution["seed"], source, cell_options)
    return Analysis(prepared, in_file, compared).choice(origin, to_try, checked_constraints, given=annotated.clusters())


def _given_modules(clusters: Any, genes: Expression, rows: Ints) -> GivenClusters:
    """A list of modules is in the order of the caller's `rows`, without the genes that were filtered out."""
    ids, symbols = ([names[row] for row in rows] for names in (genes.items, genes.symbols))
    given, labels = clusters_of_genes(as_clusters(clusters, ids), ids, symbols), np.full(len(genes.items), "", object)
    labels[rows] = given.labels
    return given._replace(labels=labels.tolist())


def _refuse_too_many(count: int, limit: int, items: str) -> None:
    if refusal := too_many_items(count, limit, items == "cells"):
        raise TooLargeError(refusal)


def _with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: as_lists(value) if name == "values" else value for name, value in options.items()}


def _design(
    genes: Expression, record: Mapping[str, Any], sample_table: Any, condition: list[str], batch: Any
) -> tuple[Conditions, Traits]:
    groups = geo_sample_groups(genes, record)
    table = None if sample_table is None else as_sample_table(sample_table)
    batches = as_labels(batch, genes.samples, "batch")
    conditions = conditions_of(genes.samples, groups, table, condition, batches)
    for warning in conditions.notes:
        warnings.warn(warning, stacklevel=4)
    return conditions, table.rows_for(genes.samples).traits if table else groups


def _score_genes(
    unadjusted: Expression,
    genes: Expression,
    adjustment: Adjustment,
    algorithms: Sequence[Algorithm],
    threshold: float | None,
    bar: Bar,
    seed: int,
    threads: int,
) -> Scores:
    folds = plan_folds(genes, adjustment.conditions, seed)

    def run(algorithm: Algorithm, progress: Progress) -> Scored:
        method = algorithm.method
        load_and_check_memory(algorithm, genes, threads)
        with one_thread():
            graph_threshold = None
            if method.needs_graph:  # the workflow takes the study's threshold
                graph_threshold = threshold or spectral_threshold(unadjusted, signed=False, threads=threads)
            clusterer = Clusterer(
                algorithm.plan, genes, seed, threads, graph_threshold, removed_batches=adjustment.removed_batches
            )
            return score_algorithm(algorithm.name, clusterer, folds, method.most_work, progress)

    return Scores(adjustment, folds, *try_each(algorithms, run, bar))


def _are_cells(data: Any) -> bool:
    if isinstance(data, str | os.PathLike):
        return holds_cells(Path(data).expanduser())
    return is_anndata(data) or (isinstance(data, pd.DataFrame) and "cells" in data.attrs.get("preparation", {}))


def _sample_annotations(genes: Expression, record: Mapping[str, Any]) -> Annotations:
    depth_of = dict(zip(record.get("sample_names", []), record.get("depths") or [], strict=False))
    depths = [depth_of.get(name, np.nan) for name in genes.samples] if depth_of else None
    return Annotations(geo_sample_groups(genes, record), depths)


def _prepare_cells(data: Any, options: Mapping[str, Any]) -> tuple[Any, pd.Index, PreparedCells]:
    """The source to read the cells from again, their names, and them. A matrix is an embedding."""
    source: Any
    if isinstance(data, str | os.PathLike):
        source, index = Path(data).expanduser().absolute(), None
    elif is_anndata(data):
        source, index = data, data.obs_names
    else:
        frame = _embedding(data)
        source, index = Cells("data", list(map(str, frame.index)), {}, {"X_data": frame}), frame.index
    prepared = prepare_cells(source, options)
    if isinstance(source, Path):
        prepared.record.update(where_from(source, options), dataset=name_of(source))
    elif isinstance(source, Cells):
        origin = getattr(data, "attrs", {}).get("preparation", {}).get("transform_reason")
        given = f"the {prepared.data.matrix.shape[1]} coordinates that were given"
        prepared.record["transform_reason"] = f"{given}, which `read` made from {origin}" if origin else given
    for warning in prepared.record["warnings"]:
        warnings.warn(warning, stacklevel=4)
    return source, pd.Index(prepared.data.items, name="item") if index is None else index, prepared


def _embedding(data: Any) -> pd.DataFrame:
    frame = None if hasattr(data, "tocsr") else as_frame(data)
    if frame is None or ((frame >= 0) & (frame % 1 == 0)).all(axis=None):
        raise InputError(
            "data looks like counts, but a plain matrix of cells is treated as an embedding, such as principal "
            "components. For counts, pass anndata.AnnData(counts), with cells in rows."
        )
    return frame
