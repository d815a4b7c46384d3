"""The page's methods paragraphs and citations, which describe what the study or `choose` actually ran."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

from clustrobust._utils.text import counted, listed
from clustrobust.plot.text import STATUS, fields_of, span
from clustrobust.report.page.answers import INPUT, Answer
from clustrobust.report.page.findings import failed_rows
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

CHOICE_METHODS = {
    "genes": "Each gene was standardised. Candidate clusterings were scored by how well their modules predict held-out "
    "samples, and compared with the same score on data shuffled within genes and within samples. A module's stability "
    "is its mean Jaccard index over bootstrap resamples of the samples (Hennig 2007).",
    "samples": "Each candidate clustering was the consensus over resampled sets of samples (Monti et al. 2003). The "
    "presence of clusters was tested against Gaussian data of the same covariance. Their number was chosen by their "
    "stability (Hennig 2007) and silhouette.",
    "cells": "The cells were divided finely, and the closest clusters were merged up to a threshold on their "
    "Mahalanobis distance. This was repeated on resampled sets of cells, which gave a consensus and each cluster's "
    "stability (Hennig 2007).",
}
CHOICE_CITATIONS = {
    "Hennig 2007": "Hennig 2007, Computational Statistics & Data Analysis 52:258-271",
    "Monti et al. 2003": "Monti, Tamayo, Mesirov & Golub 2003, Machine Learning 52:91-118",
}


def paragraph(results: ReportTables, provenance: dict[str, Any], *, scorecard: bool) -> str:
    version = f"clustrobust {provenance['versions'].get('clustrobust', '')}".strip()
    row_noun, column_noun = results.nouns
    sentences = [
        f"The robustness of clustering to its settings was measured with {version} (seed {provenance['seed']}).",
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
    works = _grouped((row["citation"], results.label(row["algorithm"])) for row in ran if row["citation"])
    cited = [("Robustness", PAPER), *((listed(labels), work) for work, labels in works.items())]
    if scorecard:
        cited.append(("Scorecard (our reconstruction)", SCORECARD))
    return cited


def choice_paragraph(answers: Sequence[Answer], provenance: dict[str, Any]) -> str:
    version, items = provenance["versions"]["clustrobust"], answers[0].items
    verb = "graded" if answers[0].is_given else "chosen"
    sentences = [
        f"Clusters of {items} were {verb} with clustrobust {version} (seed {provenance['seed']}).",
        CHOICE_METHODS[items],
    ]
    for answer in answers:
        if not answer.ok:
            continue
        if items != "cells":
            sentences += _preparation([answer.outcome.prepared.metadata | {"dataset": answer.dataset}])
        sentences += (text for heading, text in answer.lines if heading in INPUT)
        tried = listed(dict.fromkeys(row["algorithm"] for row in answer.candidates))
        count = counted(len(answer.candidates), "candidate")
        result = f"The result was {answer.verdict}"
        if answer.is_given:
            result = f"They served to grade the clusters that were given ({answer.row['run']})"
        elif answer.row["run"]:
            result += f", from {answer.row['algorithm']} with {answer.row['run']}"
        if answer.is_consensus:
            result += ", as the consensus of its runs on further bootstrap resamples"
        sentences.append(f"For {answer.dataset}, we tried {count} from {tried}. {result}.")
    return " ".join(sentences)


def choice_citations(answers: Sequence[Answer]) -> list[tuple[str, str]]:
    return [
        ("Choosing the clustering", work)
        for short, work in CHOICE_CITATIONS.items()
        if short in CHOICE_METHODS[answers[0].items]
    ]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The names that share each description."""
    groups: dict[str, list[str]] = {}
    for description, name in pairs:
        groups.setdefault(description, []).append(name)
    return groups


def _preparation(datasets: Sequence[Row]) -> list[str]:
    groups = _grouped(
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
        steps.append("filtered to genes with 1 CPM in half the samples or about 10 reads in a smaller group of them")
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
    groups = _grouped((settings, label) for settings, label in described if settings)
    sweeps = "; ".join(f"{listed(labels)} ({settings})" for settings, labels in groups.items())
    return [f"Each algorithm was run once at each setting: {sweeps}."] if groups else []


def _settings(results: ReportTables, algorithm: Row) -> str:
    """The settings of the runs that were made, which on a small dataset may differ from those requested."""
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
    if prod(map(len, values.values())) != len(runs):  # the method skipped some combinations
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
