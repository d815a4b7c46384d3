"""What `clustrobust.choose` and `clustrobust.grade` return for samples and for cells."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from clustrobust.algorithms.candidates import candidate_algorithms, is_tested
from clustrobust.algorithms.definition import Algorithm
from clustrobust.api._arguments import as_constraints, as_new_samples
from clustrobust.api._clustering import load_and_check_memory, one_thread, try_each
from clustrobust.api._display import warned
from clustrobust.api._progress import progress_bar
from clustrobust.api.result import Contents, Origin, Result
from clustrobust.api.saving import SavedFolder
from clustrobust.data.annotations import Compared
from clustrobust.data.expression import Expression
from clustrobust.data.prepare_cells import source_if_unchanged
from clustrobust.errors import InputError
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.sample_table import Annotations
from clustrobust.io.single_cell.h5ad import is_anndata
from clustrobust.selection.clusterer import SubsetClusterer
from clustrobust.selection.clusters import Answer, Clustering, save_clusterings, save_labels
from clustrobust.selection.compare_labels import AGREEMENT_COLUMNS, CROSSTAB_COLUMNS, batch_levels, labels_output
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.embedding import embedding_output
from clustrobust.selection.markers import COLUMNS, markers_of_cells, markers_of_samples, markers_output
from clustrobust.selection.points import Points, Prepared, Subset
from clustrobust.selection.prediction import Prediction, assign_samples
from clustrobust.selection.resampling import Progress
from clustrobust.selection.steps import STEPS_BY_ITEMS, answer_output, build_answer
from clustrobust.selection.stored import Output, Unscored
from clustrobust.selection.survival import survival_output
from clustrobust.selection.verdicts import GIVEN
from clustrobust.store.dataframes import typed, with_categories
from clustrobust.store.layout import key
from clustrobust.store.status import Metadata

if TYPE_CHECKING:  # matplotlib is slow to import
    from clustrobust.report.figures.choice import Draft

NO_GENES = (
    "This needs the cells' genes, which a results folder does not keep, and the file that they came from is not at "
    "hand unchanged. Call clustrobust.choose on the data again."
)


@dataclass(frozen=True, eq=False)
class Analysis:
    """The samples or cells that were passed to `choose`, with all that it takes to cluster them or some of them."""

    prepared: Prepared
    annotations: Annotations
    compared: Compared

    @property
    def lacks_genes(self) -> bool:
        """Cells are kept only as coordinates."""
        return (
            self.prepared.items == "cells" and self.prepared.record["cells"]["layer"] and self.prepared.source is None
        )

    def choice(
        self,
        origin: Origin,
        algorithms: Sequence[Algorithm],
        constraints: Constraints,
        within: Subset | None = None,
        given: GivenClusters | None = None,
    ) -> "GroupChoice":
        def resample(algorithm: Algorithm, progress: Progress) -> Sequence[Clustering]:
            load_and_check_memory(algorithm, points.data, origin.threads)
            plugins, is_named = Path(origin.config.get("plugin_folder", "")), origin.config.get("algorithms")
            options = self.prepared.seed, origin.threads, plugins, progress, is_tested(algorithm, is_named)
            clusterer = SubsetClusterer(algorithm.name, algorithm.plan, *options)
            with one_thread():
                return STEPS_BY_ITEMS[points.items].clusterings(clusterer, points)

        with progress_bar(origin.dataset, len(algorithms) + 2, origin.shows_progress) as bar:
            bar.step("coordinates")
            with one_thread():
                points = self.prepared.points(within)
            by_algorithm, unscored = try_each(algorithms, resample, bar)
            bar.step("clusters")
            clusterings = [clustering for clusterings in by_algorithm.values() for clustering in clusterings]
            return self.pick(origin, points, clusterings, unscored, constraints, given)

    def pick(
        self,
        origin: Origin,
        points: Points,
        clusterings: Sequence[Clustering],
        unscored: Unscored,
        constraints: Constraints,
        given: GivenClusters | None = None,
    ) -> "GroupChoice":
        with one_thread():
            answer = build_answer(points, batch_levels(self.compared.labels), clusterings, constraints, given)
            outputs = {"pick_groups": answer_output(answer, constraints, unscored)}
        levels, work = answer.labels_by_level, GroupWork(self, answer)
        outputs["compare_labels"] = labels_output(levels, self.compared)
        if self.compared.follow_up:
            outputs["compare_survival"] = survival_output(levels, self.compared.follow_up, answer.given_names)
        embed = partial(embedding_output, points, self.annotations, levels["chosen"])
        contents = Contents(origin.picked_with(constraints), outputs, work)
        contents.pending.update(find_markers=work.markers, embed_groups=embed)
        if is_anndata(self.prepared.source):  # which its owner may go on to normalise in place
            contents.finish(["find_markers"])
        return GroupChoice(contents)


@dataclass(frozen=True, eq=False)
class GroupWork:
    analysis: Analysis
    answer: Answer

    @property
    def genes(self) -> Expression:
        return self.analysis.prepared.data

    def markers(self) -> Output:
        prepared, levels = self.analysis.prepared, self.answer.labels_by_level
        if prepared.items == "samples":
            found = markers_of_samples(prepared.data, self.answer.points, levels)
        elif self.analysis.lacks_genes:
            raise InputError(NO_GENES)
        else:
            found = markers_of_cells(prepared.source, prepared.options, prepared.record, levels)
        return markers_output(found, self.answer.given_names)

    def predict(self, origin: Origin, level: str, new: Expression) -> Prediction:
        answer, seed = self.answer, origin.config["seed"]
        clusters = answer.labels_by_level[level]
        with one_thread():
            return assign_samples(self.genes, origin.record, answer.points, clusters, answer.given_names, new, seed)

    def save(self, folder: SavedFolder, origin: Origin, picked: Metadata) -> None:
        names = "expression.npz", "known.txt", "clustered.npz", "levels.npz", "compared.txt"
        matrix, known, points, levels, compared = (folder.work / name for name in names)
        self.genes.save(matrix)
        replace(self.analysis.annotations, traits={}).save(known)
        folder.job("prepare", origin.record, matrix, known)
        step = _resampling_step(picked)
        for name in dict.fromkeys(clustering.algorithm for clustering in self.answer.clusterings):
            file = folder.work / step / f"{key(name)}.npz"
            save_clusterings(file, [found for found in self.answer.clusterings if found.algorithm == name])
            folder.job(step, {}, file, algorithm=name)
        folder.failures(step, picked["unscored"])
        self.answer.points.save(points)
        save_labels(levels, self.answer.labels_by_level)
        folder.step("pick_groups", points, levels)
        self.analysis.compared.save(compared)
        folder.step("compare_labels", compared)

    @classmethod
    def load(cls, work: Path, origin: Origin, picked: Metadata) -> "GroupWork":
        compared, config, known = Compared.load(work / "compared.txt"), origin.config, work / "known.txt"
        prepared = Prepared(
            origin.items,
            Expression.load(work / "expression.npz"),
            origin.record,
            batch_levels(compared.labels, named_only=True),
            config["choose"].get("adjust", True),
            config["seed"],
            *source_if_unchanged(origin.record),
        )
        analysis = Analysis(prepared, Annotations.load(known) if "cells" in origin.record else Annotations(), compared)
        clusterings, _ = STEPS_BY_ITEMS[origin.items].load(work / _resampling_step(picked), picked["algorithms"])
        given = None
        if picked["row"].get("method") == GIVEN:
            names = np.array([*picked["given_names"], ""], object)  # -1 takes the last
            given = GivenClusters(picked["row"]["run"], names[np.load(work / "levels.npz")["chosen"]].tolist(), [])
        points, constraints = Points.load(work / "clustered.npz"), Constraints(**picked["constraints"])
        with one_thread():
            return cls(analysis, build_answer(points, batch_levels(compared.labels), clusterings, constraints, given))


def _resampling_step(picked: Metadata) -> str:
    return "resample_within" if picked["within"] else "resample_groups"


class GroupChoice(Result[GroupWork]):
    """Clusters of samples or cells, from `choose`, `grade` or `load`. They are numbered from 1, largest first.

    `choice["members"]` and the like give the tables exactly as the files have them.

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
    markers, marker_expression, embedding : DataFrame
        These may wait until first use. `embedding` has the coordinates `x` and `y`, `cluster` and `confidence`.
    consensus, tree : DataFrame
        The first is for samples, and the second for cells.
    coarser, finer : GroupChoice or None
        The best clusterings with fewer and with more clusters.
    warnings : list of str
        Warnings, such as of outliers, or that the clusters mainly follow sequencing depth or a batch.
    methods : str
        A paragraph for a methods section.
    """

    def __init__(self, contents: Contents[GroupWork], level: str = "chosen") -> None:
        super().__init__(contents, level)
        self.borderline = contents.picked["row"]["borderline"] == "yes"
        memberships = self._by_item(self._table("memberships", "chosen"))
        self.memberships, self.obs = memberships.astype("Int64"), self._by_item(self._obs())
        self.agreement = typed(self.get("labels", pd.DataFrame(columns=list(AGREEMENT_COLUMNS))))
        self.crosstab = typed(self.get("crosstab", pd.DataFrame(columns=list(CROSSTAB_COLUMNS))))
        self.survival, self.logrank = (typed(self[name]) if name in self else None for name in ("survival", "logrank"))

    @cached_property
    def markers(self) -> pd.DataFrame:
        return self._of_markers("markers", COLUMNS)

    @cached_property
    def marker_expression(self) -> pd.DataFrame:
        return self._of_markers("marker_expression", ())

    @cached_property
    def embedding(self) -> pd.DataFrame:
        table = self._by_item(self._required("embedding", "chosen"))
        return table.assign(cluster=self.labels.to_numpy(), confidence=self.members["confidence"].to_numpy())

    @cached_property
    def consensus(self) -> pd.DataFrame:
        table = self._of_candidates("consensus")
        names = table.iloc[:, 0]
        return pd.DataFrame(table.iloc[:, 1:].to_numpy(float), pd.Index(names), names.tolist())

    @cached_property
    def tree(self) -> pd.DataFrame:
        return typed(self._of_candidates("tree"))

    def take(self, candidate: str | None = None, **limits: int) -> "GroupChoice":
        """Pick again among the same candidates, without clustering again.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. `min_modules` and `max_modules` rule
        out candidates by their number of clusters.
        """
        constraints = as_constraints({"take": candidate, **limits})
        origin, work, unscored = self._contents.origin, self._contents.work, self._contents.picked["unscored"]
        return warned(work.analysis.pick(origin, work.answer.points, work.answer.clusterings, unscored, constraints))

    def within(self, cluster: int | str) -> "GroupChoice":
        """Divide one cluster, with variable genes and principal components from its members alone.

        `cluster` is its number. After `grade`, a string is your own name for it. The result covers only the members,
        and its verdict may be "no structure".
        """
        origin, work, tried = self._contents.origin, self._contents.work, self._contents.picked["algorithms"]
        subset = work.answer.subset(cluster, self._level)
        if work.analysis.lacks_genes and not origin.record["cells"]["embedding"]:
            raise InputError(NO_GENES)
        algorithms = candidate_algorithms(
            origin.config["settings"], origin.config.get("algorithms"), origin.items, tried
        )
        return warned(work.analysis.choice(origin, algorithms, Constraints(), subset))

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
        origin = self._contents.origin
        if origin.items != "samples":
            raise InputError("predict is for clusters of samples and for gene modules, but these are cells.")
        work = self._contents.work
        table, notes = work.predict(origin, self._level, as_new_samples(new, work.genes, origin.record))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return table.set_axis(new.columns) if isinstance(new, pd.DataFrame) and new.shape[1] == len(table) else table

    def save(self, folder: str | os.PathLike[str], dataset: str | None = None) -> Path:
        """Write the tables, figures and report of all levels, as the command does, and return the report's path.

        `dataset` is the name to save it under: by default that of the file which was read, or else "data".
        `clustrobust.load(folder).choice()` gives the result back. An earlier `save` under the same name is replaced.
        """
        self._contents.finish(list(self._contents.pending))
        return self._save(folder, dataset, {})

    def _obs(self) -> pd.DataFrame:
        return with_categories(self._table("obs", "chosen")).astype({"clustrobust_confidence": float})

    def _by_item(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.iloc[self._rows].drop(columns="item").set_axis(self.labels.index)

    def _of_markers(self, name: str, columns: Sequence[str]) -> pd.DataFrame:
        table = self.get(name, pd.DataFrame(columns=list(columns)))
        if reason := self._contents.failures.get("find_markers"):
            raise InputError(reason)
        return typed(table)

    def _of_candidates(self, name: str) -> pd.DataFrame:
        items = self._contents.origin.items
        steps = STEPS_BY_ITEMS[items]
        if name != steps.overview_name:
            raise InputError(f"Clusters of {items} have no .{name}. Use .{steps.overview_name}.")
        return self[name] if self._level == "chosen" else steps.overview(self._contents.work.answer, self._level)

    def _overview(self) -> tuple[pd.DataFrame, str]:
        name = STEPS_BY_ITEMS[self._contents.origin.items].overview_name
        footer = (
            f"See .labels, .members, .clusters, .candidates, .markers, .{name} and .obs; and .figure() and .save()."
        )
        return self.clusters.dropna(axis=1, how="all"), footer

    def _drafts(self, name: str | None = None) -> dict[str, "Draft"]:
        from clustrobust.report.figures.clusters import cluster_figures

        contents, overview = self._contents, STEPS_BY_ITEMS[self._contents.origin.items].overview_name
        tables = self._tables("members", "clusters", "survival", "logrank")
        tables |= {"candidates": self.candidates, overview: self._of_candidates(overview)}
        if name in (None, "markers"):
            tables |= self._tables("marker_expression")
        if name in (None, "embedding") and "embed_groups" in (*contents.outputs, *contents.pending):
            tables["embedding"] = self._table("embedding", "chosen")
        embedded = contents.outputs["embed_groups"].metadata if "embedding" in tables else {}
        return cluster_figures(contents.origin.dataset, tables, contents.work.analysis.compared, embedded)
