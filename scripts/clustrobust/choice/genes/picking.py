"""From the candidates' scores to one clustering, and a coarser and a finer one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from clustrobust.choice.genes.candidates import Candidate
from clustrobust.choice.genes.modules import modules_of
from clustrobust.choice.verdicts import CLUSTERS
from clustrobust.choice.wishes import Wishes, allowed, wanted
from clustrobust.errors import InputError

TOLERANCE = 0.03  # of the best score
STEP = 2  # in the number of modules, from one level to the next


def candidate_table(candidates: Sequence[Candidate], wishes: Wishes) -> pd.DataFrame:
    """The highest score first. The index is each one's position among `candidates`."""
    rows, sizes = [], (wishes.min_size, wishes.max_size)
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


def pick_levels(table: pd.DataFrame, wishes: Wishes, verdict: str = CLUSTERS) -> dict[str, int]:
    """The index of each level's row. Of the candidates near the best score, that with the fewest modules is chosen."""
    if verdict != CLUSTERS and not wishes.take:
        return {}
    within, pool = allowed(table, wishes), wanted(table, wishes)
    if pool.empty:
        raise InputError(
            f"No candidate{' that --take names' * bool(wishes.take)} has modules within the limits. Loosen "
            "--min-modules, --max-modules, --min-size or --max-size, or take another."
        )
    chosen = int(near_best(pool)["clusters"].idxmin())
    useful = within[within["score"] > 0]
    ratios = useful["clusters"] / table["clusters"][chosen]
    options = {"coarser": (ratios <= 1 / STEP, ratios < 1), "finer": (ratios >= STEP, ratios > 1)}
    others = {level: [*useful.index[far], *useful.index[near]] for level, (far, near) in options.items()}
    return {"chosen": chosen} | {level: int(rows[0]) for level, rows in others.items() if rows}
