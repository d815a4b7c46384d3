"""The verdicts and stability grades of `choose`, and the sentences about them that genes, samples and cells share."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from clustrobust._utils.arrays import Ints
from clustrobust._utils.text import counted, is_or_are, listed
from clustrobust.errors import InputError
from clustrobust.io.notes import listing
from clustrobust.runs import UNCLUSTERED

CLUSTERS, NO_STRUCTURE = "clusters", "no structure"
NO_STRUCTURE_REASON = "the data show no structure"  # in members.tsv
GIVEN = "given"  # in place of an algorithm, for the clusters that `grade` is given
NOT_GIVEN_REASON = "you gave it no cluster"
MOST_MERGES_NAMED = 10
SIGNIFICANT = 0.05  # a p or q below this is significant

RESAMPLED_SHARE = 0.8  # of the samples or cells, in each resample that the stability of their clusters is measured on
STABLE, DISSOLVED = 0.75, 0.5  # the methods pages say what these thresholds are worth
GRADES = ("stable", "doubtful", "dissolved")
RESAMPLING = {
    "genes": "the samples are drawn again with replacement",
    **{items: f"{1 - RESAMPLED_SHARE:.0%} of the {items} are left out" for items in ("samples", "cells")},
}

OTHER_LEVELS = {"coarser": "fewer", "finer": "more"}  # and how their number of clusters compares with the chosen one's


def grade(stability: float, is_distinct: bool = True) -> str:
    """One of `GRADES`, or blank if the stability was not measured. A cluster that should be merged is not stable."""
    if math.isnan(stability):
        return ""
    if stability >= STABLE and is_distinct:
        return "stable"
    if stability >= DISSOLVED:
        return "doubtful"
    return "dissolved"


def cluster_noun(items: str) -> str:
    return "module" if items == "genes" else "cluster"


def describe_grades(grades: Sequence[str], items: str, resamples: int) -> str:
    """How many clusters have each grade, and what the grades mean."""
    noun = cluster_noun(items)
    sentences = [
        _count_grades(grades, noun),
        f"A stable {noun} reappears when {RESAMPLING[items]} (tested on {counted(resamples, 'resample')}).",
    ]
    if set(grades) != {"stable"}:
        sentences.append("A doubtful one partly reappears, and a dissolved one mostly does not.")
    return " ".join(sentences)


def _count_grades(grades: Sequence[str], noun: str) -> str:
    """Such as "Of the 15 modules, 6 are stable and 9 are doubtful"."""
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


# Clusters that the user gave.


def numbered(labels: Sequence[str]) -> tuple[Ints, list[str]]:
    """A number for each label, from 0 for the commonest and -1 for a blank; and the label of each number."""
    names = [name for name, _ in Counter(filter(None, labels)).most_common()]
    if not names:
        raise InputError("--clusters: every member of your clusters was filtered out. Check that they fit the data.")
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers.get(label, UNCLUSTERED) for label in labels]), names


def cluster_name(number: int, names: Sequence[str]) -> str:
    """For a sentence. With the user's `names`, which may be other numbers, the user's name for it."""
    return f"your cluster {names[number - 1]!r}" if names else f"cluster {number}"


def given_columns(names: Sequence[str], partners: Ints) -> dict[str, list[str | None]]:
    """The further columns of clusters.tsv. `partners` has the cluster to merge each with, or -1."""
    return {"label": list(names), "merge_with": [names[other] if other >= 0 else None for other in partners]}


def describe_merges(names: Sequence[str], partners: Ints, noun: str) -> str:
    groups = {cluster: {cluster} for cluster in range(len(names))}
    for cluster, other in enumerate(partners.tolist()):
        if other >= 0:
            joined = groups[cluster] | groups[other]
            groups |= dict.fromkeys(joined, joined)
    merges = sorted({tuple(sorted(group)) for group in groups.values() if len(group) > 1})
    if not merges:
        return f"No two {noun}s are so alike that they should be merged."
    named = "; ".join(
        f"{names[first]!r} with {listing([names[other] for other in others])}"
        for first, *others in merges[:MOST_MERGES_NAMED]
    )
    more = " For the others, see merge_with in clusters.tsv." if len(merges) > MOST_MERGES_NAMED else ""
    return f"Some {noun}s cannot be told apart, and so are not graded stable. Consider merging {named}.{more}"


def given_headline(grades: Sequence[str], noun: str, has_structure: bool) -> str:
    text = f"{grades.count('stable'):,} of your {counted(len(grades), noun)} {is_or_are(grades.count('stable'))} stable"
    return text if has_structure else f"{NO_STRUCTURE}; {text}"
