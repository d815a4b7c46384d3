"""The data that the page explores and draws after `choose`: each level's clusters, plots and closest partners.

Data for a large plot are thinned, and then include the `step`, so that the caption can say so.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import unit_rows
from clustrobust.graph.neighbours import nearest
from clustrobust.io.sample_table import Annotations
from clustrobust.io.spreadsheet_cells import plain_number
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.data import MOST_SETS, Source, coded, grouped_table, names_packet, packet
from clustrobust.report.tables import records
from clustrobust.selection.compare_labels import DEPTH, are_measurements, spelt_alike
from clustrobust.selection.genes.modules import standardised
from clustrobust.selection.points import Points
from clustrobust.store.layout import Layout, key

PARTNERS = 5

GENES_DRAWN = 25  # of a module
MOST_VALUES = 2_500_000  # in all heat maps of genes
MOST_PAIRS = 400**2  # in all consensus matrices
STEPS_PER_SD = 4  # expression is rounded to this many steps in a standard deviation
GRID = 999  # coordinates are rounded to whole numbers from 0 to this
MOST_LABELS = 20

TABLES = ("clusters", "enrichment", "traits", "preservation", "markers", "crosstab")  # each has a column `cluster`


def choice_source(layout: Layout, answer: Answer, share: float) -> Source:
    """`share` is the fraction of MOST_VALUES and MOST_PAIRS that this dataset may use."""
    if answer.items == "genes":
        data = Expression.load(layout.adjusted(answer.dataset))
    else:
        points = Points.load(layout.points(answer.dataset))
        data = replace(points.data, matrix=points.coordinates)
    levels = dict.fromkeys(["chosen", *answer.levels])
    members = {level: _by_position(answer.table("members", level)) for level in levels}
    work = layout.work / key(answer.dataset)
    has_labels = answer.items != "genes" and answer.outcome.steps["compare_labels"].ok
    compared = Annotations.load(work / "compared.txt") if has_labels else Annotations()
    details = {
        "levels": [_level(answer, level, table, compared) for level, table in members.items()],
        "partners": _closest_partners(data, members["chosen"], by_correlation=answer.items == "genes").ravel().tolist(),
    }
    if answer.items == "genes":
        eigengenes = {level: answer.table("eigengenes", level) for level in members}
        details["profiles"] = _profiles(data, members, eigengenes, share)
    else:
        from clustrobust.report.page import projection  # slow to import, and genes never need it

        if answer.items == "cells":
            view = projection.of_cells(data, Annotations.load(work / "known.txt"), members["chosen"]["cluster"])
        else:
            view = projection.of_samples(data)
        details |= {"map": _plane(data, *view), "labels": _colourings(compared)}
        details["consensus"] = _consensus(answer.table("consensus"), share)
    names, title = names_packet(data.items, data.symbols), f"{answer.dataset}: chosen clustering"
    unit = answer.items.removesuffix("s")
    return Source(f"choice/{answer.dataset}", answer.dataset, title, unit, names, packet(details))


def _by_position(members: pd.DataFrame) -> pd.DataFrame:
    """Index by position in the input. A gene in several modules has several rows."""
    return members.set_axis(members["row"] - 1) if "row" in members else members


def _level(answer: Answer, level: str, members: pd.DataFrame, compared: Annotations) -> dict[str, Any]:
    tables = {name: answer.table(name, level) for name in TABLES}
    if len(tables["crosstab"]):  # the file also has columns that the user did not name
        tables["crosstab"] = tables["crosstab"][tables["crosstab"]["label"].isin(compared.traits)]
    if len(tables["enrichment"]):
        tables["enrichment"] = tables["enrichment"].sort_values("p", kind="stable").groupby("cluster").head(MOST_SETS)
    return {
        "level": level,
        "source": answer.levels.get(level, {}).get("source"),
        "clusters": _by_item(members["cluster"].fillna(0).astype(int)),
        "confidence": _by_item(members["confidence"].round(3)),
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


def _closest_partners(data: Expression, members: pd.DataFrame, *, by_correlation: bool) -> Ints:
    """The positions of each row's closest partners in its cluster, padded with -1. `members` is indexed by position.

    Genes are closest if they correlate most, after those that are anticorrelated with the eigengene are inverted.
    """
    found = np.full((len(data.items), PARTNERS), -1)
    points = unit_rows(data.matrix) if by_correlation else data.matrix
    is_first = pd.Series(~members.index.duplicated(), members.index)
    for rows in members.groupby("cluster").indices.values():
        items, signs = members.index.to_numpy()[rows], members["sign"].iloc[rows].fillna(1).to_numpy(float)
        if len(items) > 1:
            closest = items[nearest(points[np.searchsorted(data.rows, items)] * signs[:, None], PARTNERS)]
            first = is_first.to_numpy()[rows]  # a gene in several modules gets partners from the closest one
            found[items[first], : closest.shape[1]] = closest[first]
    return found


def _profiles(
    data: Expression, members: Mapping[str, pd.DataFrame], eigengenes: Mapping[str, pd.DataFrame], share: float
) -> dict[str, Any]:
    """Each module's eigengene and its most typical genes, in every `step`th sample."""
    drawn = {level: _typical_genes(table) for level, table in members.items()}
    items = sorted({item for by_module in drawn.values() for genes in by_module for item in genes})
    step = max(1, math.ceil(len(items) * len(data.samples) / (share * MOST_VALUES)))
    values = standardised(data.matrix[np.searchsorted(data.rows, items)])[:, ::step] * STEPS_PER_SD
    return {
        "samples": data.samples[::step],
        "step": step,
        "scale": STEPS_PER_SD,
        "genes": dict(zip(items, _rounded(values), strict=True)),
        "drawn": drawn,
        "eigengenes": {
            level: table.iloc[::step, 1:].T.round(2).to_numpy().tolist() for level, table in eigengenes.items()
        },
    }


def _plane(data: Expression, name: str, points: Floats) -> dict[str, Any]:
    """`points` has the coordinates of each sample or cell that was clustered."""
    coordinates = np.full((len(data.items), 2), np.nan)
    coordinates[data.rows] = GRID * (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    return dict(zip("xy", _rounded(coordinates.T), strict=True)) | {"name": name, "grid": GRID}


def _colourings(compared: Annotations) -> list[dict[str, Any]]:
    """What the map can be coloured by: each label's groups, or a measurement's percentiles and range."""
    found = []
    for name, texts in list(compared.traits.items())[:MOST_LABELS]:
        values = spelt_alike(texts)
        if are_measurements(values.dropna()):
            found.append(_measured(name, values.fillna("").map(plain_number)))
        elif values.nunique() <= len(values) / 2:
            found.append({"name": name, **coded(values.fillna("").tolist())})
    if compared.depths:
        found.append(_measured(DEPTH, pd.Series(compared.depths)))
    return found


def _consensus(table: pd.DataFrame, share: float) -> dict[str, Any] | None:
    if table.empty:
        return None
    step = math.ceil(len(table) / math.sqrt(share * MOST_PAIRS))
    percents = _rounded(100 * table.iloc[::step, 1::step].to_numpy(float))
    return {"names": table["item"].iloc[::step].tolist(), "step": step, "percents": percents}


def _typical_genes(members: pd.DataFrame) -> list[list[int]]:
    """For each module, the genes that follow its eigengene most closely, with the anticorrelated ones last."""
    closest = members.sort_values("correlation", key=lambda values: -values.abs(), kind="stable").groupby("cluster")
    drawn = closest.head(GENES_DRAWN).sort_values("correlation", ascending=False, kind="stable")
    return [genes.index.tolist() for _, genes in drawn.groupby("cluster")]


def _measured(name: str, values: pd.Series) -> dict[str, Any]:
    finite = values.where(np.isfinite(values))
    extent = [f"{finite.min():,.6g}", f"{finite.max():,.6g}"]
    return {"name": name, "percentiles": _rounded(100 * finite.rank(pct=True).to_numpy()), "range": extent}


def _rounded(values: Floats) -> list[Any]:
    """Round to whole numbers, with None for a missing value."""
    return np.where(np.isnan(values), np.array(None), np.nan_to_num(values).round().astype(int)).tolist()
