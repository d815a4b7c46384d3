"""What the terminal shows when a run ends: its results, and what has none and why.

Snakemake's own process imports this module, so it uses no numpy.
"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from clustrobust._utils.text import aligned, by_cause, counted
from clustrobust.algorithms.hierarchical import HIERARCHICAL
from clustrobust.algorithms.plan import FITTED
from clustrobust.files import LIST_SEPARATOR, read_tsv
from clustrobust.io.geo.accessions import without_advice
from clustrobust.metrics.ranking import TRIVIAL_MEANS, is_trivial, mean_count, rank_key, trivial_on
from clustrobust.store.columns import CELL_TRANSFORMS
from clustrobust.store.layout import Layout
from clustrobust.store.status import FAILURES, Metadata, Status
from clustrobust.study.config import Study
from clustrobust.study.downloads import advice_after_failures, downloads

RETRY = "To retry what failed, add `--config retry_failed=true` to snakemake, or `--retry-failed` to clustrobust."
# Of `choose`, for genes, samples or cells.
MAIN_FILES = "members.tsv clusters.tsv enrichment.tsv markers.tsv obs.tsv candidates.tsv figures/"
OTHER_ANSWER = "To pick a different clustering without scoring again, add --take CANDIDATE"
MEANING = "Robustness (R) is 1 if all settings give the same clusters. Adjusted R allows for chance."


def stop_message(study: Study) -> str:
    return "\n".join(
        ["", f"Error: {study.layout.stop_file.read_text(encoding='utf-8')}", *advice_after_failures(study)]
    )


def download_message(study: Study) -> str:
    if count := len({accession.upper() for accession in downloads(study).values()}):
        return (
            f"\nThe study needs {counted(count, 'file')} from GEO. None is missing from {study.geo_cache.absolute()}."
        )
    return "\nThe study needs nothing from GEO."


def unfinished(layout: Layout, scorecard: bool) -> list[tuple[str, str, str]]:
    """What has no result, its status and the reason. A dataset that failed stands for all its sweeps."""
    lost = {row["dataset"]: row for row in read_tsv(layout.table("datasets")) if row["status"] != "ok"}
    found = {name: (row["status"], row["reason"]) for name, row in lost.items()}
    tables = {"robustness": "", "baseline": " (baseline)", "replicates": " (seed {seed})", "sensitivity": " ({label})"}
    if scorecard:
        tables["perturbation"] = " (scorecard)"
    for table, suffix in tables.items():
        for row in read_tsv(layout.table(table)):
            sweep = f"{row['dataset']}: {row['algorithm']}"
            if row["status"] != "ok" and row["dataset"] not in lost and sweep not in found:
                found[sweep + suffix.format_map(row)] = (row["status"], row["reason"])
    return [(name, *outcome) for name, outcome in found.items()]


def has_failures(layout: Layout, scorecard: bool) -> bool:
    return any(status in FAILURES for _, status, _ in unfinished(layout, scorecard))


def study_message(study: Study, scorecard: bool, *, each_sweep: bool = False) -> str:
    """`each_sweep` is for the command, which has shown the datasets' warnings already."""
    layout = study.layout
    blocks = [list(_datasets(layout, warned=each_sweep))]
    if missing := unfinished(layout, scorecard):
        causes = by_cause(((name, f"[{status}] {without_advice(reason)}") for name, status, reason in missing), " ")
        retry = [RETRY] if has_failures(layout, scorecard) else []
        blocks.append(["No result for:", *causes, *retry, *advice_after_failures(study)])
    if each_sweep:
        blocks.append(_table_of_sweeps(layout, scorecard))
    if not each_sweep or len(study.datasets) > 1:
        blocks.append(_table_of_algorithms(layout))
    notes = [MEANING]
    if any(is_trivial(_number(row["robustness"])) for row in read_tsv(layout.table("robustness"))):
        notes.append(TRIVIAL_MEANS)
    if each_sweep:
        notes.append("Stable is not the same as good, so also look at the silhouette and the caution.")
    blocks.append([*notes, f"Results are in {layout.root.absolute()}.", f"Start with {layout.report.absolute()}"])
    return "".join("\n" + "\n".join(block) + "\n" for block in blocks).rstrip()


def _datasets(layout: Layout, *, warned: bool) -> Iterator[str]:
    for row in read_tsv(layout.table("datasets")):
        if row["status"] == "ok":
            shape = f"{row['items']} genes x {row['samples']} samples"
            of_table = f"{shape}; transform {row['transform']} ({row['transform_reason']})"
            of_cells = f"{row['usable']} cells, clustered on {row['transform_reason']}"
            yield f"{row['dataset']}: {of_cells if row['transform'] in CELL_TRANSFORMS else of_table}"
            warnings = [f"  Warning: {warning}" for warning in row["warnings"].split(LIST_SEPARATOR) if warning]
            yield from [f"  Warnings: {len(warnings)}, shown above."] if warned and warnings else warnings
    for row in read_tsv(layout.table("robustness")):
        fitted = (note for note in row["notes"].split(LIST_SEPARATOR) if note.startswith(FITTED))
        yield from (f"{row['dataset']}: {row['algorithm']}: {note}" for note in fitted)


def _table_of_algorithms(layout: Layout) -> list[str]:
    """Each algorithm's means over the datasets, the most robust first."""
    compared = defaultdict(list)
    for pair in read_tsv(layout.table("comparison")):
        if pair["difference"]:
            compared[pair["quantity"]].append(float(pair["published"]))
    summary: list[dict[str, Any]] = [
        {column: cell if column == "algorithm" else _number(cell) for column, cell in row.items()}
        for row in read_tsv(layout.table("summary"))
        if row["algorithm"] != HIERARCHICAL
    ]
    rows = []
    for row in sorted(summary, key=rank_key):
        count, published = row["datasets"], compared[row["algorithm"]]
        adjusted = _rounded(row["adjusted"])
        if adjusted and row["adjusted_datasets"] < count:
            adjusted += f" (on {row['adjusted_datasets']:.0f})"
        rows.append(
            {
                "algorithm": row["algorithm"],
                "datasets": f"{count:.0f}",
                "runs": mean_count(row["runs"]) if count else "",
                "mean R": _rounded(row["mean"]),
                "published": _rounded(fmean(published)) if len(published) == count > 0 else "",
                "adjusted R": adjusted,
                "note": trivial_on(row["trivial"], count) if row["trivial"] else "",
            }
        )
    return _table(rows, optional=("published", "note"))


def _table_of_sweeps(layout: Layout, scorecard: bool) -> list[str]:
    def by_sweep(table: str) -> dict[tuple[str, str], dict[str, str]]:
        return {(row["dataset"], row["algorithm"]): row for row in read_tsv(layout.table(table))}

    recommended, totals = by_sweep("recommendations"), by_sweep("scorecard_totals") if scorecard else {}
    with_seeds = layout.table("replicates").exists()
    rows = []
    for names, row in by_sweep("robustness").items():
        advice, robustness = recommended.get(names, {}), _number(row["robustness"])
        cautions = ["trivial R" if is_trivial(robustness) else "", *advice.get("cautions", "").split(LIST_SEPARATOR)]
        ends = [_rounded(_number(row[end])) for end in ("low", "high") if row[end] and with_seeds]
        rows.append(
            {column: row[column] for column in ("dataset", "algorithm", "status", "runs")}
            | {
                "R": _rounded(robustness),
                "adjusted": _rounded(_number(row["adjusted"])),
                "silhouette": _rounded(_number(advice.get("silhouette", ""))),
                "recommended": advice.get("run", ""),
                "R over seeds": "-".join(ends),
                "scorecard": totals.get(names, {}).get("total", ""),
                "caution": "; ".join(filter(None, cautions)),
            }
        )
    return _table(rows, optional=("R over seeds", "scorecard"))


def _table(rows: list[dict[str, str]], optional: tuple[str, ...]) -> list[str]:
    """An `optional` column is left out if it is blank."""
    header = [column for column in rows[0] if column not in optional or any(row[column] for row in rows)]
    return aligned([header, *([row[column] or "-" for column in header] for row in rows)])


def _number(cell: str) -> Any:
    return float(cell) if cell else None


def _rounded(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def choice_metadata(layout: Layout) -> Metadata:
    return Status.load(layout.study_status("write_choice")).metadata


def choice_message(layout: Layout) -> str:
    metadata, lines = choice_metadata(layout), [""]
    for dataset, summary in metadata["summaries"].items():
        folder = (layout.choices / dataset).absolute()
        names = [name for name in MAIN_FILES.split() if (folder / name).exists()]
        lines.append(summary)
        if names:
            lines.append(f"  Files      {folder}: {', '.join(names)} and more.")
        lines.append("")
    rows = read_tsv(layout.table("choice"))
    if found := [row for row in rows if row["verdict"] == "clusters" and row["method"] != "given"]:
        lines.append(OTHER_ANSWER + (", --max-modules N or --max-size N." if found[0]["clustered"] == "genes" else "."))
    if metadata["failed"]:
        lines.append(RETRY)
    return "\n".join([*lines, f"To see and search the answer, open {layout.report.absolute()}."])
