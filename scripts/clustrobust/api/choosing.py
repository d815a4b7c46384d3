"""`clustrobust.choose`: clusters of genes, samples or cells, from the algorithm and setting with the best evidence."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from clustrobust.algorithms.candidates import check_take, contenders
from clustrobust.algorithms.definition import Algorithm
from clustrobust.api.annotations import as_labels, as_sample_table, own_groups
from clustrobust.api.arguments import as_wishes, checked, item_limit, listed, texts
from clustrobust.api.choice import Contest
from clustrobust.api.clustering import make_ready, one_thread, spectral_threshold
from clustrobust.api.groups import Population
from clustrobust.api.populations import are_cells, cells_of, samples_of
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import plan_folds
from clustrobust.choice.genes.recipe import Scored, Scores, score
from clustrobust.choice.groups.grouping import Grouping
from clustrobust.choice.groups.resampling import Contender
from clustrobust.choice.items import refuse_cells, refuse_idle
from clustrobust.choice.recipes import RECIPES
from clustrobust.choice.results import Unscored, without_results
from clustrobust.data.frame import as_expression, as_frame
from clustrobust.data.labels import gather_labels
from clustrobust.data.limits import too_many_items
from clustrobust.data.sample_table import conditions_of
from clustrobust.errors import InputError, TooLargeError, outcome_of
from clustrobust.folder.status import Status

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
    layer: str | None = None,
    embedding: str | None = None,
    limits: Mapping[str, int] | None = None,
    seed: int = 1,
    threads: int = 1,
    **wishes: Any,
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
    docs/methods has a page on each of the three methods. The result is that of `clustrobust choose` on the same file.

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
    how, wished = checked("choose", seed=seed, threads=threads), as_wishes(wishes)
    starts = checked("choose", layer=layer, embedding=embedding)
    items = items or ("cells" if are_cells(data) else "genes")
    if are_cells(data):
        refuse_cells(items)
    optional = {"condition": condition, "threshold": threshold, "labels": labels, "batch": batch} | starts | wishes
    refuse_idle(items, (name for name, value in optional.items() if value is not None))
    settings = {name: _with_lists(options) for name, options in given.get("settings", {}).items()}
    entered, most = contenders(settings, given.get("algorithms"), items), item_limit(limits)
    check_take(wished.take, entered, items)
    if items == "genes":
        conditions = texts(condition) or []
        return _contest(data, entered, sample_table, conditions, given.get("threshold"), most, **how).choice(wished)

    population = samples_of(data) if items == "samples" else cells_of(data, starts)
    rows = as_expression(as_frame(data)).rows if items == "samples" else population.data.rows
    _refuse_too_many(len(rows), most, items)
    names, known = population.data.items, population.known.traits
    usual = list(known) if items == "samples" else []
    compared = [*usual, *as_labels(sample_table, names), *as_labels(labels, names)]
    gathered = gather_labels(names, known, compared, as_labels(batch, names))
    return population.choice(_groupings(population, entered, **how), gathered, wished)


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


def _groupings(population: Population, entered: Sequence[Algorithm], seed: int, threads: int) -> list[Grouping]:
    def resample(algorithm: Algorithm) -> Sequence[Grouping]:
        make_ready(algorithm, population.data, threads)
        with one_thread():
            contender = Contender(algorithm.name, algorithm.plan, seed, threads)
            return RECIPES[population.items].groupings(contender, population.data.matrix)

    return [own for groupings in _try_each(entered, resample)[0].values() for own in groupings]


def _contest(
    data: Any,
    entered: Sequence[Algorithm],
    sample_table: Any,
    condition: list[str],
    threshold: float | None,
    most_items: int,
    seed: int,
    threads: int,
) -> Contest:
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
        return Contest(frame.index, genes, traits, scores, scores.evidence())
