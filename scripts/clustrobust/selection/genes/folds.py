"""Dividing the samples into cross-validation folds, and drawing bootstrap resamples of them."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.sparse.csgraph import connected_components

from clustrobust._utils.arrays import Ints
from clustrobust._utils.text import counted
from clustrobust.data.expression import FEWEST_SHARED_SAMPLES, Expression
from clustrobust.data.sample_effects import DUPLICATE_CORRELATION, near_duplicates
from clustrobust.io.conditions import Conditions
from clustrobust.parallel import generator

FOLDS = 3
FEWEST_TO_CLUSTER = 4  # samples
FEWEST_UNITS = 4  # to hold out; of three conditions, any two give a single contrast, which predicts little
ENOUGH_UNITS = 6  # for the units to be treated as a random sample of the possible conditions


@dataclass(frozen=True)
class Folds:
    """A *unit* is a group of samples that are not independent: replicates or near-duplicates, or else one sample."""

    units: list[int]  # for each sample
    folds: list[int]  # for each sample; empty if there are too few samples to hold any out
    note: str  # for the summary

    def splits(self) -> list[tuple[Ints, Ints]]:
        """For each fold, the training samples to cluster and the test samples to predict."""
        folds = np.array(self.folds)
        return [(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)) for fold in sorted(set(self.folds))]

    def resamples(self, count: int, seed: int) -> list[Ints]:
        """`count` draws with replacement, each of which leaves out some samples; or none, if there are too few."""
        rng, sample_count = generator(seed, "resamples"), len(self.units)
        draws = (self._draw(rng) for _ in range(20 * count))
        return list(islice((draw for draw in draws if FEWEST_SHARED_SAMPLES <= len(set(draw)) < sample_count), count))

    def _draw(self, rng: np.random.Generator) -> Ints:
        """Every replicated condition is in every draw, or a module that responds to only one could not come back."""
        units = [np.flatnonzero(np.equal(self.units, unit)) for unit in range(max(self.units) + 1)]
        replicated = {number: samples for number, samples in enumerate(units) if len(samples) > 1}
        if len(units) >= ENOUGH_UNITS:
            drawn = rng.integers(len(units), size=len(units))
            parts = [units[number] for number in drawn]
            parts += [rng.choice(samples, 1) for number, samples in replicated.items() if number not in drawn]
        else:
            singles = np.array([samples[0] for samples in units if len(samples) == 1], int)
            parts = [rng.choice(samples, len(samples)) for samples in [*replicated.values(), singles]]
        return np.sort(np.concatenate(parts))


def plan_folds(data: Expression, conditions: Conditions, seed: int) -> Folds:
    """Keep replicates and near-duplicates within one fold, as far as that leaves enough samples to cluster.

    If the conditions are too few for that, whole batches are held out, such as the donors of a paired design.
    """
    sample_count = len(conditions.of_samples)
    singles = list(range(sample_count))
    replicates = _numbered([name or sample for sample, name in enumerate(conditions.of_samples)])
    duplicates = _numbered(near_duplicates(data.matrix).tolist())
    units = _joined(replicates, duplicates)
    batches = _numbered(next(iter(conditions.batches.values()), [""] * sample_count))
    options = [(units, FEWEST_UNITS), (replicates, FEWEST_UNITS), (batches, FOLDS), (duplicates, FEWEST_UNITS)]
    possible = (groups for groups, fewest in options if max(groups) + 1 >= fewest and _assign_folds(groups, seed))
    together = next(possible, singles)
    folds = _assign_folds(together, seed)
    if folds:
        sentences = [
            f"For scoring, the {sample_count} samples were divided into {FOLDS} folds, and each was held out in turn.",
            _describe_replicates(conditions, replicates, duplicates, together),
            _describe_duplicates(data, replicates, duplicates, together),
            "Each batch stayed in the same fold." if together is batches else "",
        ]
    else:
        sentences = [
            f"With only {sample_count} samples, none could be held out. Instead, each candidate was scored on the "
            "samples that it clustered, and its score on shuffled data was subtracted. That is much weaker evidence."
        ]
    return Folds(units, folds, " ".join(filter(None, [*sentences, *conditions.notes])))


def _describe_replicates(
    conditions: Conditions, replicates: list[int], duplicates: list[int], together: list[int]
) -> str:
    count = max(replicates) + 1
    if count == len(replicates):
        reason = conditions.no_replicates or "If some are replicates, say so in a --sample-table."
        others = "Apart from near-duplicates, the" if together == duplicates != replicates else "The"
        return f"{others} samples were treated as independent. {reason}"
    if _joined(replicates, together) != together:
        return (
            f"Replicates had to be split between folds, because the conditions ({conditions.source}) are too few or "
            "too unequal in size. The score therefore applies to these conditions, and not to new ones."
        )
    text = f"Replicates stayed in the same fold ({count} conditions, {conditions.source})."
    if count < 2 * FOLDS:
        text += (
            " With so few conditions the test is strict. If the modules only need to predict new replicates, and not "
            "new conditions, give --condition none."
        )
    return text


def _describe_duplicates(data: Expression, replicates: list[int], duplicates: list[int], together: list[int]) -> str:
    """Only the near-duplicates that are not replicates of one condition are news to the user."""
    groups = [np.flatnonzero(np.equal(duplicates, number)) for number in range(max(duplicates) + 1)]
    groups = [group for group in groups if len(set(np.take(replicates, group))) > 1]
    if not groups:
        return ""
    first, second = (data.samples[sample] for sample in groups[0][[0, -1]])
    found = (
        f"{counted(sum(map(len, groups)), 'sample')} are near-duplicates of others, such as {first!r} and {second!r} "
        f"(correlation over {DUPLICATE_CORRELATION} across standardised genes)"
    )
    if _joined(duplicates, together) == together:
        return f"{found}, and stayed in the same fold."
    return f"{found}, but they form too few groups to stay in the same fold."


def _numbered(groups: Sequence[Hashable]) -> list[int]:
    """From 0, in the order in which the groups first appear."""
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(group, len(numbers)) for group in groups]


def _joined(first: list[int], second: list[int]) -> list[int]:
    """The smallest groups that split no group of either kind."""
    return _numbered(connected_components(np.equal.outer(first, first) | np.equal.outer(second, second))[1].tolist())


def _assign_folds(units: Sequence[int], seed: int) -> list[int]:
    """Each sample's fold, or an empty list if a fold would be empty or would leave too few samples to cluster.

    The units are taken from the largest down, and each joins the fold that is smallest so far.
    """
    sizes = np.bincount(units)
    shuffled = generator(seed, "folds").permutation(len(sizes))
    fold_of, fold_sizes = np.empty(len(sizes), int), np.zeros(FOLDS, int)
    for unit in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[unit] = fold_sizes.argmin()
        fold_sizes[fold_of[unit]] += sizes[unit]
    if not fold_sizes.all() or len(units) - fold_sizes.max() < FEWEST_TO_CLUSTER:
        return []
    return fold_of[units].tolist()
