"""What the page lets people explore after `choose`: each level's clusters, and what is known of them."""

from typing import Any

import numpy as np
import pandas as pd

from clustrobust.choice.recipes import RECIPES
from clustrobust.data.expression import Expression
from clustrobust.data.known import Known
from clustrobust.folder.layout import Layout, key
from clustrobust.report.page import pictures
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.packing import Source, coded, grouped_table, names_packet, packet
from clustrobust.report.page.partners import closest_partners
from clustrobust.report.tables import records

TABLES = ("clusters", "enrichment", "traits", "preservation", "markers", "crosstab")  # each has a column `cluster`
MOST_SETS = 20  # of a module


def choice_source(layout: Layout, answer: Answer, share: float) -> Source:
    """`share` is how much of the page's room for pictures this dataset may take."""
    data = Expression.load(layout.expression(answer.dataset))
    if answer.items != "genes":
        data, _ = RECIPES[answer.items].points(data, answer.outcome.prepared.facts)
    members = {
        level: _by_position(answer.table("members", level)) for level in dict.fromkeys(["chosen", *answer.levels])
    }
    work = layout.work / key(answer.dataset)
    has_labels = answer.items != "genes" and answer.outcome.steps["compare_labels"].ok
    compared = Known.load(work / "compared.txt") if has_labels else Known()
    details = {
        "levels": [_level(answer, level, own, compared) for level, own in members.items()],
        "partners": closest_partners(data, members["chosen"], by_correlation=answer.items == "genes").ravel().tolist(),
    }
    if answer.items == "genes":
        eigengenes = {level: answer.table("eigengenes", level) for level in members}
        details["profiles"] = pictures.profiles(data, members, eigengenes, share)
    else:
        from clustrobust.report.page import projection  # slow to import, and genes never need it

        if answer.items == "cells":
            view = projection.of_cells(data, Known.load(work / "known.txt"), members["chosen"]["cluster"])
        else:
            view = projection.of_samples(data)
        details |= {"map": pictures.plane(data, *view), "labels": pictures.colourings(compared)}
        details["consensus"] = pictures.consensus(answer.table("consensus"), share)
    names, title = names_packet(data.items, data.symbols), f"{answer.dataset}: the answer"
    return Source(f"choice/{answer.dataset}", answer.dataset, title, answer.items[:-1], names, packet(details))


def _by_position(members: pd.DataFrame) -> pd.DataFrame:
    """A gene in several modules has several rows."""
    return members.set_axis(members["row"] - 1) if "row" in members else members


def _level(answer: Answer, level: str, members: pd.DataFrame, compared: Known) -> dict[str, Any]:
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
