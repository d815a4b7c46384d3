"""From finished measurements to points, and the rows of the scorecard's tables. Nothing here clusters."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from clustrobust.errors import InputError
from clustrobust.store.columns import COLUMNS

Row = dict[str, Any]

SCORECARD_COLUMNS = tuple(COLUMNS["scorecard"].split())
TOTAL_COLUMNS = tuple(COLUMNS["scorecard_totals"].split())
PERTURBATION_COLUMNS = tuple(COLUMNS["perturbation"].split())


class Weights(NamedTuple):
    alpha: float
    beta: float
    w: float


# Each metric's default weights, from the reference that was measured with it.
DEFAULTS: dict[str, Callable[[float], Weights]] = {
    "stability": lambda _: Weights(200, 0.5, 1),
    "noise": lambda log_dc: Weights(100 / log_dc, log_dc, 1.25),
    "complexity": lambda _: Weights(50, 4, 2),
    "homogeneity": lambda g_max: Weights(100 / g_max if g_max else 0, g_max, 1.1),
    "distance": lambda d_max: Weights(100 / (1 + d_max), 0, 1),
    "covolume": lambda _: Weights(100, 0, 2),
    "shape": lambda largest: Weights(1 / largest, math.tau, 2),
    "surface": lambda largest: Weights(1 / largest, 8 * math.pi, 2),
}
METRICS = tuple(DEFAULTS)
LOWER_IS_BETTER = {"noise", "complexity", "homogeneity"}


def weights_for(metric: str, reference: float, overrides: Mapping[str, float | None]) -> Weights:
    """The default weights, each override that is not None replacing that one number."""
    given = {name: number for name, number in overrides.items() if number is not None}
    return DEFAULTS[metric](reference)._replace(**given)


def points_for(metric: str, value: float, weights: Weights) -> float:
    """alpha x margin^w, where the margin is how far the value lies on the good side of beta; 0 on the bad side."""
    margin = weights.beta - value if metric in LOWER_IS_BETTER else value - weights.beta
    try:
        points = weights.alpha * math.pow(margin, weights.w) if margin > 0 else 0.0
    except OverflowError:
        points = math.inf
    if not math.isfinite(points):
        raise InputError(f"scorecard.weights.{metric} gives too many points to compute. Lower alpha or w.")
    return points


def score(
    dataset: str,
    measured: Mapping[str, Row],
    complexity: Mapping[str, float | None],
    weights: Mapping[str, Mapping[str, float | None] | None],
    total_metrics: Collection[str],
) -> tuple[list[Row], list[Row]]:
    """One dataset's rows of scorecard.tsv and of scorecard_totals.tsv.

    `measured` maps an algorithm to its status, reason, run, robustness over settings and, if the status is ok,
    the result of `measure`. Totals cover those of `total_metrics` that every ok algorithm has. None is a blank.
    """
    cards: dict[str, dict[str, Row]] = {
        algorithm: {
            metric: _row(SCORECARD_COLUMNS, dataset, algorithm, entry)
            | {"metric": metric}
            | _scored(metric, _measurement(metric, entry, complexity.get(algorithm)), weights.get(metric) or {})
            for metric in METRICS
        }
        for algorithm, entry in measured.items()
    }
    finished = {algorithm: cards[algorithm] for algorithm, entry in measured.items() if entry["status"] == "ok"}
    shared = [
        metric
        for metric in METRICS
        if metric in total_metrics and all(card[metric]["points"] is not None for card in finished.values())
    ]
    rows = [
        row | {"in_total": "yes" if algorithm in finished and metric in shared else "no"}
        for algorithm, card in cards.items()
        for metric, row in card.items()
    ]
    totals = {
        name: round(sum(card[metric]["points"] for metric in shared)) for name, card in finished.items() if shared
    }
    return rows, _total_rows(dataset, measured, totals, shared)


def perturbation_rows(dataset: str, measured: Mapping[str, Row]) -> list[Row]:
    """One dataset's rows of perturbation.tsv; `measured` is as for `score`."""
    return [
        _row(PERTURBATION_COLUMNS, dataset, algorithm, entry)
        | {"status": entry["status"], "reason": entry.get("reason"), "settings_robustness": entry.get("robustness")}
        | (entry["result"]["perturbation"] if entry["status"] == "ok" else {})
        for algorithm, entry in measured.items()
    ]


def _row(columns: Collection[str], dataset: str, algorithm: str, entry: Row) -> Row:
    return dict.fromkeys(columns) | {"dataset": dataset, "algorithm": algorithm, "run": entry.get("run")}


def _measurement(metric: str, entry: Row, exponent: float | None) -> Row:
    if entry["status"] != "ok":
        return {"reason": ": ".join(filter(None, [entry["status"], entry.get("reason")]))}
    if metric != "complexity":
        return entry["result"]["metrics"][metric]
    if exponent is None:
        return {"reason": "no exponent is declared; give one under scorecard.complexity"}
    return {"value": exponent, "detail": "declared exponential" if math.isinf(exponent) else "declared, not measured"}


def _scored(metric: str, measurement: Row, overrides: Mapping[str, float | None]) -> Row:
    cells = {column: cell for column, cell in measurement.items() if column in SCORECARD_COLUMNS}
    if measurement.get("value") is None:
        return cells
    weights = weights_for(metric, measurement.get("reference") or 0.0, overrides)
    return cells | weights._asdict() | {"points": points_for(metric, measurement["value"], weights)}


def _total_rows(dataset: str, measured: Mapping[str, Row], totals: Mapping[str, int], shared: list[str]) -> list[Row]:
    # Both rankings are among the algorithms that have a total, so that they can be read side by side.
    robustness = {name: measured[name]["robustness"] for name in totals if measured[name].get("robustness") is not None}
    return [
        _row(TOTAL_COLUMNS, dataset, algorithm, entry)
        | {
            "total": totals.get(algorithm),
            "metrics": " ".join(shared) if algorithm in totals else None,
            "rank": _rank(algorithm, totals),
            "robustness": entry.get("robustness"),
            "robustness_rank": _rank(algorithm, robustness),
            "items": entry["result"]["metrics"]["stability"]["items"] if entry["status"] == "ok" else None,
        }
        for algorithm, entry in measured.items()
    ]


def _rank(algorithm: str, scores: Mapping[str, float]) -> int | None:
    """1 for the highest score; equal scores share the better rank."""
    return 1 + sum(other > scores[algorithm] for other in scores.values()) if algorithm in scores else None
