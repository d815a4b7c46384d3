"""Independent components of a large compendium, as a level of overlapping modules.

Each component gives every gene a weight, and the genes whose weights stand out on one side form a module. Genes are
centred but not standardised, unlike those of the `ica` candidates, because how far a gene responds marks a regulon.
"""

import warnings
from collections.abc import Sequence

import numpy as np

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.missing import fill_missing
from clustrobust.parallel import generator, ordered_map
from clustrobust.runs import Run
from clustrobust.selection.genes.modules import modules_of

FEWEST_SAMPLES = 60  # with fewer, components usually match known gene sets worse than clusters do
MOST_COMPONENTS = 100
GENES_PER_COMPONENT = 10  # at least
CUTOFF = 4  # a member's weight is this many robust standard deviations from the median weight,
SHARE_OF_LARGEST = 0.4  # and at least this share as far as the furthest gene's
MAD_TO_SD = 1.4826


def component_count(matrix: Floats) -> int:
    """How many components to look for; 0 if the dataset is too small."""
    genes, samples = matrix.shape
    return min(MOST_COMPONENTS, samples // 2, genes // GENES_PER_COMPONENT) if samples >= FEWEST_SAMPLES else 0


def independent_components(
    matrix: Floats, for_weights: Sequence[Ints], for_stability: Sequence[Ints], seed: int, threads: int
) -> tuple[Run, list[Run]]:
    """The modules, and those of each resample `for_stability`.

    Each component of all samples is averaged with the closest component of each resample `for_weights`.
    """
    from sklearn.decomposition import FastICA  # slow to import, and small datasets never need it
    from sklearn.exceptions import ConvergenceWarning

    filled, count = fill_missing(matrix), component_count(matrix)

    def weights_in(numbered: tuple[int, Ints]) -> Floats:
        """Genes x components, each of variance 1."""
        state = int(generator(seed, "components", numbered[0]).integers(2**31))
        return FastICA(whiten=False, random_state=state).fit_transform(_whitened(filled[:, numbered[1]], count))

    all_samples = np.arange(matrix.shape[1])
    # The last components are mostly noise, and never converge. They do not come back in the resamples either.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fits = ordered_map(weights_in, enumerate([all_samples, *for_weights, *for_stability]), threads)
        reference = next(fits)
        total = reference.copy()
        for _, weights in zip(for_weights, fits, strict=False):
            products = reference.T @ weights
            closest = np.abs(products).argmax(axis=1)
            total += weights[:, closest] * np.sign(products[np.arange(len(closest)), closest])
        return _modules(total), list(map(_modules, fits))


def _whitened(matrix: Floats, count: int) -> Floats:
    """The genes' scores on up to `count` principal components, each of variance 1."""
    centred = matrix - matrix.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    kept = np.flatnonzero(variances > 1e-9 * variances[-1])[-count:]
    scores = centred @ (axes[:, kept] / np.sqrt(variances[kept]))
    return (scores * np.sign(np.sum(scores**3, axis=0))).astype(np.float32)  # an axis has an arbitrary sign


def _modules(weights: Floats) -> Run:
    deviations = weights - np.median(weights, axis=0)
    distances = np.abs(deviations)
    least = np.maximum(CUTOFF * MAD_TO_SD * np.median(distances, axis=0), SHARE_OF_LARGEST * distances.max(axis=0))
    tails = np.hstack([deviations > least, deviations < -least])
    different = {tuple(np.flatnonzero(tail)) for tail in tails.T if tail.any()}
    return modules_of(Run.from_clusters("", len(weights), sorted(different)))
