"""What `clustrobust.choose` returns for samples and for cells."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from clustrobust._utils.arrays import Ints
from clustrobust.api._arguments import as_constraints
from clustrobust.api._display import Display
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.io.sample_table import Annotations, Label
from clustrobust.selection.clusters import Answer, Clustering, answer, clusters_of, explanation, headline
from clustrobust.selection.compare_labels import Comparison, compare
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.markers import COLUMNS
from clustrobust.selection.steps import STEPS_BY_ITEMS


@dataclass(frozen=True, eq=False)
class Population:
    """The samples or cells of a call, and all that is known of them."""

    items: str
    index: pd.Index
    data: Expression
    start: str
    known: Annotations
    markers: Callable[[Mapping[str, Ints]], dict[str, pd.DataFrame]]

    def choice(
        self, clusterings: Sequence[Clustering], labels: Sequence[Label], constraints: Constraints
    ) -> "GroupChoice":
        found = answer(self.items, self.data, clusterings, STEPS_BY_ITEMS[self.items].judge(clusterings), constraints)
        choice = GroupChoice(self, found, labels)
        for warning in choice.warnings:
            warnings.warn(warning, stacklevel=3)
        return choice


class GroupChoice:
    """Clusters of samples or cells, from `choose`. They count from 1, the largest first, as in the workflow's files.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    borderline : bool
        Whether the evidence is weak for that verdict.
    algorithm, run : str or None
        Where the clusters come from; None if there are none.
    labels : Series
        Each item's cluster, or -1.
    members, clusters, candidates, memberships : DataFrame
        The tables of those names in docs/reference/choose.md.
    agreement, crosstab : DataFrame
        The tables `labels` and `crosstab`: how the clusters go with `labels`, `batch` and sequencing depth.
    obs : DataFrame
        Clusters and confidence under the items' index, to join to `adata.obs`.
    markers, consensus, tree : DataFrame
        Made when first asked for. `consensus` is for samples, and `tree` for cells.
    coarser, finer : GroupChoice or None
        The levels beside the chosen one.
    warnings : list of str
        Whether the clusters mainly follow depth or a batch.
    """

    def __init__(self, population: Population, found: Answer, labels: Sequence[Label], level: str = "chosen") -> None:
        self._population, self._answer, self._labels, self._level = population, found, labels, level
        own, index = found.levels[level], population.index
        self._clusters = found.labels(own)
        self._comparison: Comparison = compare(self._clusters, labels, population.known)
        self.verdict, self.borderline = found.word, found.verdict.borderline
        self.algorithm, self.run = own.algorithm or None, own.run or None
        self.labels = pd.Series(self._clusters + (self._clusters >= 0), index, name="cluster")
        self.members, self.clusters = found.members(own).assign(item=index.to_numpy()), clusters_of(own)
        self.candidates, self.memberships = found.candidates, found.memberships().drop(columns="item").set_axis(index)
        self.agreement, self.crosstab, _, self.warnings = self._comparison
        obs = found.obs().drop(columns="item").set_axis(index)
        self.obs = obs.assign(**{name: _categories(obs[name]) for name in obs.select_dtypes("Int64")})
        self.coarser, self.finer = (
            GroupChoice(population, found, labels, other) if level == "chosen" and other in found.picked else None
            for other in ("coarser", "finer")
        )

    @cached_property
    def markers(self) -> pd.DataFrame:
        found = self._population.markers({self._level: self._clusters})
        return found.get(self._level, pd.DataFrame(columns=list(COLUMNS)))

    @cached_property
    def consensus(self) -> pd.DataFrame:
        table = self._overview("consensus")
        return table.iloc[:, 1:].set_axis(pd.Index(table.iloc[:, 0]))

    @cached_property
    def tree(self) -> pd.DataFrame:
        return self._overview("tree")

    def take(self, candidate: str | None = None, **limits: int) -> "GroupChoice":
        """Pick again among the same candidates, at no cost.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. `min_modules` and `max_modules` rule
        out candidates by their number of clusters.
        """
        return self._population.choice(
            self._answer.clusterings, self._labels, as_constraints({"take": candidate, **limits})
        )

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _overview(self, name: str) -> pd.DataFrame:
        recipe = STEPS_BY_ITEMS[self._answer.items]
        if name != recipe.overview_name:
            raise InputError(f"Clusters of {self._answer.items} have no {name}. See .{recipe.overview_name}.")
        return recipe.overview(self._answer, self._level)

    def _display(self) -> Display:
        overview = STEPS_BY_ITEMS[self._answer.items].overview_name
        footer = f"See .labels, .members, .clusters, .candidates, .markers, .{overview} and .obs."
        if self._level != "chosen":
            title, lines = f"The {self._level} level, from {self.algorithm}:{self.run}", []
        else:
            title, lines = f"Choice: {headline(self._answer)}", list(explanation(self._answer, self._population.start))
        return Display(title, lines + self._comparison.lines(), self.clusters, footer)


def _categories(numbers: pd.Series) -> pd.Categorical:
    """As scanpy keeps clusters."""
    names = [str(number) for number in sorted(numbers.dropna().unique())]
    return pd.Categorical.from_codes(numbers.fillna(0).to_numpy(int) - 1, pd.Index(names, dtype=object))
