"""What a finished run tells the user."""

from clustrobust.algorithms.fitting import FITTED
from clustrobust.files import read_tsv
from clustrobust.folder.catalogue import CELL_TRANSFORMS
from clustrobust.folder.layout import Layout
from clustrobust.folder.status import FAILURES, Facts, Status

RETRY = "To retry what failed, add `--config retry_failed=true` to snakemake, or `--retry-failed` to clustrobust."
FIRST_FILES = (
    *("members.tsv", "clusters.tsv", "enrichment.tsv", "modules.pdf"),
    *("markers.tsv", "consensus.png", "tree.png", "obs.tsv", "candidates.tsv"),
)
OTHER_ANSWER = "For another answer from the same scores, add --take CANDIDATE"


def unfinished(layout: Layout, scorecard: bool) -> list[tuple[str, str, str]]:
    """What has no result, its status and the reason. A dataset that failed stands for all its sweeps."""
    lost = {row["dataset"]: row for row in read_tsv(layout.table("datasets")) if row["status"] != "ok"}
    found = {name: (row["status"], row["reason"]) for name, row in lost.items()}
    tables = {"robustness": "", "baseline": " (baseline)", "replicates": " (seed {seed})", "sensitivity": " ({label})"}
    tables |= {"perturbation": " (scorecard)"} if scorecard else {}
    for table, suffix in tables.items():
        for row in read_tsv(layout.table(table)):
            sweep = f"{row['dataset']}: {row['algorithm']}"
            if row["status"] != "ok" and row["dataset"] not in lost and sweep not in found:
                found[sweep + suffix.format_map(row)] = (row["status"], row["reason"])
    return [(name, *outcome) for name, outcome in found.items()]


def has_failures(layout: Layout, scorecard: bool) -> bool:
    return any(status in FAILURES for _, status, _ in unfinished(layout, scorecard))


def closing_message(layout: Layout, scorecard: bool, *, warned: bool = False) -> str:
    """`warned` says that the datasets' warnings have been shown already."""
    lines = [""]
    for row in read_tsv(layout.table("datasets")):
        if row["status"] == "ok":
            shape = f"{row['items']} items x {row['samples']} samples"
            of_table = f"{shape}; transform {row['transform']} ({row['transform_reason']})"
            of_cells = f"{row['usable']} cells, clustered on {row['transform_reason']}"
            lines.append(f"{row['dataset']}: {of_cells if row['transform'] in CELL_TRANSFORMS else of_table}")
            warnings = [f"  Warning: {warning}" for warning in row["warnings"].split(" | ") if warning]
            lines += [f"  Warnings: {len(warnings)}, shown above."] if warned and warnings else warnings
    for row in read_tsv(layout.table("robustness")):
        fitted = (note for note in row["notes"].split(" | ") if note.startswith(FITTED))
        lines += (f"{row['dataset']}: {row['algorithm']}: {note}" for note in fitted)
    missing = unfinished(layout, scorecard)
    if missing:
        lines += ["", "No result for:", *(f"  {name} [{status}] {reason}" for name, status, reason in missing)]
    if has_failures(layout, scorecard):
        lines.append(RETRY)
    return "\n".join([*lines, "", f"Results are in {layout.root.absolute()}. Start with report.html."])


def choice_facts(layout: Layout) -> Facts:
    return Status.load(layout.study_status("write_choice")).facts


def choice_message(layout: Layout) -> str:
    facts, lines = choice_facts(layout), [""]
    for dataset, summary in facts["summaries"].items():
        folder = (layout.choices / dataset).absolute()
        names = [name for name in FIRST_FILES if (folder / name).exists()]
        lines += [summary, *[f"  Files      {folder}: {', '.join(names)} and more."] * bool(names), ""]
    if found := [row for row in read_tsv(layout.table("choice")) if row["verdict"] == "clusters"]:
        lines.append(OTHER_ANSWER + (", --max-modules N or --max-size N." if found[0]["clustered"] == "genes" else "."))
    lines += [RETRY] * facts["failed"]
    return "\n".join([*lines, f"To see and search the answer, open {layout.report.absolute()}."])
