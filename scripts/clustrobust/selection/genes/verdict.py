"""Whether the data have any modules, and which candidate to pick, with a coarser and a finer one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from clustrobust.errors import InputError, NotApplicableError
from clustrobust.selection.constraints import Constraints, allowed, wanted
from clustrobust.selection.genes.candidates import Candidate, Clusterer, fold_gains, shuffled
from clustrobust.selection.genes.folds import FOLDS, Folds
from clustrobust.selection.genes.modules import modules_of
from clustrobust.selection.verdicts import CLUSTERS, NO_STRUCTURE

STANDARD_ERRORS = 3

TOLERANCE = 0.03  # of the best score
STEP = 2  # in the number of modules, from one level to the next


# Whether the data have any modules at all.


class Evidence(NamedTuple):
    best: str  # the candidate with the highest score
    score: float
    shuffled: float  # its score once each gene's values are shuffled
    needed: float

    @property
    def verdict(self) -> str:
        return CLUSTERS if self.score > self.needed else NO_STRUCTURE


def weigh_evidence(candidates: Sequence[Candidate], clusterers: Mapping[str, Clusterer], folds: Folds) -> Evidence:
    """The best score must pass twice its score on shuffled data, by a margin that allows for being the best of many."""
    best = max(candidates, key=lambda candidate: candidate.scores().mean())
    by_chance = 0.0
    with suppress(NotApplicableError):  # shuffled data may leave it nothing to cluster, such as a graph with no edges
        for by_run in fold_gains(shuffled(clusterers[best.algorithm].only([best.run]), "verdict"), folds):
            by_chance += sum(float(gains.sum()) for _, gains, _ in by_run.values()) / FOLDS
    needed = 2 * max(0, by_chance) + STANDARD_ERRORS * best.standard_error
    return Evidence(best.name, float(best.scores().mean()), by_chance, needed)


# From the candidates' scores to one clustering, and a coarser and a finer one.


def candidate_table(candidates: Sequence[Candidate], constraints: Constraints) -> pd.DataFrame:
    """The highest score first. The index is each one's position among `candidates`."""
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
    best = table["score"].max()
    return table[table["score"] >= best - TOLERANCE * abs(best)]


def pick_levels(table: pd.DataFrame, constraints: Constraints, verdict: str = CLUSTERS) -> dict[str, int]:
    """The index of each level's row. Of the candidates near the best score, that with the fewest modules is chosen."""
    if verdict != CLUSTERS and not constraints.take:
        return {}
    within, pool = allowed(table, constraints), wanted(table, constraints)
    if pool.empty:
        raise InputError(
            f"No candidate{' that --take names' * bool(constraints.take)} has modules within the limits. Loosen "
            "--min-modules, --max-modules, --min-size or --max-size, or take another."
        )
    chosen = int(near_best(pool)["clusters"].idxmin())
    useful = within[within["score"] > 0]
    ratios = useful["clusters"] / table["clusters"][chosen]
    options = {"coarser": (ratios <= 1 / STEP, ratios < 1), "finer": (ratios >= STEP, ratios > 1)}
    others = {level: [*useful.index[far], *useful.index[near]] for level, (far, near) in options.items()}
    return {"chosen": chosen} | {level: int(rows[0]) for level, rows in others.items() if rows}
