"""What the page shows of each sweep, and of each algorithm over all datasets."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from clustrobust.report.tables import ReportTables, Row


def parts(cell: str | None) -> list[str]:
    """The warnings, notes or cautions that share one cell."""
    return cell.split(" | ") if cell else []


def _mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are defined."""
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def by_dataset(results: ReportTables) -> dict[str, list[Row]]:
    """Each dataset's rows of the robustness table, joined with what the other tables say of the same sweep."""
    return {dataset: [_sweep(results, dataset, name) for name in results.algorithms] for dataset in results.datasets}


def _sweep(results: ReportTables, dataset: str, algorithm: str) -> Row:
    where = {"dataset": dataset, "algorithm": algorithm}
    runs = results.rows("runs", **where)
    advice = results.row("recommendations", **where)
    usable = results.row("datasets", dataset=dataset)["usable"]
    return results.row("robustness", **where) | {
        "fold": f"sweep/{dataset}/{algorithm}",
        "label": results.label(algorithm),
        "within_correlation": _mean(run["within_correlation"] for run in runs),
        "silhouette": _mean(run["silhouette"] for run in runs),
        "clustered": _mean(1 - run["unclustered"] / usable for run in runs),
        "shuffled": results.row("baseline", **where).get("robustness"),
        "baseline": results.row("baseline", **where),
        "advice": advice,
        "cautions": parts(advice.get("cautions")),
        "cautioned_runs": sum(bool(run["cautions"]) for run in runs),
        "run_cautions": [caution for run in runs for caution in parts(run["cautions"])],
    }


def overview(results: ReportTables, sweeps: dict[str, list[Row]]) -> list[Row]:
    """One row per algorithm, the highest mean R first. Its means are over the datasets on which it has an R."""
    rows = []
    for number, algorithm in enumerate(results.algorithms):
        scored = [row[number] for row in sweeps.values() if row[number]["robustness"] is not None]
        paired = [sweep for sweep in scored if sweep["shuffled"] is not None and sweep["runs"] > 1]
        summary = results.row("summary", algorithm=algorithm)
        rows.append(
            {name: summary.get(name) for name in ("mean", "ci_low", "ci_high", "shuffled_share")}
            | {
                name: _mean(sweep[name] for sweep in scored)
                for name in ("adjusted", "within_correlation", "silhouette", "clustered", "shuffled")
            }
            | {
                "label": results.label(algorithm),
                "datasets": len(scored),
                "mean_rank": results.row("ranking", algorithm=algorithm).get("mean_rank"),
                "gain_over_shuffled": _mean(sweep["robustness"] - sweep["shuffled"] for sweep in paired),
                "lost_baselines": [
                    status for sweep in scored if (status := sweep["baseline"].get("status", "ok")) != "ok"
                ],
                "varied_mean": _mean(sweep["robustness"] for sweep in scored if sweep["runs"] > 1),
                "single_runs": sum(sweep["runs"] == 1 for sweep in scored),
                "cautions": Counter(caution for sweep in scored for caution in sweep["run_cautions"]),
                "runs": sum(sweep["runs"] for sweep in scored),
                "cautioned_runs": sum(sweep["cautioned_runs"] for sweep in scored),
            }
        )
    return sorted(rows, key=lambda row: -(row["mean"] or 0))
