"""The genes that set each cluster apart from the rest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from clustrobust._utils.arrays import Floats, Ints
from clustrobust.data.expression import Expression
from clustrobust.data.missing import fill_missing
from clustrobust.data.normalize_cells import log_blocks
from clustrobust.data.prepare_cells import opened
from clustrobust.errors import InputError

MOST_MARKERS = 50  # of a cluster
COLUMNS = ("cluster", "gene", "symbol", "effect", "difference", "share_inside", "share_outside")


class Genes(NamedTuple):
    ids: Sequence[str]
    symbols: Sequence[str]
    blocks: Iterable[Any]  # all items x genes on a log scale, a few items at a time


def markers_of_samples(genes: Expression, levels: Mapping[str, Ints]) -> dict[str, pd.DataFrame]:
    """Among all usable genes, and not only those that were clustered on."""
    ids, symbols = ([names[row] for row in genes.rows] for names in (genes.items, genes.symbols))
    return find_markers(Genes(ids, symbols, [fill_missing(genes.matrix).T]), levels)


def markers_of_cells(
    source: Any, options: Mapping[str, Any], record: Mapping[str, Any], levels: Mapping[str, Ints]
) -> dict[str, pd.DataFrame]:
    """`record` is that of `prepare_cells(source, options)`. A file that has only an embedding has no markers."""
    if not record["cells"]["layer"] or all(labels.max() < 1 for labels in levels.values()):
        return {}
    with opened(source, options) as cells:
        if len(cells.barcodes) != record["items"]:
            raise InputError(f"{cells.place} has changed since its cells were clustered. Choose again.")
        layer = cells.layers[record["cells"]["layer"]]
        ids, symbols = ([names[gene] for gene in layer.genes] for names in (layer.ids, layer.symbols))
        return find_markers(Genes(ids, symbols, log_blocks(layer, record["cells"]["layer_scale"])), levels)


def find_markers(genes: Genes, levels: Mapping[str, Ints]) -> dict[str, pd.DataFrame]:
    """`levels` has labels for all items. There is no p-value, since the clusters were made from these same genes."""
    members = {level: _members(labels) for level, labels in levels.items() if labels.max() > 0}
    moments = {level: np.zeros((3, own.shape[1], len(genes.ids))) for level, own in members.items()}
    start, is_sparse = 0, False
    for block in genes.blocks:
        is_sparse, stop = issparse(block), start + block.shape[0]
        for at, values in enumerate((block, block * block, block > 0)):
            for level, own in members.items():
                moments[level][at] += own[start:stop].T @ values
        start = stop
    return {level: _markers(genes, moments[level], own.sum(axis=0), is_sparse) for level, own in members.items()}


def _members(labels: Ints) -> csr_array:
    items = np.flatnonzero(labels >= 0)
    return csr_array((np.ones(len(items)), (items, labels[items])), (len(labels), labels.max() + 1))


def _markers(genes: Genes, moments: Floats, sizes: Floats, with_shares: bool) -> pd.DataFrame:
    """The effect is Cohen's d: the difference of the means, over the root of the two variances' mean."""
    inside = moments / sizes[:, None]
    outside = (moments.sum(axis=1, keepdims=True) - moments) / (sizes.sum() - sizes)[:, None]
    differences = inside[0] - outside[0]
    variances = (inside[1] - inside[0] ** 2 + outside[1] - outside[0] ** 2) / 2
    effects = differences / np.sqrt(np.maximum(variances, 1e-12))
    rows = [
        (cluster + 1, genes.ids[gene], genes.symbols[gene], own[gene], differences[cluster, gene], *shares)
        for cluster, own in enumerate(effects)
        for gene in np.argsort(-own, kind="stable")[:MOST_MARKERS]
        for shares in [(inside[2, cluster, gene], outside[2, cluster, gene])]
        if differences[cluster, gene] > 1e-9
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table if with_shares else table.drop(columns=["share_inside", "share_outside"])


def marker_line(markers: pd.DataFrame, genes: int = 3, clusters: int = 12) -> str:
    names = markers["symbol"].where(markers["symbol"] != "", markers["gene"]).groupby(markers["cluster"])
    listed = [f"{cluster}: {', '.join(own.drop_duplicates()[:genes])}" for cluster, own in names]
    return "; ".join([*listed[:clusters], *["and more in markers.tsv"] * (len(listed) > clusters)]) + "."
