"""From the candidates' scores to one clustering, and a coarser and a finer one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from clustrobust.choice.candidates import Candidate
from clustrobust.choice.modules import LEAST_SIZE, modules_of
from clustrobust.errors import InputError
from clustrobust.runs import Run
from clustrobust.schema import unknown

TOLERANCE = 0.03  # of the best score
STEP = 2  # in the number of modules, from one level to the next


@dataclass(frozen=True)
class Wishes:
    """What the user asks of the answer. None of it changes the verdict."""

    take: str | None = None  # "algorithm:run", or an algorithm alone
    min_modules: int = 1
    max_modules: float = math.inf
    min_size: int = LEAST_SIZE
    max_size: float = math.inf

    def modules(self, candidate: Candidate) -> Run:
        return modules_of(candidate.run, self.min_size, self.max_size)


def candidate_table(candidates: Sequence[Candidate], wishes: Wishes) -> pd.DataFrame:
    """The highest score first. The index is each one's position among `candidates`."""
    rows = []
    for candidate in candidates:
        modules, scores = wishes.modules(candidate), candidate.scores(wishes.min_size, wishes.max_size)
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


def allowed(table: pd.DataFrame, wishes: Wishes) -> pd.DataFrame:
    return table[table["clusters"].between(wishes.min_modules, wishes.max_modules)]


def near_best(table: pd.DataFrame) -> pd.DataFrame:
    best = table["score"].max()
    return table[table["score"] >= best - TOLERANCE * abs(best)]


def pick_levels(table: pd.DataFrame, wishes: Wishes) -> dict[str, int]:
    """The index of each level's row. Of the candidates near the best score, that with the fewest modules is chosen."""
    within = allowed(table, wishes)
    pool = _taken(table, wishes) if wishes.take else within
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


def _taken(table: pd.DataFrame, wishes: Wishes) -> pd.DataFrame:
    named = table[(table["candidate"] == wishes.take) | (table["algorithm"] == wishes.take)]
    if named.empty:
        same = table[[str(wishes.take).startswith(f"{name}:") for name in table["algorithm"]]].sort_index()
        known = same["candidate"] if len(same) else table.sort_index()["algorithm"].unique()
        raise InputError(f"--take: {unknown('candidate', wishes.take, list(known))}")
    return allowed(named, wishes)
