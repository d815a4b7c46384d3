"""Whether the data have any modules, and which candidates to make them from."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats
from clustrobust.errors import InputError, NotApplicableError
from clustrobust.selection.constraints import Constraints, eligible, within_limits
from clustrobust.selection.genes.candidates import Candidate, Clusterer, fold_gains
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.modules import modules_of
from clustrobust.selection.verdicts import CLUSTERS, NO_STRUCTURE

STANDARD_ERRORS = 3  # the margin by which the best score must beat chance
TOLERANCE = 0.03  # a score within this share of the best counts as equally good
DIGITS = 10  # of a score; two algorithms that find the same modules add up their gains in different orders
LEVEL_RATIO = 2  # of the numbers of modules, from one level to the next


class Evidence(NamedTuple):
    best: str  # the candidate with the highest score
    score: float
    shuffled: float  # its score once each gene's values are shuffled
    shuffled_within_samples: float  # and once each sample's are
    needed: float  # the score to beat for a verdict of "clusters"

    @property
    def verdict(self) -> str:
        return CLUSTERS if self.score > self.needed else NO_STRUCTURE


def weigh_evidence(candidates: Sequence[Candidate], clusterers: Mapping[str, Clusterer], folds: Folds) -> Evidence:
    """The best score must beat that on two kinds of shuffled data, by a margin for being the best of many."""
    best = max(candidates, key=lambda candidate: round(candidate.scores().mean(), DIGITS))
    clusterer = clusterers[best.algorithm].in_canonical_order().restricted_to([best.run])
    by_chance, _ = _null_score(best, clusterer.shuffled("verdict"), folds)
    by_samples, its_error = _null_score(best, clusterer.shuffled_within_samples(), folds)
    needed = max(
        2 * max(0, by_chance) + STANDARD_ERRORS * best.standard_error, by_samples + STANDARD_ERRORS * its_error
    )
    return Evidence(best.name, float(best.scores().mean()), by_chance, by_samples, needed)


def _null_score(candidate: Candidate, shuffled: Clusterer, folds: Folds) -> tuple[float, float]:
    """The candidate's score on shuffled data, and its standard error."""
    gains: list[Floats] = []
    with suppress(NotApplicableError):  # shuffled data may leave it nothing to cluster, such as a graph with no edges
        for by_run in fold_gains(shuffled, folds):
            gains += by_run.values()
    null = replace(candidate, gains=gains)
    return float(null.scores().sum()) / FOLDS, null.standard_error


def candidate_table(candidates: Sequence[Candidate], constraints: Constraints) -> pd.DataFrame:
    """A row for each candidate, the highest score first. The index is its position among `candidates`."""
    rows, sizes = [], (constraints.min_size, constraints.max_size)
    for candidate in candidates:
        modules, scores = modules_of(candidate.run, *sizes), candidate.scores(*sizes)
        rows.append(
            {
                "algorithm": candidate.algorithm,
                "run": candidate.run.name,
                "clusters": len(modules.sizes),
                "score": scores.mean(),
                "score_sd": scores.std(ddof=1),
                "score_low": scores.min(),
                "score_high": scores.max(),
                "share": len(np.unique(modules.items)) / modules.item_count,
                "largest": modules.sizes.max(initial=0),
                "candidate": candidate.name,
            }
        )
    return pd.DataFrame(rows).sort_values("score", key=lambda scores: -scores.round(DIGITS), kind="stable")


def near_best(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose score is within `TOLERANCE` of the best."""
    best = table["score"].max()
    return table[table["score"] >= best - TOLERANCE * abs(best)]


def pick_levels(table: pd.DataFrame, constraints: Constraints, verdict: str = CLUSTERS) -> dict[str, int]:
    """The index of each level's row. The chosen one has the best score, and is what the consensus is made from.

    If `--take` names an algorithm, its run with the fewest modules is chosen from those near its best score.
    """
    if verdict != CLUSTERS and not constraints.take:
        return {}
    choosable = eligible(table, constraints)
    if choosable.empty:
        subject = "No candidate that --take names" if constraints.take else "No candidate"
        raise InputError(
            f"{subject} has modules within the limits. Loosen --min-modules, --max-modules, --min-size or --max-size, "
            "or take another."
        )
    chosen = int(near_best(choosable)["clusters"].idxmin() if constraints.take else choosable.index[0])
    levels = {"chosen": chosen}

    # Each other level is the best candidate that differs by LEVEL_RATIO; or failing that, the best that differs at all.
    allowed = within_limits(table, constraints)
    useful = allowed[allowed["score"] > 0]
    ratios = useful["clusters"] / table["clusters"][chosen]
    options = {"coarser": (ratios <= 1 / LEVEL_RATIO, ratios < 1), "finer": (ratios >= LEVEL_RATIO, ratios > 1)}
    for level, (differs_enough, differs) in options.items():
        if differs_enough.any():
            levels[level] = int(useful.index[differs_enough][0])
        elif differs.any():
            levels[level] = int(useful.index[differs][0])
    return levels
