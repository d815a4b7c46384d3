"""Whether the data have any modules, and which candidate to pick, with a coarser and a finer one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrobust.errors import InputError, NotApplicableError
from clustrobust.selection.constraints import Constraints, eligible, within_limits
from clustrobust.selection.genes.candidates import Candidate, Clusterer, fold_gains
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.modules import modules_of
from clustrobust.selection.verdicts import CLUSTERS, NO_STRUCTURE

STANDARD_ERRORS = 3  # the margin by which the best score must beat chance
TOLERANCE = 0.03  # a score within this share of the best counts as equally good
LEVEL_RATIO = 2  # of the numbers of modules, from one level to the next


class Evidence(NamedTuple):
    best: str  # the candidate with the highest score
    score: float
    shuffled: float  # its score once each gene's values are shuffled
    needed: float  # the score to beat for a verdict of "clusters"

    @property
    def verdict(self) -> str:
        return CLUSTERS if self.score > self.needed else NO_STRUCTURE


def weigh_evidence(candidates: Sequence[Candidate], clusterers: Mapping[str, Clusterer], folds: Folds) -> Evidence:
    """The best score must exceed twice its score on shuffled data, by a margin for being the best of many."""
    best = max(candidates, key=lambda candidate: candidate.scores().mean())
    shuffled = clusterers[best.algorithm].restricted_to([best.run]).shuffled("verdict")
    by_chance = 0.0
    with suppress(NotApplicableError):  # shuffled data may leave it nothing to cluster, such as a graph with no edges
        for by_run in fold_gains(shuffled, folds):
            by_chance += sum(float(gains.sum()) for _, gains, _ in by_run.values()) / FOLDS
    needed = 2 * max(0, by_chance) + STANDARD_ERRORS * best.standard_error
    return Evidence(best.name, float(best.scores().mean()), by_chance, needed)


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
    # Rounded, since two algorithms that find the same modules add up their gains in different orders.
    return pd.DataFrame(rows).sort_values("score", key=lambda scores: -scores.round(10), kind="stable")


def near_best(table: pd.DataFrame) -> pd.DataFrame:
    """The rows whose score is within `TOLERANCE` of the best."""
    best = table["score"].max()
    return table[table["score"] >= best - TOLERANCE * abs(best)]


def pick_levels(table: pd.DataFrame, constraints: Constraints, verdict: str = CLUSTERS) -> dict[str, int]:
    """The index of each level's row. Of the candidates near the best score, that with the fewest modules is chosen."""
    if verdict != CLUSTERS and not constraints.take:
        return {}
    choosable = eligible(table, constraints)
    if choosable.empty:
        subject = "No candidate that --take names" if constraints.take else "No candidate"
        raise InputError(
            f"{subject} has modules within the limits. Loosen --min-modules, --max-modules, --min-size or --max-size, "
            "or take another."
        )
    chosen = int(near_best(choosable)["clusters"].idxmin())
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
