"""What `clustrobust.choose` and `clustrobust.grade` return for samples and for cells."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clustrobust.api._arguments import as_constraints, as_new_samples
from clustrobust.api._clustering import one_thread
from clustrobust.api._display import Display, warned
from clustrobust.errors import InputError
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.sample_table import Annotations, Label
from clustrobust.io.survival import FollowUp
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.clusters import Answer, Clustering, explanation, headline, warnings_of
from clustrobust.selection.compare_labels import batch_levels, compare
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.markers import COLUMNS, markers_of_cells, markers_of_samples
from clustrobust.selection.points import Points, Prepared, Subset
from clustrobust.selection.prediction import assign_samples
from clustrobust.selection.steps import STEPS_BY_ITEMS, build_answer
from clustrobust.selection.survival import compare_survival
from clustrobust.store.dataframes import with_categories


@dataclass(frozen=True, eq=False)
class Analysis:
    """The samples or cells that were passed to `choose`, with all that it takes to cluster them or some of them."""

    prepared: Prepared
    index: pd.Index  # the caller's names for all samples or cells
    annotations: Annotations
    labels: Sequence[Label]
    follow_up: FollowUp | None
    candidates_of: Callable[[Points], Sequence[Clustering]]

    def choice(
        self, constraints: Constraints, within: Subset | None = None, given: GivenClusters | None = None
    ) -> "GroupChoice":
        with one_thread():
            points = self.prepared.points(within)
        return self.pick(points, self.candidates_of(points), constraints, within, given)

    def pick(
        self,
        points: Points,
        clusterings: Sequence[Clustering],
        constraints: Constraints,
        within: Subset | None,
        given: GivenClusters | None = None,
    ) -> "GroupChoice":
        with one_thread():
            answer = build_answer(points, batch_levels(self.labels), clusterings, constraints, given)
        return GroupChoice(self, answer, within)


class GroupChoice:
    """Clusters of samples or cells, from `choose` or `grade`. They are numbered from 1, largest first.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    borderline : bool
        Whether the evidence is weak for that verdict.
    algorithm, run : str or None
        Where the clusters come from; None if there are none. After `grade`, "given" and the name of your labels.
    labels : Series
        The cluster of each sample or cell, or -1 for none.
    members, clusters, candidates, memberships : DataFrame
        The tables of those names in docs/reference/choose.md.
    agreement, crosstab : DataFrame
        The tables `labels` and `crosstab`: how well the clusters agree with `labels`, `batch` and sequencing depth.
    survival, logrank : DataFrame or None
        The Kaplan-Meier curves and the log-rank test, if `survival` was given.
    obs : DataFrame
        The clusters as categories of strings, and the confidence, ready to join to `adata.obs`.
    markers, consensus, tree : DataFrame
        These are computed on first use. `consensus` is for samples, and `tree` for cells.
    coarser, finer : GroupChoice or None
        The best clusterings with fewer and with more clusters.
    warnings : list of str
        Warnings, such as of outliers, or that the clusters mainly follow sequencing depth or a batch.
    """

    def __init__(self, analysis: Analysis, answer: Answer, within: Subset | None, level: str = "chosen") -> None:
        self._analysis, self._answer, self._within, self._level = analysis, answer, within, level
        clustering = answer.levels[level]
        self._clusters = answer.labels(clustering)
        self._comparison = compare(self._clusters, analysis.labels, analysis.annotations)
        self._survival = compare_survival(self._clusters, analysis.follow_up) if analysis.follow_up else None
        rows = within.rows if within else np.arange(len(analysis.index))
        index = analysis.index[rows]

        def by_item(table: pd.DataFrame) -> pd.DataFrame:
            return table.iloc[rows].drop(columns="item").set_axis(index)

        self.verdict, self.borderline = answer.verdict_name, answer.verdict.borderline
        self.algorithm, self.run = clustering.algorithm or None, clustering.run or None
        numbers = np.where(self._clusters == UNCLUSTERED, UNCLUSTERED, self._clusters + 1)
        self.labels = pd.Series(numbers[rows], index, name="cluster")
        self.members = answer.members(clustering).iloc[rows].assign(item=index.to_numpy()).reset_index(drop=True)
        self.clusters, self.candidates = answer.clusters(clustering), answer.candidates
        self.memberships, self.obs = by_item(answer.memberships()), with_categories(by_item(answer.obs()))
        self.agreement, self.crosstab = self._comparison.agreement, self._comparison.crosstab
        self.survival = self._survival.curves if self._survival else None
        self.logrank = self._survival.test if self._survival else None
        self.warnings = [*warnings_of(answer), *self._comparison.warnings]
        self.coarser, self.finer = self._other_level("coarser"), self._other_level("finer")

    @cached_property
    def markers(self) -> pd.DataFrame:
        prepared, levels = self._analysis.prepared, {self._level: self._clusters}
        if prepared.items == "samples":
            by_level = markers_of_samples(prepared.data, self._answer.points, levels)
        else:
            by_level = markers_of_cells(prepared.source, prepared.options, prepared.record, levels)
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
        constraints = as_constraints({"take": candidate, **limits})
        return warned(self._analysis.pick(self._answer.points, self._answer.clusterings, constraints, self._within))

    def within(self, cluster: int | str) -> "GroupChoice":
        """Divide one cluster, with variable genes and principal components from its members alone.

        `cluster` is its number. After `grade`, a string is your own name for it. The result covers only the members,
        and its verdict may be "no structure".
        """
        return warned(self._analysis.choice(Constraints(), self._answer.subset(cluster, self._level)))

    def predict(self, new: Any) -> pd.DataFrame:
        """Put new samples into these clusters of samples.

        Parameters
        ----------
        new : DataFrame, Series or path
            Genes x samples, or one sample. Genes are matched by name, and at least half of those that were clustered
            on are needed. Counts and other unlogged values are transformed as the clustered data were.

        Returns
        -------
        DataFrame
            For each sample, the nearest `cluster`, the `confidence` in it from 0 to 1, and the `correlation` with its
            mean profile. After `grade`, also your `label` for the cluster.
        """
        prepared, answer = self._analysis.prepared, self._answer
        if prepared.items != "samples":
            raise InputError("predict is for clusters of samples and for gene modules, but these are cells.")
        names = answer.given_names
        with one_thread():
            table, notes = assign_samples(
                prepared.data,
                prepared.record,
                answer.points,
                self._clusters,
                names,
                as_new_samples(new, prepared.data, prepared.record),
                prepared.seed,
            )
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return table.set_axis(new.columns) if isinstance(new, pd.DataFrame) and new.shape[1] == len(table) else table

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _other_level(self, level: str) -> "GroupChoice | None":
        if self._level != "chosen" or level not in self._answer.picked:
            return None
        return GroupChoice(self._analysis, self._answer, self._within, level)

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
            title, lines = f"Choice: {headline(self._answer)}", list(explanation(self._answer))
        lines += [
            *self._comparison.lines(),
            *(self._survival.lines(self._answer.given_names) if self._survival else ()),
        ]
        return Display(title, lines, self.clusters.dropna(axis=1, how="all"), footer)
