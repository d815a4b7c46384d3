"""A study's methods paragraph and citations, which describe what it actually ran."""

from collections.abc import Sequence
from typing import Any

from clustrobust._utils.text import counted, listed
from clustrobust.plot.text import STATUS, span
from clustrobust.report.methods_text import TRANSFORMS, count_filter, grouped, software, varied
from clustrobust.report.page.findings import failed_rows
from clustrobust.report.tables import ReportTables, Row
from clustrobust.store.columns import CELL_TRANSFORMS

PAPER = (
    "Lu, Phillips & Langston 2019. A robustness metric for biological data clustering algorithms. "
    "BMC Bioinformatics 20(Suppl 15):503"
)
SCORECARD = "Alexander & Akhmametyeva, arXiv:1707.08912"


def paragraph(results: ReportTables, provenance: dict[str, Any], *, scorecard: bool) -> str:
    row_noun, column_noun = results.nouns
    sentences = [
        f"The robustness of clustering to its settings was measured with {software(provenance)}.",
        *_preparation([row for row in results.prepared if row["status"] == "ok"]),
        *_algorithms(results),
        *_graphs(results),
        "Robustness (R) is t / (d r) (Lu, Phillips & Langston 2019), where r is the number of runs, t the number of "
        f"{row_noun} pairs that share a cluster, summed over the runs, and d the number of distinct such pairs.",
        "Adjusted robustness, which clustrobust adds, is (R - R0) / (1 - R0), where R0 approximates the R of "
        "independent random runs with the same cluster sizes.",
    ]
    if any(row["silhouette_items"] for row in results.rows("runs")):
        most = max(row["silhouette_items"] or 0 for row in results.rows("runs"))
        sentences.append(
            "Each run's clusters were judged by mean absolute Pearson correlation within clusters and by the "
            f"silhouette on correlation distance, over at most {counted(most, row_noun)}."
        )
    if seeds := sorted({row["seed"] for row in results.rows("replicates")}):
        sentences.append(f"Algorithms that draw random numbers were run with each seed from {seeds[0]} to {seeds[-1]}.")
    if results.rows("baseline"):
        sentences.append(f"As a baseline, all runs were repeated after shuffling the values of each {row_noun}.")
    if results.row("ranking").get("p_value") is not None:
        datasets = counted(results.row("ranking")["datasets"], "dataset")
        sentences.append(f"Algorithms were compared by a Friedman test over {datasets}.")
    if scorecard:
        sentences.append(
            f"Each algorithm was also scored at one setting with a reconstruction of the scorecard of {SCORECARD} "
            f"(metrics computed on {span(row['items'] for row in results.rows('scorecard'))} {row_noun}s), "
            f"and by R over runs on random subsets of the {column_noun}s "
            f"({span(row['items'] for row in results.rows('perturbation'))} {row_noun}s)."
        )
    if failed := failed_rows(results):
        sentences.append(
            f"These gave no result and were left out: {'; '.join(_failure(results, row) for row in failed)}."
        )
    return " ".join(sentences)


def citations(results: ReportTables, *, scorecard: bool) -> list[tuple[str, str]]:
    """Pairs of a subject and the work to cite for it."""
    ran = [row for row in results.rows("algorithms") if results.rows("runs", algorithm=row["algorithm"])]
    works = grouped((row["citation"], results.label(row["algorithm"])) for row in ran if row["citation"])
    cited = [("Robustness", PAPER), *((listed(labels), work) for work, labels in works.items())]
    if scorecard:
        cited.append(("Scorecard (our reconstruction)", SCORECARD))
    return cited


def _preparation(datasets: Sequence[Row]) -> list[str]:
    groups = grouped(
        (_preparation_steps(row), _size(row)) for row in datasets if row["transform"] not in CELL_TRANSFORMS
    )
    of_cells = (
        f"The {counted(row['usable'], 'cell')} of {row['dataset']} were clustered on {row['transform_reason']}."
        for row in datasets
        if row["transform"] in CELL_TRANSFORMS
    )
    return [*(f"Values of {listed(names)} were {done}." for done, names in groups.items()), *of_cells]


def _preparation_steps(dataset: Row) -> str:
    steps = [TRANSFORMS[dataset["transform"]]]
    if dataset["transform"] == "logcpm":
        steps.append(f"filtered to genes with {count_filter(dataset.get('smallest_group'))}")
    if dataset["scale"] == "rows":
        steps.append("standardised by gene")
    return listed(steps)


def _size(dataset: Row) -> str:
    total, usable = dataset["items"], dataset["usable"]
    text = f"{counted(total, 'gene')} in {counted(dataset['samples'], 'sample')}"
    if usable != total:
        kept = f"the {usable:,} most variable were kept" if dataset["top"] == usable else f"{usable:,} were usable"
        text += f", of which {kept}"
    return f"{dataset['dataset']} ({text})"


def _algorithms(results: ReportTables) -> list[str]:
    described = [(_settings(results, row), results.label(row["algorithm"])) for row in results.rows("algorithms")]
    groups = grouped((settings, label) for settings, label in described if settings)
    sweeps = "; ".join(f"{listed(labels)} ({settings})" for settings, labels in groups.items())
    return [f"Each algorithm was run once at each setting: {sweeps}."] if groups else []


def _settings(results: ReportTables, algorithm: Row) -> str:
    """The settings of the runs that were made, which on a small dataset may differ from those requested."""
    made = {name: results.rows("runs", dataset=name, algorithm=algorithm["algorithm"]) for name in results.datasets}
    groups = grouped((varied([row["run"] for row in rows]), name) for name, rows in made.items() if rows)
    if not groups:
        return ""
    usual, *others = sorted(groups, key=lambda settings: -len(groups[settings]))
    exceptions = [f"on {listed(groups[settings])}, {settings}" for settings in others]
    return "; ".join(filter(None, [usual, algorithm["options"], *exceptions]))


def _graphs(results: ReportTables) -> list[str]:
    users = [row["algorithm"] for row in results.rows("algorithms", method="paraclique")]
    graphs = [
        row
        for row in results.rows("graphs", status="ok")
        if any(results.rows("runs", dataset=row["dataset"], algorithm=name) for name in users)
    ]
    groups = grouped((f"{row['threshold']:g}", row["dataset"]) for row in graphs)
    thresholds = "; ".join(f"{threshold} for {listed(names)}" for threshold, names in sorted(groups.items()))
    return [f"Paraclique used the Pearson correlation graph at a threshold of {thresholds}."] if groups else []


def _failure(results: ReportTables, row: Row) -> str:
    sweep = f"{results.label(row['algorithm'])} on " if row["algorithm"] else ""
    return f"{sweep}{row['dataset']} ({STATUS[row['status']]})"
