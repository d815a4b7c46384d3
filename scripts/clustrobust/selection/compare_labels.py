"""Clusters against what the user knows: diagnoses, cell types, batches and sequencing depth."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.io.labels.values import plain_label
from clustrobust.io.notes import listing
from clustrobust.io.sample_table import Annotations, Label, is_blank
from clustrobust.io.spreadsheet_cells import is_number, look_alike, plain_number

MAINLY = 0.5  # of the association
DEPTH = "sequencing depth"
FEW_VALUES, MANY_VALUES = 10, 50  # numbers with few values are groups, and those with many are measurements
MOST_NAMED = 6
AGREEMENT = ("label", "kind", "items", "adjusted_rand", "association")
CROSSTAB = ("label", "group", "cluster", "items")


class Comparison(NamedTuple):
    agreement: pd.DataFrame
    crosstab: pd.DataFrame
    sentence: str  # blank if there is nothing to say
    warnings: list[str]

    def lines(self) -> list[tuple[str, str]]:
        return [*[("Labels", self.sentence)] * bool(self.sentence), *(("Warning", text) for text in self.warnings)]


def compare(clusters: Ints, labels: Sequence[Label], known: Annotations) -> Comparison:
    """`clusters` has a number from 0, or -1, for each item. Only items that have both a cluster and a label count."""
    rows, counts, doubts = [], [], []
    for label in labels:
        cells = spelt_alike(label.cells)[clusters >= 0].dropna()
        own = clusters[cells.index]
        if are_measurements(cells):
            rows.append(_of_measurements(label.name, cells.map(plain_number).to_numpy(float), own))
        else:
            rows.append(_of_groups(label.name, cells, own))
            if cells.nunique() <= len(cells) / 2:
                if alike := look_alike(cells.unique()):
                    doubts.append(
                        f"In {label.name!r}, {listing(alike)} count as two groups. If they are one, spell them alike."
                    )
                pairs = cells.groupby([cells, own + 1]).size()
                counts += [(label.name, *pair, count) for pair, count in pairs.to_dict().items()]
    if known.depths:
        rows.append(_of_measurements(DEPTH, np.array(known.depths)[clusters >= 0], clusters[clusters >= 0]))
    agreement, crosstab = pd.DataFrame(rows, columns=list(AGREEMENT)), pd.DataFrame(counts, columns=list(CROSSTAB))
    sentence = _sentence(rows, labels, int(np.sum(clusters >= 0))) if clusters.max() > 0 else ""
    return Comparison(agreement, crosstab, sentence, [*doubts, *_warnings(rows, labels)])


def public_lines(
    whole: Comparison, clusters: Ints, labels: Sequence[Label], known: Annotations
) -> list[tuple[str, str]]:
    """For the report, which holds nothing of a column that the user did not name; not even its heading."""
    named = [label for label in labels if label.is_named]
    if len(named) == len(labels):
        return whole.lines()
    rows = whole.agreement[len(named) : len(labels)]
    warning = "The clusters mainly follow a column that looks like a batch, so they may be technical. See summary.txt."
    lines = compare(clusters, named, known).lines()
    return [*lines, ("Warning", warning)] if (rows["association"] >= MAINLY).any() else lines


def spelt_alike(cells: Sequence[str]) -> pd.Series:
    """With None for a blank."""
    spellings = {cell: plain_label(cell) for cell in set(cells) if not is_blank(cell)}
    return pd.Series(list(map(spellings.get, cells)), dtype=object)


def are_measurements(cells: pd.Series) -> bool:
    distinct = cells.unique()
    if len(distinct) <= FEW_VALUES or not all(map(is_number, distinct)):
        return False
    return len(distinct) > min(MANY_VALUES, len(cells) / 4) or any(re.search(r"[.,]\d*[1-9]", own) for own in distinct)


def _of_groups(name: str, cells: pd.Series, clusters: Ints) -> dict[str, Any]:
    """The association is 1 if either is a subdivision of the other, and 0 by chance."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score  # slow, and genes never need it

    row, groups = {"label": name, "kind": "groups", "items": len(cells)}, pd.factorize(cells)[0]
    if not 1 < cells.nunique() <= len(cells) / 2 or len(set(clusters.tolist())) < 2:
        return row
    association = adjusted_mutual_info_score(groups, clusters, average_method="min")
    return row | {"adjusted_rand": adjusted_rand_score(groups, clusters), "association": association}


def _of_measurements(name: str, values: Floats, clusters: Ints) -> dict[str, Any]:
    """The association is the share of the ranks' variance that the clusters explain, beyond chance."""
    ranks = pd.Series(values).rank().dropna()
    row, groups = {"label": name, "kind": "measurements", "items": len(ranks)}, ranks.groupby(clusters[ranks.index])
    if not 1 < groups.ngroups < len(ranks) or not ranks.var():
        return row
    within = ((ranks - groups.transform("mean")) ** 2).sum() / (len(ranks) - groups.ngroups)
    return row | {"association": 1 - within / ranks.var()}


def _warnings(rows: Sequence[dict[str, Any]], labels: Sequence[Label]) -> Iterator[str]:
    for at, row in enumerate(rows):
        if row.get("association", 0) < MAINLY:
            continue
        strength = f"(association {row['association']:.2f}, of at most 1)"
        if at == len(labels):
            yield (
                f"The clusters mainly follow {DEPTH} {strength}. That may be technical, or a true difference in how "
                "much RNA there is. Check that their markers make sense."
            )
        elif labels[at].is_batch:
            yield (
                f"The clusters mainly follow the batch {row['label']!r} {strength}, so they may be technical. Unless "
                "the batches differ in their biology, correct for them and choose again."
            )


def _sentence(rows: Sequence[dict[str, Any]], labels: Sequence[Label], clustered: int) -> str:
    compared = sorted((row for row in rows if "association" in row), key=lambda row: -row["association"])
    parts = [_brief(row, clustered) for row in compared[:MOST_NAMED]]
    parts += [f"{len(compared) - MOST_NAMED} more in labels.tsv"] * (len(compared) > MOST_NAMED)
    sentences = ["; ".join(parts) + "."] * bool(parts)
    if idle := [repr(row["label"]) for row in rows[: len(labels)] if "association" not in row]:
        sentences.append(f"Not compared, as their values are all alike or mostly different: {', '.join(idle)}.")
    followed = (own for own, row in zip(labels, rows, strict=False) if row.get("association", 0) >= MAINLY)
    if names := [repr(own.name) for own in followed if not own.is_batch]:
        sentences.append(f"The clusters mainly follow {', '.join(names[:MOST_NAMED])}.")
    return " ".join(sentences)


def _brief(row: dict[str, Any], clustered: int) -> str:
    rand = f"adjusted Rand {row['adjusted_rand']:z.2f}, " if "adjusted_rand" in row else ""
    known = f", known for {row['items']:,} of {clustered:,}" * (row["items"] < clustered)
    return f"{row['label']}: {rand}association {row['association']:z.2f}{known}"
