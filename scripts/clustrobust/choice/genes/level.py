"""One clustering of the answer, as tables of its genes, modules and eigengenes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats, Ints
from clustrobust.choice.genes.modules import Patterns, modules_of, patterns_of, standardised
from clustrobust.choice.genes.trust import Rerun, Trust, trust_in
from clustrobust.choice.verdicts import grade
from clustrobust.choice.wishes import LEAST_SIZE
from clustrobust.data.expression import Expression
from clustrobust.runs import Run

HUBS = 5


@dataclass(frozen=True, eq=False)
class Level:
    """In the tables, clusters count from 1."""

    modules: Run  # over the usable rows
    members: pd.DataFrame  # its index is the gene's position among all items
    clusters: pd.DataFrame
    eigengenes: pd.DataFrame


def describe(
    data: Expression, modules: Run, reasons: Sequence[str], resampled: Sequence[Rerun], neighbours: Sequence[Rerun]
) -> Level:
    """`reasons` says for each usable row why it would be in no module."""
    patterns, trust = patterns_of(modules, data.matrix), trust_in(modules, resampled)
    numbers = np.arange(len(modules.sizes)) + 1

    def mean_of(by_entry: Floats) -> Floats:
        return np.bincount(modules.clusters, by_entry) / modules.sizes

    clusters = {
        "cluster": numbers,
        "size": modules.sizes,
        "stability": trust.stability,
        "grade": [grade(value) for value in trust.stability],
        "setting_stability": trust_in(modules, neighbours).stability,
        "confidence": mean_of(trust.confidence),
        "variance_explained": mean_of(patterns.correlations**2),
        "hubs": [", ".join(_hubs(data, modules, patterns, module)) for module in range(len(numbers))],
    }
    eigengenes = pd.DataFrame(patterns.eigengenes.T, columns=[f"cluster_{number}" for number in numbers])
    eigengenes.insert(0, "sample", data.samples)
    return Level(modules, _members(data, modules, patterns, trust, reasons), pd.DataFrame(clusters), eigengenes)


def reasons_for(run: Run) -> list[str]:
    reasons = np.full(run.item_count, "the algorithm put it in no cluster", object)
    reasons[run.items] = f"its cluster has fewer than {LEAST_SIZE} genes"
    reasons[modules_of(run).items] = "its module is outside the limits on size"
    return reasons.tolist()


def module_profiles(modules: Run, data: Expression) -> list[pd.DataFrame]:
    """Each module's standardised genes x samples, from the most to the least correlated with its eigengene."""
    names = [data.symbols[item] or data.items[item] for item in data.rows]
    frame = pd.DataFrame(standardised(data.matrix), names, data.samples)
    order = np.lexsort((-patterns_of(modules, data.matrix).correlations, modules.clusters))
    return [frame.iloc[rows] for rows in np.split(modules.items[order], np.cumsum(modules.sizes))[:-1]]


def _members(data: Expression, modules: Run, patterns: Patterns, trust: Trust, reasons: Sequence[str]) -> pd.DataFrame:
    """Every item, in the file's order. A gene in several modules has a row for each, the closest first."""
    columns = {
        "cluster": pd.array(modules.clusters + 1, "Int64"),
        "sign": pd.array(patterns.signs, "Int64"),
        "confidence": trust.confidence,
        "partners": trust.partners,
        "correlation": patterns.correlations,
    }
    order = np.lexsort((-np.abs(patterns.correlations), modules.items))
    entries = pd.DataFrame(columns, index=data.rows[modules.items]).iloc[order]
    why = data.set_aside_reasons()
    why[data.rows] = reasons
    why[entries.index] = ""
    table = pd.DataFrame({"item": data.items, "symbol": data.symbols}).join(entries)
    return table.assign(reason=why[table.index], row=table.index + 1)


def _hubs(data: Expression, modules: Run, patterns: Patterns, module: int) -> list[str]:
    """The genes that follow the eigengene most closely, by symbol where they have one."""
    entries = np.flatnonzero(modules.clusters == module)
    closest: Ints = data.rows[
        modules.items[entries[np.argsort(-np.abs(patterns.correlations[entries]), kind="stable")]]
    ]
    return list(dict.fromkeys(data.symbols[item] or data.items[item] for item in closest))[:HUBS]
