"""The headline of a sweep's scores, which `clustrobust score` and `clustrobust.sweep` share."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from clustrobust.metrics.robustness import why_unadjusted

RUN_COLUMNS = ("run", "clusters", "largest", "unclustered", "pairs", "mean_agreement", "cautions")
_ADVICE = ("basis", "stable_from", "stable_to", "cores")


def summarise(item_count: int, tables: Mapping[str, list[dict[str, Any]]]) -> dict[str, Any]:
    """What `score --json` prints, from an assessment's tables."""
    advice = tables["recommendations"][0]
    return {
        **tables["robustness"][0],
        "items": item_count,
        "cautions": advice["cautions"].split(" | ") if advice["cautions"] else [],
        "recommended": advice["run"],
        **{key: advice[key] for key in _ADVICE},
        "by_run": [{key: row[key] for key in RUN_COLUMNS} for row in tables["runs"]],
        "agreement": tables["agreement"],
    }


def headline(summary: Mapping[str, Any]) -> list[tuple[str, str]]:
    stable = f"{summary['stable_from']} to {summary['stable_to']}" if summary["stable_from"] else "none"
    counts = f"t = {summary['pairs_total']:,} pairs over all runs, d = {summary['pairs_distinct']:,} distinct"
    unadjusted = why_unadjusted(summary["chance"], summary["adjusted"])
    return [
        ("Robustness R", f"{shown(summary['robustness'])} ({counts})"),
        ("By chance", shown(summary["chance"])),
        ("Adjusted", f"undefined. {unadjusted}" if unadjusted else shown(summary["adjusted"])),
        ("Runs", f"{summary['runs']:,}"),
        ("Items", f"{summary['items']:,}"),
        ("Cautions", "; ".join(summary["cautions"]) or "none"),
        ("Recommended", f"{summary['recommended'] or 'none'} ({summary['basis']})"),
        ("Stable range", stable),
        ("Cores", f"{summary['cores']:,}"),
    ]


def shown(value: Any) -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return "undefined"
    return f"{value:.4f}" if isinstance(value, float) else str(value)
