"""The table that ends a run."""

from clustrobust.files import read_tsv
from clustrobust.folder.layout import Layout


def closing_table(layout: Layout, scorecard: bool) -> str:
    def by_sweep(table: str) -> dict[tuple[str, str], dict[str, str]]:
        return {(row["dataset"], row["algorithm"]): row for row in read_tsv(layout.table(table))}

    recommended, totals = by_sweep("recommendations"), by_sweep("scorecard_totals")
    rows = [["dataset", "algorithm", "status", "runs", "R", "adjusted", "silhouette", "recommended", "scorecard"]]
    for names, row in by_sweep("robustness").items():
        advice = recommended.get(names, {})
        scores = [row["robustness"], row["adjusted"], advice.get("silhouette")]
        shown = [f"{float(score):.3f}" if score else "" for score in scores]
        rows.append(
            [*names, row["status"], row["runs"], *shown, advice.get("run", ""), totals.get(names, {}).get("total", "")]
        )
    columns = list(zip(*rows, strict=True))[: None if scorecard else -1]
    padded = [[(cell or "-").ljust(max(map(len, column))) for cell in column] for column in columns]
    lines = ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
    return "\n".join(["", *lines, "", "Stable is not the same as good: read R beside the silhouette and the report."])
