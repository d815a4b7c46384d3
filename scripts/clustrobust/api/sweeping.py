"""`clustrobust.sweep`: one algorithm at each of its settings, scored."""

from typing import Any

from clustrobust.algorithms.definition import define
from clustrobust.api.arguments import checked, listed, plain
from clustrobust.api.clustering import built_in, make_runs, one_thread
from clustrobust.api.reading import read
from clustrobust.api.result import SweepResult
from clustrobust.data.frame import as_expression, as_frame
from clustrobust.data.prepare import FEWEST
from clustrobust.data.single_cell.h5ad import is_anndata
from clustrobust.errors import InputError
from clustrobust.metrics.assess import assess


def sweep(
    data: Any,
    algorithm: Any,
    values: Any = None,
    seed: int = 1,
    *,
    vary: str | None = None,
    threads: int = 1,
    **options: Any,
) -> SweepResult:
    """Cluster the rows of a matrix once for each value of a setting, and measure how much the clusters change.

    Parameters
    ----------
    data : DataFrame or array, items x samples
        Clustered as it stands, with NaN for a gap; `read` prepares a file. Rows that are constant or have too few
        values are left unclustered. An AnnData object goes through `read` first.
    algorithm : str or estimator
        "average", "complete", "mcquitty", "ward", "kmeans", "som", "qt", "wgcna", "paraclique", "nnn", "click",
        "signed_wgcna", "ica" or "leiden"; or a scikit-learn-style class, instance or Pipeline.
    values : list, range, array or dict, optional
        One run each. A dict of lists is a grid, with a run for each combination. By default, the paper's values of a
        built-in's main setting.
    seed : int
        The source of all that is random.
    vary : str, optional
        What `values` are for: an option, "seed", or an estimator's parameter such as "pca__n_components". By default a
        built-in's main setting.
    threads : int
        For the built-ins. The result does not depend on it.
    **options
        What stays fixed: a built-in's options, or an estimator's parameters. Built-ins also take `min_samples`, as in
        `read`. Paraclique takes its graph's `threshold` (by default the spectral pick) and `signed`. An estimator gets
        gaps filled with the row's mean, unless `gaps="keep"`; `unclustered` names one more label for no cluster.

    Returns
    -------
    SweepResult
        With `labels`, `robustness`, `settings`, `by_run`, `by_item` and more.

    Raises
    ------
    InputError
        If the data or a setting cannot be used.
    NotApplicableError, TooLargeError
        If the method cannot apply to these data, or needs more memory than the machine has.

    Notes
    -----
    Robustness is R = t / (d r), for r runs in which t pairs of items share a cluster, d of them distinct [1]_. The
    clusters and scores of `sweep(read(file), name)` are exactly the workflow's.

    The cost is the algorithm's (docs/performance.md). Runs that differ only in a built-in's main setting share their
    work, such as the tree. Scoring takes at worst O(items^2 runs) time, and O(items runs) memory.

    References
    ----------
    .. [1] Lu, Phillips & Langston 2019, BMC Bioinformatics 20(Suppl 15):503.

    Examples
    --------
    >>> import clustrobust
    >>> data = clustrobust.read("resources/demo/cho.tsv.gz", transform="none")
    >>> clustrobust.sweep(data, "kmeans", range(3), vary="seed", k=10).labels.columns.tolist()
    ['seed=0', 'seed=1', 'seed=2']
    """
    if seed is None:
        raise InputError("sweep: seed is None. Give a whole number, so that the runs can be repeated.")
    how = checked("sweep", seed=seed, threads=threads)
    settings = {name: plain(value) for name, value in options.items()}
    settings |= {name: value for name, value in (("vary", vary), ("values", listed(values))) if value is not None}
    frame = read(data) if is_anndata(data) else as_frame(data)
    if isinstance(algorithm, str):
        defined, of_dataset = built_in(algorithm, settings, "sweep")
        expression = as_expression(frame, of_dataset.pop("min_samples", None))
    elif callable(algorithm) or hasattr(algorithm, "fit") or hasattr(algorithm, "fit_predict"):
        label = getattr(algorithm, "__name__", type(algorithm).__name__)
        defined, of_dataset = define("estimator", {"estimator": algorithm, "label": label} | settings, "sweep"), {}
        expression = as_expression(frame, fewest_samples=2)
    else:
        raise InputError(f"sweep: the algorithm is a {type(algorithm).__name__}. Give one name or one estimator.")
    swept = make_runs(defined, expression, **how, **of_dataset)
    judged = expression if frame.shape[1] >= FEWEST else None  # quality is measured by correlation
    with one_thread():
        assessment = assess(
            swept.runs,
            judged,
            ordered=defined.ordered,
            nested=defined.nested,
            seed=how["seed"],
            usable=len(expression.rows),
        )
    return SweepResult.of(defined.label, frame.index, swept, assessment)
