"""Candidate clusterings of samples or cells, the levels that are picked from them, and the answer in words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.files import atomic
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.constraints import Constraints, allowed, wanted
from clustrobust.selection.verdicts import CLUSTERS, GRADES, NO_STRUCTURE, STABLE, grade

PREFIX = "clustrobust_"  # of the columns that join the user's own


# One candidate clustering of samples or cells, and the verdict on all of them.


@dataclass(frozen=True, eq=False)
class Clustering:
    algorithm: str
    run: str
    labels: Ints  # of the usable items: from 0 for the largest cluster, or UNCLUSTERED
    stability: Floats  # of each cluster
    confidence: Floats  # of each item
    resamples: int

    @property
    def name(self) -> str:
        return f"{self.algorithm}:{self.run}"

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels[self.labels >= 0])

    def cluster_columns(self) -> dict[str, Any]:
        """What else is known of each cluster."""
        return {}


class Verdict(NamedTuple):
    has_clusters: bool
    borderline: bool
    why: str
    # A row for each grouping, under its position, the most preferred first. A `useful` one may be offered as a level.
    candidates: pd.DataFrame


Kind = TypeVar("Kind", bound=Clustering)


def save_clusterings(path: Path, clusterings: Sequence[Clustering]) -> None:
    arrays = {f"{at}.{name}": value for at, own in enumerate(clusterings) for name, value in vars(own).items()}
    with atomic(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def load_clusterings(path: Path, kind: type[Kind]) -> list[Kind]:
    fields: dict[str, dict[str, Any]] = {}
    with np.load(path) as stored:
        for key, array in stored.items():
            at, name = key.split(".")
            fields.setdefault(at, {})[name] = array if array.ndim else array.item()
    return [kind(**own) for own in fields.values()]


# From the candidates and the verdict to the levels that are offered, and their tables.


@dataclass(frozen=True, eq=False)
class Answer:
    items: str  # "samples" or "cells"
    data: Expression
    clusterings: Sequence[Clustering]
    verdict: Verdict
    constraints: Constraints
    picked: dict[str, int]  # each level's position in `groupings`; empty if there is no structure

    @property
    def word(self) -> str:
        return CLUSTERS if self.verdict.has_clusters else NO_STRUCTURE

    @property
    def levels(self) -> dict[str, Clustering]:
        """The chosen level is always there, and has no clusters if nothing was picked."""
        count = len(self.data.rows)
        nothing = Clustering("", "", np.full(count, UNCLUSTERED), np.empty(0), np.full(count, np.nan), 0)
        return {"chosen": nothing} | {level: self.clusterings[at] for level, at in self.picked.items()}

    @property
    def candidates(self) -> pd.DataFrame:
        table = self.verdict.candidates.drop(columns="useful")
        levels = {at: level for level, at in self.picked.items()}
        return table.assign(level=[levels.get(at, "") for at in table.index]).reset_index(drop=True)

    def shown(self, level: str) -> Clustering:
        """That level; or, if nothing was picked, the candidate that came nearest."""
        return self.clusterings[self.picked.get(level, self.verdict.candidates.index[0])]

    def summary(self) -> dict[str, Any]:
        """The dataset's row of the table of verdicts."""
        table = self.verdict.candidates
        chosen = table[table.index == self.picked.get("chosen")].to_dict("records")
        row = {str(name): value for own in chosen for name, value in own.items()} or {"clusters": 0}
        p = {"p": float(table["p"].min())} if "p" in table else {}
        return row | p | {"verdict": self.word, "borderline": "yes" if self.verdict.borderline else "no"}

    def labels(self, clustering: Clustering) -> Ints:
        """For all items, also those that were set aside."""
        labels = np.full(len(self.data.items), UNCLUSTERED)
        labels[self.data.rows] = clustering.labels
        return labels

    def members(self, clustering: Clustering) -> pd.DataFrame:
        """It has the columns that gene modules have, of which `symbol` and `sign` are blank."""
        reasons = self.data.filter_reasons()
        alone = "an outlier, in no cluster" if self.picked else "the data show no structure"
        reasons[self.data.rows[clustering.labels < 0]] = alone
        columns = {"cluster": self._numbers(clustering), "sign": np.nan, "confidence": self._confidence(clustering)}
        return pd.DataFrame({"item": self.data.items, "symbol": "", **columns, "reason": reasons.tolist()})

    def memberships(self) -> pd.DataFrame:
        """Every candidate's clusters."""
        return pd.DataFrame({"item": self.data.items} | {own.name: self._numbers(own) for own in self.clusterings})

    def obs(self) -> pd.DataFrame:
        """The levels side by side, under names that will not collide with the user's."""
        chosen, *_ = levels = list(self.levels.items())
        columns = {"cluster": self._numbers(chosen[1]), "confidence": self._confidence(chosen[1])}
        columns |= {level: self._numbers(own) for level, own in levels[1:]}
        return pd.DataFrame({"item": self.data.items} | {PREFIX + name: own for name, own in columns.items()})

    def _numbers(self, clustering: Clustering) -> pd.arrays.IntegerArray:
        labels = self.labels(clustering)
        return pd.arrays.IntegerArray(labels + 1, labels < 0)

    def _confidence(self, clustering: Clustering) -> Floats:
        return pd.Series(clustering.confidence, self.data.rows).reindex(range(len(self.data.items))).to_numpy()


def answer(
    items: str, data: Expression, clusterings: Sequence[Clustering], verdict: Verdict, constraints: Constraints
) -> Answer:
    return Answer(items, data, clusterings, verdict, constraints, pick(verdict, constraints))


def clusters_of(clustering: Clustering) -> pd.DataFrame:
    numbers = np.arange(len(clustering.sizes))
    columns = {
        "cluster": numbers + 1,
        "size": clustering.sizes,
        "stability": clustering.stability,
        "grade": list(map(grade, clustering.stability)),
        "confidence": pd.Series(clustering.confidence).groupby(clustering.labels).mean().reindex(numbers).to_numpy(),
    }
    return pd.DataFrame(columns | clustering.cluster_columns())


def pick(verdict: Verdict, constraints: Constraints) -> dict[str, int]:
    """The most preferred of those that may be chosen, of those with fewer clusters, and of those with more."""
    if not verdict.has_clusters and not constraints.take:
        return {}
    table = verdict.candidates
    pool = wanted(table, constraints)
    pool = pool if constraints.take else pool[pool["clusters"] > 1]
    if pool.empty:
        raise InputError(
            "No candidate has a number of clusters within the limits. Loosen --min-modules or --max-modules."
        )
    others = allowed(table[table["useful"]], constraints)["clusters"]
    count = pool["clusters"].iloc[0]
    options = {"chosen": pool.index, "coarser": others.index[others < count], "finer": others.index[others > count]}
    return {level: int(rows[0]) for level, rows in options.items() if len(rows)}


# The answer for samples or cells in a few plain lines.


def headline(answer: Answer) -> str:
    chosen, borderline = answer.levels["chosen"], " (borderline)" * answer.verdict.borderline
    if not answer.verdict.has_clusters:
        return f"no structure{borderline}" + f"; {chosen.name} was taken all the same" * bool(answer.picked)
    return f"{_clusters(chosen)} of {answer.items}{borderline}, from {chosen.name}"


def explanation(answer: Answer, start: str) -> Iterator[tuple[str, str]]:
    """Each line's heading and its sentences. `start` says what the items were clustered on."""
    yield "Why", answer.verdict.why
    if answer.verdict.borderline:
        remedy = (
            "Confirm the clusters in other data." if answer.verdict.has_clusters else "More data may show clusters."
        )
        yield "Caution", f"The verdict is borderline. {remedy}"
    if answer.picked and answer.picked["chosen"] != answer.verdict.candidates.index[0]:
        yield "Taken", f"{answer.levels['chosen'].name} is the best of those that you asked for."
    aside = "".join(f" Set aside, as {why}: {len(own):,}." for why, own in answer.data.set_aside.items() if own)
    yield "Start", f"{len(answer.data.rows):,} {answer.items} were clustered on {start}.{aside}"
    if not answer.picked:
        return
    chosen = answer.levels["chosen"]
    outliers = f" Outliers, in no cluster: {count:,}." if (count := np.count_nonzero(chosen.labels < 0)) else ""
    sure = f"{np.count_nonzero(chosen.confidence >= STABLE):,} {answer.items} have a confidence of {STABLE} or more."
    yield "Clusters", f"{_grades(chosen)}. {sure}{outliers}"
    for level in ("coarser", "finer"):
        own = answer.levels.get(level)
        yield (
            level.capitalize(),
            f"{own.name} ({_clusters(own)}: {_grades(own)})." if own else f"No useful candidate is {level}.",
        )


def _clusters(clustering: Clustering) -> str:
    return f"{len(clustering.sizes)} cluster{'s' * (len(clustering.sizes) != 1)}"


def _grades(clustering: Clustering) -> str:
    counts = Counter(map(grade, clustering.stability))
    return ", ".join(f"{counts[word]} {word}" for word in GRADES if counts[word]) or "Not resampled"
