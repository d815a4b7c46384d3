"""`clustrobust.robustness`: scoring a table of cluster labels; and the summary of scores that is printed."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from typing import Any

import numpy as np

from clustrobust.errors import InputError
from clustrobust.files import LIST_SEPARATOR
from clustrobust.io.labels.columns import FEW_LABELS, names_items
from clustrobust.io.labels.values import cell_labels, is_word, parse_numbers, parse_run
from clustrobust.metrics.robustness import Score, check_usable, score_runs, why_unadjusted

RUN_COLUMNS = ("run", "clusters", "largest", "unclustered", "pairs", "mean_agreement", "cautions")
_RECOMMENDATION_KEYS = ("basis", "stable_from", "stable_to", "cores")


def robustness(labels: Any, *, unclustered: Any = (), usable: int | None = None) -> Score:
    """Measure robustness (R): how consistently several clusterings put the same pairs of rows together.

    Parameters
    ----------
    labels : array, nested list or DataFrame
        A row for each gene, sample or cell, and a column for each run (clustering). Labels are numbers or words.
        An empty cell, None, NaN, NA or -1 is unclustered; "3|7" is in two clusters.
        Every column is a run, so ids belong in a DataFrame's index.
    unclustered : label or list of labels
        Further labels that mean unclustered, such as WGCNA's "grey" or 0.
    usable : int, optional
        How many of the rows were clustered, if the others were filtered out beforehand. `chance` counts only those.

    Returns
    -------
    Score
        With `runs`, `pairs_total`, `pairs_distinct`, `robustness` (None if no pair is ever together), `chance` and
        `adjusted`.

    Warns
    -----
    UserWarning
        If a column has both a name such as `item` or `gene` and values that are ids. The column is ignored.

    Notes
    -----
    R = t / (d r), for r runs in which t pairs of rows share a cluster, d of them distinct [1]_. It is exact, and takes
    at worst O(rows^2 runs) time and O(rows runs) memory.

    References
    ----------
    .. [1] Lu, Phillips & Langston 2019, BMC Bioinformatics 20(Suppl 15):503.

    Examples
    --------
    >>> robustness([[1, 1, 1], [1, 1, 1], [2, 2, 1], [2, 3, 1], [3, 2, 2], [3, 3, 2]]).pairs_distinct
    9
    """
    # Objects, or numpy would turn a list's labels into one type and lose a ragged list's shape.
    table = np.asanyarray(labels, dtype=None if hasattr(labels, "__array__") else object)
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(
            "labels must be a table with a column for each run and a row for each gene, sample or cell, but its "
            f"shape is {table.shape}. For a list of runs, pass numpy.column_stack(runs)."
        )
    if isinstance(unclustered, str) or not isinstance(unclustered, Iterable):
        unclustered = [unclustered]
    ignored = [str(label) for label in unclustered]
    names = getattr(labels, "columns", range(table.shape[1]))
    runs = []
    for name, column in zip(map(str, names), table.T, strict=True):
        if column.dtype.kind in "iu" and not np.ma.is_masked(column) and not _may_be_ids(name):
            runs.append(parse_numbers(name, column, ignored))
            continue
        cells = list(map(str, column.tolist()))
        if _may_be_ids(name) and _are_ids(cells):
            warnings.warn(f"Column {name!r} holds ids, and is ignored. Make it the index.", stacklevel=2)
            continue
        if len(cells) > FEW_LABELS and len(set(cells)) == len(cells) and all(map(is_word, cells)):
            warnings.warn(f"Column {name!r} counts as a run. If it holds ids, make it the index.", stacklevel=2)
        runs.append(parse_run(name, cells, ignored))
    if not runs:
        raise InputError("labels has no column of cluster labels, only ids and annotations.")
    check_usable(runs, usable, "usable")
    return score_runs(runs, usable)


def _may_be_ids(name: str) -> bool:
    return names_items(name) or name == "Unnamed: 0"


def _are_ids(cells: Sequence[str]) -> bool:
    """Whether the cells are all distinct, or mostly distinct words."""
    counts = Counter(filter(cell_labels, cells))
    words = [count for cell, count in counts.items() if is_word(cell)]
    mostly_words = words.count(1) > len(cells) / 2 or len(words) > max(FEW_LABELS, counts.total() / 2)
    return len(counts) == len(cells) or mostly_words


# The summary of a sweep's scores, which `clustrobust score` and `clustrobust.sweep` share.


def summarise(item_count: int, tables: Mapping[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """What `score --json` prints, from an assessment's tables."""
    recommendation = tables["recommendations"][0]
    return {
        **tables["robustness"][0],
        "items": item_count,
        "cautions": recommendation["cautions"].split(LIST_SEPARATOR) if recommendation["cautions"] else [],
        "recommended": recommendation["run"],
        **{key: recommendation[key] for key in _RECOMMENDATION_KEYS},
        "by_run": [{key: row[key] for key in RUN_COLUMNS} for row in tables["runs"]],
        "agreement": tables["agreement"],
    }


def headline(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each line's heading and its text."""
    stable = f"{summary['stable_from']} to {summary['stable_to']}" if summary["stable_from"] else "none"
    counts = (
        f"t = {summary['pairs_total']:,} pairs share a cluster, summed over all runs; "
        f"d = {summary['pairs_distinct']:,} of them are distinct"
    )
    unadjusted = why_unadjusted(summary["chance"], summary["adjusted"])
    return [
        ("Robustness R", f"{shown(summary['robustness'])} ({counts})"),
        ("By chance", shown(summary["chance"])),
        ("Adjusted", f"undefined. {unadjusted}" if unadjusted else shown(summary["adjusted"])),
        ("Runs", f"{summary['runs']:,}"),
        ("Rows", f"{summary['items']:,}"),
        ("Cautions", "; ".join(summary["cautions"]) or "none"),
        ("Recommended", f"{summary['recommended'] or 'none'} ({summary['basis']})"),
        ("Stable range", stable),
        ("Cores", f"{summary['cores']:,} (groups that stay together in every run)"),
    ]


def shown(value: Any) -> str:
    """A value as it is printed."""
    if value is None or (isinstance(value, float) and isnan(value)):
        return "undefined"
    return f"{value:.4f}" if isinstance(value, float) else str(value)
