"""The page's methods paragraphs and citations, from what the study or `choose` really ran."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

from clustrobust._utils.text import counted, listed
from clustrobust.plot.text import STATUS, fields_of, span
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.findings import failures
from clustrobust.report.tables import ReportTables, Row
from clustrobust.store.columns import CELL_TRANSFORMS

PAPER = (
    "Lu, Phillips & Langston 2019. A robustness metric for biological data clustering algorithms. "
    "BMC Bioinformatics 20(Suppl 15):503"
)
SCORECARD = "Alexander & Akhmametyeva, arXiv:1707.08912"
TRANSFORMS = {
    "log2": "log2-transformed",
    "log2p1": "converted to log2(x + 1)",
    "logcpm": "converted to log2(CPM + 1)",
    "none": "used as given",
}

HOW = {
    "genes": "Each gene was standardised. Candidates were scored by how well their modules predict samples that were "
    "held out, against the same score on shuffled data, and stability is the mean Jaccard index over resamples of the "
    "samples (Hennig 2007).",
    "samples": "Candidates were judged by their consensus over resamples of the samples (Monti et al. 2003), against "
    "Gaussian data with the same covariance, allowing for the number of candidates.",
    "cells": "Candidates were judged by their clusters' stability over resamples of the cells (Hennig 2007), and by "
    "the Mahalanobis distance between their closest clusters.",
}
WORKS = {
    "Hennig 2007": "Hennig 2007, Computational Statistics & Data Analysis 52:258-271",
    "Monti et al. 2003": "Monti, Tamayo, Mesirov & Golub 2003, Machine Learning 52:91-118",
}


# A methods paragraph and its citations, from what the study really ran.


def paragraph(results: ReportTables, provenance: dict[str, Any], *, scorecard: bool) -> str:
    version = f"clustrobust {provenance['versions'].get('clustrobust', '')}".strip()
    sentences = [
        f"The robustness of clustering to its settings was measured with {version} (seed {provenance['seed']}).",
        *preparation_of([row for row in results.prepared if row["status"] == "ok"]),
        *_algorithms(results),
        *_graphs(results),
        "Robustness is R = t / (d r) (Lu, Phillips & Langston 2019), where r is the number of runs, t the number of "
        "item pairs that share a cluster, summed over the runs, and d the number of distinct such pairs.",
        "Adjusted robustness, an addition of clustrobust, is (R - R0) / (1 - R0), where R0 approximates the R of "
        "independent random runs with the same cluster sizes.",
    ]
    if any(row["silhouette_items"] for row in results.rows("runs")):
        most = max(row["silhouette_items"] or 0 for row in results.rows("runs"))
        sentences.append(
            "Each run's clusters were judged by mean absolute Pearson correlation within clusters and by the "
            f"silhouette on correlation distance, over at most {counted(most, 'item')}."
        )
    if seeds := sorted({row["seed"] for row in results.rows("replicates")}):
        sentences.append(f"Algorithms that draw random numbers were run with each seed from {seeds[0]} to {seeds[-1]}.")
    if results.rows("baseline"):
        sentences.append("As a baseline, the sweeps were repeated on data shuffled within rows.")
    if results.row("ranking").get("p_value") is not None:
        datasets = counted(results.row("ranking")["datasets"], "dataset")
        sentences.append(f"Algorithms were compared by a Friedman test over {datasets}.")
    if scorecard:
        sentences.append(
            f"Each algorithm was also scored at one setting with a reconstruction of the scorecard of {SCORECARD} "
            f"(metrics computed on {span(row['items'] for row in results.rows('scorecard'))} items), and by R over "
            "runs on random subsets of the samples "
            f"({span(row['items'] for row in results.rows('perturbation'))} items)."
        )
    if lost := failures(results):
        sentences.append(f"Left out, having no result: {'; '.join(_failure(results, row) for row in lost)}.")
    return " ".join(sentences)


def citations(results: ReportTables, *, scorecard: bool) -> list[tuple[str, str]]:
    """Each work to cite, after what it is cited for."""
    ran = [row for row in results.rows("algorithms") if results.rows("runs", algorithm=row["algorithm"])]
    works = _grouped((row["citation"], results.label(row["algorithm"])) for row in ran if row["citation"])
    cited = [("Robustness", PAPER), *((listed(labels), work) for work, labels in works.items())]
    return [*cited, ("Scorecard (our reconstruction)", SCORECARD)] if scorecard else cited


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The names that share each description."""
    groups: dict[str, list[str]] = {}
    for description, name in pairs:
        groups.setdefault(description, []).append(name)
    return groups


def preparation_of(datasets: Sequence[Row]) -> list[str]:
    def steps(row: Row) -> str:
        filtered = ["filtered to genes with 1 CPM in half the samples"] * (row["transform"] == "logcpm")
        return listed([TRANSFORMS[row["transform"]], *filtered, *["standardised by row"] * (row["scale"] == "rows")])

    def sized(row: Row) -> str:
        kept = (
            f"the {row['usable']:,} most variable were kept"
            if row["top"] == row["usable"]
            else f"{row['usable']:,} were usable"
        )
        return f"{row['dataset']} ({counted(row['items'], 'item')} in {counted(row['samples'], 'sample')}" + (
            ")" if row["usable"] == row["items"] else f", of which {kept})"
        )

    groups = _grouped((steps(row), sized(row)) for row in datasets if row["transform"] not in CELL_TRANSFORMS)
    of_cells = (
        f"The {counted(row['usable'], 'cell')} of {row['dataset']} were clustered on {row['transform_reason']}."
        for row in datasets
        if row["transform"] in CELL_TRANSFORMS
    )
    return [*(f"Values of {listed(names)} were {done}." for done, names in groups.items()), *of_cells]


def _algorithms(results: ReportTables) -> list[str]:
    described = [(_settings(results, row), results.label(row["algorithm"])) for row in results.rows("algorithms")]
    groups = _grouped(pair for pair in described if pair[0])
    sweeps = "; ".join(f"{listed(labels)} ({settings})" for settings, labels in groups.items())
    return [f"Each algorithm was run once at each setting: {sweeps}."] if groups else []


def _settings(results: ReportTables, algorithm: Row) -> str:
    """The settings of the runs that were made, which on a small dataset need not be those asked for."""
    made = {name: results.rows("runs", dataset=name, algorithm=algorithm["algorithm"]) for name in results.datasets}
    groups = _grouped((_varied([row["run"] for row in rows]), name) for name, rows in made.items() if rows)
    if not groups:
        return ""
    usual, *others = sorted(groups, key=lambda settings: -len(groups[settings]))
    exceptions = [f"on {listed(groups[settings])}, {settings}" for settings in others]
    return "; ".join(filter(None, [usual, algorithm["options"], *exceptions]))


def _varied(runs: list[str]) -> str:
    """Such as "k = 200, 210", or "every combination of power = 4, 6 and deep_split = 1, 2"."""
    fields = _grouped(field for run in runs for field in fields_of(run).items())
    values = {name: dict.fromkeys(found) for name, found in fields.items()}
    if prod(map(len, values.values())) != len(runs):  # a method passed over some combinations
        return listed(f"({run.replace(',', ', ').replace('=', ' = ')})" for run in runs)
    ranges = listed(f"{name} = {', '.join(found)}" for name, found in values.items())
    return f"every combination of {ranges}" if len(values) > 1 else ranges


def _graphs(results: ReportTables) -> list[str]:
    users = [row["algorithm"] for row in results.rows("algorithms", method="paraclique")]
    graphs = [
        row
        for row in results.rows("graphs", status="ok")
        if any(results.rows("runs", dataset=row["dataset"], algorithm=name) for name in users)
    ]
    groups = _grouped((f"{row['threshold']:g}", row["dataset"]) for row in graphs)
    thresholds = "; ".join(f"{threshold} for {listed(names)}" for threshold, names in sorted(groups.items()))
    return [f"Paraclique used the Pearson correlation graph at a threshold of {thresholds}."] if groups else []


def _failure(results: ReportTables, row: Row) -> str:
    sweep = f"{results.label(row['algorithm'])} on " if row["algorithm"] else ""
    return f"{sweep}{row['dataset']} ({STATUS[row['status']]})"


# A methods paragraph for `choose`, and its citations.


def choice_paragraph(answers: Sequence[Answer], provenance: dict[str, Any]) -> str:
    version, items = provenance["versions"]["clustrobust"], answers[0].items
    sentences = [f"Clusters of {items} were chosen with clustrobust {version} (seed {provenance['seed']}).", HOW[items]]
    for answer in (own for own in answers if own.ok):
        if items != "cells":
            sentences += preparation_of([answer.outcome.prepared.metadata | {"dataset": answer.dataset}])
        sentences += (text for heading, text in answer.lines if heading == "Start")
        tried = listed(dict.fromkeys(row["algorithm"] for row in answer.candidates))
        source = f", from {answer.row['algorithm']} with {answer.row['run']}" * bool(answer.row["run"])
        count = counted(len(answer.candidates), "candidate")
        sentences.append(f"For {answer.dataset}, {count} of {tried} gave {answer.verdict}{source}.")
    return " ".join(sentences)


def choice_citations(answers: Sequence[Answer]) -> list[tuple[str, str]]:
    return [("The choice", work) for short, work in WORKS.items() if short in HOW[answers[0].items]]
