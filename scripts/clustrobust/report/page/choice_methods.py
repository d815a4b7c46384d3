"""A methods paragraph for `choose`, and its citations."""

from collections.abc import Sequence
from typing import Any

from clustrobust.plot.wording import counted, listed
from clustrobust.report.page.answers import Answer
from clustrobust.report.page.methods import preparation_of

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


def paragraph(answers: Sequence[Answer], provenance: dict[str, Any]) -> str:
    version, items = provenance["versions"]["clustrobust"], answers[0].items
    sentences = [f"Clusters of {items} were chosen with clustrobust {version} (seed {provenance['seed']}).", HOW[items]]
    for answer in (own for own in answers if own.ok):
        if items != "cells":
            sentences += preparation_of([answer.outcome.prepared.facts | {"dataset": answer.dataset}])
        sentences += (text for heading, text in answer.lines if heading == "Start")
        tried = listed(dict.fromkeys(row["algorithm"] for row in answer.candidates))
        source = f", from {answer.row['algorithm']} with {answer.row['run']}" * bool(answer.row["run"])
        count = counted(len(answer.candidates), "candidate")
        sentences.append(f"For {answer.dataset}, {count} of {tried} gave {answer.verdict}{source}.")
    return " ".join(sentences)


def citations(answers: Sequence[Answer]) -> list[tuple[str, str]]:
    return [("The choice", work) for short, work in WORKS.items() if short in HOW[answers[0].items]]
