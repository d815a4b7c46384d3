"""What the page says of a study that follows the paper's protocol on other data."""

from typing import NamedTuple

import pandas as pd

from clustrobust._utils.text import counted
from clustrobust.plot.inputs import HIERARCHICAL
from clustrobust.plot.text import decimal
from clustrobust.report.tables import ReportTables, Row

GAP = 0.05  # a mean that is this far from the paper's gets a sentence
FEWEST_RANKED = 4


class Replication(NamedTuple):
    rows: list[Row]  # each with its `nearest` other reading, which is empty if none was run
    summary: str
    gaps: list[str]
    departures: list[str]


def replication_of(results: ReportTables) -> Replication | None:
    """None unless some algorithm followed the protocol on several datasets."""
    defaults = results.rows("replication", reading="")
    scored = (row for row in defaults if row["mean"] is not None)
    rows: list[Row] = [row | {"nearest": next(iter(_readings(results, row)), {})} for row in scored]
    if not rows:
        return None
    single = [row for row in rows if row["algorithm"] != HIERARCHICAL]
    gaps = [_gap(results, row) for row in single if abs(row["difference"]) >= GAP and row["nearest"]]
    departures = list(dict.fromkeys(row["departure"] for row in defaults if row["departure"]))
    return Replication(sorted(rows, key=lambda row: -row["mean"]), _summary(results, single), gaps, departures)


def _readings(results: ReportTables, default: Row) -> list[Row]:
    """Those that have an R on as many datasets as the default has, the nearest to the paper's mean first."""
    own = results.rows("replication", algorithm=default["algorithm"])
    others = (row for row in own if row["reading"] and row["datasets"] == default["datasets"])
    return sorted(others, key=lambda row: abs(row["difference"]))


def _summary(results: ReportTables, rows: list[Row]) -> str:
    worst = max(rows, key=lambda row: abs(row["difference"]))
    text = (
        f"On up to {counted(max(row['datasets'] for row in rows), 'dataset')}, each algorithm's mean R is within "
        f"{decimal(abs(worst['difference']), 3)} of the paper's ({results.label(worst['algorithm'])} is farthest)."
    )
    if len(rows) >= FEWEST_RANKED:
        order = pd.DataFrame(rows)[["mean", "published_mean"]].corr("spearman").to_numpy()[0, 1]
        text += f" The two orders of {counted(len(rows), 'algorithm')} have a Spearman correlation of {decimal(order)}."
    for row in rows:
        sweeps = results.rows("robustness", algorithm=row["algorithm"])
        if single := sum(sweep["runs"] == 1 for sweep in sweeps):
            label = results.label(row["algorithm"])
            text += f" {label} made only one run on {counted(single, 'dataset')}, which counts as R = 1."
    if shared := results.rows("published"):
        text += f" The paper itself used {len(shared)} of the datasets."
    return text


def _gap(results: ReportTables, row: Row) -> str:
    difference, nearest = row["difference"], row["nearest"]
    side = "above" if difference > 0 else "below"
    text = f"{results.label(row['algorithm'])} is {decimal(abs(difference))} {side} the paper's mean."
    if abs(nearest["difference"]) <= abs(difference) / 2:
        return f"{text} {_another(nearest)}, and so could account for it."
    if beyond := [other for other in _readings(results, row) if other["difference"] * difference < 0]:
        return f"{text} {_another(beyond[0])}, so the paper's mean lies between the two."
    return f"{text} No other reading closes half of that."


def _another(reading: Row) -> str:
    return f"Another reading, {reading['label']}, differs by {decimal(reading['difference'], 2, '+')}"
