"""From prepared genes x samples to the samples x genes that are clustered."""

from collections import Counter

import numpy as np

from clustrobust.data.expression import Expression
from clustrobust.data.notes import listing
from clustrobust.data.rows import fill_gaps
from clustrobust.errors import InputError, TooLargeError

VARIABLE_GENES = 2000
FEWEST_SAMPLES, MOST_SAMPLES = 10, 3000


def sample_points(genes: Expression, keep_all: bool) -> tuple[Expression, str]:
    """The most variable genes, centred and turned; and that in words. `keep_all` is for genes that were picked."""
    if repeated := [name for name, count in Counter(genes.samples).items() if count > 1]:
        raise InputError(f"Samples share a name: {listing(repeated)}. Give each column a name of its own.")
    variances = np.nanvar(genes.matrix, axis=1, ddof=1)
    if keep_all or len(variances) <= VARIABLE_GENES:
        matrix, start = genes.matrix, f"all {len(variances):,} usable genes"
    elif np.allclose(variances, variances[0], rtol=0.01):
        matrix, start = genes.matrix, f"all {len(variances):,} usable genes, since they were scaled to one variance"
    else:
        matrix = genes.matrix[np.sort(np.argsort(-variances, kind="stable")[:VARIABLE_GENES])]
        start = f"the {VARIABLE_GENES:,} most variable of {len(variances):,} usable genes"
    is_measured = np.isnan(matrix).mean(axis=0) <= 0.5
    _check_count(int(is_measured.sum()), len(is_measured))
    matrix = matrix[:, is_measured]
    matrix = matrix[~np.isnan(matrix).all(axis=1)]
    if gaps := np.count_nonzero(np.isnan(matrix)):
        start += f", with their means in {gaps:,} gaps"
    matrix = fill_gaps(matrix)
    points = np.ascontiguousarray((matrix - matrix.mean(axis=1, keepdims=True)).T)
    set_aside = {"most of its values are missing": np.flatnonzero(~is_measured).tolist()}
    blank = [""] * len(genes.samples)
    return Expression(genes.samples, blank, [], np.flatnonzero(is_measured), points, 3, set_aside), start


def _check_count(usable: int, total: int) -> None:
    if usable < FEWEST_SAMPLES:
        others = f" (the other {total - usable} have mostly gaps)" * (usable < total)
        raise InputError(
            f"Too few samples to resample: {usable}{others}, and at least {FEWEST_SAMPLES} are needed. If the file has "
            "samples in rows, give --transpose."
        )
    if usable > MOST_SAMPLES:
        raise TooLargeError(
            f"{usable:,} samples, and the limit is {MOST_SAMPLES:,}, as every pair is compared. Give --items cells, "
            "which has no such limit, or pick some with --samples."
        )
