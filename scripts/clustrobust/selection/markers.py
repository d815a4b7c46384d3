"""Marker genes: those that are more highly expressed in a cluster of samples or cells than outside it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from clustrobust._utils.arrays import Floats, Ints
from clustrobust._utils.text import listed
from clustrobust.data.expression import Expression
from clustrobust.data.missing import fill_missing
from clustrobust.data.normalize_cells import log_blocks
from clustrobust.data.prepare_cells import reopened
from clustrobust.selection.points import Points
from clustrobust.selection.stored import Output
from clustrobust.selection.verdicts import cluster_name

MOST_MARKERS = 50  # of a cluster
MARKERS_COMPARED, CLUSTERS_COMPARED = 5, 100  # the best markers' expression is also given in the other large clusters
GENES_NAMED, CLUSTERS_NAMED = 3, 12  # in the summary
COLUMNS = ("cluster", "gene", "symbol", "effect", "difference", "share_inside", "share_outside")


class Genes(NamedTuple):
    ids: Sequence[str]
    symbols: Sequence[str]
    blocks: Iterable[Any]  # all items x genes on a log scale, a few items at a time


class Markers(NamedTuple):
    markers: pd.DataFrame  # markers.tsv
    expression: pd.DataFrame  # marker_expression.tsv


def markers_of_samples(genes: Expression, points: Points, levels: Mapping[str, Ints]) -> dict[str, Markers]:
    """Markers are sought among all usable genes, and not only those that the samples were clustered on."""
    matrix = genes.matrix[:, points.data.rows]
    is_measured = ~np.isnan(matrix).all(axis=1)
    matrix = points.batch_model.without_batches(matrix[is_measured]) if points.removed_batches else matrix[is_measured]
    ids, symbols = ([names[row] for row in genes.rows[is_measured]] for names in (genes.items, genes.symbols))
    clustered = {level: labels[points.data.rows] for level, labels in levels.items()}
    return find_markers(Genes(ids, symbols, [fill_missing(matrix).T]), clustered)


def markers_of_cells(
    source: Any, options: Mapping[str, Any], record: Mapping[str, Any], levels: Mapping[str, Ints]
) -> dict[str, Markers]:
    """`record` is that of `prepare_cells(source, options)`. A file that has only an embedding has no markers."""
    if not record["cells"]["layer"] or all(labels.max() < 1 for labels in levels.values()):
        return {}
    with reopened(source, options, record) as (_, layer):
        ids, symbols = ([names[gene] for gene in layer.genes] for names in (layer.ids, layer.symbols))
        return find_markers(Genes(ids, symbols, log_blocks(layer, record["cells"]["layer_scale"])), levels)


def find_markers(genes: Genes, levels: Mapping[str, Ints]) -> dict[str, Markers]:
    """`levels` has labels for all items. There is no p-value, since the clusters were made from these same genes."""
    members = {level: _incidence(labels) for level, labels in levels.items() if labels.max() > 0}
    # For each cluster and gene: the sum of the values, the sum of their squares, and the count of those above 0.
    sums = {level: np.zeros((3, incidence.shape[1], len(genes.ids))) for level, incidence in members.items()}
    start, is_sparse = 0, False
    for block in genes.blocks:
        is_sparse, stop = issparse(block), start + block.shape[0]
        for kind, values in enumerate((block, block * block, block > 0)):
            for level, incidence in members.items():
                sums[level][kind] += incidence[start:stop].T @ values
        start = stop
    return {level: _marker_tables(genes, sums[level], members[level].sum(axis=0), is_sparse) for level in members}


def markers_output(found: Mapping[str, Markers], given_names: Sequence[str]) -> Output:
    tables = {
        "markers": {level: markers for level, (markers, _) in found.items()},
        "marker_expression": {level: expression for level, (_, expression) in found.items()},
    }
    lines = [("Markers", _describe(found["chosen"].markers, given_names))] if "chosen" in found else []
    return Output(tables, {"lines": lines})


def _describe(markers: pd.DataFrame, given_names: Sequence[str]) -> str:
    if markers.empty:
        return "No gene is more highly expressed in one cluster than in the others."
    names = markers["symbol"].where(markers["symbol"] != "", markers["gene"]).groupby(markers["cluster"])
    parts = [
        f"{listed(names.get_group(number).drop_duplicates()[:GENES_NAMED])} in {cluster_name(number, given_names)}"
        for number in markers["cluster"].unique()
    ]
    text = f"The most clearly up-regulated genes are {'; '.join(parts[:CLUSTERS_NAMED])}."
    if len(parts) > CLUSTERS_NAMED:
        text += " For the other clusters, see markers.tsv."
    return text


def _incidence(labels: Ints) -> csr_array:
    """Items x clusters, with 1 where the item is in the cluster."""
    items = np.flatnonzero(labels >= 0)
    return csr_array((np.ones(len(items)), (items, labels[items])), (len(labels), labels.max() + 1))


def _marker_tables(genes: Genes, sums: Floats, sizes: Floats, with_shares: bool) -> Markers:
    """The effect is Cohen's d: the difference of the means, over the root of the two variances' mean."""
    inside = sums / sizes[:, None]
    outside = (sums.sum(axis=1, keepdims=True) - sums) / (sizes.sum() - sizes)[:, None]
    differences = inside[0] - outside[0]
    variances = (inside[1] - inside[0] ** 2 + outside[1] - outside[0] ** 2) / 2
    effects = differences / np.sqrt(np.maximum(variances, 1e-12))
    rows, best = [], []
    for cluster in range(len(sizes)):
        ranked = np.argsort(-effects[cluster], kind="stable")[:MOST_MARKERS]
        ranked = ranked[differences[cluster, ranked] > 1e-9]
        best += [(cluster + 1, gene) for gene in ranked[:MARKERS_COMPARED] if cluster < CLUSTERS_COMPARED]
        for gene in ranked:
            measures = (values[cluster, gene] for values in (effects, differences, inside[2], outside[2]))
            rows.append((cluster + 1, genes.ids[gene], genes.symbols[gene], *measures))
    means = [
        (marked, genes.ids[gene], genes.symbols[gene], cluster + 1, inside[0, cluster, gene], inside[2, cluster, gene])
        for marked, gene in best
        for cluster in range(min(len(sizes), CLUSTERS_COMPARED))
    ]
    markers = pd.DataFrame(rows, columns=list(COLUMNS))
    expression = pd.DataFrame(means, columns=["marker_of", "gene", "symbol", "cluster", "mean", "share"])
    if with_shares:
        return Markers(markers, expression)
    return Markers(markers.drop(columns=["share_inside", "share_outside"]), expression.drop(columns="share"))
