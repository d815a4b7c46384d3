"""What `clustrobust.choose` returns for genes."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from clustrobust.api.annotations import as_gene_sets, as_sample_table
from clustrobust.api.arguments import as_wishes
from clustrobust.api.clustering import one_thread
from clustrobust.api.display import Display
from clustrobust.choice.genes.answer import Answer
from clustrobust.choice.genes.enrichment import Enrichment
from clustrobust.choice.genes.level import module_profiles
from clustrobust.choice.genes.preservation import FEWEST_SHARED, preservation
from clustrobust.choice.genes.recipe import Scores
from clustrobust.choice.genes.structure import Evidence
from clustrobust.choice.genes.traits import associate
from clustrobust.choice.genes.wording import explanation, headline
from clustrobust.choice.wishes import Wishes
from clustrobust.data.expression import Expression
from clustrobust.data.frame import as_expression, as_frame
from clustrobust.data.sample_table import Traits
from clustrobust.errors import InputError
from clustrobust.runs import UNCLUSTERED


@dataclass(frozen=True, eq=False)
class Contest:
    """All that was computed before anything was picked."""

    index: pd.Index
    data: Expression
    traits: Traits
    scores: Scores
    evidence: Evidence

    def choice(self, wishes: Wishes) -> "Choice":
        with one_thread():
            return Choice(self, self.scores.answer(self.evidence, wishes))


class Choice:
    """Gene modules, from `choose`. Modules count from 1, the largest first, as in the workflow's files.

    Attributes
    ----------
    verdict : {"clusters", "no structure"}
    algorithm, run : str or None
        Where the modules come from; None if there are none.
    labels : Series
        Each gene's module, or -1. A gene in several has the one whose eigengene it follows most closely.
    members, clusters, eigengenes, candidates : DataFrame
        The tables of those names in docs/choose.md.
    coarser, finer : Choice or None
        The levels beside the chosen one.
    folds : Series
        Each sample's fold, from 1; empty if none could be held out.
    notes : list of str
        What the algorithms remarked.
    """

    def __init__(self, contest: Contest, found: Answer, level: str = "chosen") -> None:
        self._contest, self._answer, self._level = contest, found, level
        own, row, genes = found.levels[level], found.row(level), len(contest.index)
        self._modules = own.modules
        self.verdict, self.algorithm, self.run = found.evidence.verdict, row.get("algorithm"), row.get("run")
        members = own.members[own.members.index < genes]  # not the nameless items that `read` set aside
        labels = members["cluster"][~members.index.duplicated()].to_numpy(int, na_value=UNCLUSTERED)
        self.labels = pd.Series(labels, contest.index, name="cluster")
        self.members = members.assign(item=contest.index[members.index].to_numpy()).reset_index(drop=True)
        self.clusters, self.eigengenes = own.clusters, own.eigengenes.set_index("sample")
        scores = contest.scores
        self.candidates = found.candidates
        self.notes = [f"{name} has no result: {reason}" for name, _, reason in scores.unscored] + scores.notes
        self.folds = pd.Series(dict(zip(contest.data.samples, scores.folds.folds, strict=False)), dtype=int) + 1
        self.coarser, self.finer = (
            Choice(contest, found, other) if level == "chosen" and other in found.levels else None
            for other in ("coarser", "finer")
        )

    def take(self, candidate: str | None = None, **limits: int) -> "Choice":
        """Pick again among the same candidates. Only the resamples of what is picked are clustered.

        `candidate` is "algorithm:run", as in `candidates`, or an algorithm alone. `min_modules` and `max_modules`
        rule candidates out. `min_size` and `max_size` drop modules, and their part of each candidate's score.
        """
        return self._contest.choice(as_wishes({"take": candidate, **limits}))

    def enrichment(self, gene_sets: Any) -> pd.DataFrame:
        """Test each module against each set of a GMT file or a dict. `attrs["note"]` says how many genes matched."""
        tester = Enrichment(self._contest.data, *as_gene_sets(gene_sets))
        table = tester.of(self._modules)
        table.attrs["note"] = tester.note
        return table

    def traits(self, sample_table: Any = None) -> pd.DataFrame:
        """Test each eigengene against each column of a table; by default, that which `choose` had."""
        samples = self._contest.data.samples
        traits = self._contest.traits if sample_table is None else as_sample_table(sample_table).of(samples)
        if not traits:
            raise InputError("traits: nothing is known of the samples. Give a table with a row for each.")
        table, notes = associate(self.eigengenes.to_numpy().T, traits)
        table.attrs["note"] = " ".join(notes)
        return table

    def preservation(self, other: Any) -> pd.DataFrame:
        """Test whether each module holds together in another matrix, whose index has the same genes."""
        data, seed = self._contest.data, next(iter(self._contest.scores.clusterers.values())).seed
        with one_thread():
            table = preservation(self._modules, data, as_expression(as_frame(other)), seed)
        if table is None:
            raise InputError(f"preservation: the two matrices share fewer than {FEWEST_SHARED} genes. Check their ids.")
        return table

    def profiles(self, cluster: int) -> pd.DataFrame:
        """One module's standardised genes, for `plot.module_heat_map` and `plot.module_profile`."""
        if cluster not in self.clusters["cluster"].tolist():
            raise InputError(f"profiles: there is no module {cluster!r}. They count from 1 to {len(self.clusters)}.")
        return module_profiles(self._modules, self._contest.data)[cluster - 1]

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> Display:
        footer = "See .labels, .members, .clusters, .eigengenes and .candidates; and .enrichment(gene_sets)."
        table = self.clusters[["cluster", "size", "stability", "hubs"]]
        if self._level != "chosen":
            return Display(f"The {self._level} level, from {self.algorithm}:{self.run}", [], table, footer)
        lines = list(explanation(self._answer, self._contest.scores.folds))
        return Display(f"Choice: {headline(self._answer)}", lines, table, footer)
