"""`clustrobust.choose`: gene modules, from the algorithm and setting that best predict unseen samples."""

import warnings
from collections.abc import Mapping
from typing import Any

from clustrobust.algorithms.candidates import contenders, define_all
from clustrobust.algorithms.definition import Algorithm
from clustrobust.api.annotations import as_sample_table
from clustrobust.api.arguments import checked, listed, texts
from clustrobust.api.choice import Choice, Contest, as_wishes
from clustrobust.api.clustering import make_ready, one_thread, spectral_threshold
from clustrobust.choice.genes.candidates import Candidate, score_candidates, skip_if_slow
from clustrobust.choice.genes.clusterer import Clusterer
from clustrobust.choice.genes.folds import plan_folds
from clustrobust.choice.genes.structure import weigh_evidence
from clustrobust.data.expression import Expression
from clustrobust.data.frame import as_expression, as_frame
from clustrobust.data.sample_table import conditions_of
from clustrobust.errors import ClustrobustError, InputError


def choose(
    data: Any,
    items: str = "genes",
    *,
    algorithms: Any = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    sample_table: Any = None,
    condition: Any = None,
    threshold: float | None = None,
    seed: int = 1,
    threads: int = 1,
    **wishes: Any,
) -> Choice:
    """Try many algorithms and settings, and choose the modules that best predict samples that were held out.

    Parameters
    ----------
    data : DataFrame or array, genes x samples
        On a log scale, with NaN for a gap; `read` prepares a file. Each gene is standardised here.
    items : {"genes"}
        What is clustered.
    algorithms : list of str, optional
        By default every built-in but paraclique, and all that `settings` adds.
    settings : dict, optional
        As `settings` in a config, such as `{"ward": {"values": [10, 40]}}`. A plug-in's `estimator` may be a class or
        an instance.
    sample_table : DataFrame or path, optional
        A row for each sample. Replicates of one condition stay in one fold. By default, a GEO DataSet's own groups.
    condition : str or list of str, optional
        The table's columns that make a condition, or "none". By default, a column headed "condition" or "group", or
        else all whose words repeat.
    threshold : float, optional
        Of paraclique's graph. By default the spectral pick.
    seed : int
        The source of all that is random.
    threads : int
        The result does not depend on it.
    **wishes
        `take`, `min_modules`, `max_modules`, `min_size` and `max_size`, as in `Choice.take`.

    Returns
    -------
    Choice
        With `verdict`, `labels`, `members`, `clusters`, `candidates` and more.

    Warns
    -----
    UserWarning
        For each algorithm that could not be scored. The others compete without it.

    Notes
    -----
    Each candidate is run on all samples and in three folds, and those that are picked on up to 20 resamples.
    docs/methods/choose.md gives the method. The result is that of `clustrobust choose` on the same file.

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
    own = {name: _with_lists(options) for name, options in given.get("settings", {}).items()}
    entered = contenders(define_all(own), given.get("algorithms"))
    frame = as_frame(data)
    expression = as_expression(frame)
    record = frame.attrs.get("preparation", {})
    groups = _groups_of(expression, record.get("sample_names", []), record.get("sample_groups", {}))
    table = None if sample_table is None else as_sample_table(sample_table)
    traits = table.of(expression.samples) if table else groups
    conditions, source = conditions_of(expression.samples, groups, table, texts(condition) or [])
    folds = plan_folds(conditions, how["seed"], source)

    candidates: list[Candidate] = []
    notes: list[str] = []
    clusterers, failures = {}, []
    for algorithm in entered:
        try:
            skip_if_slow(algorithm.name, expression, algorithm.method.most_work)
            clusterer = _clusterer(algorithm, expression, given.get("threshold"), **how)
            with one_thread():
                scored, remarks = score_candidates(algorithm.name, clusterer, folds)
        except ClustrobustError as error:
            failures.append(f"{algorithm.name} has no result: {error}")
        else:
            candidates += scored
            clusterers[algorithm.name] = clusterer
            notes += (f"{algorithm.name}: {remark}" for remark in remarks)
    if not candidates:
        raise ClustrobustError(" ".join(failures))
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    with one_thread():
        evidence = weigh_evidence(candidates, clusterers, folds)
    contest = Contest(frame.index, expression, traits, folds, clusterers, candidates, evidence, failures + notes)
    return contest.choice(wished)


def _with_lists(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: listed(value) if name == "values" else value for name, value in options.items()}


def _groups_of(data: Expression, names: list[str], groups: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """The caller may have dropped or reordered samples since they were read."""
    if not set(data.samples) <= set(names):
        return {}
    return {factor: [levels[names.index(sample)] for sample in data.samples] for factor, levels in groups.items()}


def _clusterer(algorithm: Algorithm, data: Expression, threshold: float | None, seed: int, threads: int) -> Clusterer:
    make_ready(algorithm, data, threads)
    if not algorithm.method.needs_graph:
        return Clusterer(algorithm.plan, data, seed, threads)
    with one_thread():
        return Clusterer(algorithm.plan, data, seed, threads, threshold or spectral_threshold(data, False, threads))
