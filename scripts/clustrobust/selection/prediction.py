"""Applying an answer to new samples: each one's cluster among the subtypes, or its eigengene for each module.

New samples are compared with the reference, the data that were clustered, one at a time. A sample's result therefore
does not depend on the others that come with it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clustrobust._utils.arrays import Bools, Floats, Ints
from clustrobust._utils.text import counted, has_or_have
from clustrobust.data.expression import Expression
from clustrobust.data.harmony import unit_length
from clustrobust.data.missing import fill_missing
from clustrobust.data.sample_effects import FEWEST_GENES
from clustrobust.errors import InputError
from clustrobust.io.notes import listing
from clustrobust.parallel import generator
from clustrobust.runs import Run
from clustrobust.selection.genes.modules import members_of, patterns_of
from clustrobust.selection.genes.preservation import shared_genes
from clustrobust.selection.points import Points, centred

LEAST_SHARED = 0.5  # of the reference's genes, or of a module's
RESAMPLES = 200
LEAST_RESEMBLANCE = 0.5  # of a typical member's correlation with its cluster
UNCERTAIN = 0.5  # a confidence below this is warned of
MOST_PATTERNS = 50  # principal components of the reference, which are not taken for offsets
FAR, SLOPE_MARGIN = 2.5, 0.15  # signs of another scale: the median gene's z-score, and the slope on the genes' levels


class Prediction(NamedTuple):
    table: pd.DataFrame  # a row for each new sample
    warnings: list[str]


def assign_samples(
    genes: Expression,
    record: Mapping[str, Any],
    points: Points,
    clusters: Ints,
    names: Sequence[str],
    new: Expression,
    seed: int,
) -> Prediction:
    """Each new sample goes to the cluster whose mean profile it correlates with most.

    `genes` and `record` are from the reference's preparation, and `clusters` has a label for each of its samples.
    `names` are the user's for the clusters, if they were given.
    """
    labels = clusters[points.data.rows]
    if labels.max() < 1:
        raise InputError("There are not two clusters to assign samples to. After `no structure`, --take gives some.")
    reference = replace(genes, rows=np.array(points.genes), matrix=points.data.matrix.T)
    values, warnings = _on_reference(reference, record, new, np.arange(len(reference.rows)))
    rows = []
    for sample in values.T:
        measured = np.flatnonzero(~np.isnan(sample))
        members, profile = points.data.matrix[:, measured], sample[None, measured]
        means = members.mean(axis=0)
        rows.append(_nearest_cluster(centred(members, means), labels, centred(profile, means)[0], seed))
    table = pd.DataFrame(rows, pd.Index(new.samples, name="sample"), ["cluster", "confidence", "correlation"])
    if names:
        table["label"] = [names[cluster - 1] for cluster in table["cluster"]]
    if len(uncertain := table.index[table["confidence"] < UNCERTAIN]):
        warnings.append(
            f"Of {counted(len(table), 'new sample')}, {len(uncertain):,} {has_or_have(len(uncertain))} a confidence "
            f"below {UNCERTAIN}: {listing(list(uncertain))}. Such samples lie between clusters, belong to none of "
            "them, or were measured or normalised differently."
        )
    return Prediction(table, warnings)


def _nearest_cluster(members: Floats, labels: Ints, profile: Floats, seed: int) -> tuple[int, float, float]:
    """The cluster, numbered from 1; the confidence; and the correlation with it.

    Confidence is how often the cluster stays the nearest when its members are drawn again, and is not too unlike the
    profile. It is too unlike if the correlation is under half of a typical member's with the rest of its cluster.
    """
    members, profile = unit_length(members), unit_length(profile[None])[0]
    random, correlations, resampled, typical = generator(seed, "assign"), [], [], []
    for cluster in range(labels.max() + 1):
        own = members[labels == cluster]
        total = own.sum(axis=0)
        weights = random.multinomial(len(own), np.full(len(own), 1 / len(own)), RESAMPLES)
        correlations.append(unit_length(total[None])[0] @ profile)
        resampled.append(unit_length(weights @ own) @ profile)
        typical.append(np.median(np.sum(own * unit_length(total - own), axis=1)))
    best = int(np.argmax(correlations))
    stays = (np.argmax(resampled, axis=0) == best) & (resampled[best] >= LEAST_RESEMBLANCE * typical[best])
    return best + 1, float(stays.mean()), float(correlations[best])


def project_modules(
    reference: Expression, record: Mapping[str, Any], modules: Run, new: Expression, *, with_offsets: bool
) -> Prediction:
    """Each module's eigengene in the new samples, on the scale that it has in the reference.

    `with_offsets` says that size factors or offsets were removed from the reference, and so must be here too.
    """
    if len(modules.sizes) == 0:
        raise InputError("There are no modules to compute eigengenes of. After `no structure`, --take gives some.")
    values, warnings = _on_reference(reference, record, new, np.unique(modules.items))
    deviations = values - np.nanmean(reference.matrix, axis=1, keepdims=True)
    spreads = fill_missing(reference.matrix).std(axis=1, ddof=1)
    if with_offsets and len(deviations) >= FEWEST_GENES:
        deviations -= _offsets(reference.matrix, deviations)
    sizes = np.ma.median(np.ma.masked_invalid(np.abs(deviations) / spreads[:, None]), axis=0)
    if len(far := np.flatnonzero((sizes > FAR) | _is_rescaled(reference.matrix, values))):
        warnings.append(
            f"These samples seem to be on another scale than the clustered ones, which distorts their eigengenes: "
            f"{listing([new.samples[at] for at in far])}. Normalise both alike, with the same base of the logarithm."
        )

    patterns, columns = patterns_of(modules, reference.matrix), {}
    for module, genes in enumerate(members_of(modules)):
        correlations = patterns.correlations[modules.clusters == module]
        scores = deviations[genes] / spreads[genes, None]
        is_measured = ~np.isnan(scores)
        weights = np.where(is_measured.mean(axis=0) >= LEAST_SHARED, correlations**2 @ is_measured, np.nan)
        columns[f"cluster_{module + 1}"] = correlations @ np.nan_to_num(scores) / weights
    table = pd.DataFrame(columns, pd.Index(new.samples, name="sample"))
    if len(blank := table.columns[table.isna().any()]):
        warnings.append(f"An eigengene is blank where most of its genes are missing, as in {listing(list(blank))}.")
    return Prediction(table, warnings)


def _offsets(reference: Floats, deviations: Floats) -> Floats:
    """What has been added to all genes of each new sample, beyond any pattern that the reference's samples have."""
    filled = fill_missing(reference)
    axes = np.linalg.svd(filled - filled.mean(axis=1, keepdims=True), full_matrices=False)[0]
    patterns = axes[:, : min(MOST_PATTERNS, reference.shape[1] - 1, len(reference) // 10)]
    design = np.column_stack([np.ones(len(reference)), patterns])
    return np.array([np.linalg.lstsq(design[~np.isnan(new)], new[~np.isnan(new)])[0][0] for new in deviations.T])


def _is_rescaled(reference: Floats, values: Floats) -> Bools:
    """Whether each new sample rises with the genes' mean levels more or less steeply than any of the reference's."""
    means = np.nanmean(reference, axis=1)
    if means.std() < np.nanstd(reference, axis=1).mean():  # as in ratios, whose levels say nothing
        return np.zeros(values.shape[1], bool)
    old, new = (
        np.array([np.polyfit(means[~np.isnan(sample)], sample[~np.isnan(sample)], 1)[0] for sample in matrix.T])
        for matrix in (fill_missing(reference), values)
    )
    return (new < old.min() - SLOPE_MARGIN) | (new > old.max() + SLOPE_MARGIN)


def _on_reference(
    reference: Expression, record: Mapping[str, Any], new: Expression, needed: Ints
) -> tuple[Floats, list[str]]:
    """The new samples' values for the rows of the reference's matrix, or NaN. Half of the `needed` rows must match."""
    if record.get("scale") == "rows":
        raise InputError(
            "The reference's genes were standardised with --scale rows, so new samples cannot be put on their scale. "
            "Run choose without it."
        )
    rows, new_rows, note = shared_genes(reference, new)
    if reference.items == new.items and len(new.rows) == len(new.items):  # which settles repeated ids
        rows, new_rows = np.arange(len(reference.rows)), reference.rows
    found, wanted = np.count_nonzero(np.isin(needed, rows)), len(needed)
    if found < LEAST_SHARED * wanted:
        ours = [reference.items[row] for row in reference.rows[:3]]
        raise InputError(
            f"The new samples have only {found:,} of the {wanted:,} genes that the clusters rest on, and at "
            f"least half are needed. The reference's genes have ids such as {listing(ours)}, and the new ones such as "
            f"{listing(new.items[:3])}. Use the same kind of id, with genes in rows."
        )
    values = np.full((len(reference.rows), len(new.samples)), np.nan)
    values[rows] = new.matrix[new_rows]
    if len(sparse := np.flatnonzero(np.mean(~np.isnan(values[needed]), axis=0) < LEAST_SHARED)):
        raise InputError(
            f"Over half of the {wanted:,} genes that the clusters rest on are missing in "
            f"{listing([new.samples[at] for at in sparse])}. Leave such samples out with --samples."
        )
    warnings = [note] if note else []
    if found < wanted:
        warnings.append(f"The new samples have {found:,} of the {wanted:,} genes that the clusters rest on.")
    return values, warnings
