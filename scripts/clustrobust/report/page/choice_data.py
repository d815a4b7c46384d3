"""The data that the page explores and draws after `choose`: each level's clusters, pictures and closest partners."""

import math
from collections.abc import Mapping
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
from clustrobust.report.page.data import Source, coded, grouped_table, names_packet, packet
from clustrobust.report.tables import records
from clustrobust.selection.compare_labels import DEPTH, are_measurements, spelt_alike
from clustrobust.selection.genes.modules import standardised
from clustrobust.selection.steps import STEPS_BY_ITEMS
from clustrobust.store.layout import Layout, key

PARTNERS = 5

GENES_DRAWN = 25  # of a module
MOST_VALUES = 2_500_000  # in all heat maps of genes
MOST_PAIRS = 400**2
STEPS = 4  # to a standard deviation
GRID = 999  # steps across the plane
MOST_LABELS = 20

TABLES = ("clusters", "enrichment", "traits", "preservation", "markers", "crosstab")  # each has a column `cluster`
MOST_SETS = 20  # of a module


# Each item's closest partners within its chosen cluster.


def closest_partners(data: Expression, members: pd.DataFrame, *, by_correlation: bool) -> Ints:
    """Items x partners, as positions, padded with -1. `members` is indexed by position.

    Genes are closest if they correlate most, once those that fall with their module are turned over.
    """
    found = np.full((len(data.items), PARTNERS), -1)
    points = unit_rows(data.matrix) if by_correlation else data.matrix
    is_first = pd.Series(~members.index.duplicated(), members.index)
    for rows in members.groupby("cluster").indices.values():
        items, signs = members.index.to_numpy()[rows], members["sign"].iloc[rows].fillna(1).to_numpy(float)
        if len(items) > 1:
            closest = items[nearest(points[np.searchsorted(data.rows, items)] * signs[:, None], PARTNERS)]
            own = is_first.to_numpy()[rows]  # a gene in several modules has its partners in the closest
            found[items[own], : closest.shape[1]] = closest[own]
    return found


# The numbers behind the pictures that the page draws of an answer. Each says by how much it was thinned.


def profiles(
    data: Expression, members: Mapping[str, pd.DataFrame], eigengenes: Mapping[str, pd.DataFrame], share: float
) -> dict[str, Any]:
    """Each module's eigengene and its most typical genes, in every `step`th sample."""
    drawn = {level: _typical_genes(own) for level, own in members.items()}
    items = sorted({item for by_module in drawn.values() for own in by_module for item in own})
    step = max(1, math.ceil(len(items) * len(data.samples) / (share * MOST_VALUES)))
    values = standardised(data.matrix[np.searchsorted(data.rows, items)])[:, ::step] * STEPS
    return {
        "samples": data.samples[::step],
        "step": step,
        "scale": STEPS,
        "genes": dict(zip(items, _whole(values), strict=True)),
        "drawn": drawn,
        "eigengenes": {level: own.iloc[::step, 1:].T.round(2).to_numpy().tolist() for level, own in eigengenes.items()},
    }


def plane(data: Expression, name: str, points: Floats) -> dict[str, Any]:
    """`points` has a place for each usable item."""
    places = np.full((len(data.items), 2), np.nan)
    places[data.rows] = GRID * (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-12)
    return dict(zip("xy", _whole(places.T), strict=True)) | {"name": name, "grid": GRID}


def colourings(compared: Annotations) -> list[dict[str, Any]]:
    """A label's groups; or a measurement's percentiles, and its range."""
    found = []
    for name, texts in list(compared.traits.items())[:MOST_LABELS]:
        cells = spelt_alike(texts)
        if are_measurements(cells.dropna()):
            found.append(_measured(name, cells.fillna("").map(plain_number)))
        elif cells.nunique() <= len(cells) / 2:
            found.append({"name": name, **coded(cells.fillna("").tolist())})
    return found + ([_measured(DEPTH, pd.Series(compared.depths))] if compared.depths else [])


def consensus(table: pd.DataFrame, share: float) -> dict[str, Any] | None:
    if table.empty:
        return None
    step = math.ceil(len(table) / math.sqrt(share * MOST_PAIRS))
    percents = _whole(100 * table.iloc[::step, 1::step].to_numpy(float))
    return {"names": table["item"].iloc[::step].tolist(), "step": step, "percents": percents}


def _typical_genes(members: pd.DataFrame) -> list[list[int]]:
    """For each module, those that follow its eigengene most closely; the rising ones first."""
    closest = members.sort_values("correlation", key=lambda own: -own.abs(), kind="stable").groupby("cluster")
    drawn = closest.head(GENES_DRAWN).sort_values("correlation", ascending=False, kind="stable")
    return [own.index.tolist() for _, own in drawn.groupby("cluster")]


def _measured(name: str, values: pd.Series) -> dict[str, Any]:
    finite = values.where(np.isfinite(values))
    extent = [f"{finite.min():,.6g}", f"{finite.max():,.6g}"]
    return {"name": name, "percentiles": _whole(100 * finite.rank(pct=True).to_numpy()), "range": extent}


def _whole(values: Floats) -> list[Any]:
    """With None for a gap."""
    return np.where(np.isnan(values), np.array(None), np.nan_to_num(values).round().astype(int)).tolist()


# What the page lets people explore after `choose`: each level's clusters, and what is known of them.


def choice_source(layout: Layout, answer: Answer, share: float) -> Source:
    """`share` is how much of the page's room for pictures this dataset may take."""
    data = Expression.load(layout.expression(answer.dataset))
    if answer.items != "genes":
        data, _ = STEPS_BY_ITEMS[answer.items].points(data, answer.outcome.prepared.metadata)
    members = {
        level: _by_position(answer.table("members", level)) for level in dict.fromkeys(["chosen", *answer.levels])
    }
    work = layout.work / key(answer.dataset)
    has_labels = answer.items != "genes" and answer.outcome.steps["compare_labels"].ok
    compared = Annotations.load(work / "compared.txt") if has_labels else Annotations()
    details = {
        "levels": [_level(answer, level, own, compared) for level, own in members.items()],
        "partners": closest_partners(data, members["chosen"], by_correlation=answer.items == "genes").ravel().tolist(),
    }
    if answer.items == "genes":
        eigengenes = {level: answer.table("eigengenes", level) for level in members}
        details["profiles"] = profiles(data, members, eigengenes, share)
    else:
        from clustrobust.report.page import projection  # slow to import, and genes never need it

        if answer.items == "cells":
            view = projection.of_cells(data, Annotations.load(work / "known.txt"), members["chosen"]["cluster"])
        else:
            view = projection.of_samples(data)
        details |= {"map": plane(data, *view), "labels": colourings(compared)}
        details["consensus"] = consensus(answer.table("consensus"), share)
    names, title = names_packet(data.items, data.symbols), f"{answer.dataset}: the answer"
    return Source(f"choice/{answer.dataset}", answer.dataset, title, answer.items[:-1], names, packet(details))


def _by_position(members: pd.DataFrame) -> pd.DataFrame:
    """A gene in several modules has several rows."""
    return members.set_axis(members["row"] - 1) if "row" in members else members


def _level(answer: Answer, level: str, members: pd.DataFrame, compared: Annotations) -> dict[str, Any]:
    tables = {name: answer.table(name, level) for name in TABLES}
    if len(tables["crosstab"]):  # the file also has columns that the user did not name
        tables["crosstab"] = tables["crosstab"][tables["crosstab"]["label"].isin(compared.traits)]
    if len(tables["enrichment"]):
        tables["enrichment"] = tables["enrichment"].sort_values("p", kind="stable").groupby("cluster").head(MOST_SETS)
    return {
        "level": level,
        "candidate": answer.levels.get(level, {}).get("candidate"),
        "clusters": _by_item(members["cluster"].fillna(0).astype(int)),
        "confidence": _by_item(members["confidence"].round(3)),
        "signs": _by_item(members["sign"].astype("Int64")) if answer.items == "genes" else [],
        "reasons": coded(members["reason"][~members.index.duplicated()].tolist()),
        "tables": {name: grouped_table(records(table), ["cluster"]) for name, table in tables.items()},
    }


def _by_item(column: pd.Series) -> list[Any]:
    """An item's value, or a list of them if it is in several clusters."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    starts = np.flatnonzero(~column.index.duplicated()).tolist()
    spans = zip(starts, [*starts[1:], len(cells)], strict=True)
    return [cells[start] if stop == start + 1 else cells[start:stop] for start, stop in spans]
