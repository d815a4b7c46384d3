"""The methods paragraph and citations of `choose`, with what it takes to repeat the analysis."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from clustrobust._utils.text import as_flag, counted, listed, was_or_were
from clustrobust.algorithms.candidates import MERGED_RUNS
from clustrobust.plot.text import STATUS
from clustrobust.report.methods_text import TRANSFORMS, count_filter, grouped, software, varied
from clustrobust.selection.verdicts import DISSOLVED, GIVEN, RESAMPLING, STABLE, cluster_noun
from clustrobust.store.status import Metadata
from clustrobust.tables.choice import Outcome

METHODS = {
    "genes": "Each gene was standardised. Candidate clusterings were scored by how well their modules predict "
    "expression, and the best was compared with its score on data shuffled within genes and within samples.",
    "samples": "Genes were centred, and samples were compared by the direction of their profiles. Each candidate "
    "clustering was the consensus over resampled sets of samples (Monti et al. 2003). The presence of clusters was "
    "tested against Gaussian data of the same covariance, and candidates were ranked by stability and silhouette.",
    "cells": "Each candidate clustering was either an algorithm's own result, or came from dividing the cells finely "
    "and merging the closest clusters up to a Mahalanobis distance (the separation), as the consensus over resampled "
    "sets of cells.",
}
# For the steps after the choice, if they had anything to say.
LATER_STEPS = {
    "enrich_modules": "Modules were tested for enrichment in {sets} by the hypergeometric "
    "test, with the clustered genes as background and Benjamini-Hochberg correction.",
    "associate_traits": "Eigengenes (first principal components) were tested against sample traits by Pearson "
    "correlation, a fitted curve or one-way ANOVA, with Benjamini-Hochberg correction.",
    "compare_modules": "Preservation in other datasets was tested by comparing each module's mean correlation there "
    "with that of random sets of genes.",
    "find_markers": "Markers were ranked by Cohen's d between each cluster and the rest.",
    "compare_survival": "Survival was estimated by the Kaplan-Meier method, and compared by the log-rank test.",
}
CITATIONS = {
    "Hennig 2007": ("Stability", "Hennig 2007, Computational Statistics & Data Analysis 52:258-271"),
    "Monti et al. 2003": ("Consensus", "Monti, Tamayo, Mesirov & Golub 2003, Machine Learning 52:91-118"),
    "Korsunsky et al. 2019": ("Harmony", "Korsunsky et al. 2019, Nature Methods 16:1289-1296"),
}


def choice_paragraph(results: Sequence[tuple[Outcome, pd.DataFrame]], provenance: Mapping[str, Any]) -> str:
    """`results` has the outcome and the candidates of each dataset that has an answer."""
    config = provenance["config"]
    items, noun = config["choose"]["items"], cluster_noun(config["choose"]["items"])
    is_given = any(outcome.picked.metadata["row"].get("method") == GIVEN for outcome, _ in results)
    sentences = [
        f"{noun.capitalize()}s of {items} were {'graded' if is_given else 'found'} with {software(provenance)}.",
        METHODS[items],
        f"A {noun}'s stability is its mean Jaccard index with its best match when {RESAMPLING[items]} (Hennig 2007). "
        f"It counts as stable from {STABLE}, dissolved below {DISSOLVED}, and doubtful in between.",
    ]
    later: list[str] = []
    for outcome, candidates in results:
        picked = outcome.picked.metadata
        sentences += _preparation(outcome.dataset, outcome.prepared.metadata)
        lines = dict(outcome.lines(public=True))
        sentences += filter(None, [lines.get("Input"), lines.get("Adjusted")])
        if "batch effect" not in lines.get("Adjusted", "") and config["choose"].get("adjust", True):
            sentences.append("No batch effect was removed.")
        sentences += [_candidates(candidates, picked, config["settings"]), *_result(picked, items)]
        later += (
            text.format(**outcome.steps[step].metadata)
            for step, text in LATER_STEPS.items()
            if step in outcome.steps and outcome.steps[step].metadata.get("lines")
        )
        if "compare_labels" in outcome.steps and outcome.steps["compare_labels"].metadata.get("has_labels"):
            later.append("Known labels played no part in the choice, and were compared with the clusters afterwards.")
    return " ".join([*sentences, *dict.fromkeys(later)])


def choice_citations(paragraph: str) -> list[tuple[str, str]]:
    """Pairs of a subject and the work to cite for it."""
    return [citation for short, citation in CITATIONS.items() if short in paragraph]


def _preparation(dataset: str, record: Metadata) -> Iterator[str]:
    if "cells" in record:  # the summary's line on the input has the rest
        yield f"The dataset {dataset!r} had {counted(record['items'], 'cell')} before filtering."
        return
    if record.get("origin") != "given":
        yield from _reading(dataset, record)
    if record.get("origin") in ("given", "changed"):
        genes, samples = record["clustered_shape"]
        shape = f"{counted(genes, 'usable gene')} in {counted(samples, 'sample')}"
        if record["origin"] == "changed":
            yield f"The matrix was then changed outside clustrobust, to one of {shape}."
        else:
            yield f"The dataset {dataset!r} had {shape}, whose values were used as given."


def _reading(dataset: str, record: Metadata) -> Iterator[str]:
    flags = [f"{as_flag(name)} {value!r}" for name, values in record["read_with"].items() for value in values]
    shape = f"{counted(record['items'], 'gene')} in {counted(record['samples'], 'sample')}"
    yield f"The dataset {dataset!r} had {shape}" + (f", as read with {listed(flags)}." if flags else ".")
    for entry in record["left_out"]:
        if entry["what"] != "columns":  # those are annotations
            count = len(entry["names"])
            yield f"{counted(count, entry['what'][:-1])} {was_or_were(count)} left out {entry['reason']}."
    yield f"Values were {TRANSFORMS[record['transform']]}" + (
        f", and {counted(record['non_positive'], 'value')} at or below zero became missing."
        if record["non_positive"]
        else "."
    )
    needs = f"at least {record['min_samples']} values that were not all equal"
    if record["transform"] == "logcpm":
        needs += f", and {count_filter(record['smallest_group'])}"
    has_top = any(reason.endswith("most variable") for reason in record["filtered_out"])
    left = (
        f"Of those, the {record['usable']:,} most variable were selected"
        if has_top
        else f"That left {record['usable']:,}"
    )
    yield f"Genes were kept if they had {needs}. {left}."
    if record["scale"] == "rows":
        yield "Each gene was scaled to mean 0 and standard deviation 1."


def _candidates(candidates: pd.DataFrame, picked: Metadata, settings: Mapping[str, Any]) -> str:
    def described(algorithm: str, runs: list[str]) -> str:
        kinds = grouped((str(run in MERGED_RUNS), run) for run in sorted(runs, key=_by_numbers))
        options = [f"{name} = {value}" for name, value in settings.get(algorithm, {}).items() if name != "values"]
        return "; ".join([*map(varied, kinds.values()), *options])

    runs = grouped(zip(candidates["algorithm"], candidates["run"], strict=True))
    groups = grouped((described(name, runs[name]), name) for name in picked["algorithms"] if name in runs)
    tried = "; ".join(f"{listed(names)} ({values})" for values, names in groups.items())
    count = len(candidates)
    text = f"{counted(count, 'candidate')} {was_or_were(count)} tried, with default options unless stated: {tried}."
    if failed := [f"{name} ({STATUS[status]})" for name, status, _ in picked["unscored"]]:
        text += f" These gave no result: {listed(failed)}."
    return text


def _by_numbers(run: str) -> list[Any]:
    return [float(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+\.?\d*)", run))]


def _result(picked: Metadata, items: str) -> Iterator[str]:
    if items == "genes" and picked["folds"]:
        together = f", with replicates ({picked['conditions']}) held out together"
        yield f"Scores came from {picked['folds']}-fold cross-validation{together if picked['conditions'] else ''}."
    elif items == "genes":
        yield "With too few samples to hold any out, scores were corrected by those of shuffled data."
    if flags := [f"{as_flag(name)} {value}" for name, value in picked["constraints"].items()]:
        yield f"The choice was made with {listed(flags)}."
    if picked["row"].get("method") == GIVEN:
        yield f"The candidates served to grade the clusters that were given ({picked['row']['run']!r})."
    else:
        yield f"The result was {picked['headline']}."
    if picked["row"].get("method") == "consensus":
        yield (
            "The consensus consists of the groups of genes that this candidate kept together in "
            f"{picked['resamples_for_consensus']} bootstrap resamples, and other genes were left unassigned."
        )
    if picked["levels"] and picked["resamples"]:
        yield f"Stability was measured on {counted(picked['resamples'], 'resample')}."
