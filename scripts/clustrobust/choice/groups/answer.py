"""From the candidates and the verdict to the levels that are offered, and their tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.arrays import Floats, Ints
from clustrobust.choice.groups.grouping import Grouping, Verdict
from clustrobust.choice.verdicts import CLUSTERS, NO_STRUCTURE, grade
from clustrobust.choice.wishes import Wishes, allowed, wanted
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.runs import UNCLUSTERED

PREFIX = "clustrobust_"  # of the columns that join the user's own


@dataclass(frozen=True, eq=False)
class Answer:
    items: str  # "samples" or "cells"
    data: Expression
    groupings: Sequence[Grouping]
    verdict: Verdict
    wishes: Wishes
    picked: dict[str, int]  # each level's position in `groupings`; empty if there is no structure

    @property
    def word(self) -> str:
        return CLUSTERS if self.verdict.has_clusters else NO_STRUCTURE

    @property
    def levels(self) -> dict[str, Grouping]:
        """The chosen level is always there, and has no clusters if nothing was picked."""
        count = len(self.data.rows)
        nothing = Grouping("", "", np.full(count, UNCLUSTERED), np.empty(0), np.full(count, np.nan), 0)
        return {"chosen": nothing} | {level: self.groupings[at] for level, at in self.picked.items()}

    @property
    def candidates(self) -> pd.DataFrame:
        table = self.verdict.candidates.drop(columns="useful")
        levels = {at: level for level, at in self.picked.items()}
        return table.assign(level=[levels.get(at, "") for at in table.index]).reset_index(drop=True)

    def shown(self, level: str) -> Grouping:
        """That level; or, if nothing was picked, the candidate that came nearest."""
        return self.groupings[self.picked.get(level, self.verdict.candidates.index[0])]

    def summary(self) -> dict[str, Any]:
        """The dataset's row of the table of verdicts."""
        table = self.verdict.candidates
        chosen = table[table.index == self.picked.get("chosen")].to_dict("records")
        row = {str(name): value for own in chosen for name, value in own.items()} or {"clusters": 0}
        p = {"p": float(table["p"].min())} if "p" in table else {}
        return row | p | {"verdict": self.word, "borderline": "yes" if self.verdict.borderline else "no"}

    def labels(self, grouping: Grouping) -> Ints:
        """For all items, also those that were set aside."""
        labels = np.full(len(self.data.items), UNCLUSTERED)
        labels[self.data.rows] = grouping.labels
        return labels

    def members(self, grouping: Grouping) -> pd.DataFrame:
        """It has the columns that gene modules have, of which `symbol` and `sign` are blank."""
        reasons = self.data.set_aside_reasons()
        alone = "an outlier, in no cluster" if self.picked else "the data show no structure"
        reasons[self.data.rows[grouping.labels < 0]] = alone
        columns = {"cluster": self._numbers(grouping), "sign": np.nan, "confidence": self._confidence(grouping)}
        return pd.DataFrame({"item": self.data.items, "symbol": "", **columns, "reason": reasons.tolist()})

    def memberships(self) -> pd.DataFrame:
        """Every candidate's clusters."""
        return pd.DataFrame({"item": self.data.items} | {own.name: self._numbers(own) for own in self.groupings})

    def obs(self) -> pd.DataFrame:
        """The levels side by side, under names that will not collide with the user's."""
        chosen, *_ = levels = list(self.levels.items())
        columns = {"cluster": self._numbers(chosen[1]), "confidence": self._confidence(chosen[1])}
        columns |= {level: self._numbers(own) for level, own in levels[1:]}
        return pd.DataFrame({"item": self.data.items} | {PREFIX + name: own for name, own in columns.items()})

    def _numbers(self, grouping: Grouping) -> pd.arrays.IntegerArray:
        labels = self.labels(grouping)
        return pd.arrays.IntegerArray(labels + 1, labels < 0)

    def _confidence(self, grouping: Grouping) -> Floats:
        return pd.Series(grouping.confidence, self.data.rows).reindex(range(len(self.data.items))).to_numpy()


def answer(items: str, data: Expression, groupings: Sequence[Grouping], verdict: Verdict, wishes: Wishes) -> Answer:
    return Answer(items, data, groupings, verdict, wishes, pick(verdict, wishes))


def clusters_of(grouping: Grouping) -> pd.DataFrame:
    numbers = np.arange(len(grouping.sizes))
    columns = {
        "cluster": numbers + 1,
        "size": grouping.sizes,
        "stability": grouping.stability,
        "grade": list(map(grade, grouping.stability)),
        "confidence": pd.Series(grouping.confidence).groupby(grouping.labels).mean().reindex(numbers).to_numpy(),
    }
    return pd.DataFrame(columns | grouping.cluster_columns())


def pick(verdict: Verdict, wishes: Wishes) -> dict[str, int]:
    """The most preferred of those that may be chosen, of those with fewer clusters, and of those with more."""
    if not verdict.has_clusters and not wishes.take:
        return {}
    table = verdict.candidates
    pool = wanted(table, wishes)
    pool = pool if wishes.take else pool[pool["clusters"] > 1]
    if pool.empty:
        raise InputError(
            "No candidate has a number of clusters within the limits. Loosen --min-modules or --max-modules."
        )
    others = allowed(table[table["useful"]], wishes)["clusters"]
    count = pool["clusters"].iloc[0]
    options = {"chosen": pool.index, "coarser": others.index[others < count], "finer": others.index[others > count]}
    return {level: int(rows[0]) for level, rows in options.items() if len(rows)}
