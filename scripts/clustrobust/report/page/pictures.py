"""The numbers behind the pictures that the page draws of an answer. Each says by how much it was thinned."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats
from clustrobust.choice.genes.modules import standardised
from clustrobust.choice.groups.comparing import DEPTH, are_measurements, spelt_alike
from clustrobust.data.cells import plain_number
from clustrobust.data.expression import Expression
from clustrobust.data.known import Known
from clustrobust.report.page.packing import coded

GENES_DRAWN = 25  # of a module
MOST_VALUES = 2_500_000  # in all heat maps of genes
MOST_PAIRS = 400**2
STEPS = 4  # to a standard deviation
GRID = 999  # steps across the plane
MOST_LABELS = 20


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


def colourings(compared: Known) -> list[dict[str, Any]]:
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
