"""The verdicts and stability grades of `choose`, and the sentences about them that genes, samples and cells share."""

import math
from collections import Counter
from collections.abc import Sequence

from clustrobust._utils.text import counted, is_or_are, listed

CLUSTERS, NO_STRUCTURE = "clusters", "no structure"
NO_STRUCTURE_REASON = "the data show no structure"  # in members.tsv
SIGNIFICANT = 0.05  # a p or q below this is significant

RESAMPLED_SHARE = 0.8  # of the samples or cells, in each resample that the stability of their clusters is measured on
STABLE, DISSOLVED = 0.75, 0.5  # the methods pages say what these thresholds are worth
GRADES = ("stable", "doubtful", "dissolved")

OTHER_LEVELS = {"coarser": "fewer", "finer": "more"}  # and how their number of clusters compares with the chosen one's


def grade(stability: float) -> str:
    """One of `GRADES`, or blank if the stability was not measured."""
    if math.isnan(stability):
        return ""
    if stability >= STABLE:
        return "stable"
    if stability >= DISSOLVED:
        return "doubtful"
    return "dissolved"


def describe_grades(grades: Sequence[str], noun: str, resampled: str, resamples: int) -> str:
    """How many clusters have each grade, and what the grades mean. `resampled` says how a resample is made."""
    sentences = [
        _count_grades(grades, noun),
        f"A stable {noun} reappears when {resampled} (tested on {counted(resamples, 'resample')}).",
    ]
    if set(grades) != {"stable"}:
        sentences.append("A doubtful one partly reappears, and a dissolved one mostly does not.")
    return " ".join(sentences)


def _count_grades(grades: Sequence[str], noun: str) -> str:
    counts = Counter(grades)
    if len(counts) > 1:
        parts = [f"{counts[word]:,} {is_or_are(counts[word])} {word}" for word in GRADES if counts[word]]
        if not counts["stable"]:
            parts.insert(0, "none is stable")
        return f"Of the {counted(len(grades), noun)}, {listed(parts)}."
    if len(grades) == 1:
        return f"The only {noun} is {grades[0]}."
    if len(grades) == 2:
        return f"Both {noun}s are {grades[0]}."
    return f"All {counted(len(grades), noun)} are {grades[0]}."
