"""Comparing clusters of samples or cells with known labels: diagnoses, cell types, batches and sequencing depth.

A label is either *groups* or *measurements*. Both get an *association* with the clusters, which is 0 by chance and at
most 1, and a p-value. The labels play no part in the choice.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import counted, listed
from clustrobust.data.annotations import Compared
from clustrobust.io.conditions import levels_of
from clustrobust.io.labels.values import plain_label
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import Label, Traits, is_blank
from clustrobust.io.spreadsheet_cells import is_number, look_alike, plain_number
from clustrobust.selection.stored import Output

STRONG_ASSOCIATION = 0.5  # from here, the clusters are said to mainly follow a label
DEPTH = "sequencing depth"
FEW_VALUES, MANY_VALUES = 10, 50  # numbers with few values are groups, and those with many are measurements
MOST_NAMED = 6  # labels, in the summary
PERMUTATIONS, MOST_PERMUTED = 9999, 2000  # random tables; and the most cells of a table for which they are drawn
AGREEMENT_COLUMNS = ("label", "kind", "items", "adjusted_rand", "association", "p")
CROSSTAB_COLUMNS = ("label", "group", "cluster", "items")
_CORRECT = "To correct for a batch, name it with --batch."


class Comparison(NamedTuple):
    agreement: pd.DataFrame
    crosstab: pd.DataFrame
    summary: str  # blank if there is nothing to say
    warnings: list[str]
    suspects: list[str]  # the columns that look like batches, and were not corrected for

    def lines(self) -> list[tuple[str, str]]:
        """Each line's heading and its sentences."""
        lines = [("Labels", self.summary)] if self.summary else []
        if self.suspects:
            text = f"Some columns look like batches, and were not corrected for: {listing(self.suspects)}. {_CORRECT}"
            lines.append(("Batch", text))
        return lines + [("Warning", text) for text in self.warnings]


def labels_output(levels: Mapping[str, Ints], compared: Compared) -> Output:
    labels, depths, _ = compared
    found = {level: compare(clusters, labels, depths) for level, clusters in levels.items()}
    tables = {
        "labels": {level: comparison.agreement for level, comparison in found.items() if comparison.summary},
        "crosstab": {level: comparison.crosstab for level, comparison in found.items() if len(comparison.crosstab)},
    }
    metadata = {
        "lines": found["chosen"].lines(),
        "has_labels": any(label.is_named and not label.is_named_batch for label in labels),
        "public_lines": _public_lines(found["chosen"], levels["chosen"], labels, depths),
        "lines_by_level": {level: comparison.lines() for level, comparison in found.items()},
    }
    return Output(tables, metadata)


def compare(clusters: Ints, labels: Sequence[Label], depths: Sequence[float] | None) -> Comparison:
    """`clusters` has a number from 0, or -1, for each item. Only items that have both a cluster and a label count."""
    is_clustered = clusters >= 0
    rows, counts = [], []
    warnings = list(dict.fromkeys(note for label in labels for note in label.notes))
    for label in labels:
        values = spelt_alike(label.cells)[is_clustered].dropna()
        labelled_clusters = clusters[values.index]
        if are_measurements(values):
            rows.append(_of_measurements(label.name, values.map(plain_number).to_numpy(float), labelled_clusters))
            continue
        rows.append(_of_groups(label.name, values, labelled_clusters))
        if _mostly_repeated(values):
            if alike := look_alike(values.unique()):
                warnings.append(
                    f"In {label.name!r}, {listing(alike)} count as two groups. If they are one, spell them alike."
                )
            pairs = values.groupby([values, labelled_clusters + 1]).size()
            counts += [(label.name, *pair, count) for pair, count in pairs.to_dict().items()]
    if depths:  # its row comes after those of the labels
        rows.append(_of_measurements(DEPTH, np.array(depths)[is_clustered], clusters[is_clustered]))
    agreement = pd.DataFrame(rows, columns=list(AGREEMENT_COLUMNS))
    crosstab = pd.DataFrame(counts, columns=list(CROSSTAB_COLUMNS))
    summary = _summary(rows, labels, int(is_clustered.sum())) if clusters.max() > 0 else ""
    suspects = list(batch_levels([label for label in labels if not label.is_named_batch]))
    return Comparison(agreement, crosstab, summary, [*warnings, *_technical_warnings(rows, labels)], suspects)


def batch_levels(labels: Sequence[Label], *, named_only: bool = False) -> Traits:
    """The batches among the labels, with one spelling for each level. A blank is a level too."""
    batches = (label for label in labels if label.is_named_batch or (label.is_batch and not named_only))
    levels = {label.name: levels_of(spelt_alike(label.cells).fillna("").tolist()) for label in batches}
    return {name: cells for name, cells in levels.items() if len(set(cells)) > 1}


def _public_lines(
    comparison: Comparison, clusters: Ints, labels: Sequence[Label], depths: Sequence[float] | None
) -> list[tuple[str, str]]:
    """The lines for the report, which shows nothing of a column that the user did not name; not even its heading."""
    named = [label for label in labels if label.is_named]
    if len(named) == len(labels):
        return comparison.lines()
    lines = compare(clusters, named, depths).lines()
    unnamed = comparison.agreement[len(named) : len(labels)]  # the named labels come first
    if (unnamed["association"] >= STRONG_ASSOCIATION).any():
        text = "The clusters mainly follow a column that looks like a batch, so they may be technical. See summary.txt."
        lines.append(("Warning", text))
    return lines


def spelt_alike(cells: Sequence[str]) -> pd.Series:
    """A label's values with one spelling for each, such as "1" for "1.0", and None for a blank."""
    spellings = {cell: plain_label(cell) for cell in set(cells) if not is_blank(cell)}
    return pd.Series(list(map(spellings.get, cells)), dtype=object)


def labels_to_draw(compared: Compared) -> pd.DataFrame:
    """A column for each label that the user named, with measurements as numbers and groups as text."""
    named = {label.name: _groups_or_numbers(label.cells) for label in compared.labels if label.is_named}
    return pd.DataFrame({name: values for name, values in named.items() if values is not None})


def _groups_or_numbers(cells: Sequence[str]) -> pd.Series | None:
    """None for ids or free text."""
    values = spelt_alike(cells)
    if are_measurements(values.dropna()):
        numbers = values.fillna("").map(plain_number).astype(float)
        return numbers.where(np.isfinite(numbers))
    return values if values.count() and _mostly_repeated(values.dropna()) else None


def are_measurements(cells: pd.Series) -> bool:
    """Whether a label's values are measurements, such as ages, and not the numbers of groups."""
    distinct = cells.unique()
    if len(distinct) <= FEW_VALUES or not all(map(is_number, distinct)):
        return False
    if len(distinct) > min(MANY_VALUES, len(cells) / 4):
        return True
    return any(re.search(r"[.,]\d*[1-9]", value) for value in distinct)  # a fraction


def _mostly_repeated(values: pd.Series) -> bool:
    """Ids and free text are not, and so form no groups."""
    return values.nunique() <= len(values) / 2


def _of_groups(name: str, values: pd.Series, clusters: Ints) -> dict[str, Any]:
    """The association is the adjusted mutual information, scaled to be 1 if either partition subdivides the other."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score  # slow, and genes never need it

    row = {"label": name, "kind": "groups", "items": len(values)}
    if values.nunique() < 2 or not _mostly_repeated(values) or len(set(clusters.tolist())) < 2:
        return row
    groups = pd.factorize(values)[0]
    association = adjusted_mutual_info_score(groups, clusters, average_method="min")
    p = _independence(pd.crosstab(groups, clusters).to_numpy())
    return row | {"adjusted_rand": adjusted_rand_score(groups, clusters), "association": association, "p": p}


def _independence(counts: Ints) -> float:
    """The p-value of Pearson's chi-squared test. If a count is expected to be under 5, it comes from random tables."""
    from scipy.stats import MonteCarloMethod, chi2_contingency  # slow to import

    test = chi2_contingency(counts, correction=False)
    if test.expected_freq.min() < 5 and counts.size <= MOST_PERMUTED:
        method = MonteCarloMethod(PERMUTATIONS, batch=1000, rng=np.random.default_rng(0))
        test = chi2_contingency(counts, correction=False, method=method)
    return float(test.pvalue)


def _of_measurements(name: str, values: Floats, clusters: Ints) -> dict[str, Any]:
    """The association is the share of the ranks' variance that the clusters explain, beyond chance."""
    from scipy.stats import kruskal  # slow to import

    ranks = pd.Series(values).rank().dropna()
    row, groups = {"label": name, "kind": "measurements", "items": len(ranks)}, ranks.groupby(clusters[ranks.index])
    if not 1 < groups.ngroups < len(ranks) or not ranks.var():
        return row
    within = ((ranks - groups.transform("mean")) ** 2).sum() / (len(ranks) - groups.ngroups)
    return row | {"association": 1 - within / ranks.var(), "p": float(kruskal(*(part for _, part in groups)).pvalue)}


def _is_followed(row: dict[str, Any]) -> bool:
    return row.get("association", 0) >= STRONG_ASSOCIATION


def _technical_warnings(rows: Sequence[dict[str, Any]], labels: Sequence[Label]) -> Iterator[str]:
    for position, row in enumerate(rows):
        if not _is_followed(row):
            continue
        strength = f"(association {row['association']:.2f}, on a scale from 0 to 1)"
        if position == len(labels):
            yield (
                f"The clusters mainly follow {DEPTH} {strength}. That may be a technical effect, or a true difference "
                "in the amount of RNA. Check that their markers make sense."
            )
        elif labels[position].is_batch:
            text = f"The clusters mainly follow the batch {row['label']!r} {strength}, so they may be a batch effect."
            yield text if labels[position].is_named_batch else f"{text} {_CORRECT}"


def _summary(rows: Sequence[dict[str, Any]], labels: Sequence[Label], clustered: int) -> str:
    sentences = []
    label_rows = list(zip(labels, rows[: len(labels)], strict=True))
    if followed := [repr(label.name) for label, row in label_rows if _is_followed(row) and not label.is_batch]:
        sentences.append(f"The clusters mainly follow {listed(followed[:MOST_NAMED])}.")
    if compared := sorted((row for row in rows if "association" in row), key=lambda row: -row["association"]):
        associations = listed(_describe_association(row, clustered) for row in compared[:MOST_NAMED])
        sentences.append(f"On a scale from 0 (chance) to 1, the clusters have an association of {associations}.")
    if len(compared) > MOST_NAMED:
        sentences.append(f"See labels.tsv for {counted(len(compared) - MOST_NAMED, 'more label')}.")
    if skipped := [repr(label.name) for label, row in label_rows if "association" not in row]:
        sentences.append(
            "These labels were not compared, because their values are all the same or mostly unique: "
            f"{', '.join(skipped)}."
        )
    return " ".join(sentences)


def _describe_association(row: dict[str, Any], clustered: int) -> str:
    name = DEPTH if row["label"] == DEPTH else repr(row["label"])
    details = []
    if "adjusted_rand" in row:
        details.append(f"adjusted Rand index {row['adjusted_rand']:z.2f}")
    details.append(f"p = {row['p']:.2g}" if row["p"] >= 0.001 else "p < 0.001")
    if row["items"] < clustered:
        details.append(f"label known for {row['items']:,} of {clustered:,}")
    return f"{row['association']:z.2f} with {name} ({'; '.join(details)})"
