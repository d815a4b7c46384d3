"""What `clustrobust.choose` and `clustrobust.grade` return for genes."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from clustrobust.api._arguments import as_constraints, as_gene_sets, as_new_samples, as_sample_table
from clustrobust.api._clustering import one_thread
from clustrobust.api._display import Display, warned
from clustrobust.data.dataframe import as_frame, on_log_scale
from clustrobust.data.expression import Expression
from clustrobust.errors import InputError
from clustrobust.io.given_clusters import GivenClusters
from clustrobust.io.sample_table import Traits
from clustrobust.runs import UNCLUSTERED
from clustrobust.selection.constraints import Constraints
from clustrobust.selection.genes.answer import Answer, module_profiles
from clustrobust.selection.genes.enrichment import Enrichment, count_matches
from clustrobust.selection.genes.preservation import FEWEST_SHARED, preservation
from clustrobust.selection.genes.steps import Scores
from clustrobust.selection.genes.summary import explanation, headline, warnings_of
from clustrobust.selection.genes.traits import associate
from clustrobust.selection.genes.verdict import Evidence
from clustrobust.selection.prediction import project_modules


@dataclass(frozen=True, eq=False)
class ScoredCandidates:
    """The scores and the verdict, which `Choice.take` reuses."""

    index: pd.Index
    data: Expression
    traits: Traits
    scores: Scores
    evidence: Evidence
    record: Mapping[str, Any]  # of the data's preparation, if there is one

    def choice(self, constraints: Constraints, given: GivenClusters | None = None) -> "Choice":
        with one_thread():
            answer = (
                self.scores.graded(given, self.evidence) if given else self.scores.answer(self.evidence, constraints)
            )
        return Choice(self, answer)


class Choice:
    """Gene modules, from `choose` or `grade`. They are numbered from 1, largest first, as in the result files.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    algorithm, run : str or None
        The candidate that the modules come from; None if there are none.
    method : {"consensus", "single run", "components", "given"} or None
        Whether the modules are that candidate's consensus over resamples, its run on all samples, components, or yours.
    labels : Series
        Each gene's module, or -1 for none. A gene in several has the one whose eigengene it follows most closely.
    members, clusters, eigengenes, candidates : DataFrame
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
    """

    def __init__(self, scored: ScoredCandidates, answer: Answer, level: str = "chosen") -> None:
        self._scored, self._answer, self._level = scored, answer, level
        tables, row, scores = answer.levels[level], answer.row(level), scored.scores
        self._modules = tables.modules

        self.verdict, self.algorithm, self.run = answer.verdict, row.get("algorithm"), row.get("run")
        self.method = row.get("method")
        # The genes that `read` filtered out come last, and have no names here.
        members = tables.members[tables.members.index < len(scored.index)]
        labels = members["cluster"][~members.index.duplicated()].to_numpy(int, na_value=UNCLUSTERED)
        self.labels = pd.Series(labels, scored.index, name="cluster")
        self.members = members.assign(item=scored.index[members.index].to_numpy()).reset_index(drop=True)
        self.clusters, self.eigengenes = tables.clusters, tables.eigengenes.set_index("sample")
        self.candidates = answer.candidates
        self.notes = [f"{name} has no result: {reason}" for name, _, reason in scores.unscored] + scores.notes
        self.warnings = warnings_of(answer, scores.adjustment)
        self.folds = pd.Series(dict(zip(scored.data.samples, scores.folds.folds, strict=False)), dtype=int) + 1
        self.coarser, self.finer = self._other_level("coarser"), self._other_level("finer")
        self.components = self._other_level("components")

    def take(self, candidate: str | None = None, **limits: int) -> "Choice":
        """Pick again among the same candidates. Nothing is scored again, but stability is measured for the new pick.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. It gives that single run in place
        of a consensus. `min_modules` and `max_modules` rule candidates out. `min_size` and `max_size` drop modules,
        which then do not count towards any score.
        """
        return warned(self._scored.choice(as_constraints({"take": candidate, **limits})))

    def enrichment(self, gene_sets: Any) -> pd.DataFrame:
        """Test each module for enrichment in each gene set of a file (GMT, GMX, GAF or a table) or a dict.

        The table's `attrs["note"]` says how many genes matched.
        """
        data = self._scored.data
        enrichment = Enrichment(data, *as_gene_sets(gene_sets, partial(count_matches, data)))
        table = enrichment.test(self._modules)
        table.attrs["note"] = enrichment.note
        return table

    def traits(self, sample_table: Any = None) -> pd.DataFrame:
        """Test each eigengene against each column of a sample table, by default the one given to `choose`."""
        rows = None if sample_table is None else as_sample_table(sample_table).rows_for(self._scored.data.samples)
        traits = rows.traits if rows else self._scored.traits
        if not traits:
            raise InputError("traits: there is no sample table. Give one, with a row for each sample.")
        table, notes = associate(self.eigengenes.to_numpy().T, traits)
        table.attrs["note"] = " ".join(rows.notes + notes if rows else notes)
        return table

    def preservation(self, other: Any) -> pd.DataFrame:
        """Test whether each module is also co-expressed in another matrix, whose index has the same genes.

        The table's `attrs["note"]` says how the genes were matched, unless their ids are equal.
        """
        data, seed = self._scored.data, next(iter(self._scored.scores.clusterers.values())).seed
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
        data, record, adjustment = self._scored.data, self._scored.record, self._scored.scores.adjustment
        with one_thread():
            samples = as_new_samples(new, data, record)
            table, notes = project_modules(
                data, record, self._modules, samples, with_offsets=adjustment.has_removed_offsets
            )
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return table

    def profiles(self, cluster: int) -> pd.DataFrame:
        """One module's standardised genes, for `plot.module_heat_map` and `plot.module_profile`."""
        if cluster not in self.clusters["cluster"].tolist():
            raise InputError(
                f"profiles: there is no module {cluster!r}. The modules are numbered from 1 to {len(self.clusters)}."
            )
        return module_profiles(self._modules, self._scored.data)[cluster - 1]

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _other_level(self, level: str) -> "Choice | None":
        if self._level != "chosen" or level not in self._answer.levels:
            return None
        return Choice(self._scored, self._answer, level)

    def _display(self) -> Display:
        footer = "See .labels, .members, .clusters, .eigengenes and .candidates; and .enrichment(gene_sets)."
        table = self.clusters.filter(["cluster", "label", "size", "stability", "merge_with", "hubs"])
        if self._level != "chosen":
            title = f"The {self._level} level, from {self._answer.row(self._level)['source']}"
            return Display(title, [], table, footer)
        lines = list(explanation(self._answer, self._scored.scores.folds, self._scored.scores.adjustment))
        return Display(f"Choice: {headline(self._answer)}", lines, table, footer)
