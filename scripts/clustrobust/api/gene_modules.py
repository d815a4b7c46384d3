"""What `clustrobust.choose` and `clustrobust.grade` return for genes."""

import os
import warnings
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from clustrobust.api._arguments import as_constraints, as_gene_sets, as_new_samples, as_sample_table
from clustrobust.api._clustering import one_thread
from clustrobust.api._display import warned
from clustrobust.api._progress import progress_bar
from clustrobust.api.result import Contents, Origin, Result
from clustrobust.api.saving import SavedFolder
from clustrobust.data.dataframe import as_frame, on_log_scale
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.files import read_json, write_json
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.sample_table import Traits
from clustrobust.runs import Run
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.enrichment import Enrichment, count_matches
from clustrobust.selection.genes.modules import module_profiles
from clustrobust.selection.genes.output import answer_output, write_gene_lists
from clustrobust.selection.genes.preservation import FEWEST_SHARED, preservation, preservation_output
from clustrobust.selection.genes.steps import Scores, load_levels, load_scores, save_levels, save_scored
from clustrobust.selection.genes.traits import associate, traits_output
from clustrobust.selection.genes.verdict import Evidence
from clustrobust.selection.prediction import Prediction, project_modules
from clustrobust.selection.resampling import Progress
from clustrobust.store.dataframes import typed
from clustrobust.store.layout import key
from clustrobust.store.status import Metadata, Status

if TYPE_CHECKING:  # matplotlib is slow to import
    from clustrobust.report.figures.choice import Draft


@dataclass(frozen=True, eq=False)
class GeneWork:
    """The data, the candidates' scores and the verdict, which `Choice.take` reuses; and each level's modules."""

    genes: Expression
    adjusted: Expression  # without its technical effects
    traits: Traits
    scores: Scores
    evidence: Evidence
    modules: Mapping[str, Run] = field(default_factory=dict)

    def choice(
        self, origin: Origin, constraints: Constraints, progress: Progress, given: GivenClusters | None = None
    ) -> "Choice":
        with one_thread():
            if given:
                answer = self.scores.graded(given, self.evidence, progress)
            else:
                answer = self.scores.answer(self.evidence, constraints, progress)
            outputs = {
                "pick_levels": answer_output(answer, self.scores, self.adjusted),
                "associate_traits": traits_output(answer.modules, self.adjusted.matrix, self.traits),
            }
        return Choice(Contents(origin.picked_with(constraints), outputs, replace(self, modules=answer.modules)))

    def predict(self, origin: Origin, level: str, new: Expression) -> Prediction:
        with_offsets = self.scores.adjustment.has_removed_offsets
        with one_thread():
            return project_modules(self.adjusted, origin.record, self.modules[level], new, with_offsets=with_offsets)

    def save(self, folder: SavedFolder, origin: Origin, picked: Metadata) -> None:
        files = (folder.work / name for name in ("expression.npz", "adjusted.npz", "modules.npz", "traits.txt"))
        matrix, adjusted, modules, traits = files
        self.genes.save(matrix)
        folder.job("prepare", origin.record, matrix)
        self.adjusted.save(adjusted)
        folder.job("adjust_samples", asdict(self.scores.adjustment), adjusted)
        folder.job("plan_folds", asdict(self.scores.folds))
        for name, scored in self.scores.scored.items():
            runs, gains = (folder.work / "score_candidates" / f"{key(name)}.{end}.npz" for end in ("runs", "gains"))
            folder.job("score_candidates", save_scored(scored, runs, gains), runs, gains, algorithm=name)
        folder.failures("score_candidates", self.scores.unscored)
        folder.job("weigh_evidence", self.evidence._asdict())
        save_levels(modules, self.modules)
        write_gene_lists(folder.results, self.modules, picked, self.adjusted)
        folder.step("pick_levels", modules)
        write_json(traits, self.traits)
        folder.step("associate_traits", traits)

    @classmethod
    def load(cls, work: Path, origin: Origin, picked: Metadata) -> "GeneWork":
        adjusted, traits = work / "adjusted.npz", work / "traits.txt"
        files = adjusted, work / "adjust_samples.json", work / "plan_folds.json", work / "score_candidates"
        return cls(
            Expression.load(work / "expression.npz"),
            Expression.load(adjusted),
            read_json(traits) if traits.stat().st_size else {},
            load_scores(*files, picked["algorithms"], plugin_folder=Path(origin.config.get("plugin_folder", ""))),
            Evidence(**Status.load(work / "weigh_evidence.json").metadata),
            load_levels(work / "modules.npz"),
        )


class Choice(Result[GeneWork]):
    """Gene modules, from `choose`, `grade` or `load`. They are numbered from 1, largest first, as in the result files.

    `choice["members"]` and the like give the tables exactly as the files have them.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    algorithm, run : str or None
        The candidate that the modules come from; None if there are none.
    method : {"consensus", "single run", "components", "given"} or None
        Whether the modules are that candidate's consensus over resamples, its run on all samples, components, or yours.
    labels : Series
        Each gene's module, or -1 for none. A gene in several has the one whose eigengene it follows most closely.
    members, clusters, eigengenes, edges, candidates : DataFrame
        The tables of those names in docs/reference/choose.md.
    coarser, finer : Choice or None
        The levels with fewer and with more modules.
    components : Choice or None
        Overlapping modules from independent components, for 60 samples or more.
    folds : Series
        Each sample's cross-validation fold, from 1; empty if none could be held out.
    notes : list of str
        Notes from the algorithms, such as settings that were skipped.
    warnings : list of str
        Warnings, such as of outlying samples, or of modules that follow a batch.
    methods : str
        A paragraph for a methods section.
    """

    def __init__(self, contents: Contents[GeneWork], level: str = "chosen") -> None:
        super().__init__(contents, level)
        picked, folds = contents.picked, self._table("folds", "chosen").dropna()
        self.method = self._row.get("method")
        self.eigengenes = typed(self["eigengenes"]).set_index("sample")
        self.notes = [f"{name} has no result: {reason}" for name, _, reason in picked["unscored"]] + picked["notes"]
        self.folds = pd.Series(dict(zip(folds["sample"], folds["fold"], strict=True)), dtype=int)
        self.components = self._other_level("components")

    @property
    def edges(self) -> pd.DataFrame:
        return typed(self._required("edges", self._level))

    def take(self, candidate: str | None = None, **limits: int) -> "Choice":
        """Pick again among the same candidates. Nothing is scored again, but stability is measured for the new pick.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. It gives that single run in place
        of a consensus. `min_modules` and `max_modules` rule candidates out. `min_size` and `max_size` drop modules,
        which then do not count towards any score.
        """
        constraints, origin = as_constraints({"take": candidate, **limits}), self._contents.origin
        with progress_bar("take", 1, origin.shows_progress) as bar:
            choice = self._contents.work.choice(origin, constraints, bar.step("modules"))
        return warned(choice)

    def enrichment(self, gene_sets: Any) -> pd.DataFrame:
        """Test each module for enrichment in each gene set of a file (GMT, GMX, GAF or a table) or a dict.

        The table's `attrs["note"]` says how many genes matched.
        """
        enrichment = self._enrichment(gene_sets)
        table = enrichment.test(self._modules)
        table.attrs["note"] = enrichment.note
        return table

    def traits(self, sample_table: Any = None) -> pd.DataFrame:
        """Test each eigengene against each column of a sample table, by default the one given to `choose`."""
        rows = None if sample_table is None else as_sample_table(sample_table).rows_for(self.eigengenes.index.tolist())
        traits = rows.traits if rows else self._contents.work.traits
        if not traits:
            raise InputError("traits: there is no sample table. Give one, with a row for each sample.")
        table, notes = associate(self.eigengenes.to_numpy().T, traits)
        table.attrs["note"] = " ".join(rows.notes + notes if rows else notes)
        return table

    def preservation(self, other: Any) -> pd.DataFrame:
        """Test whether each module is also co-expressed in another matrix, whose index has the same genes.

        The table's `attrs["note"]` says how the genes were matched, unless their ids are equal.
        """
        data, seed = self._contents.work.adjusted, self._contents.origin.config["seed"]
        other_genes, _ = on_log_scale(as_frame(other))
        with one_thread():
            table = preservation(self._modules, data, other_genes, seed)
        if table is None:
            raise InputError(f"preservation: the two matrices share fewer than {FEWEST_SHARED} genes. Check their ids.")
        return table

    def predict(self, new: Any) -> pd.DataFrame:
        """Each module's eigengene in new samples, on the scale of `eigengenes`.

        `new` is genes x samples as a DataFrame or a file, or one sample as a Series. Genes are matched by name, and at
        least half of the modules' genes are needed. Unlogged values are transformed as the clustered data were.
        """
        work, origin = self._contents.work, self._contents.origin
        table, notes = work.predict(origin, self._level, as_new_samples(new, work.genes, origin.record))
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return table

    def profiles(self, cluster: int) -> pd.DataFrame:
        """One module's standardised genes, for `plot.module_heat_map` and `plot.module_profile`."""
        if cluster not in self.clusters["cluster"].tolist():
            raise InputError(
                f"profiles: there is no module {cluster!r}. The modules are numbered from 1 to {len(self.clusters)}."
            )
        return module_profiles(self._modules, self._contents.work.adjusted)[cluster - 1]

    def save(
        self,
        folder: str | os.PathLike[str],
        dataset: str | None = None,
        *,
        gene_sets: Any = None,
        others: Mapping[str, Any] | None = None,
    ) -> Path:
        """Write the tables, figures and report of all levels, as the command does, and return the report's path.

        `clustrobust.load(folder).choice()` gives the result back. An earlier `save` under the same name is replaced.

        Parameters
        ----------
        folder : str or path
        dataset : str, optional
            The name to save it under. By default that of the file which was read, or else "data".
        gene_sets : path or dict, optional
            Gene sets to test the modules against, as in `enrichment`.
        others : dict, optional
            The name and matrix of each dataset to test the modules in, as in `preservation`.
        """
        work, seed = self._contents.work, self._contents.origin.config["seed"]
        further: dict[str, Any] = {}
        if gene_sets is not None:
            further["enrich_modules"] = partial(self._enrichment(gene_sets).output, work.modules)
        if others is not None:
            if not isinstance(others, Mapping):
                raise InputError('save: others is a dict of names and matrices, such as {"second": frame}.')
            matrices = [(str(name), on_log_scale(as_frame(other))[0]) for name, other in others.items()]
            further["compare_modules"] = partial(preservation_output, work.modules, work.adjusted, matrices, seed)
        return self._save(folder, dataset, further)

    @property
    def _modules(self) -> Run:
        return self._contents.work.modules[self._level]

    def _enrichment(self, gene_sets: Any) -> Enrichment:
        data = self._contents.work.adjusted
        return Enrichment(data, *as_gene_sets(gene_sets, partial(count_matches, data)))

    def _overview(self) -> tuple[pd.DataFrame, str]:
        footer = "See .labels, .members, .clusters and .eigengenes; and .enrichment(), .figure() and .save()."
        return self.clusters.filter(["cluster", "label", "size", "stability", "grade", "merge_with", "hubs"]), footer

    def _drafts(self, name: str | None = None) -> dict[str, "Draft"]:
        from clustrobust.report.figures.modules import module_figures

        work = self._contents.work
        tables = self._tables("clusters", "eigengenes", "traits") | {"candidates": self.candidates}
        profiles, conditions = module_profiles(self._modules, work.adjusted), work.scores.adjustment.conditions
        return module_figures(self._contents.origin.dataset, tables, profiles, conditions, work.traits)

    def _draw(self, folder: SavedFolder) -> None:
        from clustrobust.report.figures.modules import write_module_pages

        super()._draw(folder)
        profiles = module_profiles(self._modules, self._contents.work.adjusted)
        write_module_pages(folder.results / "modules.pdf", self.clusters, profiles, folder.dataset)
