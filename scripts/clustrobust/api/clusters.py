"""What `clustrobust.choose` returns for samples and for cells."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Ints
from clustrobust.api._arguments import as_constraints
from clustrobust.api._display import Display
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.io.sample_table import Annotations, Label
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.clusters import Answer, Clustering, build_answer, cluster_table, explanation, headline
from clustrobust.selection.compare_labels import compare
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.markers import COLUMNS
from clustrobust.selection.steps import STEPS_BY_ITEMS


@dataclass(frozen=True, eq=False)
class PreparedInput:
    """The samples or cells that were passed to `choose`, ready to be clustered."""

    items: str
    index: pd.Index
    data: Expression
    features: str  # what they are clustered on, in words
    annotations: Annotations
    markers: Callable[[Mapping[str, Ints]], dict[str, pd.DataFrame]]

    def choice(
        self, clusterings: Sequence[Clustering], labels: Sequence[Label], constraints: Constraints
    ) -> "GroupChoice":
        verdict = STEPS_BY_ITEMS[self.items].judge(clusterings)
        choice = GroupChoice(self, build_answer(self.items, self.data, clusterings, verdict, constraints), labels)
        for warning in choice.warnings:
            warnings.warn(warning, stacklevel=3)
        return choice


class GroupChoice:
    """Clusters of samples or cells, from `choose`. They are numbered from 1, largest first, as in the result files.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    borderline : bool
        Whether the evidence is weak for that verdict.
    algorithm, run : str or None
        Where the clusters come from; None if there are none.
    labels : Series
        The cluster of each sample or cell, or -1 for none.
    members, clusters, candidates, memberships : DataFrame
        The tables of those names in docs/reference/choose.md.
    agreement, crosstab : DataFrame
        The tables `labels` and `crosstab`: how well the clusters agree with `labels`, `batch` and sequencing depth.
    obs : DataFrame
        The clusters and confidence, indexed by sample or cell, ready to join to `adata.obs`.
    markers, consensus, tree : DataFrame
        These are computed on first use. `consensus` is for samples, and `tree` for cells.
    coarser, finer : GroupChoice or None
        The best clusterings with fewer and with more clusters.
    warnings : list of str
        Warnings, such as that the clusters mainly follow sequencing depth or a batch.
    """

    def __init__(self, prepared: PreparedInput, answer: Answer, labels: Sequence[Label], level: str = "chosen") -> None:
        self._prepared, self._answer, self._labels, self._level = prepared, answer, labels, level
        clustering, index = answer.levels[level], prepared.index
        self._clusters = answer.labels(clustering)
        self._comparison = compare(self._clusters, labels, prepared.annotations)

        self.verdict, self.borderline = answer.verdict_name, answer.verdict.borderline
        self.algorithm, self.run = clustering.algorithm or None, clustering.run or None
        numbers = np.where(self._clusters == UNCLUSTERED, UNCLUSTERED, self._clusters + 1)
        self.labels = pd.Series(numbers, index, name="cluster")
        self.members = answer.members(clustering).assign(item=index.to_numpy())
        self.clusters = cluster_table(clustering)
        self.candidates = answer.candidates
        self.memberships = answer.memberships().drop(columns="item").set_axis(index)
        self.agreement, self.crosstab = self._comparison.agreement, self._comparison.crosstab
        self.warnings = self._comparison.warnings
        obs = answer.obs().drop(columns="item").set_axis(index)
        self.obs = obs.assign(**{name: _categories(obs[name]) for name in obs.select_dtypes("Int64")})
        self.coarser, self.finer = self._other_level("coarser"), self._other_level("finer")

    @cached_property
    def markers(self) -> pd.DataFrame:
        by_level = self._prepared.markers({self._level: self._clusters})
        return by_level.get(self._level, pd.DataFrame(columns=list(COLUMNS)))

    @cached_property
    def consensus(self) -> pd.DataFrame:
        table = self._overview("consensus")
        return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0]))

    @cached_property
    def tree(self) -> pd.DataFrame:
        return self._overview("tree")

    def take(self, candidate: str | None = None, **limits: int) -> "GroupChoice":
        """Pick again among the same candidates, without clustering again.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. `min_modules` and `max_modules` rule
        out candidates by their number of clusters.
        """
        return self._prepared.choice(
            self._answer.clusterings, self._labels, as_constraints({"take": candidate, **limits})
        )

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _other_level(self, level: str) -> "GroupChoice | None":
        if self._level != "chosen" or level not in self._answer.picked:
            return None
        return GroupChoice(self._prepared, self._answer, self._labels, level)

    def _overview(self, name: str) -> pd.DataFrame:
        steps = STEPS_BY_ITEMS[self._answer.items]
        if name != steps.overview_name:
            raise InputError(f"Clusters of {self._answer.items} have no .{name}. Use .{steps.overview_name}.")
        return steps.overview(self._answer, self._level)

    def _display(self) -> Display:
        overview = STEPS_BY_ITEMS[self._answer.items].overview_name
        footer = f"See .labels, .members, .clusters, .candidates, .markers, .{overview} and .obs."
        if self._level != "chosen":
            title, lines = f"The {self._level} clustering, from {self.algorithm}:{self.run}", []
        else:
            title = f"Choice: {headline(self._answer)}"
            lines = list(explanation(self._answer, self._prepared.features))
        return Display(title, lines + self._comparison.lines(), self.clusters, footer)


def _categories(numbers: pd.Series) -> pd.Categorical:
    """Cluster numbers as categories of strings, which is how scanpy stores them."""
    names = [str(number) for number in sorted(numbers.dropna().unique())]
    return pd.Categorical.from_codes(numbers.fillna(0).to_numpy(int) - 1, pd.Index(names, dtype=object))
