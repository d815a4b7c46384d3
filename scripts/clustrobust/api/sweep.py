"""`clustrobust.sweep`: running one algorithm at each of its settings, and measuring its robustness."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.algorithms.definition import define
from clustrobust.algorithms.running import Swept
from clustrobust.api._arguments import as_lists, checked, plain
from clustrobust.api._clustering import built_in, make_runs, one_thread
from clustrobust.api._display import Display, label_frame, membership_frame, settings_frame
from clustrobust.api._progress import progress_bar
from clustrobust.api.read import read
from clustrobust.api.robustness import headline, summarise
from clustrobust.data.dataframe import as_expression, as_frame
from clustrobust.data.prepare import MIN_SIZE
from clustrobust.errors import InputError
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.metrics.assess import Assessment, assess
from clustrobust.store.columns import COLUMNS, TEXT_COLUMNS

MOST_NOTES = 5  # that are displayed
OVERLAP = "Some genes are in two clusters of a run. `labels` has the first, and `memberships` and the scores use both."


def sweep(
    data: Any,
    algorithm: Any,
    values: Any = None,
    seed: int = 1,
    *,
    vary: str | None = None,
    threads: int = 1,
    progress: bool = True,
    **options: Any,
) -> "SweepResult":
    """Cluster the rows of a matrix once for each value of a setting, and measure how much the clusters change.

    Parameters
    ----------
    data : DataFrame or array, genes x samples
        It is clustered as it is, with NaN for missing values. Use `read` to prepare a file. Rows that are constant or
        have too few values are left unclustered. An AnnData object goes through `read` first.
    algorithm : str or estimator
        "average", "complete", "mcquitty", "ward", "kmeans", "som", "qt", "wgcna", "paraclique", "nnn", "click",
        "signed_wgcna", "ica" or "leiden"; or a scikit-learn-style class, instance or Pipeline.
    values : list, range, array or dict, optional
        One run each. A dict of lists is a grid, with a run for each combination. By default, the paper's values of a
        built-in's main setting.
    seed : int
        The seed for all random numbers.
    vary : str, optional
        What `values` are for: an option, "seed", or an estimator's parameter such as "pca__n_components". By default a
        built-in's main setting.
    threads : int
        The number of threads for a built-in algorithm. The result does not depend on it.
    progress : bool
        Whether a call that takes over two seconds shows a progress bar.
    **options
        What stays fixed: a built-in's options, or an estimator's parameters. Built-ins also take `min_samples`, as in
        `read`. Paraclique takes its graph's `threshold` (which the spectral method picks by default) and `signed`. For
        an estimator, missing values are replaced by the row's mean unless `gaps="keep"`, and `unclustered` names one
        more label that means no cluster.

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
    Robustness is R = t / (d r), for r runs in which t pairs of genes share a cluster, d of them distinct [1]_. The
    clusters and scores of `sweep(read(file), name)` are exactly the workflow's.

    docs/reference/performance.md gives each algorithm's cost. Runs that differ only in a built-in's main setting share
    their work, such as the tree. Scoring takes at worst O(genes^2 runs) time, and O(genes runs) memory.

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
    execution = checked("sweep", seed=seed, threads=threads)
    settings = {name: plain(value) for name, value in options.items()}
    settings |= {name: value for name, value in (("vary", vary), ("values", as_lists(values))) if value is not None}
    frame = read(data) if is_anndata(data) else as_frame(data)
    if isinstance(algorithm, str):
        defined, dataset_settings = built_in(algorithm, settings, "sweep")
        expression = as_expression(frame, dataset_settings.pop("min_samples", None))
    elif callable(algorithm) or hasattr(algorithm, "fit") or hasattr(algorithm, "fit_predict"):
        label = getattr(algorithm, "__name__", type(algorithm).__name__)
        defined, dataset_settings = (
            define("estimator", {"estimator": algorithm, "label": label} | settings, "sweep"),
            {},
        )
        expression = as_expression(frame, fewest_samples=2)
    else:
        raise InputError(f"sweep: the algorithm is a {type(algorithm).__name__}. Give one name or one estimator.")
    for_quality = expression if frame.shape[1] >= MIN_SIZE else None  # quality is measured by correlation
    with progress_bar(defined.label, 2, progress) as bar:
        swept = make_runs(defined, expression, **execution, **dataset_settings, progress=bar.step("clustering"))
        bar.step("scoring")
        with one_thread():
            assessment = assess(
                swept.runs,
                for_quality,
                ordered=defined.ordered,
                nested=defined.nested,
                uses_level=not defined.correlations_only and not is_anndata(data),
                seed=execution["seed"],
                usable=len(expression.rows),
            )
    return SweepResult.of(defined.label, frame.index, swept, assessment)


@dataclass(frozen=True, eq=False, repr=False)
class SweepResult:
    """One algorithm's runs on one matrix, and their scores. docs/how-to/scores.md defines each score.

    Attributes
    ----------
    algorithm : str
    labels : DataFrame, genes x runs
        Clusters are numbered from 0, and -1 means unclustered. A gene in two clusters has the first.
    memberships : DataFrame, genes x runs
        The same, but a gene in two clusters has both, as "3|7".
    settings : DataFrame
        A row for each run: its main setting, all that was varied, and its seed.
    robustness, chance, adjusted : float
        Robustness (R); the R of random clusters of the same sizes; and R corrected for that. NaN where undefined.
    runs, items, pairs_total, pairs_distinct, cores : int
        The counts of runs, of rows, of pairs that share a cluster (t and d), and of cores, which are groups of
        genes that stay together in every run.
    recommended, stable_from, stable_to : str or None
        The run to use, and the ends of the longest range of runs that agree.
    basis : str
        Why that run is recommended, or why none is.
    cautions, notes : list of str
        Reasons that a high robustness may mislead; and notes on what was skipped, scaled or filtered out.
    by_run : DataFrame
        Each run's cluster counts, quality and cautions.
    by_item : DataFrame
        Each gene's `robustness` and its `core`, numbered from 1. Missing where it has none.
    agreement : DataFrame
        The Jaccard agreement of every two runs.
    tables : dict of DataFrames
        "runs", "agreement", "cluster_sizes", "item_spread" and "core_profiles", as the workflow writes them.
    facts : dict
        What the method measured on the way, such as the graph's `threshold`.
    """

    algorithm: str
    labels: pd.DataFrame
    memberships: pd.DataFrame
    settings: pd.DataFrame
    robustness: float
    chance: float
    adjusted: float
    runs: int
    items: int
    pairs_total: int
    pairs_distinct: int
    cores: int
    recommended: str | None
    stable_from: str | None
    stable_to: str | None
    basis: str
    cautions: list[str]
    notes: list[str]
    by_run: pd.DataFrame
    by_item: pd.DataFrame
    agreement: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    facts: dict[str, Any]

    @classmethod
    def of(cls, algorithm: str, index: pd.Index, swept: Swept, assessment: Assessment) -> "SweepResult":
        rows = assessment.tables()
        names = ("runs", "agreement", "cluster_sizes", "item_spread", "core_profiles")
        tables = {name: _table(name, rows[name]) for name in names}
        summary = summarise(len(index), rows) | {"by_run": tables["runs"], "agreement": tables["agreement"]}
        summary |= {score: np.nan for score in ("robustness", "chance", "adjusted") if summary[score] is None}
        labels, memberships = label_frame(swept.runs, index), membership_frame(swept.runs, index)
        cores = assessment.cores.labels[: len(index)]
        by_item = {
            "robustness": assessment.item_robustness[: len(index)],
            "core": pd.arrays.IntegerArray(cores + 1, cores < 0),
        }
        has_overlaps = not labels.equals(memberships)
        return cls(
            algorithm,
            labels,
            memberships,
            settings_frame(swept.runs),
            notes=[OVERLAP, *swept.notes] if has_overlaps else swept.notes,
            by_item=pd.DataFrame(by_item, index=labels.index),
            tables=tables,
            facts=swept.facts,
            **summary,
        )

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        notes = [("Note", note) for note in self.notes[:MOST_NOTES]]
        if len(self.notes) > MOST_NOTES:
            notes.append(("", f"and {len(self.notes) - MOST_NOTES} more, in .notes"))
        return Display(
            f"Sweep of {self.algorithm}",
            headline(vars(self)) + notes,
            self.by_run[["run", "clusters", "largest", "unclustered", "silhouette", "mean_agreement", "cautions"]],
            "Robustness (R) measures how stable the clusters are, and not how good they are. See .labels, .settings, "
            ".by_run and .by_item.",
        )


def _table(name: str, rows: list[dict[str, Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=COLUMNS[name].split()).drop(columns=["dataset", "algorithm"])
    return frame.assign(**{column: pd.to_numeric(frame[column]) for column in frame if column not in TEXT_COLUMNS})
