"""Making the modules of each level, and measuring their stability.

A *level* is one of the clusterings that are reported: the chosen one, a coarser one, a finer one, and for a large
compendium its independent components. By default the first three are consensus modules. With `--take`, each is a
single run.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.errors import InputError
from clustrobust.runs import Run
from clustrobust.selection.constraints import MIN_MODULE_SIZE, Constraints
from clustrobust.selection.genes.candidates import Candidate, Clusterer
from clustrobust.selection.genes.components import component_count, independent_components
from clustrobust.selection.genes.consensus import SCALES, Ensemble, NoiseTest, consensus_modules
from clustrobust.selection.genes.folds import Folds
from clustrobust.selection.genes.modules import members_of, modules_of, patterns_of
from clustrobust.selection.genes.stability import (
    Rerun,
    Stability,
    cluster_resamples,
    module_stability,
    neighbouring_runs,
    predicting_reruns,
)
from clustrobust.selection.resampling import Progress
from clustrobust.selection.verdicts import DISSOLVED, NOT_GIVEN_REASON, numbered

MANY_GENES = 10_000  # above this, half as many resamples are used, to save time
FOR_CONSENSUS, FOR_STABILITY = 40, 20  # resamples
LEFTOVER_COHERENCE = 2 / 3  # of the variance that a typical module's eigengene explains

OUTSIDE_LIMITS = "its module is outside the limits on size"


@dataclass(frozen=True, eq=False)
class Modules:
    """One level's modules, over the genes that were clustered."""

    run: Run
    reasons: Sequence[str]  # for each gene, the one to give if it is in no module
    resampled: Sequence[Rerun] = ()  # what stability is measured against
    neighbours: Sequence[Rerun] = ()  # and `setting_stability`

    @property
    def stability(self) -> Stability:
        return module_stability(self.run, self.resampled)

    @property
    def setting_stability(self) -> Floats:
        return module_stability(self.run, self.neighbours).stability

    def within(self, constraints: Constraints) -> "Modules":
        """Only the modules whose size is allowed."""
        reasons = np.array(self.reasons, object)
        reasons[self.run.items] = OUTSIDE_LIMITS
        run = modules_of(self.run, constraints.min_size, constraints.max_size)
        return replace(self, run=run, reasons=reasons.tolist())

    def in_input_order(self, order: Ints) -> "Modules":
        """For modules of genes that were taken in that `order`."""

        def restored(reruns: Sequence[Rerun]) -> list[Rerun]:
            return [Rerun(_renamed(rerun.run, order)) for rerun in reruns]

        reasons = [self.reasons[place] for place in np.argsort(order)]
        return Modules(_renamed(self.run, order), reasons, restored(self.resampled), restored(self.neighbours))


def draw_resamples(folds: Folds, clusterer: Clusterer) -> tuple[list[Ints], list[Ints]]:
    """The resamples that make the modules, and other ones that test them. Both are empty with too few samples."""
    divisor = 2 if len(clusterer.data.rows) > MANY_GENES else 1
    resamples = folds.resamples((FOR_CONSENSUS + FOR_STABILITY) // divisor, clusterer.seed)
    return resamples[FOR_STABILITY // divisor :], resamples[: FOR_STABILITY // divisor]


def consensus_levels(
    base: Candidate, candidates: Sequence[Candidate], clusterer: Clusterer, folds: Folds, progress: Progress
) -> dict[str, Modules]:
    """The consensus of the `base` candidate at each scale; or nothing, if it cannot cluster the resamples."""
    order = clusterer.canonical_order
    clusterer = clusterer.in_canonical_order()
    for_consensus, for_stability = draw_resamples(folds, clusterer)
    resamples = [*for_stability, *for_consensus]
    by_resample = cluster_resamples(base.algorithm, clusterer.restricted_to([base.run]), resamples, progress)
    parts = by_resample[len(for_stability) :], by_resample[: len(for_stability)]
    making, testing = ([run for runs in part for run in runs] for part in parts)
    if 2 * len(making) <= len(for_consensus):
        return {}

    progress("finding the consensus")
    matrix, nearby = clusterer.data.matrix, []
    for neighbour in neighbouring_runs(base, candidates):  # again, since that run depends on the order of the input
        nearby += clusterer.restricted_to([neighbour.run]).cluster(np.arange(matrix.shape[1])).runs
    ensemble, resampled, neighbours = (Ensemble(runs, matrix) for runs in (making, testing, nearby))
    noise = _noise_test(matrix, clusterer, folds)
    levels = {}
    for level, (run, reasons) in consensus_modules(ensemble, noise).items():
        reruns = (list(map(Rerun, others.pooled_runs(run))) for others in (resampled, neighbours))
        levels[level] = Modules(run, reasons, *reruns).in_input_order(order)
    return levels


class GivenModules(NamedTuple):
    modules: Modules
    names: list[str]  # the user's
    partners: Ints  # for each module, the one to merge it with, or -1
    notes: list[str]


def given_modules(
    labels: Sequence[str],
    base: Candidate,
    candidates: Sequence[Candidate],
    clusterer: Clusterer,
    folds: Folds,
    progress: Progress,
) -> GivenModules:
    """The user's modules, measured as the `base` candidate's consensus is, and to be merged if it would merge them.

    `labels` has a name, or a blank, for each gene that was clustered.
    """
    labels, notes = _without_leftovers(labels, clusterer.data.matrix)
    numbers, names = numbered(labels)
    run, order = modules_of(Run.from_labels("", numbers), min_size=2), clusterer.canonical_order
    if len(run.sizes) == 0:
        raise InputError("--clusters: no module has two genes among those that passed filtering.")
    names = [names[numbers[genes[0]]] for genes in members_of(run)]
    reasons = np.where(numbers < 0, NOT_GIVEN_REASON, "its module has no other gene")[order]

    # A module of an unsigned network also has genes that fall as it rises, which would cancel out in its profile.
    patterns, signs = patterns_of(run, clusterer.data.matrix), np.ones((len(numbers), 1))
    signs[run.items, 0] = patterns.signs
    matrix = (signs * clusterer.data.matrix)[order]
    clusterer, run = clusterer.in_canonical_order().restricted_to([base.run]), _renamed(run, np.argsort(order))
    by_resample = cluster_resamples(base.algorithm, clusterer, draw_resamples(folds, clusterer)[1], progress)
    nearby = [_renamed(rerun.run, np.argsort(order)) for rerun in neighbouring_runs(base, candidates)]

    # A consensus has no gene that follows its module no better than noise. Here, such a gene never comes back.
    is_noise = (run.labels >= 0) & ~_noise_test(matrix, clusterer, folds).passed(run.labels)

    def reruns(runs: Sequence[Run]) -> list[Rerun]:
        pooled = map(members_of, Ensemble(runs, matrix).pooled_runs(run))
        kept = ([genes[~is_noise[genes]] for genes in pools] for pools in pooled)
        return [Rerun(Run.from_clusters("", len(matrix), [genes for genes in pools if len(genes)])) for pools in kept]

    modules = Modules(run, reasons.tolist(), reruns([run for runs in by_resample for run in runs]), reruns(nearby))
    correlations = patterns.eigengenes @ patterns.eigengenes.T / (matrix.shape[1] - 1)
    np.fill_diagonal(correlations, 0)
    partners = np.where(correlations.max(axis=1) > SCALES["chosen"].same_profile, correlations.argmax(axis=1), -1)
    return GivenModules(modules.in_input_order(order), names, partners, notes)


def _without_leftovers(labels: Sequence[str], matrix: Floats) -> tuple[Sequence[str], list[str]]:
    """WGCNA calls its unassigned genes 0, whereas scikit-learn's 0 is a cluster. The genes' coherence tells which."""
    numbers, names = numbered(labels)
    if "0" not in names or len(names) < 2:
        return labels, []
    run, zero = Run.from_labels("", numbers), names.index("0")
    coherence = np.bincount(run.clusters, patterns_of(run, matrix).correlations ** 2) / run.sizes
    if coherence[zero] >= LEFTOVER_COHERENCE * np.median(np.delete(coherence, zero)):
        return labels, []
    note = (
        f"The {run.sizes[zero]:,} genes labelled 0 were taken as unassigned, as in WGCNA, because they have little in "
        "common. To grade them as a module, give them another label."
    )
    return ["" if label == "0" else label for label in labels], [note]


def _noise_test(matrix: Floats, clusterer: Clusterer, folds: Folds) -> NoiseTest:
    batch_effects = clusterer.removed_batches.effect_count if clusterer.removed_batches else 0
    return NoiseTest.of(matrix, folds.units, batch_effects)


def single_runs(
    picked: Mapping[str, Candidate],
    candidates: Sequence[Candidate],
    clusterers: Mapping[str, Clusterer],
    folds: Folds,
    progress: Progress,
) -> dict[str, Modules]:
    """The run on all samples of each level's candidate."""
    reruns: dict[str, list[Rerun]] = {}
    for algorithm in dict.fromkeys(candidate.algorithm for candidate in picked.values()):
        runs = [candidate.run for candidate in picked.values() if candidate.algorithm == algorithm]
        clusterer = clusterers[algorithm].restricted_to(runs)  # together, as they may share work such as a tree
        for rerun in predicting_reruns(algorithm, clusterer, draw_resamples(folds, clusterer)[1], progress):
            reruns.setdefault(f"{algorithm}:{rerun.run.name}", []).append(rerun)

    def modules(candidate: Candidate) -> Modules:
        reasons = np.full(candidate.run.item_count, "the algorithm put it in no cluster", object)
        reasons[candidate.run.items] = f"its cluster has fewer than {MIN_MODULE_SIZE} genes"
        neighbours = neighbouring_runs(candidate, candidates)
        return Modules(modules_of(candidate.run), reasons.tolist(), reruns.get(candidate.name, []), neighbours)

    return {level: modules(candidate) for level, candidate in picked.items()}


def component_level(clusterer: Clusterer, folds: Folds, progress: Progress) -> Modules | None:
    """The independent components that at least partly come back in the resamples; None for a small dataset."""
    if not component_count(clusterer.data.matrix):
        return None
    progress("finding independent components")
    matrix = clusterer.in_canonical_order().data.matrix
    for_consensus, for_stability = draw_resamples(folds, clusterer)
    for_weights = for_consensus[: len(for_stability)]
    run, others = independent_components(matrix, for_weights, for_stability, clusterer.seed, clusterer.threads)
    reruns = list(map(Rerun, others))
    stabilities = module_stability(run, reruns).stability
    kept = [genes for genes, stability in zip(members_of(run), stabilities, strict=True) if stability >= DISSOLVED]
    reasons = ["it stands out on no component that comes back in the resamples"] * len(matrix)
    return Modules(Run.from_clusters("", len(matrix), kept), reasons, reruns).in_input_order(clusterer.canonical_order)


def _renamed(run: Run, names: Ints) -> Run:
    """The same clusters, with gene `i` called `names[i]`."""
    return Run.from_clusters(run.name, run.item_count, [names[genes] for genes in members_of(run)])
