"""The data that the page explores and draws after `choose`: each level's clusters, plots and closest partners.

Data for a large plot are thinned, and then include the `step`, so that the caption can say so.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.data.annotations import Compared
from clustrobust.data.expression import Expression
from clustrobust.data.missing import unit_rows
from clustrobust.graph.neighbours import nearest
from clustrobust.plot.colours import cluster_colour, group_colours
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.data import MOST_SETS, Source, coded, grouped_table, names_packet, packet
from clustrobust.report.tables import records
from clustrobust.selection.compare_labels import DEPTH, labels_to_draw
from clustrobust.selection.genes.modules import standardised
from clustrobust.selection.points import Points
from clustrobust.selection.verdicts import SIGNIFICANT
from clustrobust.store.layout import Layout, key

PARTNERS = 5

GENES_DRAWN = 25  # of a module
MOST_VALUES = 2_500_000  # in all heat maps of genes
MOST_PAIRS = 400**2  # in all consensus matrices
STEPS_PER_SD = 4  # expression is rounded to this many steps in a standard deviation
GRID = 999  # coordinates are rounded to whole numbers from 0 to this
MOST_LABELS = 20

# Each has a column `cluster`.
TABLES = ("clusters", "traits", "preservation", "markers", "crosstab", "survival", "logrank")
_NO_DESCRIPTION = re.compile(r"\s*>?\s*((https?|ftp)://\S*|www\.\S*|na|n/a)\s*", re.IGNORECASE)  # MSigDB gives a URL


def choice_source(layout: Layout, answer: Answer, share: float) -> Source:
    """`share` is the fraction of MOST_VALUES and MOST_PAIRS that this dataset may use."""
    if answer.items == "genes":
        data, compared = Expression.load(layout.adjusted(answer.dataset)), Compared([], None, None)
    else:
        points = Points.load(layout.points(answer.dataset))
        data = replace(points.data, matrix=points.coordinates)
        compared = Compared.load(layout.work / key(answer.dataset) / "compared.txt")
    levels = dict.fromkeys(["chosen", *answer.levels])
    members = {level: _by_position(answer.table("members", level)) for level in levels}
    sets = {level: _gene_sets(answer.table("enrichment", level)) for level in levels}
    named = [label.name for label in compared.labels if label.is_named]
    details: dict[str, Any] = {
        "levels": [_level(answer, level, members[level], sets[level], named) for level in levels]
    }
    further = {"sets": {level: grouped_table(records(table), ["cluster"]) for level, table in sets.items()}}
    further |= _closest_partners(data, members["chosen"], by_correlation=answer.items == "genes")
    if answer.items == "genes":
        eigengenes = {level: answer.table("eigengenes", level) for level in members}
        details["eigengenes"], further["profiles"] = _profiles(data, members, eigengenes, share)
    else:
        most = max([0, *(row["clusters"] for row in answer.levels.values())])
        details |= {
            "colours": [cluster_colour(number) for number in range(1, most + 1)],
            "map": _plane(answer),
            "labels": _colourings(compared),
            "consensus": _consensus(answer.table("consensus"), data, share),
            "time": compared.follow_up and compared.follow_up.columns[0],
        }
    names, title = names_packet(data.items, data.symbols), f"{answer.dataset}: {answer.noun}s"
    unit = answer.items.removesuffix("s")
    return Source(f"choice/{answer.dataset}", answer.dataset, title, unit, names, packet(details), packet(further))


def _by_position(members: pd.DataFrame) -> pd.DataFrame:
    """Index by position in the input. A gene in several modules has several rows."""
    return members.set_axis(members["row"] - 1) if "row" in members else members


def _gene_sets(table: pd.DataFrame) -> pd.DataFrame:
    """Each module's significant sets, or its MOST_SETS best, the best first."""
    if table.empty:
        return pd.DataFrame(columns=["cluster"])
    table = table.sort_values("p", kind="stable").drop(columns=["cluster_size", "background"])
    table = table[(table["q"] < SIGNIFICANT) | (table.groupby("cluster").cumcount() < MOST_SETS)]
    is_blank = table["description"].str.fullmatch(_NO_DESCRIPTION) | (table["description"] == table["set"])
    return table.assign(description=table["description"].mask(is_blank, ""))


def _level(answer: Answer, level: str, members: pd.DataFrame, sets: pd.DataFrame, named: list[str]) -> dict[str, Any]:
    tables = {name: answer.table(name, level) for name in (*TABLES, "labels")} | {
        "best_set": sets.groupby("cluster").head(1)
    }
    for name in ("crosstab", "labels"):  # the files also have columns that the user did not name
        if len(tables[name]):
            tables[name] = tables[name][tables[name]["label"].isin([*named, DEPTH])]
    codes, confidences = pd.factorize(members["confidence"])
    return {
        "level": level,
        "source": answer.levels.get(level, {}).get("source"),
        "clusters": _by_item(members["cluster"].fillna(0).astype(int)),
        "confidence": _by_item(pd.Series(codes, members.index)),
        "confidences": confidences.tolist(),
        "signs": _by_item(members["sign"].astype("Int64")) if answer.items == "genes" else [],
        "reasons": coded(members["reason"][~members.index.duplicated()].tolist()),
        "tables": {name: grouped_table(records(table), ["cluster"]) for name, table in tables.items()},
    }


def _by_item(column: pd.Series) -> list[Any]:
    """A value for each gene, sample or cell, or a list of values for one that is in several clusters."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    starts = np.flatnonzero(~column.index.duplicated()).tolist()
    spans = zip(starts, [*starts[1:], len(cells)], strict=True)
    return [cells[start] if stop == start + 1 else cells[start:stop] for start, stop in spans]


def _closest_partners(data: Expression, members: pd.DataFrame, *, by_correlation: bool) -> dict[str, Any]:
    """The positions of each row's closest `partners` in its cluster, padded with -1. `members` is indexed by position.

    Genes are closest if they correlate most, after those that are anticorrelated with the eigengene are inverted.
    Where the last is no closer than the next, all that are so tied are left out, and the row is listed in `tied`.
    """
    found, is_tied = np.full((len(data.items), PARTNERS), -1), np.zeros(len(data.items), bool)
    points = unit_rows(data.matrix) if by_correlation else data.matrix
    is_first = ~members.index.duplicated()  # a gene in several modules gets partners from the closest one
    for rows in members.groupby("cluster").indices.values():
        items, signs = members.index.to_numpy()[rows], members["sign"].iloc[rows].fillna(1).to_numpy(float)
        if len(items) < 2:
            continue
        profiles = points[np.searchsorted(data.rows, items)] * signs[:, None]
        closest = nearest(profiles, PARTNERS + 1)
        distances = np.column_stack([np.linalg.norm(profiles - profiles[others], axis=1) for others in closest.T])
        ties = np.isclose(distances, distances[:, -1:], rtol=1e-9, atol=1e-9) & (closest.shape[1] > PARTNERS)
        partners, first = np.where(ties, -1, items[closest])[:, :PARTNERS], is_first[rows]
        found[items[first], : partners.shape[1]] = partners[first]
        is_tied[items[first]] = ties[first, :PARTNERS].any(axis=1)
    return {"partners": found.ravel().tolist(), "tied": np.flatnonzero(is_tied).tolist()}


def _profiles(
    data: Expression, members: Mapping[str, pd.DataFrame], eigengenes: Mapping[str, pd.DataFrame], share: float
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Each module's eigengene, and its most typical genes, in every `step`th sample."""
    drawn = {level: _typical_genes(table) for level, table in members.items()}
    items = sorted({item for by_module in drawn.values() for genes in by_module for item in genes})
    step = max(1, math.ceil(len(items) * len(data.samples) / (share * MOST_VALUES)))
    values = standardised(data.matrix[np.searchsorted(data.rows, items)])[:, ::step] * STEPS_PER_SD
    levels = {
        level: [[round(value, 2) for value in module] for module in table.iloc[::step, 1:].T.to_numpy().tolist()]
        for level, table in eigengenes.items()
    }
    genes = {"scale": STEPS_PER_SD, "genes": dict(zip(items, _rounded(values), strict=True)), "drawn": drawn}
    return {"samples": data.samples[::step], "step": step, "levels": levels}, genes


def _plane(answer: Answer) -> dict[str, Any] | None:
    table = answer.table("embedding")
    if table.empty:
        return None
    points = table[["x", "y"]]
    coordinates = (GRID * (points - points.min()) / (points.max() - points.min()).clip(1e-12)).to_numpy(float)
    name = answer.outcome.steps["embed_groups"].metadata["name"]
    return dict(zip("xy", _rounded(coordinates.T), strict=True)) | {"name": name, "grid": GRID}


def _colourings(compared: Compared) -> list[dict[str, Any]]:
    """What a plot can be coloured by: each label's groups and their colours, or a measurement's percentiles."""
    found = []
    for name, values in labels_to_draw(compared).iloc[:, :MOST_LABELS].items():
        if values.dtype.kind == "f":
            found.append(_measured(str(name), values))
        else:
            colours = group_colours(values.dropna())
            found.append({"name": name, **coded(values.fillna("").tolist()), "colours": list(colours.items())})
    if compared.depths:
        found.append(_measured(DEPTH, pd.Series(compared.depths)) | {"isDepth": True})
    return found


def _consensus(table: pd.DataFrame, data: Expression, share: float) -> dict[str, Any] | None:
    if table.empty:
        return None
    step = math.ceil(len(table) / math.sqrt(share * MOST_PAIRS))
    rows = table.iloc[::step, 1::step].to_numpy(float).tolist()
    items = pd.Index(data.items).get_indexer(pd.Index(table["item"].iloc[::step]))
    percents = [[round(100 * round(value, 2)) if value >= 0 else None for value in row] for row in rows]
    return {"items": items.tolist(), "step": step, "percents": percents}


def _typical_genes(members: pd.DataFrame) -> list[list[int]]:
    """For each module, the genes that follow its eigengene most closely, with the anticorrelated ones last."""
    closest = members.sort_values("correlation", key=lambda values: -values.abs(), kind="stable").groupby("cluster")
    drawn = closest.head(GENES_DRAWN).sort_values("correlation", ascending=False, kind="stable")
    return [genes.index.tolist() for _, genes in drawn.groupby("cluster")]


def _measured(name: str, values: pd.Series) -> dict[str, Any]:
    finite = values.where(np.isfinite(values))
    extent = [f"{finite.min():,.6g}", f"{finite.max():,.6g}"]
    ranks = (finite.rank() - 1) / max(1, finite.count() - 1)
    return {"name": name, "percentiles": _rounded(100 * ranks.to_numpy()), "range": extent}


def _rounded(values: Floats) -> list[Any]:
    """Round to whole numbers, with None for a missing value."""
    return np.where(np.isnan(values), np.array(None), np.nan_to_num(values).round().astype(int)).tolist()
