"""How well a clustering's modules predict their genes in samples that it has not seen."""

import numpy as np

from clustrobust.arrays import Bools, Floats, Ints
from clustrobust.choice.genes.modules import loadings, members_of
from clustrobust.runs import Run


class Prediction:
    """Genes are centred on their means in the `seen` samples. A gap predicts nothing, and is not predicted."""

    def __init__(self, matrix: Floats, seen: Ints, unseen: Ints) -> None:
        counts = np.count_nonzero(~np.isnan(matrix[:, seen]), axis=1)
        centred = matrix - (np.nansum(matrix[:, seen], axis=1) / np.maximum(counts, 1))[:, None]
        self._seen, self._unseen = (np.nan_to_num(centred[:, samples]) for samples in (seen, unseen))
        self._is_seen, self._is_unseen = (~np.isnan(centred[:, samples]) for samples in (seen, unseen))
        self._total = float(np.sum(self._unseen**2)) or 1.0

    def gains(self, modules: Run) -> Floats:
        """Three rows: each module's size, its gain, and the variance of that gain if genes were independent.

        A gain is the fall in squared error, as a share of all genes' sum of squares, so the gains add up to the score.
        """
        predictor, *by_gene = self._by_gene(modules)
        gains, variances = (np.bincount(predictor, each, len(modules.sizes) + 1)[1:] for each in by_gene)
        return np.array([modules.sizes, gains / self._total, variances / self._total**2])

    def predicted(self, modules: Run) -> Bools:
        """Which genes their module predicts better than their own mean does."""
        return self._by_gene(modules)[1] > 0

    def _by_gene(self, modules: Run) -> tuple[Ints, Floats, Floats]:
        """The module that predicts each gene, counted from 1; the fall in its squared error; and that fall's variance.

        A gene is predicted by the signed sum of its module's other genes, times a slope from the seen samples.
        A gene in several modules takes the one that fits it best there. Costs O(genes x samples^2).
        """
        best_fit, gain, variance = np.zeros((3, modules.item_count))
        predictor = np.zeros(modules.item_count, int)
        for number, genes in enumerate(members_of(modules), 1):
            seen, unseen = self._seen[genes], self._unseen[genes]
            signs = np.sign(loadings(seen))
            others = _sums_of_others(seen, signs) * self._is_seen[genes]
            products = np.sum(seen * others, axis=1)
            slopes = products / np.maximum(np.sum(others**2, axis=1), np.finfo(float).eps)
            predicted = slopes[:, None] * _sums_of_others(unseen, signs) * self._is_unseen[genes]
            better = slopes * products > best_fit[genes]
            taken = genes[better]
            best_fit[taken], predictor[taken] = (slopes * products)[better], number
            gain[taken] = np.sum(predicted * (2 * unseen - predicted), axis=1)[better]
            # Twice the plain variance, since two genes predict each other.
            variance[taken] = 2 * np.sum((2 * predicted * unseen) ** 2, axis=1)[better]
        return predictor, gain, variance


def _sums_of_others(rows: Floats, signs: Floats) -> Floats:
    return signs @ rows - signs[:, None] * rows
