"""What a run tells the user in the terminal: how each dataset was read, and how the run ended.

Planning imports this module, so it uses no numpy.
"""

from collections.abc import Iterator, Sequence

from clustrobust._utils.text import aligned
from clustrobust.algorithms.plan import FITTED
from clustrobust.files import LIST_SEPARATOR, read_tsv
from clustrobust.io.geo.accessions import is_platform
from clustrobust.io.notes import LeftOut, listing
from clustrobust.store.columns import CELL_TRANSFORMS
from clustrobust.store.layout import Layout
from clustrobust.store.status import FAILURES, Metadata, Status
from clustrobust.study.estimates import AlgorithmEstimate

MOST_NAMES = 12
RETRY = "To retry what failed, add `--config retry_failed=true` to snakemake, or `--retry-failed` to clustrobust."
# Of `choose`, for genes, samples or cells.
MAIN_FILES = (
    "members.tsv clusters.tsv enrichment.tsv modules.pdf markers.tsv consensus.png tree.png obs.tsv candidates.tsv"
)
OTHER_ANSWER = "To pick a different clustering without scoring again, add --take CANDIDATE"


def preview(name: str, prepared: Metadata, estimates: Sequence[AlgorithmEstimate]) -> str:
    """How a dataset was read. `prepared` is the record that `prepare` gives."""
    costs = [
        [cost.algorithm, _duration(cost.seconds), "" if cost.memory_mb is None else f"{cost.memory_mb:,} MB", cost.note]
        for cost in estimates
    ]
    if "cells" in prepared:
        shape, details = _shape_of_cells(prepared), _details_of_cells(prepared)
    else:
        shape, details = f"{prepared['items']:,} genes x {prepared['samples']:,} samples", _details_of_table(prepared)
    return "\n".join(
        [
            f"{name}: {shape}",
            *(f"  {line}" for line in aligned(list(details))),
            "  Estimated time on one core, and memory:",
            *(f"    {line}" for line in aligned(costs)),
            *(f"  Warning: {warning}" for warning in prepared["warnings"]),
        ]
    )


def _shape_of_cells(prepared: Metadata) -> str:
    cells, genes = prepared["items"], prepared["cells"]["genes"]
    return f"{cells:,} cells x {genes:,} genes" if genes else f"{cells:,} cells"


def _details_of_cells(prepared: Metadata) -> Iterator[tuple[str, str]]:
    yield "First ids", listing(prepared["first_ids"])
    yield "Input", prepared["transform_reason"]
    for heading, field in (("Embeddings", "other_embeddings"), ("Columns", "columns")):
        if names := prepared["cells"][field]:
            yield heading, listing(names, MOST_NAMES)
    yield from _left_out(prepared)
    usable = f"{prepared['usable']:,} cells"
    if prepared["too_sparse"]:
        usable += f"; {prepared['too_sparse']:,} have no counts"
    yield "Usable", usable


def _left_out(prepared: Metadata) -> Iterator[tuple[str, str]]:
    for entry in (LeftOut(**fields) for fields in prepared["left_out"]):
        yield "Left out", f"{entry.what} {entry.reason}: {entry.listed()}"


def _details_of_table(prepared: Metadata) -> Iterator[tuple[str, str]]:
    column = f" (column {prepared['id_column']!r})" if prepared["id_column"] else ""
    yield "First ids", listing(prepared["first_ids"]) + column
    yield "Symbols", _symbols(prepared)
    yield "Samples", listing(prepared["sample_names"], MOST_NAMES)
    for factor, levels in prepared["sample_groups"].items():
        yield "Groups", f"{factor!r}: {listing(list(dict.fromkeys(filter(None, levels))))}"
    yield from _left_out(prepared)
    yield "Transform", f"{prepared['transform']} ({prepared['transform_reason']})"
    if prepared["scale"] == "rows":
        yield "Scale", "each gene has mean 0 and standard deviation 1"
    yield "Usable", _usable(prepared)
    missing = f"{prepared['gaps']:,} values in the usable genes"
    if prepared["non_positive"]:
        missing += f"; {prepared['non_positive']:,} values were 0 or less, and became missing under log2"
    yield "Missing", missing


def _symbols(prepared: Metadata) -> str:
    if prepared["with_symbol"]:
        return f"for {prepared['with_symbol']:,} genes"
    return f"none; --symbols {prepared['platform']} fetches them" if is_platform(prepared["platform"]) else "none"


def _usable(prepared: Metadata) -> str:
    filters = []
    if prepared["transform"] == "logcpm":
        filters.append("under 1 count per million")
    if prepared["top"]:
        filters.append("not among the most variable")
    reasons = {
        "too_sparse": f"have fewer than {prepared['min_samples']} values",
        "constant": "are constant",
        "filtered": f"are {' or '.join(filters)}",
    }
    filtered_out = [f"{prepared[count]:,} {reason}" for count, reason in reasons.items() if prepared[count]]
    return "; ".join([f"{prepared['usable']:,} genes", *filtered_out])


def _duration(seconds: int | None) -> str:
    if seconds is None:
        return ""
    if seconds < 120:
        return f"{seconds} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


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


def closing_message(layout: Layout, scorecard: bool, *, warned: bool = False) -> str:
    """`warned` says that the datasets' warnings have been shown already."""
    lines = [""]
    for row in read_tsv(layout.table("datasets")):
        if row["status"] == "ok":
            shape = f"{row['items']} genes x {row['samples']} samples"
            of_table = f"{shape}; transform {row['transform']} ({row['transform_reason']})"
            of_cells = f"{row['usable']} cells, clustered on {row['transform_reason']}"
            lines.append(f"{row['dataset']}: {of_cells if row['transform'] in CELL_TRANSFORMS else of_table}")
            warnings = [f"  Warning: {warning}" for warning in row["warnings"].split(LIST_SEPARATOR) if warning]
            lines += [f"  Warnings: {len(warnings)}, shown above."] if warned and warnings else warnings
    for row in read_tsv(layout.table("robustness")):
        fitted = (note for note in row["notes"].split(LIST_SEPARATOR) if note.startswith(FITTED))
        lines += (f"{row['dataset']}: {row['algorithm']}: {note}" for note in fitted)
    missing = unfinished(layout, scorecard)
    if missing:
        lines += ["", "No result for:", *(f"  {name} [{status}] {reason}" for name, status, reason in missing)]
    if has_failures(layout, scorecard):
        lines.append(RETRY)
    return "\n".join([*lines, "", f"Results are in {layout.root.absolute()}. Start with report.html."])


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
    if found := [row for row in read_tsv(layout.table("choice")) if row["verdict"] == "clusters"]:
        lines.append(OTHER_ANSWER + (", --max-modules N or --max-size N." if found[0]["clustered"] == "genes" else "."))
    if metadata["failed"]:
        lines.append(RETRY)
    return "\n".join([*lines, f"To see and search the answer, open {layout.report.absolute()}."])
